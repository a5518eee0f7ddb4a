"""Splits Enso source into pieces to colour."""

from __future__ import annotations

from collections.abc import Iterator

from interp.syntax.lexer import scan

KEYWORDS = frozenset("all as case else export foreign from hiding if import of polyglot private self then type".split())
_ROLES = {"NUMBER": "number", "TEXT": "text", "TEXT_BLOCK": "text", "ANNOTATION": "annotation", "AUTOSCOPE": "type"}
_ROLES |= {"OPERATOR": "operator"}

Pieces = list[tuple[str, str]]
"""Each piece's role, which is empty for space and punctuation, and its text."""


def pieces_of_line(line: str) -> Pieces:
    pieces: Pieces = []
    done, is_member = 0, False
    for token in scan(line, 1):
        start, end = token.span[1] - 1, token.span[3]
        role = _ROLES.get(token.kind, "")
        if token.kind == "NAME":
            is_keyword = token.text in KEYWORDS and not is_member
            role = "keyword" if is_keyword else "type" if token.text[0].isupper() else "name"
        elif token.kind == "INVALID" and token.text.startswith(('"', "'")):
            role = "text"
        pieces += [("", line[done:start]), (role, line[start:end])]
        done, is_member = end, token.text == "."
    return [*pieces, ("comment", line[done:])]


def pieces_of_lines(lines: list[str]) -> Iterator[Pieces]:
    """A doc comment or a text block goes on for as long as lines are indented further than its first."""
    block_role, block_indent = "", 0
    for line in lines:
        indent = len(line) - len(line.lstrip())
        if block_role and (not line.strip() or indent > block_indent):
            yield [(block_role, line)]
            continue
        pieces = pieces_of_line(line)
        opens_text = any(role == "text" and text.startswith(('"""', "'''")) for role, text in pieces[-2:])
        block_role, block_indent = "comment" if line.startswith("##", indent) else "text" * opens_text, indent
        yield pieces
