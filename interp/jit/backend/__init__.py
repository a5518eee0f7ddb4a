"""From residual IR to LLVM's assembly language. It may import `escape` and all below that."""
