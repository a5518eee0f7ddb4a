"""Definitions such as `words = "a b c".split " "`. Each is a method, but no program can tell if it runs just once."""

from __future__ import annotations

from interp.framework.directives import boundary, deoptimize
from interp.framework.nodes import Node
from interp.ir import tree
from interp.nodes.code import PURE_METHODS
from interp.nodes.world import BASE
from interp.values.errors import DataflowError, Warned
from interp.values.functions import TailCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from interp.nodes.basics import Env
    from interp.nodes.sites import Place

_COLLECTIONS = BASE + "Data.Dictionary", BASE + "Data.Hashset"


class Folded(Node):
    """Keeps the first value of its body, unless that is an error or has warnings."""

    value: Any = None
    is_run_anew: bool

    def __init__(self, body: Any) -> None:
        self.body = body

    def execute(self, env: Env) -> Any:
        if self.value is not None:
            return self.value
        if self.is_run_anew:
            return self.body.execute(env)
        deoptimize()
        return self._keep(self.body.execute(env))

    @boundary
    def _keep(self, value: Any) -> Any:
        if value is None or isinstance(value, DataflowError | Warned | TailCall):
            self.is_run_anew = True
        elif self.value is None:  # another thread may have been first
            self.value = value
        return value


def can_fold(place: Place, expression: tree.Expr) -> bool:
    if type(expression) is tree.VectorLiteral:
        return all([can_fold(place, item) for item in expression.items])
    if type(expression) is not tree.Invoke:
        return type(expression) is tree.Literal
    if expression.name not in PURE_METHODS:
        return False
    receiver, arguments = expression.receiver, [argument.value for argument in expression.arguments]
    if type(receiver) is tree.TypeRef:
        if expression.name != "from_vector" or receiver.module not in _COLLECTIONS:
            return False
        if receiver.name == "Dictionary" and len(arguments) == 1 and type(arguments[0]) is tree.VectorLiteral:
            arguments = [part for entry in arguments[0].items for part in _examined_in(place, entry)]
    elif not can_fold(place, receiver):
        return False
    return not _is_extended(place, expression.name) and all([can_fold(place, one) for one in arguments])


def _examined_in(place: Place, entry: tree.Expr) -> tuple[tree.Expr, ...]:
    """A dictionary only holds its values, so they may be atoms of the user's own."""
    if type(entry) is tree.VectorLiteral and len(entry.items) == 2 and type(entry.items[1]) is tree.ConstructorRef:
        if not place.world.resolve(entry.items[1]).field_names:
            return entry.items[:1]
    return (entry,)


def _is_extended(place: Place, name: str) -> bool:
    """Whether the user may have given a type a method of this name."""
    world, own = place.world, place.module.qualified_name
    if world.prompts or any([method.owner for method in world.modules.module(own).methods.get(name, ())]):
        return True
    return not all([module.startswith(BASE) for module in world.modules.extenders(own, name)])
