"""Syntax tree to resolved, immutable IR. It may import `syntax`."""
