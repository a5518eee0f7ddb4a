name: Table
namespace: Standard
