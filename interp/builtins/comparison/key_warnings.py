"""The warnings that comparators attach while keys are hashed and compared.

Hashes and probes deal in plain integers, so the warnings wait in a record of the world's until the operation ends.
"""

from __future__ import annotations

from interp.framework.nodes import BranchProfile, Node
from interp.framework.records import Record, record
from interp.nodes.sites import Place
from interp.nodes.tail_warnings import carry_warnings
from interp.values.errors import Warned, gather_warnings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


@record
class _Waiting(Record):
    warnings: Any

    mutable = ("warnings",)


class KeyWarnings(Node, final=True):
    """An operation lies between `begin` and `end`. Operations nest, as a comparator may use a dictionary."""

    waiting: _Waiting
    warned: BranchProfile

    def __init__(self, place: Place) -> None:
        self.waiting = place.world.shared(_Waiting, lambda: _Waiting(None))
        self.warned = BranchProfile()

    def keep(self, answer: Warned) -> None:
        self.waiting.warnings = gather_warnings(self.waiting.warnings, answer)

    def begin(self) -> Any:
        """Sets aside the warnings of the enclosing operation, and gives them."""
        outer = self.waiting.warnings
        if outer is None:
            return None
        self.warned.enter()
        self.waiting.warnings = None
        return outer

    def end(self, outer: Any, result: Any) -> Any:
        """The result, with what has been kept since `begin`."""
        own = self.waiting.warnings
        if own is None and outer is None:
            return result
        self.warned.enter()
        self.waiting.warnings = outer
        return result if own is None else carry_warnings(result, own)
