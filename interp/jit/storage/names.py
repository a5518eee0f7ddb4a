"""Names for classes and functions, and the other kinds of recipe."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

VALUE = 0  # a plain value
GLOBAL = 1  # a module, and a path in it
TUPLE = 2  # a recipe for each item
METHOD = 3  # recipes for a function and its receiver
SHARED = 4  # an index among the objects that a unit's trail leads to
POSITION = 5  # a recipe for the calls
DEFERRED = 6  # an index among the exits and guards, which are read at the first deoptimisation
ADDRESS = 7  # no object: the name of one of the runtime's addresses, and an offset
WORDS = 8  # no object: how many words of memory the code needs, and the first of them
SLICE = 9  # its three parts


def find_global(module: str, path: str) -> Any:
    if module not in sys.modules:
        __import__(module)
    found = sys.modules[module]
    for name in path.split("."):
        found = getattr(found, name)
    return found


def name_of(value: Any) -> tuple[str, str] | None:
    """The module and path of a class or function that can be found by them."""
    if not callable(value):
        return None
    module = getattr(getattr(value, "__objclass__", value), "__module__", None)
    path = getattr(value, "__qualname__", None)
    try:
        return (module, path) if module in sys.modules and path and find_global(module, path) is value else None
    except AttributeError:
        return None
