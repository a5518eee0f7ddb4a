"""What machine code needs while it runs: CPython's layouts, heap pages, stacks and deoptimisation.

It may import `ir`, `frontend` and `machine`.
"""
