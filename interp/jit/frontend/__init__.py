"""From the Python source of nodes and builtins to flow graphs. It imports nothing else of the compiler."""
