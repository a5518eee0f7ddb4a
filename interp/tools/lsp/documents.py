"""An open file's text, and the protocol's positions in it."""

from __future__ import annotations

import re
from bisect import bisect_right
from itertools import accumulate

from lsprotocol import types
from pygls.workspace import PositionCodec, TextDocument

from interp.ir.tree import Span
from interp.syntax.layout import split_lines

_LINE_END = re.compile(r"\r\n?|\n")


class Document(TextDocument):
    """pygls also ends a line at a form feed, U+2028 and the like, as neither the protocol nor Enso does."""

    def __init__(self, opened: TextDocument) -> None:
        super().__init__(opened.uri, opened.source, opened.version, position_codec=opened.position_codec)
        self._text = opened.source

    @property
    def source(self) -> str:
        return self._text

    def apply_change(self, change: types.TextDocumentContentChangeEvent) -> None:
        if isinstance(change, types.TextDocumentContentChangePartial):
            start, end = sorted(map(self._offset, (change.range.start, change.range.end)))
            self._text = self._text[:start] + change.text + self._text[end:]
        else:
            self._text = change.text

    def _offset(self, position: types.Position) -> int:
        """A position past the end of its line, or of the text, is that end."""
        start, ends = 0, _LINE_END.finditer(self._text)
        for _ in range(position.line):
            start = end.end() if (end := next(ends, None)) else len(self._text)
            if end is None:
                break
        line = self._text[start : end.start() if (end := next(ends, None)) else None]
        return start + _characters(self.position_codec, line, position.character)


class Positions:
    """Converts between the protocol's positions and the lines and columns of one text, which count from 1."""

    def __init__(self, text: str, codec: PositionCodec) -> None:
        self.lines = split_lines(text)
        self._codec = codec
        self._mark = "\ufeff" * text.startswith("\ufeff")  # an editor that sends it counts it, and Enso does not

    def cursor(self, position: types.Position) -> tuple[int, int]:
        """Its line, and how many characters are before it there."""
        if position.line >= len(self.lines):
            return len(self.lines), len(self.lines[-1])
        mark = self._mark * (position.line == 0)
        before = _characters(self._codec, mark + self.lines[position.line], position.character)
        return position.line + 1, max(before - len(mark), 0)

    def position(self, line: int, characters: int) -> types.Position:
        before = self.lines[line - 1][:characters] if line <= len(self.lines) else ""
        return types.Position(line - 1, units(self._codec, self._mark * (line == 1) + before))

    def range(self, span: Span) -> types.Range:
        return types.Range(self.position(span[0], span[1] - 1), self.position(span[2], span[3]))


def units(codec: PositionCodec, text: str) -> int:
    return len(text) if text.isascii() else codec.client_num_units(text)


def _characters(codec: PositionCodec, line: str, count: int) -> int:
    """How many characters of a line lie within its first `count` units."""
    return bisect_right(list(accumulate(units(codec, character) for character in line[:count])), count)
