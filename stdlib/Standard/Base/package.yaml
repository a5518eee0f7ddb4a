name: Base
namespace: Standard
