"""The warnings that comparators attach while keys are hashed and compared.

Hashes and probes deal in plain integers, so the warnings wait in a record of the world's until the operation ends.
"""

from __future__ import annotations

from interp.builtins.comparison.structure import has_comparator
from interp.framework.directives import boundary
from interp.framework.nodes import BranchProfile, InlineCache, Node
from interp.framework.records import Record, record
from interp.nodes.sites import Place
from interp.nodes.tail_warnings import carry_warnings
from interp.values.errors import Warned, gather_warnings
from interp.values.types import Atom

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from interp.nodes.world import World

_CLASSES_LISTED = 24


@record
class _Waiting(Record):
    warnings: Any

    mutable = ("warnings",)


def _is_plain(world: World, cls: type) -> bool:
    """Whether the class shows that neither a key nor any part of it has a comparator."""
    if issubclass(cls, Atom):
        return all(field.kind is not object for field in cls.layout) and not has_comparator(world, cls)
    return cls is int or cls is str


class KeyWarnings(Node, final=True):
    """An operation lies between `begin` and `end`. Operations nest, as a comparator may use a dictionary."""

    waiting: _Waiting
    adoptions: BranchProfile
    """Entered once any key's type has adopted another. Until then no comparator sees a plain key."""
    is_plain: InlineCache
    warned: BranchProfile

    def __init__(self, place: Place) -> None:
        self.waiting, self.adoptions = place.world.shared(KeyWarnings, lambda: (_Waiting(None), BranchProfile()))
        self.is_plain = InlineCache(lambda cls: _is_plain(place.world, cls), _CLASSES_LISTED)
        self.warned = BranchProfile()

    @boundary
    def note_adoption(self) -> None:
        """The operation under way may have set nothing aside, and must not get what no operation has claimed."""
        if not self.adoptions.taken:
            self.adoptions.enter()
            self.waiting.warnings = None

    def keep(self, answer: Warned) -> None:
        self.waiting.warnings = gather_warnings(self.waiting.warnings, answer)

    def begin(self, key: Any) -> Any:
        """Sets aside the warnings of the enclosing operation, and gives them. Gives False if it need not look."""
        if not self.adoptions.taken and self.is_plain[type(key)] is True:
            return False
        outer = self.waiting.warnings
        if outer is None:
            return None
        self.warned.enter()
        self.waiting.warnings = None
        return outer

    def end(self, outer: Any, result: Any) -> Any:
        """The result, with what has been kept since `begin`."""
        if outer is False:
            if not self.adoptions.taken:
                return result
            outer = None
        own = self.waiting.warnings
        if own is None and outer is None:
            return result
        self.warned.enter()
        self.waiting.warnings = outer
        return result if own is None else carry_warnings(result, own)
