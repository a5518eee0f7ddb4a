"""`!=`, which is the opposite of whatever `==` its left operand has."""

from __future__ import annotations

from interp.builtins.callbacks import LibraryCall
from interp.builtins.comparison.equality import Rules
from interp.framework.directives import assume_class, boundary, inline
from interp.framework.nodes import BranchProfile, InlineCache
from interp.nodes.primitives import Helper, Raw, builtin
from interp.nodes.sites import Place
from interp.nodes.world import ANY
from interp.values.errors import DataflowError, Warned
from interp.values.types import MultiValue, Type, Unavailable

_CLASSES_LISTED = 24


class Inequality(Helper):
    """Has the rule of `Any.==` for each pair of classes, or None where that may not be the whole of `==`."""

    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.rules = InlineCache(self._rules_for, _CLASSES_LISTED)
        self.library = LibraryCall(place)
        self.warned = BranchProfile()

    @boundary
    def _rules_for(self, left: type) -> InlineCache:
        if self.rules and not hasattr(left, "constructor"):
            self.place.root.report_polymorphism()
        rules, is_usual = Rules(self.place, keep_warnings=True), _is_direct(left) and self._inherits(left)
        return InlineCache(
            lambda right: rules.rule(left, right) if is_usual and _is_direct(right) else None, _CLASSES_LISTED
        )

    @boundary
    def _inherits(self, cls: type) -> bool:
        world = self.place.world
        owners = [owner for owner in world.types_of(cls) if world.find_method(owner, "==", world.host.module)]
        return owners == [world.type(ANY)]


def _is_direct(cls: type) -> bool:
    is_special = issubclass(cls, (DataflowError, Warned, MultiValue, Type, Unavailable))
    return not (is_special or getattr(cls, "is_foreign", False))


@builtin
@inline
def differs(inequality: Inequality, left: object, right: Raw) -> object:
    rule = inequality.rules[type(left)][type(right)]
    if rule is None:
        return inequality.library.call("Any.differ", (left, right))
    answer = rule(left, right)
    if type(answer) is bool:
        return not answer
    inequality.warned.enter()
    assume_class(answer, Warned)
    return Warned(answer.value is False, answer.warnings)
