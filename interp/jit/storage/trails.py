"""Finds, in this process's trees, the objects that a unit was compiled from in another's.

A *trail* is a list of steps, each of which gives an object from earlier ones and then tests it. It repeats all that the
evaluator read, so a unit whose trail can be followed is what this process could have compiled. On the way it builds the
nodes that have yet to run, and fills in caches and profiles.
"""

from __future__ import annotations

from interp.framework.host import is_interruption
from interp.framework.nodes import Uninitialized
from interp.jit.storage.names import find_global

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    Step = tuple[int, Any, Any, int, Any]
    """What to do and its two operands; then the test, and what it expects. An object is named by its step's index."""

ATTRIBUTE = 0  # an object, and a name
CALL = 1  # a function, and its arguments: some objects and then some plain values
ITEM = 2  # a tuple, and an index
GLOBAL = 3  # a module, and a path in it
VALUE = 4  # a plain value
GIVEN = 5  # an index among the objects that both processes start from

OF_CLASS = 0  # the name of the class
EQUAL = 1  # a plain value
SAME = 2  # an object
OF_LENGTH = 3  # of a tuple
PRINTS_AS = 4  # the `repr` of a float, which tells the zeros apart
ANYTHING = 5


def follow(steps: list[Step], given: Sequence[Any]) -> list[Any] | None:
    """The object of each step, or None if these trees differ or have not got far enough."""
    try:
        return _follow(steps, given)
    except Exception as error:
        if is_interruption(error):
            raise
        return None


def _follow(steps: list[Step], given: Sequence[Any]) -> list[Any] | None:
    found: list[Any] = []
    at, add = found.__getitem__, found.append
    for kind, a, b, test, expected in steps:
        if kind == ATTRIBUTE:
            value = getattr(found[a], b)
        elif kind == CALL:
            value = found[a](*map(at, b[0]), *b[1])
        elif kind == ITEM:
            value = found[a][b]
        else:
            value = find_global(a, b) if kind == GLOBAL else a if kind == VALUE else given[a]
        if test == OF_CLASS:
            if type(value).__name__ != expected:
                if type(value) is not Uninitialized or type(value := value.replace()).__name__ != expected:
                    return None
        elif test == EQUAL:
            if type(value) is not type(expected) or value != expected:
                return None
        elif test == SAME:
            if value is not found[expected]:
                if type(value) is not Uninitialized or (value := value.replace()) is not found[expected]:
                    return None
        elif test == OF_LENGTH:
            if type(value) is not tuple or len(value) != expected:
                return None
        elif test == PRINTS_AS and (type(value) is not float or repr(value) != expected):
            return None
        add(value)
    return found
