"""Turns what the interpreter raises into the public exceptions, with messages for people."""

from __future__ import annotations

from collections.abc import Iterable

from interp.api import errors, reflection
from interp.builtins.errors.traces import module_of, origin_frames, panic_frames
from interp.builtins.meta.interactive import RESULT
from interp.builtins.printing.printer import display
from interp.ir.diagnostics import ERROR, Diagnostic, excerpt
from interp.modules import InvalidModule, Loader, LoadError, Problem
from interp.nodes.world import BASE, World
from interp.values.errors import DataflowError, Panic
from interp.values.functions import Function
from interp.values.types import Atom, Type

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FAILURES = (LoadError, Panic, RecursionError, MemoryError)
"""What a mistake in an Enso program can raise."""

_MOST_LISTED = 12
_CONTROL_HINTS = {
    **dict.fromkeys(["if_then_else", "if_then"], "A condition must be a Boolean."),
    "<|": "The call on its left was already complete: add `...` to hold back its defaults.",
}


def explain(world: World, failure: BaseException) -> errors.EnsoError:
    """`failure` is one of `FAILURES`. The result's payload is still an internal value."""
    if isinstance(failure, LoadError):
        return errors.CompileError(str(failure), failure.problems if isinstance(failure, InvalidModule) else ())
    if isinstance(failure, MemoryError):
        failure.__traceback__ = failure.__context__ = None  # their frames hold what filled the memory
        return errors.Panic("Out of memory.")
    frames = _frames(panic_frames(failure))
    failure.__traceback__ = None
    if isinstance(failure, Panic):
        return errors.Panic(describe(world, failure.value, failure.hint), failure.value, frames)
    return errors.Panic("Stack overflow", None, frames)


def explain_result(world: World, error: DataflowError) -> errors.DataflowError:
    """Its trace has only the user's code, unless the error never passed through any."""
    frames = origin_frames(error.origin)
    own = [frame for frame in frames if (home := _home(frame)) and not home.is_library]
    explained = errors.DataflowError(describe(world, error.payload), error.payload, _frames(own or frames))
    if own:
        problem = problem_at(world, own[0], ERROR, "")
        explained.excerpt = "\n".join(excerpt(problem.diagnostic, problem.source))
        explained.add_note("\n".join(explained.trace()))
    return explained


def problem_at(world: World, frame: Any, severity: str, message: str) -> Problem:
    """A diagnostic for a place, or for a frame of a trace."""
    from interp.api.interactive import as_typed

    assert isinstance(world.modules, Loader)
    name, path, span = _home(frame).qualified_name, frame.location[0], frame.location[1:]
    source = world.modules.source(name)
    return as_typed(world, Problem(name, path, source, Diagnostic(severity, message, span)))


def _home(frame: Any) -> Any:
    """The module that a frame's location is in. A call node does not know it in another module's default argument."""
    if hasattr(frame, "written_in"):
        return frame.written_in
    is_at_home = hasattr(frame.root, "code") and frame.root.location[0] == frame.location[0]
    return module_of(frame) if is_at_home else None


def _frames(calls: Iterable[Any]) -> list[errors.Frame]:
    """Without the method that wraps an expression typed at a prompt."""
    return [errors.Frame(call.root.name, call.location) for call in calls if f".{RESULT}" not in call.root.name]


def describe(world: World, payload: Any, hint: str = "") -> str:
    try:
        return " ".join([display(world, payload), *filter(None, [hint or _suggestion(world, payload)])])
    except FAILURES:
        name = repr(payload.constructor) if isinstance(payload, Atom) else "a value"
        return f"{name}, whose `to_display_text` failed too."


def _suggestion(world: World, payload: Any) -> str:
    if (
        not isinstance(payload, Atom)
        or payload.constructor.type.qualified_name != BASE + "Errors.Common.No_Such_Method"
    ):
        return ""
    target, symbol = payload.fields()
    if not hasattr(symbol, "module"):
        return ""
    if symbol.name in _CONTROL_HINTS and not isinstance(target, Function):
        return _CONTROL_HINTS[symbol.name]
    candidates = reflection.possible_members(world, target, symbol.module) - {symbol.name}
    import difflib

    for name in difflib.get_close_matches(symbol.name, candidates, n=8, cutoff=0.7):
        if reflection.has_member(world, target, name, symbol.module):
            return f"Did you mean `{name}`?"
    if isinstance(target, Type) and symbol.name[:1].isupper():
        names = sorted(name for name in candidates if name in target.constructors)
        if 1 < len(names) <= _MOST_LISTED:
            return "Its constructors are " + ", ".join(f"`{name}`" for name in names) + "."
    return _unapplied(target) if isinstance(target, Function) else ""


def _unapplied(function: Function) -> str:
    if function.code.name.endswith("<lambda>") and {each.name for each in function.code.parameters} == {"_"}:
        return "A `_` or a section covers one call or operator only: write `x-> ...` for more."
    return "The function still lacks an argument."
