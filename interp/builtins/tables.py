"""Probing, changing and copying the tables behind dictionaries. `interp.values.dictionaries` explains them."""

from __future__ import annotations

from interp.builtins.equality import Comparison, Rules
from interp.builtins.hashing import GOLDEN, Hasher
from interp.framework.arrays import IntArray, new_floats, new_ints, new_objects, peek
from interp.framework.directives import assume_class, boundary, fits_word, inline, wrapping_multiply
from interp.framework.loops import Loop
from interp.framework.nodes import BranchProfile, ConditionProfile, Node
from interp.framework.records import Record, record
from interp.nodes.primitives import Helper, Outlined
from interp.nodes.sites import Place
from interp.values.dictionaries import FREE, NO_FLOATS, NO_INTS, NO_OBJECTS, Dictionary, Table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    State = tuple[Any, ...]

INTS, FLOATS, OBJECTS, BOXED_KEYS, EDITS, REMOVALS = 1, 2, 4, 8, 16, 32
"""What a table must be able to hold."""

_LEAST_ROOM = 8
_LEAST_ROOM_WITH_REMOVALS = 64
_LOG_OF_NUMBERS, _LOG_OF_OBJECTS = 1024, 128
"""How long the log of a small table grows. It keeps the displaced objects alive."""
_EDITS_SCANNED = 32


@inline
def _stride(code: int) -> int:
    """A key's first slot is the low bits of its hash, so that runs of integers stay together. All pick the next."""
    return wrapping_multiply(code, GOLDEN) >> 32 | 1


class Prober(Helper):
    """Finds keys, for one call site."""

    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.hasher = Hasher(place)
        self.integer_keys = Comparison(Rules(place, as_keys=True))
        self.boxed_keys = Comparison(Rules(place, as_keys=True))
        self.keys_are_integers = ConditionProfile()
        self.is_old = ConditionProfile()

    def probe(self, table: Table, key: Any, code: int) -> tuple[int, int]:
        """The key's slot and its entry in the newest version, or else a slot for it and -1."""
        slots = table.slots
        mask = len(slots) - 1
        slot = code & mask
        vacancy = -1
        while True:
            held = slots[slot]
            if held > FREE:
                if peek(table.hashes, held - 1) == code and self._is_key(table, held - 1, key, code):
                    return slot, held - 1
            elif held == FREE:
                return (slot if vacancy < 0 else vacancy), -1
            elif vacancy < 0:
                vacancy = slot
            slot = (slot + _stride(code)) & mask

    def _is_key(self, table: Table, entry: int, key: Any, code: int) -> bool:
        if self.keys_are_integers.test(len(table.keys) == 0):
            return self.integer_keys.same(code, key, 0)
        return self.boxed_keys.same(peek(table.keys, entry), key, 0)

    def later_edit(self, dictionary: Dictionary, key: Any, code: int) -> int:
        """The first edit after this version that displaced the key's value, or -1."""
        table = dictionary.table
        if not self.is_old.test(table.edits != dictionary.edits):
            return -1
        edit = dictionary.edits - 1
        while True:
            edit = _next_edit(table, code, edit + 1)
            if edit < 0 or (table.log[edit] < dictionary.count and self._is_key(table, table.log[edit], key, code)):
                return edit


@inline
def _next_edit(table: Table, code: int, edit: int) -> int:
    """The first edit from `edit` on whose key has this hash, or -1."""
    if table.edits - edit > _EDITS_SCANNED:
        return _next_edit_by_index(table, code, edit)
    while edit < table.edits:
        if table.hashes[table.log[edit]] == code:
            return edit
        edit += 1
    return -1


def _next_edit_by_index(table: Table, code: int, edit: int) -> int:
    from bisect import bisect_left

    # The index is taken out of the table while it is extended, so no other thread sees it half done.
    index: Any
    index, table.edits_by_hash = table.edits_by_hash, None
    indexed: int = index[0] if index else 0
    by_hash: dict[int, list[int]] = index[1] if index else {}
    end = table.edits
    for newer in range(indexed, end):
        by_hash.setdefault(table.hashes[table.log[newer]], []).append(newer)
    edits = by_hash.get(code, ())
    at = bisect_left(edits, edit)
    found = edits[at] if at < len(edits) else -1
    table.edits_by_hash = end, by_hash
    return found


class Values(Node):
    """Reads and writes a table's values, in whichever array it has them."""

    def __init__(self) -> None:
        self.are_ints = ConditionProfile()
        self.are_floats = ConditionProfile()
        self.boxes = BranchProfile()

    def read(self, table: Table, index: int) -> Any:
        if self.are_ints.test(len(table.ints) > 0):
            return table.ints[index]
        if self.are_floats.test(len(table.floats) > 0):
            return table.floats[index]
        return table.objects[index]

    def write(self, table: Table, index: int, value: Any) -> None:
        """The table `holds` the value's kind."""
        if type(value) is int and len(table.ints) > 0:
            table.ints[index] = value
        elif type(value) is float and len(table.floats) > 0:
            table.floats[index] = value
        else:
            self.boxes.enter()
            table.objects[index] = value

    def log(self, table: Table, entry: int, edit: int) -> None:
        """Saves an entry's value for older versions, and publishes the edit."""
        saved = len(table.hashes) + edit
        if self.are_ints.test(len(table.ints) > 0):
            table.ints[saved] = table.ints[entry]
        elif self.are_floats.test(len(table.floats) > 0):
            table.floats[saved] = table.floats[entry]
        else:
            table.objects[saved] = table.objects[entry]
        table.log[edit] = entry
        table.edits = edit + 1


