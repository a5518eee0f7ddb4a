name: Visualization
namespace: Standard
