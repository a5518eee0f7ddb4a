"""Compile errors and warnings as data, and the one formatter that shows them."""

from __future__ import annotations

import os

from interp.ir.record import Record
from interp.ir.tree import Span

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import TextIO

ERROR = "error"
WARNING = "warning"

_COLOURS = {ERROR: "\x1b[1;31m", WARNING: "\x1b[1;33m"}
_BOLD = "\x1b[1m"
_PLAIN = "\x1b[0m"
_MOST_LINES = 10  # of a span that covers several
_MOST_COLUMNS = 200  # of one excerpt line


class Diagnostic(Record):
    """A problem in one source text. Whoever holds it knows which."""

    severity: str  # ERROR or WARNING
    message: str
    span: Span


def has_errors(diagnostics: Iterable[Diagnostic]) -> bool:
    return any(diagnostic.severity == ERROR for diagnostic in diagnostics)


def wants_colour(stream: TextIO) -> bool:
    """Whether `stream` is a terminal whose user has not turned colour off."""
    return "NO_COLOR" not in os.environ and os.environ.get("TERM") != "dumb" and stream.isatty()


def format_diagnostic(diagnostic: Diagnostic, path: str, source: str, colour: bool = False) -> str:
    """The heading, then the source lines in question, with no final line break.

    Main.enso:4:9: error: The name `nope` could not be found.
        4 |     x = nope
          |         ^~~~
    """
    heading = format_heading(diagnostic, path, colour)
    return "\n".join([heading, *excerpt(diagnostic, source, colour)])


def format_heading(diagnostic: Diagnostic, path: str, colour: bool = False) -> str:
    bold, tint, plain = (_BOLD, _COLOURS[diagnostic.severity], _PLAIN) if colour else ("", "", "")
    place = f"{path}:{diagnostic.span[0]}:{diagnostic.span[1]}"
    return f"{bold}{place}: {plain}{tint}{diagnostic.severity}: {plain}{diagnostic.message}"


def excerpt(diagnostic: Diagnostic, source: str, colour: bool = False) -> list[str]:
    """The source lines in question, numbered and underlined."""
    first_line, first_column, last_line, last_column = diagnostic.span
    tint, plain = (_COLOURS[diagnostic.severity], _PLAIN) if colour else ("", "")
    shown = []
    lines = _first_lines(source, last_line)[first_line - 1 :]
    if first_line == last_line and lines:
        text, start = _window(lines[0], first_column - 1)
        margin = "".join(map(_blank, text[:start]))
        width = len("".join(map(_blank, text[start : start + last_column - first_column + 1])))
        shown.append(f"{first_line:>5} | {text}")
        shown.append(f"{'':>5} | {margin}{tint}^{'~' * (width - 1)}{plain}")
    else:
        for number, text in enumerate(lines[:_MOST_LINES], first_line):
            shown.append(f"{number:>5} | {_window(text, 0)[0]}")
        if len(lines) > _MOST_LINES:
            shown.append(f"{'':>5} | ... and {len(lines) - _MOST_LINES} more lines ...")
    return shown


def format_abort(diagnostics: Iterable[Diagnostic]) -> str:
    """The line that follows the diagnostics of a program that cannot run."""
    severities = [diagnostic.severity for diagnostic in diagnostics]
    return f"Aborting due to {severities.count(ERROR)} errors and {severities.count(WARNING)} warnings."


def _first_lines(source: str, count: int) -> list[str]:
    # Not `splitlines`, which also breaks at characters that end no line in Enso.
    return source.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").split("\n", count)[:count]


def _window(line: str, index: int) -> tuple[str, int]:
    """The printable part of a line around `index`, and where `index` falls in it."""
    if index > _MOST_COLUMNS // 2 and len(line) > _MOST_COLUMNS:
        line, index = "..." + line[index - _MOST_COLUMNS // 4 :], _MOST_COLUMNS // 4 + 3
    if len(line) > _MOST_COLUMNS:
        line = line[:_MOST_COLUMNS] + "..."
    return "".join(c if c.isprintable() or c == "\t" else " " for c in line), index


def _blank(character: str) -> str:
    """Blank space that a terminal draws as wide as `character`."""
    if character.isascii():
        return "\t" if character == "\t" else " "
    import unicodedata

    if unicodedata.combining(character):
        return ""
    return "  " if unicodedata.east_asian_width(character) in "WF" else " "
