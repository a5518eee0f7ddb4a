"""The mutable cell."""

from __future__ import annotations

from interp.builtins.callbacks import Callback
from interp.framework.directives import fits_word, inline
from interp.framework.nodes import ConditionProfile
from interp.framework.records import Record, record
from interp.nodes.primitives import Helper, Raw, builtin
from interp.nodes.sites import Place
from interp.values.functions import Marker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_INTEGER, _FLOAT = Marker("in integer"), Marker("in real")


@record
class Ref(Record):
    """A number is held bare, so that a counter allocates nothing. `value` then says which field has it."""

    value: object
    integer: int
    real: float

    mutable = ("value", "integer", "real")
    may_stay_virtual = is_variable = True
    type_name = "Standard.Base.Runtime.Ref.Ref"


class Access(Helper):
    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.held_integer = ConditionProfile()
        self.held_float = ConditionProfile()
        self.given_integer = ConditionProfile()
        self.given_float = ConditionProfile()

    def read(self, ref: Ref) -> Any:
        value = ref.value
        if self.held_integer.test(value is _INTEGER):
            return ref.integer
        return ref.real if self.held_float.test(value is _FLOAT) else value

    def write(self, ref: Ref, value: Any) -> None:
        if self.given_integer.test(type(value) is int and fits_word(value)):
            ref.integer = value
            ref.value = _INTEGER
        elif self.given_float.test(type(value) is float):
            ref.real = value
            ref.value = _FLOAT
        else:
            ref.value = value


@builtin
@inline
def new(access: Access, value: Raw) -> object:
    ref = Ref(None, 0, 0.0)
    access.write(ref, value)
    return ref


@builtin
@inline
def get(access: Access, ref: Ref) -> object:
    return access.read(ref)


@builtin
@inline
def put(access: Access, ref: Ref, value: Raw) -> object:
    old = access.read(ref)
    access.write(ref, value)
    return old


@builtin
@inline
def modify(access: Access, caller: Callback, ref: Ref, function: Raw) -> object:
    return put(access, ref, caller.call(function, (access.read(ref),)))
