name: Database
namespace: local
