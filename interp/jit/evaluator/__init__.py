"""The partial evaluator: follows paths through flow graphs, and writes what is left as residual IR.

It may import `escape`, `inlining` and all that they do.
"""
