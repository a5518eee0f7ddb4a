"""Numbers beyond arithmetic: bits, rounding, functions, patterns, decimals, statistics and random draws."""
