"""Skeletons: what a compiled loop may assume of a value on entry. That is its class, and which parts are unshared.

A lazy stream memoises each cell in the one before, so a compiled loop that starts from a real cell would have to
allocate all the rest. But if nothing else holds that cell, the loop can as well start from a virtual copy.
"""

from __future__ import annotations

from sys import getrefcount

from interp.framework.directives import PROFILING, inline
from interp.framework.records import Record, record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Skeleton = tuple[type, tuple[Any, ...] | None] | None
    """None, which assumes nothing; or a class, with or without a skeleton for each field."""

MOST_PRIVATE = 32
"""How many records one skeleton may take apart."""


def take_apart(value: Any, skeleton: Skeleton) -> Any:
    """Promises that the value has this skeleton, and is not used again. Compiled code gives a virtual copy."""
    return value


@record
class _Parcel(Record):
    value: object

    mutable = ("value",)


@inline
def hand_over(value: object) -> Any:
    """Wraps an argument, so that the caller drops it once the callee has `taken` it. The top tier does so anyway."""
    return _Parcel(value) if PROFILING else value


@inline
def taken(given: Any) -> Any:
    if PROFILING and type(given) is _Parcel:
        value = given.value
        given.value = None
        return value
    return given


def closure_skeleton(value: object) -> Skeleton:
    """For a closure, a skeleton that fixes its class. Otherwise None."""
    return (type(value), None) if getattr(type(value), "code", None) else None


def private_skeleton(value: Record) -> Skeleton:
    """The paths from a record to its unforced lazy fields, through records that have one reference each."""
    room = [MOST_PRIVATE]
    skeleton = _skeleton_of(value, room)
    return skeleton if room[0] >= 0 else None


def _skeleton_of(value: Any, room: list[int]) -> Skeleton:
    cls = type(value)
    room[0] -= 1
    if room[0] < 0 or (cls.code is not None and cls.has_identity):
        return None
    if not cls.may_stay_virtual and any([field.mutable for field in cls.layout]):
        return None
    inner = [_part(value, field.name, room) for field in cls.layout]
    if not any(inner) and not (cls.may_stay_virtual and any(map(closure_skeleton, value.fields()))):
        return None
    return cls, tuple([part or _leaf(field) for part, field in zip(inner, value.fields(), strict=True)])


def _part(owner: Record, name: str, room: list[int]) -> Skeleton:
    if _holders(owner, name) == _ONE_HOLDER and isinstance(part := getattr(owner, name), Record) and part.layout:
        return _skeleton_of(part, room)
    return None


def _leaf(value: object) -> Skeleton:
    return (type(None), None) if value is None else closure_skeleton(value)


def _holders(owner: Record, name: str) -> int:
    return getrefcount(getattr(owner, name))


@record
class _Sample(Record):
    part: object


_ONE_HOLDER = _holders(_Sample(object()), "part")
"""What `_holders` counts besides the field depends on the version of Python."""
