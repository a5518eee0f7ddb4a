"""Persistent dictionaries that keep their insertion order.

All the versions in one line of changes share a `HashTable`. A `Dictionary` is an immutable view of it: how many of
its entries and of its edits that version has seen. So a change to the newest version is made in place, and in
compiled code allocates nothing.

* A new key is appended. Older versions ignore entries beyond their `count`.
* Replacing or removing a value is an *edit*: the old value moves to the table's log, where older versions find it.
* A table never grows. When it lacks room for an entry or an edit, or the version to be changed is not the newest,
  that version is copied to a new table. Room is proportional to size, so copies cost a constant for each change,
  and the log cannot outgrow the data. A large version that is not the newest gets an `Overlay` first.
* Tables with the same keys may share the arrays that find them, unless keys can be removed. Only one may add keys.

A dictionary that few insertions have made may have a *chain* of `Binding`s in place of a table, the newest first.
That takes a fraction of the memory, and any version of it is changed at the same cost.

Tables need no lock. A writer claims the right to make the next change by testing and counting `changes` with no
call or loop in between, where no other thread can run. It publishes an edit before carrying it out, and a reader
looks for edits after it has read.
"""

from __future__ import annotations

from interp.framework.arrays import (
    NO_FLOATS,
    NO_INTS,
    NO_OBJECTS,
    FloatArray,
    IntArray,
    ObjectArray,
    new_floats,
    new_ints,
    new_objects,
)
from interp.framework.directives import assume_class, fits_word, inline, packed
from interp.framework.records import Count, Record, record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    Arrays = tuple[Any, ...]

FREE, VACATED = 0, -1
"""A slot is one of these, or has an entry in its lower half and bits of the entry's hash in its upper."""

FROZEN = -1

LONGEST_CHAIN = 8

INTS, FLOATS, OBJECTS, BOXED_KEYS, EDITS, REMOVALS, OMIT = 1, 2, 4, 8, 16, 32, 64
"""What a table must be able to hold; and that the entry to be changed is left out."""


@record
class HashTable(Record):
    slots: IntArray  # open addressing; a power of two, at least twice the room for entries
    hashes: IntArray  # of each entry's key
    keys: ObjectArray  # empty while every key is a 64-bit integer, which is its own hash
    words: IntArray  # as long as `keys`: each key that is a short text, packed, so that it need not be fetched; or 0
    ints: IntArray  # one of these three holds each entry's value, then the value that each edit displaced
    floats: FloatArray
    objects: ObjectArray
    log: IntArray  # the entry of each edit
    removed: IntArray  # for each entry, 0 or the number of edits once it was removed; empty until one is
    mask: Count  # the number of slots, less one
    made_for: Count  # the entry whose change needed this table
    changes: int  # `count + edits` of the newest version, or `FROZEN`
    edits: Count
    edits_by_hash: object  # an index of the log, made when an old version first needs it
    oldest: Count  # no earlier entry is left in any version that has seen `edits` edits

    mutable = ("made_for", "changes", "edits", "edits_by_hash", "oldest")


@record
class Binding(Record):
    key: object
    value: object  # hides that of an earlier binding of the same entry
    earlier: Any
    hash: int
    entry: Count

    has_identity = False


@record
class Overlay(Record):
    """Changes that lie on another version. `interp.builtins.dictionaries.overlays` makes and reads them."""

    base: Any
    changes: Any  # a dictionary of the keys that were changed
    history: Any  # the newest change and those before it, which settle the order of the keys
    depth: int  # how many those are
    flat: Any  # the same entries in a table, once they have been copied to one

    mutable = ("flat",)

    def flattened(self) -> Dictionary:
        return self.base.flattened(self)


