"""Enso's values.

An integer is an `int`, a float a `float`, a boolean a `bool`, a text a `str` (or a `Rope`) and `Nothing` is
`None`. Everything else is a record or a `Type`. The Python class of a value always settles how a call on it
is dispatched, so every cache is keyed by class alone.

This package may import only `framework`.
"""
