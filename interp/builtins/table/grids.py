"""Tables as text: a grid with a header, and the index of each row."""

from __future__ import annotations

import unicodedata
from typing import Any

from interp.builtins.table import guest
from interp.builtins.table.columns import Column
from interp.builtins.table.problems import operation
from interp.builtins.table.tables import Table
from interp.builtins.text.boundaries import split_characters
from interp.nodes.world import World

_ESCAPES = {code: f"\\x{code:02x}" for code in (*range(32), *range(127, 160))} | {9: "\\t", 10: "\\n", 13: "\\r"}
"""A control character would break the grid, or be obeyed by the terminal."""
_EMOJI_STYLE = "\ufe0f"


def _width(text: str) -> int:
    """The cells that a terminal gives it."""
    if text.isascii():
        return len(text)
    wide = [unicodedata.east_asian_width(each[0]) in "WF" or _EMOJI_STYLE in each for each in split_characters(text)]
    return len(wide) + sum(wide)


def _shown(world: World, value: Any) -> str:
    is_brief = isinstance(value, Table | Column) or guest.type_name(value) == "Value_Type"
    text = guest.helper(world, "brief", value) if is_brief else guest.text_of(world, value)
    return text.translate(_ESCAPES)  # type: ignore[no-any-return]


@operation
def display(world: World, table: Table, show_rows: int, bold_header: bool) -> object:
    shown = table.slice(0, max(0, min(show_rows, table.row_count)))
    columns = [["", *map(str, range(shown.row_count))]]
    columns += [[_shown(world, value) for value in (each.name, *each.values(world))] for each in shown.columns]
    widths = [max(map(_width, column)) for column in columns]
    padded = [
        [cell + " " * (width - _width(cell)) for cell in cells] for cells, width in zip(columns, widths, strict=True)
    ]
    header, *rows = [f" {' | '.join(row)}".rstrip() for row in zip(*padded, strict=True)]
    lines = [
        f"\x1b[1m{header}\x1b[m" if bold_header else header,
        "+".join("-" * (width + 2) for width in widths),
        *rows,
    ]
    if hidden := table.row_count - shown.row_count:
        lines.append(f"\u2026 and {hidden} hidden row{'s' * (hidden > 1)}.")
    return "\n".join(lines)
