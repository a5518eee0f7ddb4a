"""What the lexer and the grammar pass on: lines of tokens, nested by layout and by brackets."""

from __future__ import annotations

from interp.syntax.problems import Span, cover

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Item:
    """One element of a flat expression.

    The kind of a token is a terminal of the grammar, and that of a phrase is the alias of its rule.
    """

    __slots__ = ("kind", "text", "spaced", "span", "value")

    def __init__(self, kind: str, text: str, spaced: bool, span: Span, value: Any = None) -> None:
        self.kind = kind
        self.text = text  # as written; empty for a block or phrase
        self.spaced = spaced  # there is space before it
        self.span = span
        # A literal's value, an INVALID token's message, a BLOCK's lines, or the parts of a phrase.
        self.value = value

    def __repr__(self) -> str:
        return f"{self.kind}({self.text or self.value!r})"


class Line:
    """A line of code. The lines indented under it are its last token, a BLOCK."""

    __slots__ = ("tokens", "doc")

    def __init__(self, tokens: list[Item], doc: str) -> None:
        self.tokens = tokens
        self.doc = doc  # the doc comment above it


def span_of(items: list[Item]) -> Span:
    return cover(items[0].span, items[-1].span)
