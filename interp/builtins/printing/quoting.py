"""A text as the literal that gives it."""

from __future__ import annotations

from interp.framework.directives import code_point, inline

_LONGEST_SCANNED = 64
_ESCAPES = tuple(zip("\\'\n\t\r\0\a\b\f\v\x1b", ["\\" + letter for letter in "\\'ntr0abfve"], strict=True))


def quoted(text: str) -> str:
    if not text.isprintable() or "'" in text or "\\" in text:
        for raw, escaped in _ESCAPES:
            if raw in text:
                text = text.replace(raw, escaped)
    return f"'{text}'"


@inline
def literal(text: str) -> str:
    """`quoted`, with no call for a short text that needs no escape."""
    if len(text) > _LONGEST_SCANNED:
        return quoted(text)
    offset = 0
    while offset < len(text):
        point = code_point(text, offset)
        if point < ord(" ") or point == ord("'") or point == ord("\\"):
            return quoted(text)
        offset += 1
    return "'" + text + "'"
