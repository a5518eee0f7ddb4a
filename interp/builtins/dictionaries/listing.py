"""Going through all of a dictionary: its keys and values as vectors, and its equality and hash."""

from __future__ import annotations

from interp.builtins.comparison.equality import Rules, holds
from interp.builtins.comparison.hashing import GOLDEN, Hasher, combine
from interp.builtins.comparison.structure import COLLECTIONS
from interp.builtins.dictionaries.copies import Compact
from interp.builtins.dictionaries.hash_tables import ABSENT, Form, Reader
from interp.framework.arrays import copy_items, new_floats, new_ints, new_objects, peek
from interp.framework.directives import assume_class, boundary, inline
from interp.framework.loops import Loop
from interp.framework.nodes import ClassProfile, ConditionProfile
from interp.framework.records import Record, record
from interp.nodes.primitives import Helper
from interp.nodes.sites import Place
from interp.values.dictionaries import Dictionary, HashTable
from interp.values.vectors import Deferred, DeferredVector, FloatVector, IntVector, ObjectVector

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    State = tuple[Any, ...]

_COPIES_BEFORE_DEFERRING = 32
"""A site copies the keys this often before it tries deferring, which is slow, once, if all the keys are wanted."""


@record
class _Copies(Record):
    count: int  # or -1, once deferring has proved useless

    mutable = ("count",)


class Columns(Helper):
    def __init__(self, place: Place) -> None:
        self.form = Form()
        self.compact = Compact(place)
        self.has_gaps = ConditionProfile()
        self.is_old = ConditionProfile()
        self.boxes_keys = ConditionProfile()
        self.are_ints = ConditionProfile()
        self.are_floats = ConditionProfile()
        self.defers = ConditionProfile()
        self.copies = _Copies(0)

    def keys_on_demand(self, dictionary: Dictionary) -> Any:
        """`keys`. Closing the gaps that removals left is put off, at a site that has only wanted the first key."""
        table = dictionary.table
        if type(table) is HashTable and self.has_gaps.test(dictionary.size < dictionary.count):
            copies = self.copies.count
            if self.defers.test(copies >= _COPIES_BEFORE_DEFERRING and dictionary.size > 0):
                first = self._key(table, _oldest(table, dictionary.edits))
                return DeferredVector(Deferred(first, dictionary.size, self, dictionary, None), 0, dictionary.size)
            if 0 <= copies < _COPIES_BEFORE_DEFERRING:
                self.copies.count = copies + 1
        return self.keys(dictionary)

    @boundary
    def make(self, dictionary: Dictionary) -> Any:
        """For a `Deferred` of which more than the first key was wanted after all."""
        self.copies.count = -1
        return self.keys(dictionary)

    def _key(self, table: HashTable, entry: int) -> Any:
        return table.keys[entry] if self.boxes_keys.test(len(table.keys) > 0) else table.hashes[entry]

    def keys(self, dictionary: Dictionary) -> Any:
        """Keys are only ever appended, so a vector can be a window on them."""
        dictionary = self.form.flat(dictionary)
        table = dictionary.table
        if self.form.is_chain(table) or self.has_gaps.test(dictionary.size < dictionary.count):
            return self._keys(self._compacted(dictionary), dictionary.size)
        return self._keys(table, dictionary.size)

    def values(self, dictionary: Dictionary) -> Any:
        dictionary = self.form.flat(dictionary)
        table = dictionary.table
        if not self.form.is_chain(table) and not self.has_gaps.test(dictionary.size < dictionary.count):
            newest = self._values(table, dictionary.size)
            if not self.is_old.test(table.edits != dictionary.edits):
                return newest
        return self._values(self._compacted(dictionary), dictionary.size)

    def _compacted(self, dictionary: Dictionary) -> HashTable:
        return self.compact.table_for(dictionary.table, dictionary.count, dictionary.edits, dictionary.size)

    def _keys(self, table: HashTable, size: int) -> Any:
        if self.boxes_keys.test(len(table.keys) > 0):
            return ObjectVector(table.keys, 0, size)
        return IntVector(table.hashes, 0, size)

    def _values(self, table: HashTable, size: int) -> Any:
        if self.are_ints.test(len(table.ints) > 0):
            return IntVector(_prefix(table.ints, new_ints(size)), 0, size)
        if self.are_floats.test(len(table.floats) > 0):
            return FloatVector(_prefix(table.floats, new_floats(size)), 0, size)
        return ObjectVector(_prefix(table.objects, new_objects(size)), 0, size)


@inline
def _prefix(source: Any, target: Any) -> Any:
    copy_items(source, 0, target, 0, len(target))
    return target


@inline
def _oldest(table: HashTable, edits: int) -> int:
    """The first entry of the version that has seen this many edits, which is not empty."""
    entry = table.oldest
    is_newest = table.edits == edits  # tested after the read, in case another thread goes further
    if not is_newest:
        entry = 0
    while 0 < table.removed[entry] <= edits:
        entry += 1
    if is_newest:
        table.oldest = entry
    return entry


class _Walk(Loop):
    """A loop over the keys and the values of a dictionary."""

    def __init__(self, place: Place) -> None:
        super().__init__(place.root, place.location)
        self.columns = Columns(place)
        self.classes = ClassProfile()

    def element(self, vector: Any, index: int) -> Any:
        self.classes.note(vector)
        return peek(vector.items, index)


class EqualEntries(_Walk):
    """The rule of equality for two dictionaries, whatever their order."""

    def __init__(self, rules: Rules, *_: type) -> None:
        super().__init__(rules.place)
        self.reader = Reader(rules.place)
        self.values = rules.for_part()
        self.keep_warnings = rules.keep_warnings

    def same(self, left: Dictionary, right: Dictionary, depth: int = 0) -> Any:
        assume_class(left, Dictionary)
        assume_class(right, Dictionary)
        if left.size != right.size or left.size == 0:
            return left.size == right.size
        state = (self.columns.keys(left), self.columns.values(left), right, depth, 0, True)
        if not self.keep_warnings:
            return self.run(state)[5]
        return self.reader.warnings.end(self.reader.warnings.begin(left), self.run(state)[5])

    same_deep = same

    def step(self, state: State) -> tuple[bool, State]:
        keys, values, right, depth, index, answer = state
        assume_class(right, Dictionary)
        other = self.reader.read(right, self.element(keys, index), ABSENT)
        if other is ABSENT:
            return False, (keys, values, right, depth, index, False)
        answer = self.values.same_too(answer, self.element(values, index), other, depth)
        return holds(answer) and index + 1 < right.size, (keys, values, right, depth, index + 1, answer)


class HashedEntries(_Walk):
    """The hash of a dictionary, whatever its order."""

    def __init__(self, place: Place, _: type) -> None:
        super().__init__(place)
        self.keys = Hasher(place, nested=True)
        self.values = Hasher(place, nested=True)

    def hash(self, dictionary: Dictionary, depth: int = 0) -> int:
        assume_class(dictionary, Dictionary)
        size = dictionary.size
        if size == 0:
            return 0
        return self.run((self.columns.keys(dictionary), self.columns.values(dictionary), depth, size, size))[4]

    def step(self, state: State) -> tuple[bool, State]:
        keys, values, depth, left, code = state
        left -= 1
        of_key = combine(GOLDEN, self.keys.hash(self.element(keys, left), depth))
        code ^= combine(of_key, self.values.hash(self.element(values, left), depth))
        return left > 0, (keys, values, depth, left, code)


COLLECTIONS[Dictionary] = EqualEntries, HashedEntries
