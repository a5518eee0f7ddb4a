"""Equality, order and hashes, which must agree with each other."""
