"""Source text to syntax tree.

    text    -lexer->       tokens          with the spacing that Enso's operators depend on
            -layout->      nested lines    a block is the last token of the line above it
            -marking->     terminals       contextual keywords; the `=`, `:` or `->` that splits a line
            -lalr->        phrases         grammar.lark, one line at a time; expressions still flat
            -statements->  tree            through `expressions` and `operators`

What a block holds depends on what stands before it, so the last three steps run on a block only when
the line above has been understood.

This package imports nothing else of `interp` but `pauses`.
"""

from __future__ import annotations

from interp.pauses import without_collector
from interp.syntax import tree
from interp.syntax.layout import split_lines
from interp.syntax.limits import MAX_SOURCE_LENGTH
from interp.syntax.problems import Problem
from interp.syntax.statements import ModuleParser


def parse(source: str | bytes) -> tree.Module:
    """The syntax tree of any input. What does not parse, or is not UTF-8, is in its `problems`."""
    if isinstance(source, bytes):
        try:
            source = source.decode()
        except UnicodeDecodeError as error:
            before = split_lines(error.object[: error.start].decode())
            byte = error.object[error.start]
            return _refused(f"The source is not valid UTF-8 (byte 0x{byte:02X}).", len(before), len(before[-1]) + 1)
    if len(source) > MAX_SOURCE_LENGTH:
        return _refused(f"The source is longer than {MAX_SOURCE_LENGTH:,} characters.", 1, 1)
    return without_collector(lambda: ModuleParser(split_lines(source)).parse())


def _refused(message: str, line: int, column: int) -> tree.Module:
    module = tree.Module()
    module.problems.append(Problem(message, (line, column, line, column)))
    return module
