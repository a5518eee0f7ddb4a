"""The reflection that ordinary programs use: the type of a value, and identity."""

from __future__ import annotations

from interp.builtins.errors.helpers import TypeTest
from interp.framework.directives import boundary, inline
from interp.framework.nodes import BranchProfile, InlineCache
from interp.nodes.primitives import Helper, Raw, builtin
from interp.nodes.sites import Place
from interp.nodes.world import World
from interp.values.errors import Warned
from interp.values.functions import MISSING
from interp.values.text import Rope, flatten
from interp.values.types import Atom, Eigentype, Type

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


@builtin
@inline
def is_a(test: TypeTest, value: Raw, typ: Raw) -> bool:
    return test.holds(value, typ)


def _type_for(world: World, cls: Any) -> Type | None:
    if issubclass(cls, Type) and not cls.sole.is_singleton:
        return world.shared((Eigentype, cls), lambda: Eigentype(f"{cls.sole.name}.type", cls.sole))
    return world.type_of(cls)


class Classifier(Helper):
    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.types = InlineCache(self._type)
        self.saw_warnings = BranchProfile()

    @boundary
    def _type(self, cls: type) -> Any:
        found = _type_for(self.place.world, cls)
        return MISSING if found is None else self.place.world.value_of(found)


@builtin
@inline
def type_of(world: World, classifier: Classifier, value: Raw) -> object:
    if type(value) is Warned:
        classifier.saw_warnings.enter()
        value = value.value
    found = classifier.types[type(value)]
    if found is MISSING:
        return world.error("Errors.Common.Compile_Error.Error", "The value has no Enso type")
    return found


@builtin
@inline
def is_atom(value: Raw) -> bool:
    return isinstance(value.value if type(value) is Warned else value, Atom)


@builtin
@inline
def is_same_object(by_value: BranchProfile, left: Raw, right: Raw) -> bool:
    if isinstance(left, Atom) and isinstance(right, Atom):
        return left is right
    by_value.enter()
    return _is_same(left, right)


def _is_same(left: Any, right: Any) -> bool:
    """Numbers and texts have no identity of their own, since compiled code copies them freely."""
    left, right = [value.value if type(value) is Warned else value for value in (left, right)]
    left, right = [flatten(value) if type(value) is Rope else value for value in (left, right)]
    if type(left) is not type(right):
        return False
    if type(left) is float:
        return left.hex() == right.hex()
    return left == right if type(left) in (int, str) else left is right
