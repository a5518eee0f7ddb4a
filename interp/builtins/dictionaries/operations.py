"""The operations of `Dictionary`. Each is compiled with its caller, probing included."""

from __future__ import annotations

from interp.builtins.callbacks import Fallback
from interp.builtins.dictionaries.copies import Copy
from interp.builtins.dictionaries.hash_tables import (
    Prober,
    Reader,
    Values,
    claim,
    is_pending,
    no_such_key,
    tag_of,
)
from interp.builtins.dictionaries.listing import Columns
from interp.framework.arrays import NO_FLOATS, NO_INTS, NO_OBJECTS
from interp.framework.directives import allocated, assume_class, inline, pure
from interp.framework.nodes import BranchProfile, ConditionProfile
from interp.nodes.primitives import Raw, Suspended, builtin
from interp.nodes.sites import Place
from interp.values.dictionaries import (
    BOXED_KEYS,
    EDITS,
    EMPTY,
    LONGEST_CHAIN,
    OMIT,
    REMOVALS,
    VACATED,
    Binding,
    Dictionary,
    HashTable,
    frozen_table,
    is_word,
    kind_of,
    word_of,
)
from interp.values.text import Rope, flatten
from interp.values.vectors import FloatVector, IntVector, ObjectVector

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from interp.nodes.world import World


SMALLEST_OVERLAID = 2048
"""A smaller dictionary is copied in less time than a few uses of an overlay take."""

_FEW_GAPS = 64


class StrictReader(Reader):
    def missing(self, dictionary: Dictionary, key: Any, fallback: Any) -> Any:
        return no_such_key(self.place.world, dictionary, key)


class DefaultingReader(Reader):
    tail = True

    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.fallback = Fallback(place)

    def missing(self, dictionary: Dictionary, key: Any, fallback: Any) -> Any:
        return self.fallback.force(fallback)


@pure
def overlays() -> Any:
    """The module, which few programs need."""
    from interp.builtins.dictionaries import overlays

    return overlays


class Writer(Prober):
    """Makes the next version: with one more binding, or in place, or else in a table of its own."""

    def __init__(self, place: Place, may_overlay: bool = True) -> None:
        super().__init__(place)
        self.may_overlay = may_overlay
        self.values = Values()
        self.copy = Copy(place)
        self.is_present = ConditionProfile()
        self.is_first = ConditionProfile()
        self.is_rope = BranchProfile()
        self.branches = ConditionProfile()
        self.boxes_keys = ConditionProfile()

    def insert(self, dictionary: Dictionary, key: Any, value: Any, replace: bool) -> Dictionary:
        if type(key) is Rope:
            self.is_rope.enter()
            key = flatten(key)
        if self.form.is_overlaid(dictionary) and is_pending(dictionary.table):
            return self._insert_over(dictionary, key, value, replace)
        dictionary = self.form.flat(dictionary)
        table, count, edits, size = dictionary.table, dictionary.count, dictionary.edits, dictionary.size
        if self.is_first.test(size == 0) and self._starts_chains():
            return Dictionary(allocated(Binding(key, value, None, self.hasher.hash(key), 0)), 1, 0, 1)
        if self.form.is_chain(table):
            code, entry = self._bound(table, key)
            if count < LONGEST_CHAIN and (replace or entry < 0):
                chain = Binding(key, value, table, code, size if entry < 0 else entry)
                return Dictionary(allocated(chain), count + 1, 0, max(size, chain.entry + 1))
        else:
            code, slot, entry = self.probe(table, key)
            if self.is_present.test(0 <= entry < count):
                if replace and edits < len(table.log) and self._may_write(table, count + edits, value):
                    self.values.log(table, entry, edits)
                    self.values.write(table, entry, value)
                    return Dictionary(table, count, edits + 1, size)
            else:
                has_room = count < (len(table.hashes) if is_word(key) else len(table.keys))
                if has_room and self._may_write(table, count + edits, value):
                    table.hashes[count] = code
                    self._write_key(table, count, key)
                    self.values.write(table, count, value)
                    table.slots[slot] = tag_of(code) | count
                    return Dictionary(table, count + 1, edits, size + 1)
                entry = self._removed_later(table, dictionary, key, code)
        if entry >= 0 and not replace:
            return dictionary
        if self._is_large_branch(dictionary):
            return self._insert_over(dictionary, key, value, replace)
        needs = EDITS if entry >= 0 else 0 if is_word(key) else BOXED_KEYS
        table = self.copy.table_for(dictionary, entry, code, needs | kind_of(value))
        if entry < 0:
            self._write_key(table, size, key)
        self.values.write(table, table.made_for, value)
        size = table.changes
        return Dictionary(table, size, 0, size)

    def _is_large_branch(self, dictionary: Dictionary) -> bool:
        table = dictionary.table
        if not self.may_overlay or dictionary.size < SMALLEST_OVERLAID:
            return False
        assume_class(table, HashTable)
        return self.branches.test(table.changes != dictionary.count + dictionary.edits)

    def _insert_over(self, dictionary: Dictionary, key: Any, value: Any, replace: bool) -> Dictionary:
        changed = overlays().inserted(self.place.world, Writer, dictionary, key, value, replace)
        assume_class(changed, Dictionary)
        return changed

    def _starts_chains(self) -> bool:
        """Whether the dictionaries that this site fills have tended to stay small."""
        later, first = self.is_first.falses, self.is_first.trues
        return later < LONGEST_CHAIN * first

    def _bound(self, chain: Binding, key: Any) -> tuple[int, int]:
        """The key's hash, and its entry or -1."""
        code, binding = self.search(chain, key)
        if binding is None:
            return code, -1
        assume_class(binding, Binding)
        return code, binding.entry

    def _may_write(self, table: HashTable, changes: int, value: Any) -> bool:
        return self.values.fits(table, value) and claim(table, changes)

    def _write_key(self, table: HashTable, entry: int, key: Any) -> None:
        if self.boxes_keys.test(len(table.keys) > 0):
            table.keys[entry] = key
            table.words[entry] = word_of(key)

    def _removed_later(self, table: HashTable, dictionary: Dictionary, key: Any, code: int) -> int:
        """The entry of a key that this version has although the newest does not, or -1."""
        edit = self.later_edit(table, dictionary, key, code)
        return table.log[edit] if edit >= 0 else -1

    def remove(self, dictionary: Dictionary, key: Any) -> Any:
        if self.form.is_overlaid(dictionary) and is_pending(dictionary.table):
            return overlays().removed(self.place.world, Writer, dictionary, key)
        dictionary = self.form.flat(dictionary)
        table, count, edits, size = dictionary.table, dictionary.count, dictionary.edits, dictionary.size
        if self.form.is_chain(table):
            code, entry = self._bound(table, key)
        else:
            code, slot, entry = self.probe(table, key)
            if not self.is_present.test(0 <= entry < count):
                entry = self._removed_later(table, dictionary, key, code)
            elif _may_leave_gap(dictionary, table) and claim(table, count + edits):
                self.values.log(table, entry, edits)
                table.removed[entry] = edits + 1
                table.slots[slot] = VACATED
                return Dictionary(table, count, edits + 1, size - 1)
        if entry < 0:
            return no_such_key(self.place.world, dictionary, key)
        if self._is_large_branch(dictionary):
            return overlays().removed(self.place.world, Writer, dictionary, key)
        return Dictionary(self.copy.table_for(dictionary, entry, code, EDITS | REMOVALS | OMIT), size - 1, 0, size - 1)


