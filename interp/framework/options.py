"""The engine's options, declared once for flags, `INTERP_OPTIONS` and `Context` keywords."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

TRACE_KINDS = ("compilation", "inlining", "splitting", "deopt", "cache")
_POLICY_NAMES = {"ee": "aggressive", "ce": "conservative"}


class PolicyError(Exception):
    """A user's inlining policy has raised the exception that is its `__cause__`."""


def _policy(value: Any) -> str | type:
    if isinstance(value, str) and ":" in value:
        value = _imported(value)
    if isinstance(value, type):
        if not any([base.__module__ == "interp.jit.inlining.policy" for base in value.__mro__]):
            raise ValueError(f"{name_of_policy(value)} is no subclass of interp.jit.inlining.Policy")
        return value
    name = _POLICY_NAMES.get(value, value) if isinstance(value, str) else None
    if name not in ("aggressive", "conservative", "off"):
        raise ValueError(f"expected aggressive, conservative, off or module:Class, but got {value!r}")
    return name


def _imported(name: str) -> type:
    """The working directory is searched last, so that a file there cannot stand in for a library."""
    from pkgutil import resolve_name

    sys.path.append(folder := os.getcwd())
    try:
        found = resolve_name(name)
    except Exception as error:
        raise ValueError(f"cannot load {name}: {type(error).__name__}: {error}") from error
    finally:
        del sys.path[len(sys.path) - 1 - sys.path[::-1].index(folder)]
    if not isinstance(found, type):
        raise ValueError(f"{name} is no class")
    return found


def name_of_policy(policy: str | type) -> str:
    return policy if isinstance(policy, str) else f"{policy.__module__}:{policy.__qualname__}"


def _at_least(least: int) -> Callable[[Any], int]:
    def parse(value: Any) -> int:
        if not str(value).isdecimal() or int(value) < least:
            raise ValueError(f"expected a whole number from {least} up, but got {value!r}")
        return int(value)

    return parse


def _trace_kinds(value: Any) -> tuple[str, ...]:
    kinds = tuple(value.split(",") if isinstance(value, str) else value)
    for kind in kinds:
        if kind not in TRACE_KINDS:
            raise ValueError(f"expected any of {', '.join(TRACE_KINDS)}, but got {kind!r}")
    return kinds


def _switch(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError(f"expected True or False, but got {value!r}")
    return value


DECLARED: dict[str, tuple[Any, Callable[[Any], Any], str, str]] = {
    "inlining": (
        "aggressive",
        _policy,
        "POLICY",
        "aggressive (ee; the default), conservative (ce), off or module:Class",
    ),
    "inline_recursion": (2, _at_least(0), "N", "how often a root may recur on one inlining path (default 2)"),
    "inline_depth": (None, _at_least(0), "N", "how many calls deep to inline (default: by policy)"),
    "inline_budget": (None, _at_least(0), "N", "how many operations one compilation may hold (default: by policy)"),
    "clone_builtins": (True, _switch, "", "let all call sites share one root per builtin"),
    "splitting": (True, _switch, "", "never copy a function whose callers pollute its profile"),
    "escape_analysis": (True, _switch, "", "allocate every record and closure"),
    "virtual_merges": (True, _switch, "", "allocate objects that meet at a merge"),
    "jit": (True, _switch, "", "run the tree in Python, with no machine code"),
    "top_tier": (True, _switch, "", "go no further than the base tier"),
    "base_threshold": (None, _at_least(1), "N", "enter the base tier after N calls in all"),
    "jit_threshold": (None, _at_least(1), "N", "compile for the top tier after exactly N calls and loop turns"),
    "background": (True, _switch, "", "compile in this process, while the program waits"),
    "verify": (False, _switch, "", "check the compiler's work; a failed compilation is fatal"),
    "stress_deopt": (None, _at_least(1), "N", "make every Nth guard fail"),
    "trace": ((), _trace_kinds, "KINDS", f"report to stderr; any of {','.join(TRACE_KINDS)}"),
    "stats": (None, str, "FILE", "write counters and timings as JSON at exit"),
    "dump": (None, str, "DIR", "write the residual IR, LLVM IR and assembly of each compilation"),
    "ir_caches": (True, _switch, "", "neither read nor write IR caches"),
    "code_cache": (True, _switch, "", "neither read nor write machine code, which is kept with the IR caches"),
}
"""Name: default, parser, what a flag's value is called, and what the flag does."""


def flag_of(name: str) -> str:
    return ("--no-" if DECLARED[name][0] is True else "--") + name.replace("_", "-")


class Options:
    inlining: str | type
    inline_recursion: int
    inline_depth: int | None
    inline_budget: int | None
    clone_builtins: bool
    splitting: bool
    escape_analysis: bool
    virtual_merges: bool
    jit: bool
    top_tier: bool
    base_threshold: int | None
    jit_threshold: int | None
    background: bool
    verify: bool
    stress_deopt: int | None
    trace: tuple[str, ...]
    stats: str | None
    dump: str | None
    ir_caches: bool
    code_cache: bool

    def __init__(self, **given: Any) -> None:
        for name in given.keys() - DECLARED.keys():
            raise TypeError(f"unknown option {name!r}")
        for name, (default, parse, _, _) in DECLARED.items():
            try:
                setattr(self, name, default if given.get(name) is None else parse(given[name]))
            except ValueError as error:
                raise ValueError(f"{name}: {error}") from None

    def changed(self, changes: dict[str, Any]) -> Options:
        return Options(**{**vars(self), **changes})

    def as_flags(self) -> list[str]:
        """The words that give these options on a command line."""
        words = []
        for name, (default, _, metavar, _) in DECLARED.items():
            value = getattr(self, name)
            if value != default:
                words.append(flag_of(name))
                if name == "inlining":
                    words.append(name_of_policy(value))
                elif metavar:
                    words.append(",".join(value) if isinstance(value, tuple) else str(value))
        return words

    def __repr__(self) -> str:
        return f"Options({' '.join(self.as_flags())})"
