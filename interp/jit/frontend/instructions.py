"""The instructions of a flow graph, and the functions that only they apply.

The partial evaluator and the blackhole interpreter both run these graphs. Every jump goes forward, except
`BACK` and the jump that repeats an unrolled `for`, so taking the lowest position first visits a join only
after all that leads to it. Constants and globals sit in registers of their own, and every operator is the
application of a function from `operator`.
"""

from __future__ import annotations

from types import FunctionType
from typing import Any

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


def is_inline(function: object) -> bool:
    return type(function) is FunctionType and function.__dict__.get("directive") in ("inline", "repeatable")


def following(at: int, kind: int, b: Any) -> tuple[int, ...]:
    if kind in (RETURN, RAISE):
        return ()
    return (b,) if kind in (JUMP, BACK) else (at + 1, b) if kind in (BRANCH, NEXT) else (at + 1,)