@record
class Dictionary(Record):
    table: Any  # or a chain, or an overlay
    count: Count  # of entries in the table, or of bindings in the chain
    edits: Count
    size: Count

    type_name = "Standard.Base.Data.Dictionary.Dictionary"

    def keys(self) -> Any:
        """A new array or list, in order of insertion."""
        if type(self.table) is not HashTable:
            return self._tabled().keys()
        return self._present((self.table.keys or self.table.hashes)[: self.count])

    def values(self) -> Any:
        """A new array or list, in the order of `keys`."""
        if type(self.table) is not HashTable:
            return self._tabled().values()
        table = self.table
        stored: Any = table.ints or table.floats or table.objects
        values = stored[: self.count]
        for edit in reversed(range(self.edits, table.edits)):
            if table.log[edit] < self.count:
                values[table.log[edit]] = stored[len(table.hashes) + edit]
        return self._present(values)

    def entries(self) -> Iterator[tuple[Any, Any]]:
        return zip(self.keys(), self.values(), strict=True)

    def _tabled(self) -> Dictionary:
        if type(self.table) is Overlay:
            return self.table.flattened()
        return Dictionary(columns_of_chain(self.table, self.size), self.size, 0, self.size)

    def _present(self, column: Any) -> Any:
        if self.size == self.count:
            return column
        kept = column[:0]
        edits = self.edits
        kept.extend([item for item, at in zip(column, self.table.removed, strict=False) if not 0 < at <= edits])
        return kept


@inline
def is_word(value: Any) -> bool:
    return type(value) is int and fits_word(value)


@inline
def word_of(key: Any) -> int:
    return packed(key) if type(key) is str else 0


@inline
def kind_of(value: Any) -> int:
    return INTS if is_word(value) else FLOATS if type(value) is float else OBJECTS


@inline
def new_keys(room: int, needs: int) -> tuple[Any, ...]:
    boxed = needs & BOXED_KEYS != 0
    return new_ints(room), new_objects(room) if boxed else NO_OBJECTS, new_ints(room) if boxed else NO_INTS


@inline
def new_values(room: int, needs: int) -> tuple[Any, ...]:
    kind = needs & (INTS | FLOATS | OBJECTS)
    return (
        new_ints(room) if kind == INTS else NO_INTS,
        new_floats(room) if kind == FLOATS else NO_FLOATS,
        new_objects(room) if kind != INTS and kind != FLOATS else NO_OBJECTS,
    )


@inline
def write_value(table: HashTable, index: int, value: Any, has_ints: bool, has_floats: bool) -> None:
    """The value is of the kind that the table holds. The caller tests which that is, so that it can profile."""
    if has_ints:
        assume_class(value, int)
        table.ints[index] = value
    elif has_floats:
        assume_class(value, float)
        table.floats[index] = value
    else:
        table.objects[index] = value


@inline
def columns_for(size: int, needs: int) -> HashTable:
    """A table to be listed and never probed: it has no slots."""
    return frozen_table((NO_TABLE.slots,) + new_keys(size, needs), new_values(size, needs))


@inline
def columns_of_chain(newest: Any, size: int) -> HashTable:
    """An entry gets its first key and its last value."""
    chain, needs = newest, 0
    while chain is not None:
        assume_class(chain, Binding)
        needs |= kind_of(chain.value) | (0 if is_word(chain.key) else BOXED_KEYS)
        chain = chain.earlier
    table, chain, written = columns_for(size, needs), newest, 0
    while chain is not None:
        assume_class(chain, Binding)
        entry = chain.entry
        table.hashes[entry] = chain.hash
        if len(table.keys) > 0:
            table.keys[entry], table.words[entry] = chain.key, word_of(chain.key)
        if written >> entry & 1 == 0:
            write_value(table, entry, chain.value, len(table.ints) > 0, len(table.floats) > 0)
            written |= 1 << entry
        chain = chain.earlier
    return table


@inline
def frozen_table(index: Arrays, values: Arrays, changes: Arrays = (NO_INTS, NO_INTS)) -> HashTable:
    """A table that nobody may change yet, given its arrays in three groups."""
    return HashTable(*(index + values + changes + (len(index[0]) - 1, 0, FROZEN, 0, None, 0)))


NO_TABLE = frozen_table((new_ints(1), NO_INTS, NO_OBJECTS, NO_INTS), (NO_INTS, NO_FLOATS, NO_OBJECTS))
EMPTY = Dictionary(NO_TABLE, 0, 0, 0)
