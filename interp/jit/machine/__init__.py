"""LLVM, and machine code in memory. It imports nothing else of the compiler."""
