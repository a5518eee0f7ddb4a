"""The mutable cell."""

from __future__ import annotations

from interp.framework.directives import inline
from interp.framework.records import Record, record
from interp.nodes.primitives import Raw, builtin


@record
class Ref(Record):
    value: object

    mutable = ("value",)
    type_name = "Standard.Base.Runtime.Ref.Ref"


@builtin
@inline
def new(value: Raw) -> object:
    return Ref(value)


@builtin
@inline
def get(ref: Ref) -> object:
    return ref.value


@builtin
@inline
def put(ref: Ref, value: Raw) -> object:
    old = ref.value
    ref.value = value
    return old
