"""The values of number and text literals. Each function raises ValueError with a message for the user."""

from __future__ import annotations

import re

from interp.syntax.limits import MAX_DIGITS

_ESCAPES = dict(zip("0abfnrtve\\\"'`", "\0\a\b\f\n\r\t\v\x1b\\\"'`", strict=True))
_ESCAPE = r"(?s)`|\\(?:x([0-9a-fA-F]{1,2})|u\{([0-9a-fA-F]{1,6})\}|u([0-9a-fA-F]{1,4})|U([0-9a-fA-F]{1,8})|.?)"
_ALWAYS_CONVERTED_DIGITS = 640  # the lowest that `sys.set_int_max_str_digits` accepts


def number_value(text: str) -> int | float:
    if len(text) > MAX_DIGITS:
        raise ValueError(f"The number has more than {MAX_DIGITS:,} digits.")
    if text[1:2] in ("x", "o", "b"):
        return int(text, 0)
    if "." in text:
        return float(text)
    if len(text) <= _ALWAYS_CONVERTED_DIGITS:
        return int(text)
    from decimal import Decimal

    return int(Decimal(text))


def unescape(content: str) -> str:
    """The value of what stands between single quotes."""
    if "\\" not in content and "`" not in content:
        return content
    text = re.sub(_ESCAPE, _escaped, content)
    # Two escapes may spell the halves of one UTF-16 pair.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def _escaped(match: re.Match[str]) -> str:
    if match.lastindex:
        code = int(match[match.lastindex], 16)
        if code <= 0x10FFFF:
            return chr(code)
    elif match[0] == "`":
        raise ValueError("Text splices are not supported. Write a backtick as \\`.")
    elif match[0][1:] in _ESCAPES:
        return _ESCAPES[match[0][1:]]
    raise ValueError(f"Invalid escape sequence `{match[0].rstrip()}`.")
