"""The usual arguments of `take` and `drop`, which select one run of elements or characters."""

from __future__ import annotations

from interp.builtins.callbacks import LibraryCall
from interp.framework.nodes import InlineCache
from interp.nodes.primitives import Helper
from interp.nodes.sites import Place
from interp.nodes.world import BASE
from interp.values.types import Atom

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_OTHER, _COUNT, _FIRST, _LAST, _RANGE = range(5)
_KINDS = {
    (BASE + "Data.Index_Sub_Range.Index_Sub_Range", "First"): _FIRST,
    (BASE + "Data.Index_Sub_Range.Index_Sub_Range", "Last"): _LAST,
    (BASE + "Data.Range.Range", "Between"): _RANGE,
}


def _kind_of(cls: Any) -> int:
    if issubclass(cls, Atom) and all(field.kind is int for field in cls.layout):
        return _KINDS.get((cls.constructor.type.qualified_name, cls.constructor.name), _OTHER)
    return _COUNT if cls is int else _OTHER


class Selector(Helper, final=True):
    """`library` is for the selections that it cannot read."""

    library: LibraryCall

    def __init__(self, place: Place) -> None:
        self.kinds = InlineCache(_kind_of)
        self.library = LibraryCall(place)

    def run_among(self, selection: Any, length: int) -> tuple[int, int]:
        """The start and the end of the run, within the length. The start is -1 for any other selection."""
        kind = self.kinds[type(selection)]
        if kind == _COUNT or kind == _FIRST:
            return 0, max(min(selection if kind == _COUNT else selection.f0, length), 0)
        if kind == _LAST:
            return length - max(min(selection.f0, length), 0), length
        if kind == _RANGE and selection.f2 == 1 and 0 <= selection.f0 < length and selection.f1 >= 0:
            return selection.f0, max(min(selection.f1, length), selection.f0)
        return -1, -1