@inline
def kind_of(value: Any) -> int:
    if type(value) is int and fits_word(value):
        return INTS
    return FLOATS if type(value) is float else OBJECTS


@inline
def holds(table: Table, kind: int) -> bool:
    return (
        (kind == INTS and len(table.ints) > 0) or (kind == FLOATS and len(table.floats) > 0) or len(table.objects) > 0
    )


@inline
def claim(table: Table, changes: int) -> bool:
    """Whether the version that has seen this many changes is the newest. If so, it is no longer."""
    if table.changes != changes:
        return False
    table.changes = changes + 1
    return True


class Copy(Outlined):
    """Copies one version to a table of its own, with room for another entry and for what is needed."""

    @boundary
    def prepare(self) -> None:
        self.move = Move(self.place.root, None)

    def table_for(self, table: Table, count: int, edits: int, size: int, needs: int) -> Table:
        copy = self.call((table, count, edits, size, needs))
        assume_class(copy, Table)
        return copy

    def execute(self, arguments: State) -> Any:
        source, count, edits, size, needs = arguments
        assume_class(source, Table)
        if size > 0:
            needs |= _abilities(source, count, edits, size)
        while True:
            target = _new_table(size, edits, needs)
            newest = source.edits
            if size > 0:
                self.move.run((source, count, edits, _displaced(source, count, edits, newest), target, 0, 0))
            if source.edits == newest:
                return target


@inline
def _abilities(table: Table, count: int, edits: int, size: int) -> int:
    kind = INTS if len(table.ints) > 0 else FLOATS if len(table.floats) > 0 else OBJECTS
    keys = BOXED_KEYS if len(table.keys) > 0 else 0
    return kind | keys | (EDITS if edits > 0 else 0) | (REMOVALS if size < count else 0)


@inline
def _new_table(size: int, edits: int, needs: int) -> Table:
    room = _LEAST_ROOM_WITH_REMOVALS if needs & REMOVALS != 0 and edits > 0 else _LEAST_ROOM
    while room <= size + (size >> 1):
        room *= 2
    kind = needs & (INTS | FLOATS | OBJECTS)
    boxed = kind != INTS and kind != FLOATS
    log = 0
    if needs & EDITS != 0:
        log = max(max(size, _LEAST_ROOM), min(4 * edits, _LOG_OF_OBJECTS if boxed else _LOG_OF_NUMBERS))
    return Table(
        new_ints(2 * room),
        new_ints(room),
        new_objects(room) if needs & BOXED_KEYS != 0 else NO_OBJECTS,
        new_ints(room + log) if kind == INTS else NO_INTS,
        new_floats(room + log) if kind == FLOATS else NO_FLOATS,
        new_objects(room + log) if boxed else NO_OBJECTS,
        new_ints(log) if log > 0 else NO_INTS,
        new_ints(room) if needs & REMOVALS != 0 else NO_INTS,
        size,
        0,
        None,
    )


@record
class Displaced(Record):
    """For each entry, 0 or where the log has its value. Empty if no value has been displaced."""

    places: IntArray


_NONE_DISPLACED = Displaced(NO_INTS)


@inline
def _displaced(table: Table, count: int, edits: int, newest: int) -> Displaced:
    if newest == edits:
        return _NONE_DISPLACED
    places = new_ints(count)
    while newest > edits:
        newest -= 1
        if table.log[newest] < count:
            places[table.log[newest]] = len(table.hashes) + newest
    return Displaced(places)


class Move(Loop):
    """Moves a version's entries to a new table. Being a `Loop`, it is compiled during the first large copy."""

    def step(self, state: State) -> tuple[bool, State]:
        source, count, edits, displaced, target, entry, moved = state
        assume_class(source, Table)
        assume_class(target, Table)
        assume_class(displaced, Displaced)
        if len(source.removed) == 0 or not 0 < source.removed[entry] <= edits:
            self._move_key(source, entry, target, moved)
            place = displaced.places[entry] if len(displaced.places) > 0 else 0
            self._move_value(source, place if place > 0 else entry, target, moved)
            moved += 1
        return entry + 1 < count, (source, count, edits, displaced, target, entry + 1, moved)

    def _move_key(self, source: Table, entry: int, target: Table, at: int) -> None:
        code = source.hashes[entry]
        target.hashes[at] = code
        if len(source.keys) > 0:
            target.keys[at] = source.keys[entry]
        elif len(target.keys) > 0:
            target.keys[at] = code
        slots = target.slots
        mask = len(slots) - 1
        slot = code & mask
        while slots[slot] != FREE:
            slot = (slot + _stride(code)) & mask
        slots[slot] = at + 1

    def _move_value(self, source: Table, index: int, target: Table, at: int) -> None:
        if len(target.ints) > 0:
            target.ints[at] = source.ints[index]
        elif len(source.objects) > 0:
            target.objects[at] = source.objects[index]
        elif len(target.floats) > 0:
            target.floats[at] = source.floats[index]
        elif len(source.ints) > 0:
            target.objects[at] = source.ints[index]
        else:
            target.objects[at] = source.floats[index]
