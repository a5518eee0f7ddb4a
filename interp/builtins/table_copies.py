"""Copying one version of a dictionary to a table of its own, when a change cannot be made in place."""

from __future__ import annotations

from interp.builtins.tables import claim, is_word, next_slot, tag_of
from interp.framework.arrays import IntArray, copy_items, new_floats, new_ints, new_objects
from interp.framework.directives import INTERPRETING, assume_class, boundary, inline
from interp.framework.nodes import BranchProfile, ConditionProfile, Node
from interp.nodes.primitives import Outlined
from interp.values.dictionaries import FREE, NO_FLOATS, NO_INTS, NO_OBJECTS, Dictionary, Table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

INTS, FLOATS, OBJECTS, BOXED_KEYS, EDITS, REMOVALS, OMIT = 1, 2, 4, 8, 16, 32, 64
"""What a table must be able to hold; and that the entry to be changed is left out."""

_LEAST_ROOM = 8
_LEAST_ROOM_WITH_REMOVALS = 64
_LOG_OF_NUMBERS, _LOG_OF_OBJECTS = 1024, 128
"""How long the log of a small table grows. It keeps the displaced objects alive."""
_ENTRIES_PER_HEAT = 64


@inline
def kind_of(value: Any) -> int:
    return INTS if is_word(value) else FLOATS if type(value) is float else OBJECTS


class Column(Node):
    """Copies a version's entries from one array to another. `places` is empty, or has the new index of each, or -1."""

    def __init__(self, boxes: bool = False) -> None:
        self.boxes = boxes
        self.one_by_one = BranchProfile()
        self.displaced = BranchProfile()

    def copy(self, source: Any, target: Any, count: int, places: IntArray) -> None:
        if len(places) == 0 and not self.boxes:
            copy_items(source, 0, target, 0, count)
            return
        self.one_by_one.enter()
        entry = 0
        while entry < count:
            place = _place(places, entry)
            if place >= 0:
                target[place] = source[entry]
            entry += 1

    def copy_values(self, table: Table, source: Any, target: Any, count: int, edits: int, places: IntArray) -> None:
        """Copies, and then undoes the later edits. Those that another thread makes meanwhile are among them."""
        self.copy(source, target, count, places)
        edit = table.edits
        while edit > edits:
            self.displaced.enter()
            edit -= 1
            if table.log[edit] < count and _place(places, table.log[edit]) >= 0:
                target[_place(places, table.log[edit])] = source[len(table.hashes) + edit]


@inline
def _place(places: IntArray, entry: int) -> int:
    return entry if len(places) == 0 else places[entry]


