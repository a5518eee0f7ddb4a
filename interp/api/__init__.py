"""Enso from the outside: what the `interp` package exports, and what the tools share with it.

It may import all of `interp` but `tools`.
"""
