"""Calls that rewrite themselves to something simpler than a call: binary builtins, `if`, `&&` and `||`.

Each keeps a general site for receivers that need one. That site finds the receiver at the end of its frame.
"""

from __future__ import annotations

from interp.framework.directives import PROFILING, boundary, is_big
from interp.framework.nodes import ConditionProfile, InlineCache, Node, Uninitialized
from interp.nodes.basics import Env, Leaf, operand, slot_of
from interp.nodes.primitives import BuiltinCode, Run, RunBulk, Use
from interp.nodes.sites import Locator
from interp.values.errors import DataflowError, Warned
from interp.values.types import MultiValue, Type

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from interp.nodes.sites import Place


class Conditional(Node):
    """With a boolean receiver the chosen arm runs in place: no thunk is made and no call is counted."""

    def __init__(
        self, condition: Any, if_true: Callable[[], Any], if_false: Callable[[], Any], general: Callable[[], Any]
    ) -> None:
        self.condition = condition
        self.profile = ConditionProfile()
        self.if_true: Any = Uninitialized(self, "if_true", if_true)
        self.if_false: Any = Uninitialized(self, "if_false", if_false)
        self.general: Any = Uninitialized(self, "general", general)

    def execute(self, env: Env) -> Any:
        condition = self.condition.execute(env)
        if type(condition) is not bool:
            return self.general.execute(env + (condition,))
        if self.profile.test(condition):
            return self.if_true.execute(env)
        return self.if_false.execute(env)


class Operator(Node):
    """Where the method is a strict builtin, the classes of both operands lead straight to a Python function."""

    left: Leaf | Any
    left_slot: int
    right: Leaf | Any
    by_left: InlineCache[ByRight | None]  # type: ignore[type-arg]
    locator: Locator | None
    saw_big_integer: bool
    first_left: Any
    first_right: Any
    first: Any
    """The first two classes and their function. The lower tiers find it here with three loads fewer."""

    def __init__(self, place: Place, name: str, left: Any, right: Callable[[], Any], general: Callable[[], Any]):
        self.place = place
        self.name = name
        self.left, self.left_slot = left, slot_of(left)
        self.right = Uninitialized(self, "right", right)
        self.general: Any = Uninitialized(self, "general", general)
        self.locator = place.locator()
        self.by_left = InlineCache(self._operations)
        self.first_left = self.first_right = self.first = None
        place.root.size += 1

    def execute(self, env: Env) -> Any:
        left = operand(self.left_slot, self.left, env) if PROFILING else self.left.execute(env)
        if PROFILING:
            if type(left) is self.first_left:
                right = self.right.execute(env)
                if type(right) is self.first_right:
                    result = self.first(left, right)
                else:
                    result = self.by_left[type(left)].apply(left, right)
                if type(result) is DataflowError and self.locator is not None:
                    return self.locator.locate(result)
                if (is_big(result) or is_big(left)) and not self.saw_big_integer:
                    self._report_big_integer()
                return result
        by_right = self.by_left[type(left)]
        if by_right is None:
            return self.general.execute(env + (left,))
        right = self.right.execute(env)
        result = by_right.apply(left, right)
        if self.locator is not None and type(result) is DataflowError:
            return self.locator.locate(result)
        return result

    @boundary
    def _report_big_integer(self) -> None:
        self.saw_big_integer = True
        self.place.root.report_big_integer()

    @boundary
    def source_location(self) -> Any:
        return self.place.location

    @boundary
    def _operations(self, left: type) -> ByRight | None:
        if self.by_left and not hasattr(left, "constructor"):
            self.place.root.report_polymorphism()
        code = None if left in (DataflowError, Warned) or issubclass(left, Type | MultiValue) else self._method(left)
        if not isinstance(code, BuiltinCode) or code.is_static or code.has_root or len(code.parameters) != 2:
            return None
        if any(parameter.suspended or parameter.check or parameter.default for parameter in code.parameters):
            return None
        use = Use(code, self.place)

        def operation(right: type) -> Any:
            node = use.route((), left)
            if hasattr(node, "routes"):
                node = use.route(node.classes, right)
            is_plain = isinstance(node, Run) and not node.supplied and not isinstance(node, RunBulk)
            function = node.function if is_plain else Pair(node).call
            if self.first is None:
                self.first, self.first_right, self.first_left = function, right, left
            return function

        return ByRight(operation, left)

    @boundary
    def _method(self, cls: type) -> Any:
        world = self.place.world
        found = (world.find_method(owner, self.name, self.place.module) for owner in world.types_of(cls))
        return next(filter(None, found), None)


class ByRight(Node, final=True):
    """An operator's functions for one class of left operand. Applying one here keeps the two classes known."""

    functions: InlineCache

    def __init__(self, operation: Callable[[type], Any], left: type) -> None:
        self.functions = InlineCache(operation, guess=left)

    def apply(self, left: Any, right: Any) -> Any:
        return self.functions[type(right)](left, right)


class Pair(Node):
    def __init__(self, inner: Any) -> None:
        self.inner = inner

    def call(self, left: Any, right: Any) -> Any:
        return self.inner.call((left, right))
