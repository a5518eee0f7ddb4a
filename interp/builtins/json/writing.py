"""Writing JSON text."""

from __future__ import annotations

import json
import math
import re

from interp.builtins.json.engines import DEEPEST_IN_C, fast_codec
from interp.builtins.json.reduction import Reducer, Reduction
from interp.framework.directives import all_marked, inline
from interp.nodes.primitives import builtin
from interp.nodes.world import World

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_WIDEST_INDENT = 16
_MANY_ITEMS = 2000
_UNESCAPED = bytes([code >= ord(" ") and chr(code) not in '"\\' for code in range(256)])
_EXPONENT = re.compile(rb"e-?\d+(?:[,\]}]|$)")

_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, allow_nan=False, separators=(",", ":")).encode


@builtin
@inline
def stringify(reducer: Reducer, value: object, indent: int) -> object:
    if type(value) is str and indent == 0 and all_marked(value, _UNESCAPED):
        return '"' + value + '"'
    if not 0 <= indent <= _WIDEST_INDENT:
        return _refuse_indent(reducer.world, indent)
    reduction = Reduction(None, 1)
    data = reducer.reduce(value, 0, reduction)
    return text_of(data, reduction.depth, indent) if reduction.error is None else reduction.error


def _refuse_indent(world: World, indent: int) -> object:
    return world.illegal_argument(f"The indent must be from 0 to {_WIDEST_INDENT}, but is {indent}.")


def text_of(data: Any, depth: int, indent: int) -> str:
    """NaN and the infinities have no notation, and are written as null."""
    if depth <= DEEPEST_IN_C:
        try:
            if codec := fast_codec(False) or fast_codec(_is_large(data)):
                written = codec.encode(data)
                # msgspec spells very small and very large floats in its own way.
                if b"0.0000" not in written and not _EXPONENT.search(written):
                    return (codec.format(written, indent=indent) if indent else written).decode()
            if not indent:
                return _encode(data)
        except (ValueError, OverflowError):  # for one of those, or half of a surrogate pair
            pass
    pieces: list[str] = []
    _write(data, pieces, "\n" if indent else "", " " * indent)
    return "".join(pieces)


def _is_large(data: Any) -> bool:
    """A guess, from the data itself and the fields of an outermost object."""
    parts = [data, *data.values()] if type(data) is dict else [data]
    return any([isinstance(part, list | dict) and len(part) >= _MANY_ITEMS for part in parts])


def _write(data: Any, pieces: list[str], margin: str, step: str) -> None:
    if not isinstance(data, list | dict) or not data:
        pieces.append("null" if type(data) is float and not math.isfinite(data) else _encode(data))
        return
    is_object, inner = type(data) is dict, margin + step
    before = "{" if is_object else "["
    for item in data:
        pieces.append(f"{before}{inner}{_encode(item)}{': ' if step else ':'}" if is_object else before + inner)
        _write(data[item] if is_object else item, pieces, inner, step)
        before = ","
    pieces.append(margin + ("}" if is_object else "]"))
