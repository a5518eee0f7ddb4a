"""Attaching, reading and removing warnings."""

from __future__ import annotations

from interp.builtins.errors.helpers import Origin, TypeTest
from interp.builtins.errors.traces import program_frames
from interp.builtins.vectors.reading import to_array
from interp.framework.directives import inline
from interp.framework.nodes import BranchProfile, ConditionProfile
from interp.nodes.primitives import Raw, builtin
from interp.nodes.sites import Place
from interp.nodes.world import World
from interp.values.errors import (
    LAST_KEPT,
    MAX_WARNINGS,
    DataflowError,
    Warned,
    Warning,
    new_warning,
    newest_first,
    warning_at,
)
from interp.values.vectors import Array, Tagged, TupleVector, Vector, vector_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


@builtin
@inline
def attach(origin: Origin, unusual: BranchProfile, has_some: ConditionProfile, warning: Raw, value: Raw) -> object:
    if type(value) is DataflowError or type(warning) is DataflowError:
        unusual.enter()
        return value if type(value) is DataflowError else warning
    if type(warning) is Warned:
        unusual.enter()
        warning = warning.value
    added = (new_warning(warning, origin.frames()),)
    if not has_some.test(type(value) is Warned):
        return Warned(value, added)
    return value if len(value.warnings) >= MAX_WARNINGS else Warned(value.value, added + value.warnings)


@builtin
@inline
def has_any(value: Raw) -> bool:
    return type(value) is Warned


@builtin
@inline
def has_of_type(test: TypeTest, several: BranchProfile, warned: Raw, typ: Raw) -> bool:
    """Whether one of a value's warnings is of a type."""
    if type(warned) is not Warned:
        return False
    warnings = warned.warnings
    if test.holds(warning_at(warnings, 0).value, typ):
        return True
    index = 1
    while index < len(warnings):
        several.enter()
        if test.holds(warning_at(warnings, index).value, typ):
            return True
        index += 1
    return False


@builtin
def limit_reached(value: Raw) -> bool:
    warnings = value.warnings if type(value) is Warned else ()
    return len(warnings) >= MAX_WARNINGS or any(warning.origin is LAST_KEPT for warning in warnings)


@builtin
@inline
def value(warning: Warning) -> object:
    return warning.value


@builtin
def with_value(place: Place, warning: Warning, value: object) -> object:
    """The attachment with another value. Its origin is the nearest caller outside the library."""
    return Warning(value, program_frames(place)[:1], warning.serial)


@builtin
@inline
def get_all(world: World, has_some: ConditionProfile, value: Raw, wrap_errors: bool) -> object:
    if has_some.test(type(value) is Warned):
        return _wrapped(world, value) if wrap_errors else TupleVector(value.warnings, 0, len(value.warnings))
    return value if type(value) is DataflowError else _NONE


_NONE = TupleVector((), 0, 0)


def _wrapped(world: World, warned: Warned) -> Any:
    wrapped, own = [], []
    paths: dict[Warning, tuple[int, ...]] = {}
    _locate(warned.value, (), paths)
    for warning in warned.warnings:
        if warning not in paths:
            own.append(warning)
            continue
        payload = warning.value
        for index in reversed(paths[warning]):
            payload = world.atom("Data.Vector.Map_Error.Error", index, payload)
        wrapped.append(Warning(payload, warning.origin, warning.serial))
    return vector_of(wrapped + own)


def _locate(vector: Any, path: tuple[int, ...], paths: dict[Warning, tuple[int, ...]]) -> None:
    """Notes the indices that lead to each element's warnings. A slice counts as the vector that it came from."""
    if isinstance(vector, Vector) and isinstance(vector.items, list | tuple | Tagged):
        for index, item in enumerate(vector.items[:]):
            if type(item) is Warned:
                _locate(item.value, (*path, index), paths)
                for warning in item.warnings:
                    paths.setdefault(warning, (*path, index))


@builtin
@inline
def clear(has_some: ConditionProfile, value: Raw) -> object:
    if not has_some.test(type(value) is Warned):
        return value
    inner = value.value
    return _keeping(value, ()) if isinstance(inner, Vector) else inner


@builtin
def set(value: Raw, warnings: Vector) -> object:
    if type(value) is DataflowError:
        return value
    kept = newest_first([*dict.fromkeys([item for item in warnings.values() if type(item) is Warning])][:MAX_WARNINGS])
    plain = _keeping(value, kept)
    plain = plain.value if type(plain) is Warned else plain
    return Warned(plain, kept) if kept else plain


def _keeping(value: Any, kept: tuple[Warning, ...]) -> Any:
    """The value with no warnings but these, on itself or on its elements."""
    if type(value) is not Warned:
        return value
    inner: Any = value.value
    if isinstance(inner, Vector) and Warned in map(type, inner.values()):
        inner = vector_of([_keeping(item, kept) for item in inner.values()])
        inner = inner.value if type(inner) is Warned else inner
        inner = to_array(inner) if type(value.value) is Array else inner
    remaining = tuple([warning for warning in value.warnings if warning in kept])
    return Warned(inner, remaining) if remaining else inner
