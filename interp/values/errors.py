"""Dataflow errors, panics and warnings. Each has a class of its own, so other values pay nothing for them."""

from __future__ import annotations

from interp.framework.directives import inline, pure
from interp.framework.records import Record, record
from interp.framework.stack import GuestError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_WARNINGS = 100


class Panic(GuestError):
    """`Panic(payload)`; the payload is its `value`."""


@record
class DataflowError(Record):
    payload: object
    origin: object  # the call nodes under way where it was thrown, innermost first

    type_name = "Standard.Base.Error.Error"


@record
class Warning(Record):
    """One attachment of a warning. Two with equal values are still two."""

    value: object
    origin: object

    type_name = "Standard.Base.Warning.Warning"


@record
class Warned(Record):
    """A value that is neither an error nor itself `Warned`, and its warnings, oldest first."""

    value: object
    warnings: tuple  # type: ignore[type-arg]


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
