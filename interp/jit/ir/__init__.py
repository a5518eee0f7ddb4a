"""The residual IR, the abstract values that stand for it during evaluation, and what writes and tidies it.

It imports nothing else of the compiler.
"""
