"""Vector literals."""

from __future__ import annotations

from interp.framework.nodes import BranchProfile, Node
from interp.framework.records import Allocator
from interp.nodes.basics import Env, Values
from interp.values.errors import Warned
from interp.values.vectors import TupleVector, pair_family, vector_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from interp.nodes.sites import Place

_LONGEST_TUPLE = 16


class MakeVector(Node):
    items: Values

    def __init__(self, place: Place, items: Values) -> None:
        self.items = items
        self.pairs = Allocator(place.world.shared(pair_family, pair_family), place.root.report_polymorphism)
        self.saw_warnings = BranchProfile()

    def execute(self, env: Env) -> Any:
        items = self.items.execute(env)
        if len(items) > _LONGEST_TUPLE:
            return vector_of(items)
        for item in items:
            if type(item) is Warned:
                self.saw_warnings.enter()
                return vector_of(items)
        return self.pairs.make(items) if len(items) == 2 else TupleVector(items, 0, len(items))
