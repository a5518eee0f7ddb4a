"""Lining a table up with the columns of the data that it is appended to."""

from __future__ import annotations

from interp.builtins.table.names import UniqueNames
from interp.builtins.table.problems import Problem, illegal_argument
from interp.builtins.table.tables import Table


def matched(table: Table, header: list[str | None] | None, width: int, by_name: bool) -> Table:
    if not by_name:
        if width != len(table.columns):
            raise Problem("Column_Count_Mismatch.Error", width, len(table.columns))
        return table
    if header is None:
        raise illegal_argument("Cannot append by name, as the existing data has no header. Match by position instead.")
    names = UniqueNames().add_all(header)
    missing = [name for name in names if table.find(name) is None]
    kept = {table.position(name) for name in names}
    extra = [name for at, name in enumerate(table.names) if at not in kept]
    if missing or extra:
        parts = (("Missing from", missing), ("Extras in", extra))
        message = " ".join(f"{label} new data: [{', '.join(listed)}]" for label, listed in parts if listed)
        raise Problem("Column_Name_Mismatch.Error", missing, extra, f"Columns mismatch. {message}")
    return Table([table.at(name) for name in names])
