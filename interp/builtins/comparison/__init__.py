"""Equality, order and hashes, which must agree with each other.

It may import `text`, `control` and the layers below them.
"""
