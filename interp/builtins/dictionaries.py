"""The operations of `Dictionary`. Each is compiled with its caller, probing included."""

from __future__ import annotations

from interp.builtins.tables import BOXED_KEYS, EDITS, INTS, REMOVALS, Copy, Prober, Values, claim, holds, kind_of
from interp.framework.directives import inline
from interp.framework.nodes import BranchProfile, ConditionProfile
from interp.nodes.primitives import Suspended, TailForcer, builtin
from interp.nodes.sites import Place
from interp.values.dictionaries import EMPTY, VACATED, Dictionary
from interp.values.functions import Marker
from interp.values.text import Rope, flatten
from interp.values.vectors import FloatVector, IntVector, vector_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from interp.nodes.world import World

ABSENT = Marker("absent")


class Reader(Prober):
    """Gives a key's value. Subclasses say what stands in for a missing one."""

    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.values = Values()
        self.is_present = ConditionProfile()
        self.was_displaced = ConditionProfile()

    def read(self, dictionary: Dictionary, key: Any, fallback: Any) -> Any:
        table = dictionary.table
        code = self.hasher.hash(key)
        entry = self.probe(table, key, code)[1]
        if self.is_present.test(0 <= entry < dictionary.count):
            value = self.values.read(table, entry)
            edit = self.later_edit(dictionary, key, code)
            if not self.was_displaced.test(edit >= 0):
                return value
        else:
            edit = self.later_edit(dictionary, key, code)
            if not self.was_displaced.test(edit >= 0):
                return self.missing(dictionary, key, fallback)
        return self.values.read(table, len(table.hashes) + edit)

    def missing(self, dictionary: Dictionary, key: Any, fallback: Any) -> Any:
        return fallback


class StrictReader(Reader):
    def missing(self, dictionary: Dictionary, key: Any, fallback: Any) -> Any:
        return _no_such_key(self.place.world, dictionary, key)


class DefaultingReader(Reader):
    calls_guest_code = True
    tail = True

    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.forcer = TailForcer(place)

    def missing(self, dictionary: Dictionary, key: Any, fallback: Any) -> Any:
        return self.forcer.force(fallback)


def _no_such_key(world: World, dictionary: Dictionary, key: Any) -> Any:
    return world.error("Errors.No_Such_Key.No_Such_Key.Error", dictionary, key)


class Writer(Prober):
    """Makes the next version: in place if it can, or else in a copy of the table."""

    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.values = Values()
        self.copy = Copy(place)
        self.is_present = ConditionProfile()
        self.is_rope = BranchProfile()
        self.boxes_key = BranchProfile()

    def insert(self, dictionary: Dictionary, key: Any, value: Any, replace: bool) -> Dictionary:
        if type(key) is Rope:
            self.is_rope.enter()
            key = flatten(key)
        code = self.hasher.hash(key)
        kind = kind_of(value)
        table, count, edits, size = dictionary.table, dictionary.count, dictionary.edits, dictionary.size
        while True:
            slot, entry = self.probe(table, key, code)
            if self.is_present.test(0 <= entry < count):
                if not replace:
                    return Dictionary(table, count, edits, size)
                if edits < len(table.log) and holds(table, kind) and claim(table, count + edits):
                    self.values.log(table, entry, edits)
                    self.values.write(table, entry, value)
                    return Dictionary(table, count, edits + 1, size)
                needs = EDITS
            else:
                needs = 0 if kind_of(key) == INTS else BOXED_KEYS
                has_room = count < (len(table.hashes) if needs == 0 else len(table.keys))
                if has_room and holds(table, kind) and claim(table, count + edits):
                    table.hashes[count] = code
                    if len(table.keys) > 0:
                        self.boxes_key.enter()
                        table.keys[count] = key
                    self.values.write(table, count, value)
                    table.slots[slot] = count + 1
                    return Dictionary(table, count + 1, edits, size + 1)
            table, count, edits = self.copy.table_for(table, count, edits, size, needs | kind), size, 0

    def remove(self, dictionary: Dictionary, key: Any) -> Any:
        code = self.hasher.hash(key)
        table, count, edits, size = dictionary.table, dictionary.count, dictionary.edits, dictionary.size
        while True:
            slot, entry = self.probe(table, key, code)
            if self.is_present.test(0 <= entry < count):
                if edits < len(table.log) and len(table.removed) > 0 and claim(table, count + edits):
                    self.values.log(table, entry, edits)
                    table.removed[entry] = edits + 1
                    table.slots[slot] = VACATED
                    return Dictionary(table, count, edits + 1, size - 1)
            elif self.later_edit(Dictionary(table, count, edits, size), key, code) < 0:
                return _no_such_key(self.place.world, dictionary, key)
            table, count, edits = self.copy.table_for(table, count, edits, size, EDITS | REMOVALS), size, 0


@builtin
@inline
def empty() -> object:
    return EMPTY


@builtin
@inline
def size(dictionary: Dictionary) -> int:
    return dictionary.size


@builtin
@inline
def at(reader: StrictReader, dictionary: Dictionary, key: object) -> object:
    return reader.read(dictionary, key, None)


@builtin
@inline
def get(reader: DefaultingReader, dictionary: Dictionary, key: object, if_missing: Suspended) -> object:
    return reader.read(dictionary, key, if_missing)


@builtin
@inline
def contains_key(prober: Prober, dictionary: Dictionary, key: object) -> bool:
    code = prober.hasher.hash(key)
    entry = prober.probe(dictionary.table, key, code)[1]
    return 0 <= entry < dictionary.count or prober.later_edit(dictionary, key, code) >= 0


@builtin
@inline
def insert(writer: Writer, dictionary: Dictionary, key: object, value: object) -> object:
    return writer.insert(dictionary, key, value, True)


@builtin
@inline
def add_key(writer: Writer, dictionary: Dictionary, key: object) -> object:
    """Inserts a key unless it is there, with a value that costs no reference."""
    return writer.insert(dictionary, key, 0, False)


@builtin
@inline
def remove(writer: Writer, dictionary: Dictionary, key: object) -> object:
    return writer.remove(dictionary, key)


@builtin
def keys(dictionary: Dictionary) -> object:
    return _vector(dictionary.keys())


@builtin
def values(dictionary: Dictionary) -> object:
    return _vector(dictionary.values())


def _vector(column: Any) -> Any:
    if type(column) is list or not column:
        return vector_of(column)
    return (IntVector if column.typecode == "q" else FloatVector)(column, 0, len(column))


def look_up(world: World, dictionary: Dictionary, key: Any) -> Any:
    """A key's value or `ABSENT`, for plain Python."""
    return world.shared(Reader, lambda: Reader(world.host)).read(dictionary, key, ABSENT)


def dictionary_of(world: World, entries: Iterable[tuple[Any, Any]]) -> Dictionary:
    """A dictionary, for plain Python. No key or value is an error or has warnings."""
    writer = world.shared(Writer, lambda: Writer(world.host))
    dictionary = EMPTY
    for key, value in entries:
        dictionary = writer.insert(dictionary, key, value, True)
    return dictionary
