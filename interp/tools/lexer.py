"""Enso for Pygments, which finds this through the `pygments.lexers` entry point."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from pygments.lexer import Lexer
from pygments.token import Comment, Keyword, Name, Number, Operator, Punctuation, String, Whitespace

from interp.tools.highlighting import pieces_of_lines

_TOKENS = {
    "keyword": Keyword,
    "type": Name.Class,
    "name": Name,
    "annotation": Name.Decorator,
    "number": Number,
    "text": String,
    "comment": Comment,
    "operator": Operator,
}


class EnsoLexer(Lexer):
    name = "Enso"
    aliases = ["enso"]
    filenames = ["*.enso"]
    mimetypes = ["text/x-enso"]

    def get_tokens_unprocessed(self, text: str) -> Iterator[tuple[int, Any, str]]:
        parts, at = re.split(r"(\r\n?|\n)", text), 0
        for pieces, ending in zip(pieces_of_lines(parts[::2]), [*parts[1::2], ""], strict=True):
            for role, piece in (*pieces, ("", ending)):
                if piece:
                    yield at, Whitespace if piece.isspace() else _TOKENS.get(role, Punctuation), piece
                    at += len(piece)
