"""Partial escape analysis: virtual objects, how they cross merges, and their materialisation.

It may import `ir` and `runtime`.
"""
