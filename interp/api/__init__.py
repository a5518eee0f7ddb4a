"""Enso from the outside: what the `interp` package exports, and what the tools share with it."""
