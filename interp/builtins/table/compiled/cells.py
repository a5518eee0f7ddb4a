"""Reading the cells of a column from compiled code. Numbers, Booleans, dates and times stay in Arrow's buffers."""

from __future__ import annotations

from typing import Any

import polars as pl

from interp.builtins.table.columns import Column, physical
from interp.builtins.table.compiled.buffers import only_chunk
from interp.builtins.time import atoms
from interp.framework.arrays import NO_FLOATS, NO_INTS, NO_OBJECTS, FloatArray, IntArray, ObjectArray
from interp.framework.directives import inline
from interp.framework.nodes import ConditionProfile
from interp.framework.records import Record, record
from interp.nodes.primitives import Helper
from interp.nodes.sites import Place
from interp.nodes.world import World

INTS, FLOATS, BOOLEANS, OBJECTS, DATES, TIMES = range(6)
KINDS: dict[Any, int] = {pl.Int64: INTS, pl.Float64: FLOATS, pl.Boolean: BOOLEANS, pl.Date: DATES, pl.Time: TIMES}


@record
class Cells(Record):
    kind: int
    ints: IntArray  # for Booleans, their bits
    floats: FloatArray
    objects: ObjectArray
    present: IntArray  # a bit for each row, or empty if no row needs one
    first_bit: int


def kind_of(column: Column) -> int:
    return KINDS.get(column.series.dtype.base_type(), OBJECTS) if len(column) else OBJECTS


def cells_of(world: World, column: Column, reads_nulls: bool = True) -> Cells:
    kind = kind_of(column)
    if kind == OBJECTS:
        return Cells(kind, NO_INTS, NO_FLOATS, column.values(world), NO_INTS, 0)
    chunk = only_chunk(physical(column.series) if kind in (DATES, TIMES) else column.series)
    ints = NO_INTS if kind == FLOATS else chunk.bits(1) if kind == BOOLEANS else chunk.numbers("q")
    floats = chunk.numbers("d") if kind == FLOATS else NO_FLOATS
    present = chunk.bits(0) if reads_nulls and chunk.null_count else NO_INTS
    return Cells(kind, ints, floats, NO_OBJECTS, present, chunk.offset % 8)


@inline
def _bit(words: IntArray, index: int) -> bool:
    return (words[index >> 6] >> (index & 63)) & 1 != 0


class Reader(Helper):
    """Is compiled for the kinds of cells that its site has met."""

    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.world = place.world
        self.has_nulls = ConditionProfile()
        self.is_int = ConditionProfile()
        self.is_float = ConditionProfile()
        self.is_boolean = ConditionProfile()
        self.is_object = ConditionProfile()
        self.is_date = ConditionProfile()

    def is_null(self, cells: Cells, row: int) -> bool:
        return self.has_nulls.test(len(cells.present) > 0) and not _bit(cells.present, cells.first_bit + row)

    def stored(self, cells: Cells, row: int) -> Any:
        """The cell, unless `is_null`. Among objects it may still be `Nothing`."""
        if self.is_int.test(cells.kind == INTS):
            return cells.ints[row]
        if self.is_float.test(cells.kind == FLOATS):
            return cells.floats[row]
        if self.is_object.test(cells.kind == OBJECTS):
            return cells.objects[row]
        if self.is_boolean.test(cells.kind == BOOLEANS):
            return _bit(cells.ints, cells.first_bit + row)
        if self.is_date.test(cells.kind == DATES):
            return self.world.atom_of(atoms.DATE, (cells.ints[row],))
        return self.world.atom_of(atoms.TIME_OF_DAY, (cells.ints[row],))

    def read(self, cells: Cells, row: int) -> Any:
        return None if self.is_null(cells, row) else self.stored(cells, row)
