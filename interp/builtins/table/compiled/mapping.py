"""`Column.map` and `Column.zip`: a loop that is compiled with the function, and writes numbers into a new series."""

from __future__ import annotations

from array import array
from collections.abc import Iterator
from typing import Any

import polars as pl

from interp.builtins.table import building, guest, value_types
from interp.builtins.table.columns import Column, nothings
from interp.builtins.table.compiled.buffers import Blank, series_of_bits
from interp.builtins.table.compiled.cells import BOOLEANS, FLOATS, INTS, OBJECTS, Cells, Reader, cells_of, kind_of
from interp.builtins.table.problems import Problem, Problems
from interp.builtins.table.value_types import BOOLEAN, CHAR, FLOAT, INTEGER, MIXED, ValueType
from interp.framework.arrays import NO_FLOATS, NO_INTS, NO_OBJECTS, FloatArray, IntArray, ObjectArray, new_ints
from interp.framework.directives import assume_class, boundary, fits_word, inline
from interp.framework.loops import Loop
from interp.framework.memory import KNOWN_BUILD
from interp.framework.nodes import ConditionProfile
from interp.framework.records import Record, record
from interp.nodes.primitives import Caller, Helper, builtin
from interp.nodes.sites import Place
from interp.values.errors import DataflowError, Warned, gather_warnings, with_warnings
from interp.values.text import Rope, flatten

_UNDECIDED = -1
_BLOCK = 1 << 14
"""Rows that need a Python object each are taken so many at a time, so that those stay in the processor's cache."""


@record
class Sink(Record):
    """The results for a block of rows. They are unboxed for as long as all are of one kind."""

    kind: int
    length: int
    ints: IntArray  # for Booleans, their bits
    floats: FloatArray
    objects: ObjectArray
    missing: IntArray  # a bit for each `Nothing`
    is_all_text: bool  # of `objects`, apart from `Nothing`
    blank: object  # the series behind `ints` or `floats`
    warnings: object
    odd: object  # the result at which the loop stopped

    mutable = ("kind", "ints", "floats", "objects", "is_all_text", "blank", "warnings", "odd")


@record
class _Bits(Record):
    masks: IntArray


_BITS = _Bits(array("q", [*[1 << bit for bit in range(63)], -(1 << 63)]))


@inline
def _set_bit(words: IntArray, index: int, value: bool) -> None:
    words[index >> 6] |= _BITS.masks[index & 63] if value else 0


class Mapping(Loop, Helper):
    """The state is the row, the function, whether `Nothing` is skipped, the sink, and the cells of each column."""

    calls_guest_code = True
    counters = (0,)

    def __init__(self, place: Place) -> None:
        Loop.__init__(self, place.root, place.root.owner.location)
        self.world = place.world
        self.caller = Caller(place)
        self.first = Reader(place)
        self.second = Reader(place)
        self.is_skipped = ConditionProfile()
        self.is_int = ConditionProfile()
        self.is_float = ConditionProfile()
        self.is_boolean = ConditionProfile()
        self.is_text = ConditionProfile()
        self.is_nothing = ConditionProfile()
        self.is_boxed = ConditionProfile()
        self.is_wrapped = ConditionProfile()

    def step(self, state: tuple[Any, ...]) -> tuple[bool, tuple[Any, ...]]:
        row, function, skips, sink = state[:4]
        assume_class(sink, Sink)
        cells = state[4]
        assume_class(cells, Cells)
        value = self.first.read(cells, row)
        arguments, has_nothing = (value,), value is None
        if len(state) > 5:
            cells = state[5]
            assume_class(cells, Cells)
            value = self.second.read(cells, row)
            arguments, has_nothing = arguments + (value,), has_nothing or value is None  # type: ignore[assignment]
        if self.is_skipped.test(has_nothing and skips):
            _set_bit(sink.missing, row, True)
        else:
            result = self.caller.call(function, arguments)
            if self.is_wrapped.test(type(result) is Warned or type(result) is Rope):
                result = _unwrapped(sink, result)
            if not self._store(sink, row, result):
                sink.odd = result
                return False, state
        return row + 1 < sink.length, (row + 1,) + state[1:]

    def _store(self, sink: Sink, row: int, result: Any) -> bool:
        """False if the sink is not of the result's kind. Leaving the loop for that keeps every call out of it."""
        if self.is_int.test(type(result) is int):
            if sink.kind == INTS and fits_word(result):
                sink.ints[row] = result
                return True
        elif self.is_float.test(type(result) is float):
            if sink.kind == FLOATS:
                sink.floats[row] = result
                return True
        elif self.is_boolean.test(type(result) is bool):
            if sink.kind == BOOLEANS:
                _set_bit(sink.ints, row, result)
                return True
        elif self.is_text.test(type(result) is str):
            if sink.kind == OBJECTS:
                sink.objects[row] = result
                return True
        elif self.is_nothing.test(result is None):
            _set_bit(sink.missing, row, True)
            return True
        if self.is_boxed.test(sink.kind == OBJECTS and type(result) is not DataflowError):
            sink.objects[row], sink.is_all_text = result, False
            return True
        return False

    @boundary
    def fill(self, sink: Sink, function: Any, skips: bool, cells: list[Cells]) -> Any:
        """Runs the function on a block. Gives the error that stopped it, if any."""
        row = 0
        while row < sink.length and (row := self.run((row, function, skips, sink, *cells))[0]) < sink.length:
            if type(sink.odd) is DataflowError:
                return sink.odd
            _make_room(sink, row, sink.odd)
            self._store(sink, row, sink.odd)
            row += 1
        return None


