"""Building a linked list from its front, by joining each new cell to the one before."""

from __future__ import annotations

from interp.framework.directives import allocated, amend, inline
from interp.framework.nodes import BranchProfile, ClassProfile, ConditionProfile
from interp.framework.records import Record, record
from interp.nodes.primitives import Helper, Raw, builtin
from interp.nodes.sites import Place
from interp.values.errors import Warned, gather_warnings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


@record
class Chain(Record):
    """No program can reach the cells until the chain is finished, so none sees one change."""

    first: object
    last: object
    warnings: object

    mutable = ("first", "last", "warnings")
    may_stay_virtual = True
    type_name = "Standard.Base.Internal.Chain.Chain"


class Joiner(Helper):
    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.layouts = ClassProfile()
        self.is_warned = BranchProfile()

    def append(self, chain: Chain, cell: Any) -> None:
        if type(cell) is Warned:
            self.is_warned.enter()
            chain.warnings = gather_warnings(chain.warnings, cell)
            cell = cell.value
        last, cell = chain.last, allocated(cell)
        if last is None:
            chain.first = cell
        else:
            self.layouts.note(last)
            amend(last, "f1", cell)
        chain.last = cell


@builtin
@inline
def new(empty: object) -> object:
    return Chain(empty, None, None)


@builtin
@inline
def append(joiner: Joiner, chain: Chain, cell: Raw) -> object:
    joiner.append(chain, cell)
    return chain


@builtin
@inline
def finish(plain: ConditionProfile, chain: Chain) -> object:
    return chain.first if plain.test(chain.warnings is None) else Warned(chain.first, chain.warnings)  # type: ignore[arg-type]
