"""Numbers: arithmetic, bits, rounding, functions, parsing, patterns, decimals, statistics and random draws.

It may import `sorting`, `meta`, `dictionaries`, `time` and the layers below them.
"""
