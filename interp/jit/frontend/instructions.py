"""The instructions of a flow graph, and the functions that only they apply.

The partial evaluator and the blackhole interpreter both run these graphs. Every jump goes forward, except
`BACK` and the jump that repeats an unrolled `for`, so taking the lowest position first visits a join only
after all that leads to it. Constants and globals sit in registers of their own, and every operator is the
application of a function from `operator`.
"""

from __future__ import annotations

import builtins
import operator
from types import CodeType, FunctionType
from typing import Any

from interp.framework.arrays import peek

# An instruction is (kind, destination, a, b).
APPLY = 0  # a is a constant function that is not read, b the registers of its arguments
CALL = 1  # a is the register of the function, b those of its arguments
CALL_SPREAD = 2  # b is the register of a tuple of arguments
MOVE = 3  # from a
BRANCH = 4  # to b if a is false
JUMP = 5  # to b
RETURN = 6  # a
RAISE = 7  # a
NEXT = 8  # the next item of a[0], counted by a[1]; to b at the end
LOOP = 9  # a loop's header; the loop ends before b
BACK = 10  # to the header at b

NOWHERE = -1
"""The destination of an instruction that has none: a spare last register."""

Lowered = tuple[list[Any], list[Any], list[Any], set[int], dict[int, tuple[str, ...]], set[int], set[int]]
"""What `Lowering.result` gives. An `APPLY` has its function's name in `APPLIED`, and any other call is a `CALL`."""


class SubsetError(Exception):
    """A function cannot be compiled. The message starts with its file and line."""

    culprit: object = None
    """The function, once it is known."""

    def __init__(self, code: CodeType, line: int, message: str) -> None:
        super().__init__(f"{code.co_filename}:{line}: in {code.co_qualname}: {message}")


def make_tuple(*items: Any) -> tuple[Any, ...]:
    return items


def interpreting() -> bool:
    """What `INTERPRETING` is lowered to, where the blackhole interpreter may need its value."""
    return True


def profiling() -> bool:
    """The same for `PROFILING`."""
    return True


def method_of(owner: Any, name: str) -> Any:
    """An attribute that is read in order to be called."""
    return getattr(owner, name)


def unrolls(items: object) -> bool:
    """Whether the evaluator knows how often a `for` goes round."""
    return False


def opaque(value: Any) -> Any:
    """A tuple as a real object, since a loop is going to change its length."""
    return value


def expected(value: Any, cls: type) -> Any:
    """A value that is unpacked, or that a function passes on as the class that its annotation names."""
    return value


APPLIED: dict[str, Any] = vars(operator) | {
    function.__name__: function
    for function in (getattr, setattr, isinstance, len, range, slice, peek)
    + (make_tuple, interpreting, profiling, method_of, unrolls, opaque, expected)
}


def look_up(function: FunctionType, path: tuple[str, ...]) -> Any:
    """The value of a variable that is not the function's own, or of an attribute of it."""
    name, free, scope = path[0], function.__code__.co_freevars, function.__globals__
    if name in free and function.__closure__:
        value = function.__closure__[free.index(name)].cell_contents
    else:
        value = scope[name] if name in scope else vars(builtins)[name]
    for name in path[1:]:
        value = getattr(value, name)
    return value


def is_inline(function: object) -> bool:
    return type(function) is FunctionType and function.__dict__.get("directive") in ("inline", "repeatable")


def following(at: int, kind: int, b: Any) -> tuple[int, ...]:
    if kind in (RETURN, RAISE):
        return ()
    return (b,) if kind in (JUMP, BACK) else (at + 1, b) if kind in (BRANCH, NEXT) else (at + 1,)
