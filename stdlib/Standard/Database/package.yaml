name: Database
namespace: Standard
