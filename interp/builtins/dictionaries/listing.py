"""A dictionary's keys and values as vectors."""

from __future__ import annotations

from interp.builtins.dictionaries.copies import Compact
from interp.builtins.dictionaries.hash_tables import Form
from interp.framework.arrays import copy_items, new_floats, new_ints, new_objects
from interp.framework.directives import INTERPRETING, inline
from interp.framework.nodes import ConditionProfile
from interp.nodes.primitives import Helper
from interp.nodes.sites import Place
from interp.values.dictionaries import Dictionary, HashTable
from interp.values.vectors import FloatVector, IntVector, ObjectVector

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MOST_INTERPRETED = 10_000


class Columns(Helper):
    def __init__(self, place: Place) -> None:
        self.form = Form()
        self.compact = Compact(place)
        self.has_gaps = ConditionProfile()
        self.is_old = ConditionProfile()
        self.boxes_keys = ConditionProfile()
        self.are_ints = ConditionProfile()
        self.are_floats = ConditionProfile()

    def keys(self, dictionary: Dictionary) -> Any:
        """Keys are only ever appended, so a vector can be a window on them."""
        dictionary = self.form.flat(dictionary)
        table = dictionary.table
        if self.form.is_chain(table) or self.has_gaps.test(dictionary.size < dictionary.count):
            if INTERPRETING and dictionary.count > _MOST_INTERPRETED:
                return _vector(dictionary.keys())
            return self._keys(self._compacted(dictionary), dictionary.size)
        return self._keys(table, dictionary.size)

    def values(self, dictionary: Dictionary) -> Any:
        dictionary = self.form.flat(dictionary)
        table = dictionary.table
        if not self.form.is_chain(table) and not self.has_gaps.test(dictionary.size < dictionary.count):
            newest = self._values(table, dictionary.size)
            if not self.is_old.test(table.edits != dictionary.edits):
                return newest
        if INTERPRETING and dictionary.count > _MOST_INTERPRETED:
            return _vector(dictionary.values())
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


def _vector(column: Any) -> Any:
    cls = ObjectVector if type(column) is list else IntVector if column.typecode == "q" else FloatVector
    return cls(column, 0, len(column))
