"""Where something is in the source, and what is wrong there."""

from __future__ import annotations

Span = tuple[int, int, int, int]
"""First line, first column, last line, last column; 1-based and inclusive. Columns count characters."""

UNEXPECTED = "Unexpected expression."


def cover(first: Span, last: Span) -> Span:
    """From the start of `first` to the end of `last`."""
    return first[0], first[1], last[2], last[3]


class Problem:
    __slots__ = ("message", "span", "is_error")

    def __init__(self, message: str, span: Span, is_error: bool = True) -> None:
        self.message = message
        self.span = span
        self.is_error = is_error

    def __repr__(self) -> str:
        return f"Problem({self.message!r}, {self.span})"


class ParseError(Exception):
    """Abandons one line. It never leaves this package."""

    def __init__(self, message: str, span: Span) -> None:
        self.problem = Problem(message, span)


def unexpected(span: Span, hint: str = "") -> ParseError:
    return ParseError(f"{UNEXPECTED} {hint}".rstrip(), span)
