"""Building a linked list from its front, by joining each new cell to the one before."""

from __future__ import annotations

from interp.framework.directives import allocated, amend, inline
from interp.framework.nodes import ClassProfile, ConditionProfile
from interp.framework.records import Record, record
from interp.nodes.primitives import Helper, Raw, builtin
from interp.nodes.sites import Place
from interp.values.errors import Warned, gathered

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


@record
class ListBuilder(Record):
    """No program can reach the cells until the builder is finished, so none sees one change."""

    first: object
    last: object
    warnings: object

    mutable = ("first", "last", "warnings")
    may_stay_virtual = True
    type_name = "Standard.Base.Internal.List_Builder.List_Builder"


class Joiner(Helper):
    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.layouts = ClassProfile()
        self.is_warned = ConditionProfile()

    def append(self, builder: ListBuilder, cell: Any) -> None:
        cell = allocated(gathered(self.is_warned, builder, cell))
        last = builder.last
        if last is None:
            builder.first = cell
        else:
            self.layouts.note(last)
            amend(last, "f1", cell)
        builder.last = cell


@builtin
@inline
def new(empty: object) -> object:
    return ListBuilder(empty, None, None)


@builtin
@inline
def append(joiner: Joiner, builder: ListBuilder, cell: Raw) -> object:
    joiner.append(builder, cell)
    return builder


@builtin
@inline
def finish(plain: ConditionProfile, builder: ListBuilder) -> object:
    return builder.first if plain.test(builder.warnings is None) else Warned(builder.first, builder.warnings)  # type: ignore[arg-type]
