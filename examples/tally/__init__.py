"""Tally, a small imperative language on `interp.framework`. docs/framework.md goes through it."""
