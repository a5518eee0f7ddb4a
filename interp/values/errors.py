"""Dataflow errors, panics and warnings. Each has a class of its own, so other values pay nothing for them."""

from __future__ import annotations

from interp.framework.directives import inline, pure
from interp.framework.records import Record, record
from interp.framework.stack import GuestError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_WARNINGS = 100

LAST_KEPT: list[Any] = []
"""As a warning's origin, says that whoever attached it had more to report."""


class Panic(GuestError):
    """`Panic(payload)`; the payload is its `value`."""

    origin: tuple[Any, ...] = ()
    """Frames that lie inside those which it unwinds. A frame is a call node or a `Place`."""
    is_rethrown = False
    """`origin` is the whole trace, as it stood when the panic was first caught."""


@record
class DataflowError(Record):
    payload: object
    origin: object  # a tuple of frames, innermost first; or the `Panic` that it was recovered from

    is_rare = True
    type_name = "Standard.Base.Error.Error"


@record
class Warning(Record):
    """One attachment of a warning. Two with equal values are still two."""

    value: object
    origin: object
    serial: int  # later attachments have higher ones

    type_name = "Standard.Base.Warning.Warning"


@record
class Warned(Record):
    """A value that is neither an error nor itself `Warned`, and its warnings, in no set order."""

    value: object
    warnings: tuple  # type: ignore[type-arg]

    is_rare = True


@record
class _Counter(Record):
    count: int

    mutable = ("count",)


_ATTACHMENTS = _Counter(0)


@inline
def new_warning(value: Any, origin: Any = ()) -> Warning:
    serial = _ATTACHMENTS.count
    _ATTACHMENTS.count = serial + 1
    return Warning(value, origin, serial)


@inline
def with_warnings(value: Any, warnings: tuple[Warning, ...]) -> Any:
    if type(value) is DataflowError:
        return value
    if type(value) is Warned:
        return Warned(value.value, join_warnings(warnings, value.warnings))
    return Warned(value, warnings)


@inline
def join_warnings(older: tuple[Warning, ...], newer: tuple[Warning, ...]) -> tuple[Warning, ...]:
    if older is newer or len(older) >= MAX_WARNINGS:
        return older
    return _union(older, newer)


@pure
def _union(older: tuple[Warning, ...], newer: tuple[Warning, ...]) -> tuple[Warning, ...]:
    return tuple(dict.fromkeys(older + newer))[:MAX_WARNINGS]
