"""`Row`: an index into a table. A site that reads a field remembers which column it was."""

from __future__ import annotations

from typing import Any

from interp.builtins.table.compiled.cells import Cells, Reader, cells_of
from interp.builtins.table.problems import Problem
from interp.builtins.table.tables import Table
from interp.framework.arrays import ObjectArray
from interp.framework.directives import assume_class, inline
from interp.framework.nodes import ConditionProfile
from interp.framework.records import Record, record
from interp.nodes.primitives import builtin
from interp.nodes.sites import Place
from interp.nodes.world import World
from interp.values.errors import DataflowError
from interp.values.vectors import vector_of


@record
class Source(Record):
    """What the rows of one table share."""

    table: object
    schema: object  # stands for the table's names, without keeping its data alive
    cells: ObjectArray  # of each column that has been read


@record
class Row(Record):
    source: Source
    index: int

    type_name = "Standard.Table.Row.Row"


@record
class _LastLookup(Record):
    schema: object
    selector: object
    position: int

    mutable = ("schema", "selector", "position")


class Field(Reader):
    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.last = _LastLookup(None, None, 0)
        self.is_known = ConditionProfile()

    def position(self, source: Source, selector: Any) -> int:
        """Of a column whose cells are ready, or -1 if there is no such column."""
        last = self.last
        position = last.position
        if self.is_known.test(
            last.schema is source.schema and (last.selector is selector or last.selector == selector)
        ):
            return position
        return _look_up(self.world, last, source, selector)

    def at(self, row: Row, position: int) -> Any:
        cells = row.source.cells[position]
        assume_class(cells, Cells)
        return self.read(cells, row.index)


def _look_up(world: World, last: _LastLookup, source: Any, selector: Any) -> int:
    position = source.table.position(selector)
    if position is None:
        return -1
    if source.cells[position] is None:
        source.cells[position] = cells_of(world, source.table.columns[position])
    last.schema = None  # so that another thread never pairs the new position with the old selector
    last.selector, last.position, last.schema = selector, position, source.schema
    return position  # type: ignore[no-any-return]


@builtin
def source_of(table: Table) -> object:
    return Source(table, object(), [None] * len(table.columns))


@builtin
@inline
def new(source: Source, index: int) -> object:
    return Row(source, index)


@builtin
@inline
def table(row: Row) -> object:
    return row.source.table


@builtin
@inline
def at(field: Field, is_found: ConditionProfile, row: Row, selector: int | str) -> object:
    position = field.position(row.source, selector)
    return (
        field.at(row, position) if is_found.test(position >= 0) else _missing(field.world, row.source.table, selector)
    )


def _missing(world: World, table: Any, selector: Any) -> object:
    try:
        return table.at(selector)
    except Problem as problem:
        return DataflowError(problem.to_guest(world), ())


@builtin
@inline
def has(field: Field, row: Row, selector: int | str) -> bool:
    return field.position(row.source, selector) >= 0


@builtin
def to_vector(field: Field, row: Row) -> object:
    source = row.source
    return vector_of([field.at(row, field.position(source, at)) for at in range(len(source.cells))])
