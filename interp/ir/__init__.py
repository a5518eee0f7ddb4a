"""Syntax tree to resolved, immutable IR."""
