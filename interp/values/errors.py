"""Dataflow errors, panics and warnings. Each has a class of its own, so other values pay nothing for them."""

from __future__ import annotations

from interp.framework.arrays import peek
from interp.framework.directives import assume_class, inline, pure
from interp.framework.records import Record, record
from interp.framework.stack import GuestError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from interp.framework.nodes import ConditionProfile

MAX_WARNINGS = 100

LAST_KEPT: list[Any] = []
"""As a warning's origin, says that whoever attached it had more to report."""


class Panic(GuestError):
    """`Panic(payload)`; the payload is its `value`."""

    origin: tuple[Any, ...] = ()
    """Frames that lie inside those which it unwinds. A frame is a call node or a `Place`."""
    is_rethrown = False
    """`origin` is the whole trace, as it stood when the panic was first caught."""
    hint = ""
    """What the thrower knew and the payload has no field for. It is shown if nothing catches the panic."""
    scope: tuple[Any, ...] = ()
    """Under `--debug`, the place in the user's code that it first left, and the variables there."""


@record
class DataflowError(Record):
    payload: object
    origin: object  # a tuple of frames, innermost first; the `Panic` that it was recovered from; or `Located`

    is_rare = True
    type_name = "Standard.Base.Error.Error"


@record
class Located(Record):
    """An error's origin, and the `Place` at which the error first reached the user's code."""

    origin: object
    place: object


@record
class Warning(Record):
    """One attachment of a warning. Two with equal values are still two."""

    value: object
    origin: object
    serial: int  # later attachments have higher ones

    type_name = "Standard.Base.Warning.Warning"


@record
class Warned(Record):
    """A value that is neither an error nor itself `Warned`, and its warnings, newest first."""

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
def warning_at(warnings: tuple[Warning, ...], index: int) -> Warning:
    warning = peek(warnings, index)
    assume_class(warning, Warning)
    return warning


@inline
def join_warnings(first: tuple[Warning, ...], second: tuple[Warning, ...]) -> tuple[Warning, ...]:
    """Neither is empty. Over the limit, it is those of `second` that are dropped."""
    assume_class(first, tuple)
    assume_class(second, tuple)
    if len(first) >= MAX_WARNINGS or first is second:
        return first
    joined = _union(first, second)
    assume_class(joined, tuple)
    return joined


@pure
def _union(first: tuple[Warning, ...], second: tuple[Warning, ...]) -> tuple[Warning, ...]:
    if len(first) + len(second) <= MAX_WARNINGS:
        if second[-1].serial > first[0].serial:
            return second + first
        if first[-1].serial > second[0].serial:
            return first + second
    return newest_first([*dict.fromkeys(first + second[::-1])][:MAX_WARNINGS])


def newest_first(warnings: list[Warning]) -> tuple[Warning, ...]:
    return tuple(sorted(warnings, key=lambda warning: -warning.serial))


@inline
def gather_warnings(earlier: Any, value: Warned) -> Any:
    """The warnings of a value joined to those so far, which are None at first."""
    return value.warnings if earlier is None else join_warnings(earlier, value.warnings)


@inline
def gathered(warned: ConditionProfile, holder: Any, value: Any) -> Any:
    """A value without its warnings, which join those in the field `warnings` of a record."""
    if not warned.test(type(value) is Warned):
        return value
    holder.warnings = gather_warnings(holder.warnings, value)
    return value.value
