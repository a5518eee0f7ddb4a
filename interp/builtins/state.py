"""`State`: one dynamically scoped variable for each type and thread."""

from __future__ import annotations

from _thread import _local

from interp.framework.directives import boundary, inline
from interp.framework.nodes import BranchProfile, InlineCache
from interp.nodes.primitives import Forcer, Helper, Raw, Suspended, builtin
from interp.nodes.sites import Place
from interp.values.functions import MISSING
from interp.values.types import Type
from interp.values.vectors import vector_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from interp.values.errors import Panic


class Binding(_local):
    value: Any = MISSING


class Bindings(Helper):
    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.by_key = InlineCache(self._binding)
        self.failed = BranchProfile()

    def find(self, key: Any) -> Any:
        binding = self.by_key[type(key)]
        if binding is None:
            raise self._not_a_type(key)
        return binding

    def read(self, binding: Binding, key: Any) -> Any:
        value = binding.value
        if value is MISSING:
            self.failed.enter()
            raise self.place.panic("Uninitialized_State", key)
        return value

    @boundary
    def _binding(self, cls: type) -> Binding | None:
        is_type = issubclass(cls, Type) or cls is type(None)
        return self.place.world.shared((Binding, cls), Binding) if is_type else None

    @boundary
    def _not_a_type(self, key: Any) -> Panic:
        return self.place.panic("Unsupported_Argument_Types", vector_of([key]), "The key of a state must be a type.")


@builtin
@inline
def run(bindings: Bindings, forcer: Forcer, key: object, local_state: Raw, computation: Suspended) -> object:
    binding = bindings.find(key)
    outer = binding.value
    binding.value = local_state
    try:
        result = forcer.force(computation)
    except BaseException as error:
        bindings.failed.enter()
        binding.value = outer
        raise error
    binding.value = outer
    return result


@builtin
@inline
def get(bindings: Bindings, key: object) -> object:
    return bindings.read(bindings.find(key), key)


@builtin
@inline
def put(bindings: Bindings, key: object, new_state: Raw) -> object:
    binding = bindings.find(key)
    bindings.read(binding, key)
    binding.value = new_state
    return new_state
