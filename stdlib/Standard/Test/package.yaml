name: Test
namespace: Standard