def _unwrapped(sink: Sink, result: Any) -> Any:
    if type(result) is Warned:
        sink.warnings = gather_warnings(sink.warnings, result)
        result = result.value
    return flatten(result) if type(result) is Rope else result


def _make_room(sink: Sink, row: int, result: Any) -> None:
    """For the first result, which settles the kind, or the first of another kind, after which all are boxed."""
    kind = {int: INTS, float: FLOATS, bool: BOOLEANS}.get(type(result))
    if sink.kind == _UNDECIDED and kind is not None and KNOWN_BUILD and (kind != INTS or fits_word(result)):
        return _allocate(sink, kind)
    earlier = [] if sink.kind == _UNDECIDED else _unboxed(sink).series.head(row).to_list()
    sink.kind, sink.objects, sink.is_all_text = OBJECTS, earlier + [None] * (sink.length - len(earlier)), not earlier


def _bitmap(length: int) -> array[int]:
    return new_ints((length + 63) // 64)


def _allocate(sink: Sink, kind: int) -> None:
    sink.kind = kind
    if kind == BOOLEANS:
        sink.ints = _bitmap(sink.length)
        return
    sink.blank = blank = Blank(sink.length, pl.Int64 if kind == INTS else pl.Float64)
    if kind == INTS:
        sink.ints = blank.chunk.numbers("q")
    else:
        sink.floats = blank.chunk.numbers("d")


def _unboxed(sink: Any) -> Column:
    series = series_of_bits(sink.ints, sink.length) if sink.kind == BOOLEANS else sink.blank.finished()
    if sink.missing != _bitmap(sink.length):
        series = series.set(series_of_bits(sink.missing, sink.length), None)
    return Column("", {INTS: INTEGER, FLOATS: FLOAT, BOOLEANS: BOOLEAN}[sink.kind], series)


def _piece(sink: Sink) -> Column | list[Any]:
    """The results as a column, if that is sure to lose nothing whatever the other blocks give."""
    if sink.kind == _UNDECIDED:
        return nothings("", MIXED, sink.length)
    if sink.kind != OBJECTS:
        return _unboxed(sink)
    try:
        return Column("", CHAR, pl.Series(sink.objects, dtype=pl.String)) if sink.is_all_text else sink.objects
    except (TypeError, ValueError):  # half of a surrogate pair
        return sink.objects


def _assembled(problems: Problems, name: str, pieces: list[Any], wanted: ValueType | None) -> Column:
    types = {piece.type if isinstance(piece, Column) else None for piece in pieces} - {MIXED}
    if len(types) == 1 and (type := types.pop()) is not None and wanted in (None, type):
        series = [(nothings("", type, len(piece)) if piece.type == MIXED else piece).series for piece in pieces]
        return Column(name, type, pl.concat(series))
    values = [
        value for piece in pieces for value in (piece.values(problems.world) if isinstance(piece, Column) else piece)
    ]
    return building.column_of(problems, name, values, wanted)


def _blocks(columns: list[Column]) -> Iterator[tuple[int, int]]:
    """Where each block starts and how long it is. None spans two of the first column's chunks."""
    start, has_objects = 0, any(kind_of(column) == OBJECTS for column in columns)
    for length in columns[0].series.chunk_lengths():
        end, size = start + length, _BLOCK if has_objects else max(length, 1)
        yield from ((at, min(size, end - at)) for at in range(start, end, size))
        start = end


def _mapped(loop: Mapping, name: str, columns: list[Column], function: Any, skips: bool, value_type: Any) -> object:
    world, pieces = loop.world, []
    warnings: Any = None
    problems, wanted = Problems(world), value_types.requested(value_type)
    try:
        for start, length in _blocks(columns):
            sink = Sink(_UNDECIDED, length, NO_INTS, NO_FLOATS, NO_OBJECTS, _bitmap(length), True, None, warnings, None)
            cells = [cells_of(world, column.with_series(column.series.slice(start, length))) for column in columns]
            if (error := loop.fill(sink, function, skips, cells)) is not None:
                return error
            pieces.append(_piece(sink))
            warnings = sink.warnings
        result = problems.attach(_assembled(problems, name, pieces, wanted and building.storable(problems, wanted)))
    except Problem as problem:
        return DataflowError(problem.to_guest(world), ())
    except guest.Failed as failed:
        return failed.error
    return result if warnings is None else with_warnings(result, warnings)


@builtin
def map_cells(loop: Mapping, column: Column, function: object, skip_nothing: bool, value_type: object) -> object:
    return _mapped(loop, column.name, [column], function, skip_nothing, value_type)


@builtin
def zip_cells(
    loop: Mapping, left: Column, right: Column, function: object, skip_nothing: bool, value_type: object
) -> object:
    name = f"[{left.name}] x [{right.name}]"
    return _mapped(loop, name, [left, right.resized(len(left))], function, skip_nothing, value_type)
