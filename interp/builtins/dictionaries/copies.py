"""Copying one version of a dictionary to a table of its own, when a change cannot be made in place."""

from __future__ import annotations

from interp.builtins.dictionaries.hash_tables import ENTRY, claim, next_slot, tag_of
from interp.framework.arrays import (
    NO_INTS,
    IntArray,
    copy_items,
    new_ints,
)
from interp.framework.directives import assume_class, boundary, inline
from interp.nodes.primitives import Outlined
from interp.values.dictionaries import (
    BOXED_KEYS,
    EDITS,
    FLOATS,
    FREE,
    INTS,
    OBJECTS,
    OMIT,
    REMOVALS,
    Binding,
    Dictionary,
    HashTable,
    columns_for,
    columns_of_chain,
    frozen_table,
    new_keys,
    new_values,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_STORAGE = INTS | FLOATS | OBJECTS | BOXED_KEYS

_LEAST_ROOM = 8
_LEAST_ROOM_WITH_REMOVALS = 64
_MOST_SPARSE = 1 << 16
"""Up to this room, keys whose hashes scatter get twice the slots: each collision is a mispredicted branch."""
_LOG_OF_NUMBERS, _LOG_OF_OBJECTS = 1024, 128
"""How long the log of a small table grows. It keeps the displaced objects alive."""


class _Work(Outlined):
    """It uses no `Loop` and no profile: a deoptimisation would leave the rest of a long copy to the interpreter."""


class Rearrange(_Work):
    """Copies entries one by one, with the values that a version sees. Gives the new index of `entry`."""

    def execute(self, arguments: tuple[Any, ...]) -> Any:
        source, target, count, edits, entry, omitted = arguments
        assume_class(source, HashTable)
        assume_class(target, HashTable)
        places = _move_entries(source, target, count, edits, omitted)
        _undo_later_edits(source, target, count, edits, places)
        return places[entry] if entry >= 0 else -1


class Compact(_Work):
    """Gives a table with just the entries of one version, and no slots."""

    @boundary
    def prepare(self) -> None:
        self.rearrange = Rearrange(self.place)

    def table_for(self, source: Any, count: int, edits: int, size: int) -> HashTable:
        table = self.call((source, count, edits, size))
        assume_class(table, HashTable)
        return table

    def execute(self, arguments: tuple[Any, ...]) -> Any:
        source, count, edits, size = arguments
        if type(source) is Binding:
            return columns_of_chain(source, size)
        assume_class(source, HashTable)
        table = columns_for(size, _abilities(source))
        self.rearrange.call((source, table, count, edits, -1, -1))
        return table


class Copy(_Work):
    """Gives a table in which `entry` can be changed, or is left out; or if that is -1, has been added for `code`."""

    @boundary
    def prepare(self) -> None:
        self.rearrange = Rearrange(self.place)
        self.compact = Compact(self.place)

    def table_for(self, version: Dictionary, entry: int, code: int, needs: int) -> HashTable:
        copy = self.call((version.table, version.count, version.edits, version.size, entry, code, needs))
        assume_class(copy, HashTable)
        return copy

    def execute(self, arguments: tuple[Any, ...]) -> Any:
        source, count, edits, size, entry, code, needs = arguments
        if type(source) is Binding:
            source, count = self.compact.table_for(source, count, 0, size), size
        assume_class(source, HashTable)
        has = _abilities(source) if size > 0 else needs & _STORAGE
        needs |= has | (EDITS if edits > 0 and size > 0 else 0) | (REMOVALS if size < count else 0)
        omitted = entry if needs & OMIT != 0 else -1
        keeps_order = needs & REMOVALS == 0 and len(source.removed) == 0
        shares = claim(source, count + edits) and keeps_order and entry >= 0  # the next change of it is a branch
        room = _room(size, edits, needs)
        if shares or (keeps_order and size < len(source.hashes) < room):
            room = len(source.hashes)
        target = _new_table(source, shares, room, size, edits, needs)

        is_alike = keeps_order and needs & _STORAGE == has
        if is_alike and size > 0:
            _copy_columns(source, target, count, shares)
        if size > 0 and (not is_alike or source.edits != edits):
            entry = self.rearrange.call((source, target, count, edits, entry, omitted))
            assume_class(entry, int)

        placed = 0
        if shares:
            placed = size
        elif keeps_order and target.mask == source.mask:
            placed = _copy_slots(source.slots, target.slots, count)
        if omitted >= 0:
            size -= 1
        elif entry >= 0:
            target.made_for = entry
        else:
            target.hashes[size] = code
            target.made_for = size
            size += 1
        _fill_slots(target, placed, size)
        target.changes = size
        return target


@inline
def _abilities(table: HashTable) -> int:
    kind = INTS if len(table.ints) > 0 else FLOATS if len(table.floats) > 0 else OBJECTS
    return kind | (BOXED_KEYS if len(table.keys) > 0 else 0)


@inline
def _room(size: int, edits: int, needs: int) -> int:
    room = _LEAST_ROOM_WITH_REMOVALS if needs & REMOVALS != 0 and edits > 0 else _LEAST_ROOM
    while room <= size + (size >> 1):
        room += room
    return room


@inline
def _new_table(source: HashTable, shares: bool, room: int, size: int, edits: int, needs: int) -> HashTable:
    kind = needs & (INTS | FLOATS | OBJECTS)
    boxed = kind != INTS and kind != FLOATS
    log = 0
    if needs & EDITS != 0:
        log = max(max(size, _LEAST_ROOM), min(4 * edits, _LOG_OF_OBJECTS if boxed else _LOG_OF_NUMBERS))
    is_sparse = needs & BOXED_KEYS != 0 and room <= _MOST_SPARSE
    slots = source.slots if shares else new_ints((4 if is_sparse else 2) * room)
    keys = (source.hashes, source.keys, source.words) if shares else new_keys(room, needs)
    changes = (new_ints(log) if log > 0 else NO_INTS, new_ints(room) if needs & REMOVALS != 0 else NO_INTS)
    return frozen_table((slots,) + keys, new_values(room + log, needs), changes)


@inline
def _copy_columns(source: HashTable, target: HashTable, count: int, shares: bool) -> None:
    if not shares:
        copy_items(source.hashes, 0, target.hashes, 0, count)
        copy_items(source.keys, 0, target.keys, 0, min(count, len(source.keys)))
        copy_items(source.words, 0, target.words, 0, min(count, len(source.words)))
    if len(source.ints) > 0:
        copy_items(source.ints, 0, target.ints, 0, count)
    elif len(source.floats) > 0:
        copy_items(source.floats, 0, target.floats, 0, count)
    else:
        copy_items(source.objects, 0, target.objects, 0, count)


@inline
def _move_entries(source: HashTable, target: HashTable, count: int, edits: int, omitted: int) -> IntArray:
    """Closes gaps and boxes what must be. Gives the new index of each entry, or -1."""
    places = new_ints(count)
    entry = place = 0
    while entry < count:
        if entry == omitted or (len(source.removed) > 0 and 0 < source.removed[entry] <= edits):
            places[entry] = -1
        else:
            target.hashes[place] = code = source.hashes[entry]
            if len(source.keys) > 0:
                target.keys[place], target.words[place] = source.keys[entry], source.words[entry]
            elif len(target.keys) > 0:
                target.keys[place] = code
            _move_value(source, entry, target, place)
            places[entry] = place
            place += 1
        entry += 1
    return places


@inline
def _move_value(source: HashTable, index: int, target: HashTable, place: int) -> None:
    if len(target.ints) > 0:
        target.ints[place] = source.ints[index]
    elif len(target.floats) > 0:
        target.floats[place] = source.floats[index]
    elif len(source.objects) > 0:
        target.objects[place] = source.objects[index]
    else:
        target.objects[place] = source.ints[index] if len(source.ints) > 0 else source.floats[index]


@inline
def _undo_later_edits(source: HashTable, target: HashTable, count: int, edits: int, places: IntArray) -> None:
    """Those that another thread has made during the copy are among them."""
    edit = source.edits
    while edit > edits:
        edit -= 1
        entry = source.log[edit]
        place = places[entry] if entry < count else -1
        if place >= 0:
            _move_value(source, len(source.hashes) + edit, target, place)


@inline
def _copy_slots(source: IntArray, target: IntArray, count: int) -> int:
    """Copies the slots of the first `count` entries. A probe passes only older entries, so none needs the rest."""
    slot = 0
    while slot < len(source):
        held = source[slot]
        target[slot] = held if held & ENTRY < count else FREE
        slot += 1
    return count


@inline
def _fill_slots(table: HashTable, entry: int, end: int) -> None:
    while entry < end:
        code = table.hashes[entry]
        slot, tag = code & table.mask, tag_of(code)
        while table.slots[slot] != FREE:
            slot = next_slot(slot, tag, table.mask)
        table.slots[slot] = tag | entry
        entry += 1
