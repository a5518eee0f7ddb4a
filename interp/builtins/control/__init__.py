"""Control operators, execution contexts, and the two kinds of mutable state: `Ref` and `State`.

It may import `vectors` and `printing`.
"""
