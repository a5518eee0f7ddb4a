"""How large an input may be. Together these bound the depth of every tree that is built from it."""

MAX_SOURCE_LENGTH = 8 * 1024 * 1024
"""Characters in one module."""

MAX_LINE_TOKENS = 250_000
"""Tokens on one line."""

MAX_NESTING = 1_000
"""Brackets, blocks and `if`, `case` and `\\` forms around any one token."""

MAX_ITEMS = 10_000
"""Operands and operators in one expression and in those around it. A bracket or block counts as one."""

MAX_DIGITS = 20_000
"""Characters in one number."""

MAX_DIAGNOSTICS = 100
"""Errors, and again warnings, reported for one module."""

TOO_DEEP = "The code is nested too deeply."
