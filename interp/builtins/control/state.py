"""`State`: one dynamically scoped variable for each type and thread."""

from __future__ import annotations

from _thread import get_ident

from interp.builtins.control.refs import Access, Ref
from interp.framework.directives import assume_class, boundary, inline
from interp.framework.nodes import BranchProfile, InlineCache
from interp.framework.records import Record, record
from interp.nodes.primitives import Forcer, Raw, Suspended, builtin
from interp.nodes.sites import Place
from interp.values.functions import MISSING
from interp.values.types import Type
from interp.values.vectors import vector_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from interp.values.errors import Panic


@record
class Binding(Record):
    """One thread's variable for one type."""

    thread: int
    cell: Ref


@record
class Variable(Record):
    latest: Binding  # of the thread that used it last
    by_thread: object

    mutable = ("latest",)


def _new_variable() -> Variable:
    return Variable(Binding(0, Ref(MISSING, 0, 0.0)), {})


def _switch(variable: Any, thread: int) -> Binding:
    if thread not in variable.by_thread:
        variable.by_thread[thread] = Binding(thread, Ref(MISSING, 0, 0.0))
    variable.latest = binding = variable.by_thread[thread]
    return binding


class Bindings(Access):
    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.by_key = InlineCache(self._variable)
        self.failed = BranchProfile()

    def find(self, key: Any) -> Ref:
        variable = self.by_key[type(key)]
        if variable is None:
            raise self._not_a_type(key)
        assume_class(variable, Variable)
        binding = variable.latest
        if binding.thread != get_ident():
            binding = _switch(variable, get_ident())
            assume_class(binding, Binding)
        return binding.cell

    def find_set(self, key: Any) -> Ref:
        cell = self.find(key)
        if cell.value is MISSING:
            self.failed.enter()
            raise self.place.panic("Uninitialized_State", key)
        return cell

    @boundary
    def _variable(self, cls: type) -> Variable | None:
        is_type = issubclass(cls, Type) or cls is type(None)
        return self.place.world.shared((Variable, cls), _new_variable) if is_type else None

    @boundary
    def _not_a_type(self, key: Any) -> Panic:
        return self.place.panic("Unsupported_Argument_Types", vector_of([key]), "The key of a state must be a type.")


@builtin
@inline
def run(bindings: Bindings, forcer: Forcer, key: object, local_state: Raw, computation: Suspended) -> object:
    cell = bindings.find(key)
    outer = bindings.read(cell)
    bindings.write(cell, local_state)
    try:
        result = forcer.force(computation)
    except BaseException as error:
        bindings.failed.enter()
        bindings.write(cell, outer)
        raise error
    bindings.write(cell, outer)
    return result


@builtin
@inline
def get(bindings: Bindings, key: object) -> object:
    return bindings.read(bindings.find_set(key))


@builtin
@inline
def put(bindings: Bindings, key: object, new_state: Raw) -> object:
    bindings.write(bindings.find_set(key), new_state)
    return new_state
