"""Integers and floats from text."""

from __future__ import annotations

from interp.builtins.integer_text import read_integer
from interp.nodes.primitives import builtin
from interp.nodes.world import World

_SHORT = 100


def parse_error(world: World, text: str) -> object:
    return world.error("Data.Numbers.Number_Parse_Error.Error", text)


@builtin
def integer(world: World, text: str, radix: int) -> object:
    try:
        if radix == 10 and len(text) < _SHORT and text.isdigit():
            return int(text)
        return read_integer(text, radix)
    except ValueError:
        return parse_error(world, text)


@builtin
def plain_float(text: str) -> object:
    """The value of digits with at most a minus and a point. Any other text gives Nothing: it needs a pattern."""
    if text.strip("-.0123456789"):
        return None
    try:
        return float(text)
    except ValueError:
        return None
