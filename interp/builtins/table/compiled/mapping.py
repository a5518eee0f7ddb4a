"""`Column.map` and `Column.zip`: a loop that is compiled with the function, and writes numbers into a new series."""

from __future__ import annotations

from array import array
from collections.abc import Iterator
from typing import Any

import polars as pl

from interp.builtins.table import building, guest, value_types
from interp.builtins.table.columns import Column, nothings
from interp.builtins.table.compiled.buffers import Blank, bits_of, series_of_bits
from interp.builtins.table.compiled.cells import BOOLEANS, FLOATS, INTS, OBJECTS, Cells, Reader, cells_of, kind_of
from interp.builtins.table.problems import Problem, Problems
from interp.builtins.table.value_types import BOOLEAN, CHAR, FLOAT, INTEGER, MIXED, ValueType
from interp.framework.arrays import NO_FLOATS, NO_INTS, NO_OBJECTS, FloatArray, IntArray, ObjectArray, new_ints
from interp.framework.directives import assume_class, boundary, fits_word, inline, trailing_zeros, wrapping_add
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
class Notes(Record):
    """What is learnt from the results of a block."""

    is_all_text: bool  # of the objects, apart from `Nothing`
    warnings: object
    odd: object  # the result at which the loop stopped

    mutable = ("is_all_text", "warnings", "odd")


@record
class Sink(Record):
    """The results for a block of rows. They are unboxed for as long as all are of one kind.

    Another kind takes a new sink, so that the fields are read once, before the loop.
    """

    length: int
    wanted: IntArray  # a bit for each row that is not skipped, and one at `length`; or empty if none is skipped
    missing: IntArray  # a bit for each `Nothing`
    notes: Notes
    kind: int
    ints: IntArray  # for Booleans, their bits
    floats: FloatArray
    objects: ObjectArray
    blank: object  # the series behind `ints` or `floats`


@record
class _Bits(Record):
    masks: IntArray


_BITS = _Bits(array("q", [*[1 << bit for bit in range(63)], -(1 << 63)]))


@inline
def _set_bit(words: IntArray, index: int, value: bool) -> None:
    words[index >> 6] |= _BITS.masks[index & 63] if value else 0


class Mapping(Loop, Helper):
    """The state is the row, the function, the bits of the row's word that are still wanted, the sink, and the cells
    of each column."""

    calls_guest_code = True
    counters = (0,)

    def __init__(self, place: Place) -> None:
        Loop.__init__(self, place.root, place.root.owner.location)
        self.world = place.world
        self.caller = Caller(place)
        self.first = Reader(place)
        self.second = Reader(place)
        self.skips = ConditionProfile()
        self.ends_word = ConditionProfile()
        self.is_int = ConditionProfile()
        self.is_float = ConditionProfile()
        self.is_boolean = ConditionProfile()
        self.is_text = ConditionProfile()
        self.is_nothing = ConditionProfile()
        self.is_boxed = ConditionProfile()
        self.is_wrapped = ConditionProfile()

    def enter(self, state: tuple[Any, ...]) -> tuple[Any, ...]:
        """Makes the tests that hold for every row, so that the loop need not."""
        assume_class(state[3], Sink)
        self.skips.test(len(state[3].wanted) > 0)
        self._arguments(state)
        return state

    def _arguments(self, state: tuple[Any, ...]) -> tuple[Any, ...]:
        assume_class(state[4], Cells)
        first = self.first.read(state[4], state[0])
        if len(state) == 5:
            return (first,)
        assume_class(state[5], Cells)
        return first, self.second.read(state[5], state[0])

    def step(self, state: tuple[Any, ...]) -> tuple[bool, tuple[Any, ...]]:
        row, function, word, sink = state[:4]
        assume_class(sink, Sink)
        result = self.caller.call(function, self._arguments(state))
        if self.is_wrapped.test(type(result) is Warned or type(result) is Rope):
            result = _unwrapped(sink, result)
        if not self._store(sink, row, result):
            sink.notes.odd = result
            return False, state
        row, word = self._advance(sink, row, word)
        return row < sink.length, (row, function, word) + state[3:]

    def _advance(self, sink: Sink, row: int, word: int) -> tuple[int, int]:
        """Goes straight to the next wanted row, since a branch on each row's bit is often mispredicted."""
        if not self.skips.test(len(sink.wanted) > 0):
            return row + 1, word
        start = row & -64
        word &= wrapping_add(word, -1)
        if self.ends_word.test(word == 0):
            while word == 0:
                start += 64
                word = sink.wanted[start >> 6]
        return start | trailing_zeros(word), word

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
            sink.objects[row], sink.notes.is_all_text = result, False
            return True
        return False

    @boundary
    def fill(self, sink: Sink, function: Any, cells: list[Cells]) -> Any:
        """Runs the function on a block. Gives the sink that has all the results, or the error that stopped it."""
        row, word = self._advance(sink, -1, 0)
        while row < sink.length:
            row, _, word = self.run((row, function, word, sink, *cells))[:3]
            if row < sink.length:
                if type(odd := sink.notes.odd) is DataflowError:
                    return odd
                sink = _with_room(sink, row, odd)
                self._store(sink, row, odd)
                row, word = self._advance(sink, row, word)
        return sink