class Copy(Outlined):
    """Gives a table in which `entry` can be changed, or is left out; or if that is -1, has been added for `code`."""

    @boundary
    def prepare(self) -> None:
        self.hashes, self.keys, self.ints, self.floats, self.objects = [Column() for _ in range(5)]
        self.boxed_keys, self.boxed_ints, self.boxed_floats = [Column(boxes=True) for _ in range(3)]
        self.has_gaps = ConditionProfile()

    def table_for(self, version: Dictionary, entry: int, code: int, needs: int) -> Table:
        if INTERPRETING:
            self.call_node.target.heat += version.count // _ENTRIES_PER_HEAT
        copy = self.call((version.table, version.count, version.edits, version.size, entry, code, needs))
        assume_class(copy, Table)
        return copy

    def execute(self, arguments: tuple[Any, ...]) -> Any:
        source, count, edits, size, entry, code, needs = arguments
        assume_class(source, Table)
        if size > 0:
            needs |= _abilities(source, edits)
        places = NO_INTS
        if self.has_gaps.test(size < count or needs & OMIT != 0):
            needs |= REMOVALS
            places = _places(source, count, edits, entry if needs & OMIT != 0 else -1)
        new_size = size + 1 if entry < 0 else size - 1 if needs & OMIT != 0 else size
        if entry >= 0 and needs & REMOVALS == 0 and len(source.removed) == 0 and claim(source, count + edits):
            slots, hashes, keys = source.slots, source.hashes, source.keys
        else:
            room = _room(size, edits, needs)
            slots, hashes = new_ints(2 * room), new_ints(room)
            keys = new_objects(room) if needs & BOXED_KEYS != 0 else NO_OBJECTS
            self._copy_keys(source, hashes, keys, count if size > 0 else 0, places)
            if entry < 0:
                hashes[size] = code
            _fill_slots(slots, hashes, new_size)
        made_for = size if entry < 0 else max(_place(places, entry), 0)
        target = _new_table(slots, hashes, keys, made_for, new_size, edits, needs)
        if size > 0:
            self._copy_values(source, target, count, edits, places)
        return target

    def _copy_keys(self, source: Table, hashes: IntArray, keys: Any, count: int, places: IntArray) -> None:
        self.hashes.copy(source.hashes, hashes, count, places)
        if len(keys) > 0 and count > 0:
            if len(source.keys) > 0:
                self.keys.copy(source.keys, keys, count, places)
            else:
                self.boxed_keys.copy(source.hashes, keys, count, places)

    def _copy_values(self, source: Table, target: Table, count: int, edits: int, places: IntArray) -> None:
        if len(target.ints) > 0:
            self.ints.copy_values(source, source.ints, target.ints, count, edits, places)
        elif len(target.floats) > 0:
            self.floats.copy_values(source, source.floats, target.floats, count, edits, places)
        elif len(source.objects) > 0:
            self.objects.copy_values(source, source.objects, target.objects, count, edits, places)
        elif len(source.ints) > 0:
            self.boxed_ints.copy_values(source, source.ints, target.objects, count, edits, places)
        else:
            self.boxed_floats.copy_values(source, source.floats, target.objects, count, edits, places)


@inline
def _abilities(table: Table, edits: int) -> int:
    kind = INTS if len(table.ints) > 0 else FLOATS if len(table.floats) > 0 else OBJECTS
    return kind | (BOXED_KEYS if len(table.keys) > 0 else 0) | (EDITS if edits > 0 else 0)


@inline
def _places(table: Table, count: int, edits: int, omitted: int) -> IntArray:
    places = new_ints(count)
    entry = place = 0
    while entry < count:
        if entry == omitted or (len(table.removed) > 0 and 0 < table.removed[entry] <= edits):
            places[entry] = -1
        else:
            places[entry] = place
            place += 1
        entry += 1
    return places


@inline
def _room(size: int, edits: int, needs: int) -> int:
    room = _LEAST_ROOM_WITH_REMOVALS if needs & REMOVALS != 0 and edits > 0 else _LEAST_ROOM
    while room <= size + (size >> 1):
        room += room
    return room


@inline
def _fill_slots(slots: IntArray, hashes: IntArray, count: int) -> None:
    mask = len(slots) - 1
    entry = 0
    while entry < count:
        code = hashes[entry]
        slot, tag = code & mask, tag_of(code)
        while slots[slot] != FREE:
            slot = next_slot(slot, tag, mask)
        slots[slot] = tag | entry
        entry += 1


@inline
def _new_table(slots: IntArray, hashes: IntArray, keys: Any, made_for: int, size: int, edits: int, needs: int) -> Table:
    room = len(hashes)
    kind = needs & (INTS | FLOATS | OBJECTS)
    boxed = kind != INTS and kind != FLOATS
    log = 0
    if needs & EDITS != 0:
        log = max(max(size, _LEAST_ROOM), min(4 * edits, _LOG_OF_OBJECTS if boxed else _LOG_OF_NUMBERS))
    return Table(
        slots,
        hashes,
        keys,
        new_ints(room + log) if kind == INTS else NO_INTS,
        new_floats(room + log) if kind == FLOATS else NO_FLOATS,
        new_objects(room + log) if boxed else NO_OBJECTS,
        new_ints(log) if log > 0 else NO_INTS,
        new_ints(room) if needs & REMOVALS != 0 else NO_INTS,
        len(slots) - 1,
        made_for,
        size,
        0,
        None,
    )
