"""`left op right`, redone as `(Right.from left) op right` when the operator rejects its right operand."""

from __future__ import annotations

from interp.framework.directives import boundary
from interp.framework.nodes import InlineCache, Node
from interp.nodes.sites import Place, value_site
from interp.values.errors import Warned, with_warnings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from interp.nodes.basics import Env
    from interp.values.types import Type


class Mirror(Node):
    """Takes both operands, the right one being of a class that was rejected. `otherwise` reports that."""

    def __init__(self, place: Place, name: str, right: type, otherwise: Callable[[Env], Any]) -> None:
        self.place = place
        self.name = name
        self.right = right
        self.otherwise = otherwise
        self.by_left = InlineCache(self._route)

    def call(self, operands: Env) -> Any:
        return self.by_left[type(operands[0])](operands)

    @boundary
    def _route(self, left: type) -> Any:
        world = self.place.world
        owner = world.type_of(self.right)
        if owner is None or world.is_instance(left, owner):
            return self.otherwise
        has_operator = any(world.find_method(kin, self.name, owner.module) for kin in world.ancestry(owner))
        if not has_operator or world.find_conversion(left, owner, owner.module) is None:
            return self.otherwise
        return Redo(self.place.seen_from(owner.module), self.name, owner).call


class Redo(Node):
    def __init__(self, place: Place, name: str, owner: Type) -> None:
        self.owner = owner
        self.convert = value_site(place, (None,), method="from")
        self.operate = value_site(place, (None,), method=name)

    def call(self, operands: Env) -> Any:
        return self.operate.execute((operands[1], self.convert.execute((operands[0], self.owner))))


class OperatorBody(Node):
    """The body of an operator that is written in Enso and ascribes its right operand."""

    def __init__(self, place: Place, name: str, accepts: Callable[[type], bool], body: Any) -> None:
        self.place = place
        self.name = name
        self.accepts = accepts
        self.body = body
        self.detours = InlineCache(self._detour)

    def execute(self, env: Env) -> Any:
        detour = self.detours[type(env[1])]
        if detour is None:
            return self.body.execute(env)
        return detour.call(env)

    @boundary
    def _detour(self, right: type) -> Any:
        if right is Warned:
            return WarnedOperand(self)
        return None if self.accepts(right) else Mirror(self.place, self.name, right, self.body.execute)


class WarnedOperand(Node):
    def __init__(self, operator: OperatorBody) -> None:
        self.body = operator.body
        self.accepted = InlineCache(operator.accepts)
        self.again = value_site(operator.place, (None,), method=operator.name)

    def call(self, operands: Env) -> Any:
        right = operands[1]
        if self.accepted[type(right.value)]:
            return self.body.execute(operands)
        return with_warnings(self.again.execute((right.value, operands[0])), right.warnings)
