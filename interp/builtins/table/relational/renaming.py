"""Giving a table's columns new names."""

from __future__ import annotations

from collections import Counter
from typing import Any

from interp.builtins.table import guest, names
from interp.builtins.table.problems import Problem, Problems, illegal_argument, operation
from interp.builtins.table.relational.selection import Selection, as_sensitive_as
from interp.builtins.table.tables import Table
from interp.nodes.world import World
from interp.values.vectors import Vector

_LISTED = 4


def _is_name(value: Any) -> bool:
    return value is None or type(value) is str


def _pairs(problems: Problems, table: Table, mapping: Any) -> list[list[Any]]:
    """Each selector with its new name."""
    world = problems.world
    if isinstance(mapping, Table):
        if len(mapping.columns) > 2 or not all(column.type.is_text for column in mapping.columns):
            raise illegal_argument("Expected a table with one or two columns of text values.")
        values = [column.values(world) for column in mapping.columns]
        entries, pairs = values[0], list(map(list, zip(*values, strict=True)))
        is_positional = len(values) == 1
    else:
        entries = guest.items(mapping if isinstance(mapping, Vector) else guest.send(world, mapping, "to_vector"))
        pairs = [guest.fields(each) if guest.type_name(each) == "Pair" else guest.items(each) for each in entries]
        is_positional = all(map(_is_name, entries))
    if is_positional:
        if extra := entries[len(table.columns) :]:
            problems.report(Problem("Too_Many_Column_Names_Provided.Error", extra))
        return [[at, name] for at, name in enumerate(entries[: len(table.columns)])]
    for pair in pairs:
        if (
            len(pair) != 2
            or not _is_name(pair[1])
            or not (type(pair[0]) in (int, str) or guest.type_name(pair[0]) == "Regex")
        ):
            raise illegal_argument("mapping is not a Vector of old name to new name.")
    counts = Counter(old for old, _ in pairs if type(old) in (int, str))
    if repeated := [str(old) for old, count in counts.items() if count > 1]:
        if len(repeated) > _LISTED:
            repeated[_LISTED - 1 :] = [f"... {len(repeated) - _LISTED + 1} others"]
        raise illegal_argument(f"duplicate old name mappings ({', '.join(repeated)}).")
    return pairs


@operation
def rename(
    world: World, table: Table, mapping: object, sensitivity: object, strict: bool, on_problems: object
) -> object:
    problems, language = Problems(world, on_problems), guest.language_of(world, sensitivity)
    selection = Selection(problems, table, language)
    wanted: dict[str, str] = {}
    for selector, name in _pairs(problems, table, mapping):
        for column in selection.one(selector):
            new = name
            if guest.type_name(selector) == "Regex" and name is not None:
                new = guest.send(world, as_sensitive_as(world, selector, language), "replace", column.name, name, True)
            if wanted.setdefault(column.name, names.checked(new)) != new:
                ambiguity = Problem("Ambiguous_Column_Rename.Error", column.name, [wanted[column.name], new])
                raise Problem("Base.Data.Vector.Map_Error.Error", table.position(column.name), ambiguity)
    selection.report(strict)
    unique = names.UniqueNames()
    given = {old: unique.add(wanted[old]) for old in table.names if old in wanted}
    kept = [old for old in table.names if old not in wanted]
    given.update(zip(kept, unique.add_all(kept), strict=True))
    unique.report(problems)
    return problems.attach(Table([column.renamed(given[column.name]) for column in table.columns]))


@operation
def from_first_row(world: World, table: Table, on_problems: object) -> object:
    problems, unique = Problems(world, on_problems), names.UniqueNames()
    if table.row_count == 0:
        raise illegal_argument("The table has no row to take the names from.")
    values = [column.value(world, 0) for column in table.columns]
    new = unique.add_all([value if value is None else guest.text_of(world, value) for value in values])
    unique.report(problems)
    rest = table.slice(1, table.row_count)
    return problems.attach(Table([column.renamed(name) for column, name in zip(rest.columns, new, strict=True)]))