@inline
def _may_leave_gap(dictionary: Dictionary, table: HashTable) -> bool:
    """A table that is mostly gaps is copied, so that listing a dictionary costs its size and not what it once held."""
    is_dense = dictionary.count <= 8 * dictionary.size + _FEW_GAPS
    return is_dense and dictionary.edits < len(table.log) and len(table.removed) > 0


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
    return reader.warnings.end(reader.warnings.begin(key), reader.read(dictionary, key, None))


@builtin
@inline
def get(reader: DefaultingReader, dictionary: Dictionary, key: object, if_missing: Suspended) -> object:
    return reader.warnings.end(reader.warnings.begin(key), reader.read(dictionary, key, if_missing))


@builtin
@inline
def contains_key(prober: Prober, dictionary: Dictionary, key: object) -> object:
    return prober.warnings.end(prober.warnings.begin(key), prober.has_key(dictionary, key))


@builtin
@inline
def insert(writer: Writer, dictionary: Dictionary, key: object, value: object) -> object:
    return writer.warnings.end(writer.warnings.begin(key), writer.insert(dictionary, key, value, True))


@builtin
@inline
def add_key(writer: Writer, dictionary: Dictionary, key: object) -> object:
    """Inserts a key unless it is there, with a value that costs no reference."""
    return writer.warnings.end(writer.warnings.begin(key), writer.insert(dictionary, key, 0, False))


@builtin
@inline
def remove(writer: Writer, dictionary: Dictionary, key: object) -> object:
    return writer.warnings.end(writer.warnings.begin(key), writer.remove(dictionary, key))


@builtin
@inline
def keys(columns: Columns, dictionary: Dictionary) -> object:
    return columns.keys_on_demand(dictionary)


@builtin
@inline
def values(columns: Columns, dictionary: Dictionary) -> object:
    return columns.values(dictionary)


@builtin
@inline
def with_values(possible: ConditionProfile, dictionary: Dictionary, values: Raw) -> object:
    """The same keys with a value each, or Nothing unless both can be shared as they are."""
    table, size = dictionary.table, dictionary.size
    if type(table) is not HashTable:
        return None
    is_plain = type(values) is IntVector or type(values) is FloatVector or type(values) is ObjectVector
    if not possible.test(is_plain and values.start == 0 and values.length == size and len(table.removed) == 0):
        return None
    ints = values.items if type(values) is IntVector else NO_INTS
    floats = values.items if type(values) is FloatVector else NO_FLOATS
    objects = values.items if type(values) is ObjectVector else NO_OBJECTS
    shared = frozen_table((table.slots, table.hashes, table.keys, table.words), (ints, floats, objects))
    return Dictionary(shared, size, 0, size)


def dictionary_of(world: World, entries: Iterable[tuple[Any, Any]]) -> Dictionary:
    """A dictionary, for plain Python. No key or value is an error or has warnings."""
    writer = world.shared(Writer, lambda: Writer(world.host))
    dictionary = EMPTY
    for key, value in entries:
        dictionary = writer.insert(dictionary, key, value, True)
    return dictionary
