"""How table operations fail and warn."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from interp.builtins.table import guest
from interp.builtins.table.value_types import ValueType
from interp.nodes.primitives import builtin
from interp.nodes.world import World
from interp.values.errors import MAX_WARNINGS, DataflowError, Panic, new_warning, with_warnings
from interp.values.vectors import vector_of

F = TypeVar("F", bound=Callable[..., Any])


class Problem(Exception):
    """An error or a warning: a constructor in `Standard.Table.Errors`, or a path that starts with `Base.`, and fields.

    A field may be a list, a `ValueType` or another problem. A name with no constructor is that of a singleton type.
    """

    def __init__(self, path: str, *fields: Any) -> None:
        self.path = path
        self.fields = fields

    def to_guest(self, world: World) -> Any:
        path = self.path if self.path.startswith("Base.") else f"Errors.{self.path}"
        if "." not in self.path:
            return guest.library_type(world, path)
        return guest.atom(world, path, *[to_guest(world, field) for field in self.fields])


class Carried(Problem):
    """A warning that guest code gave while an operation ran."""

    def __init__(self, payload: Any) -> None:
        self.payload = payload

    def to_guest(self, world: World) -> Any:
        return self.payload


def to_guest(world: World, value: Any) -> Any:
    """Converts lists, value types and problems, at any depth. Any other value is Enso's already."""
    if isinstance(value, ValueType | Problem):
        return value.to_guest(world)
    return vector_of([to_guest(world, item) for item in value]) if isinstance(value, list | tuple) else value


def illegal_argument(message: str) -> Problem:
    return Problem("Base.Errors.Illegal_Argument.Illegal_Argument.Error", message, None)


def common(name: str, *fields: Any) -> Problem:
    """One of the errors in `Standard.Base.Errors.Common`."""
    return Problem(f"Base.Errors.Common.{name}.Error", *fields)


def type_error(world: World, expected: Any, actual: Any, name: str) -> Panic:
    """For an argument of the wrong type. `expected` is a type, or a text that names several."""
    comment = f"Expected `{name}` to be {{exp}}, but got {{got}}"
    return Panic(common("Type_Error", expected, actual, comment).to_guest(world))


class Problems:
    """Gathers what one operation reports, under a `Problem_Behavior`. With none given, problems are warnings."""

    def __init__(self, world: World, on_problems: Any = None) -> None:
        self.world = world
        self.behavior = "Report_Warning" if on_problems is None else guest.tag(on_problems)
        self.reported: list[Problem] = []

    def report(self, problem: Problem) -> None:
        if self.behavior == "Report_Error":
            raise problem
        self.warn(problem)

    def warn(self, problem: Problem) -> None:
        """For a problem that is never an error."""
        if self.behavior != "Ignore":
            self.reported.append(problem)

    def attach(self, result: Any) -> Any:
        if not self.reported:
            return result
        warnings = [new_warning(problem.to_guest(self.world)) for problem in self.reported[:MAX_WARNINGS]]
        return with_warnings(result, tuple(reversed(warnings)))


def operation(function: F) -> F:
    """A builtin whose first parameter is the `World`, and which may raise a `Problem` to give a dataflow error."""

    @wraps(function)
    def guarded(world: World, *arguments: Any) -> Any:
        try:
            return function(world, *arguments)
        except Problem as problem:
            return DataflowError(problem.to_guest(world), ())
        except guest.Failed as failed:
            return failed.error

    return builtin(guarded)  # type: ignore[return-value]