def _unwrapped(sink: Sink, result: Any) -> Any:
    if type(result) is Warned:
        sink.notes.warnings = gather_warnings(sink.notes.warnings, result)
        result = result.value
    return flatten(result) if type(result) is Rope else result


def _with_room(sink: Sink, row: int, result: Any) -> Sink:
    """For the first result, which settles the kind, or the first of another kind, after which all are boxed."""
    kind = {int: INTS, float: FLOATS, bool: BOOLEANS}.get(type(result), OBJECTS)
    if sink.kind != _UNDECIDED or not KNOWN_BUILD or (kind == INTS and not fits_word(result)):
        kind = OBJECTS
    ints, floats, objects, blank = NO_INTS, NO_FLOATS, NO_OBJECTS, None
    if kind == OBJECTS:
        earlier = [] if sink.kind == _UNDECIDED else _unboxed(sink).series.head(row).to_list()
        objects, sink.notes.is_all_text = earlier + [None] * (sink.length - len(earlier)), not earlier
    elif kind == BOOLEANS:
        ints = _bitmap(sink.length)
    elif kind == INTS:
        ints = (blank := Blank(sink.length, pl.Int64)).chunk.numbers("q")
    else:
        floats = (blank := Blank(sink.length, pl.Float64)).chunk.numbers("d")
    return Sink(sink.length, sink.wanted, sink.missing, sink.notes, kind, ints, floats, objects, blank)


def _bitmap(length: int) -> array[int]:
    return new_ints((length + 63) // 64)


def _unboxed(sink: Any) -> Column:
    series = series_of_bits(sink.ints, sink.length) if sink.kind == BOOLEANS else sink.blank.finished()
    if sink.missing != new_ints(len(sink.missing)):
        series = series.set(series_of_bits(sink.missing, sink.length), None)
    return Column("", {INTS: INTEGER, FLOATS: FLOAT, BOOLEANS: BOOLEAN}[sink.kind], series)


def _piece(sink: Sink) -> Column | list[Any]:
    """The results as a column, if that is sure to lose nothing whatever the other blocks give."""
    if sink.kind == _UNDECIDED:
        return nothings("", MIXED, sink.length)
    if sink.kind != OBJECTS:
        return _unboxed(sink)
    try:
        return Column("", CHAR, pl.Series(sink.objects, dtype=pl.String)) if sink.notes.is_all_text else sink.objects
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


def _sink_for(block: list[Column], skips: bool, warnings: Any) -> Sink:
    length = len(block[0])
    wanted, missing = NO_INTS, _bitmap(length)
    if skips and (masks := [column.series.is_null() for column in block if column.series.has_nulls()]):
        skipped = masks[0] | masks[-1]
        wanted, missing = bits_of((~skipped).extend_constant(True, 1)), bits_of(skipped)
    return Sink(length, wanted, missing, Notes(True, warnings, None), _UNDECIDED, NO_INTS, NO_FLOATS, NO_OBJECTS, None)


def _mapped(loop: Mapping, name: str, columns: list[Column], function: Any, skips: bool, value_type: Any) -> object:
    world, pieces = loop.world, []
    warnings: Any = None
    problems, wanted = Problems(world), value_types.requested(value_type)
    try:
        for start, length in _blocks(columns):
            block = [column.with_series(column.series.slice(start, length)) for column in columns]
            cells = [cells_of(world, column, reads_nulls=not skips) for column in block]
            sink = loop.fill(_sink_for(block, skips, warnings), function, cells)
            if type(sink) is DataflowError:
                return sink
            pieces.append(_piece(sink))
            warnings = sink.notes.warnings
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
