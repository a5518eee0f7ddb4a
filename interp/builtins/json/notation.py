"""Reading and writing JSON text."""

from __future__ import annotations

import json
import re
from array import array
from itertools import accumulate

from interp.builtins.json.objects import MAX_DEPTH, TOO_DEEP, Reduction, Refusal, revive
from interp.nodes.primitives import builtin
from interp.nodes.world import World

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

_VALUES = "(JSON String, Number, Array, Object or token 'null', 'true' or 'false')"
_SPACE = " \t\r\n"
_NOT_STRUCTURE = bytes(byte for byte in range(256) if byte not in b'"[]{}')
_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"Non-standard token '{name}'")


_decoder = json.JSONDecoder(parse_constant=_refuse_constant)
_encoder = json.JSONEncoder(ensure_ascii=False, check_circular=False, allow_nan=False, separators=(",", ":"))


@builtin
def parse(world: World, text: str) -> object:
    """The first value of a text. As in Enso, what follows it is not looked at."""
    start = len(text) - len(text.removeprefix("\ufeff").lstrip(_SPACE))
    depth = text.count("[") + text.count("{")
    if depth > MAX_DEPTH:
        depth = max(accumulate(array("b", _brackets(text).translate(_STEPS))), default=0)
    try:
        if start == len(text):
            raise ValueError("Empty string is not valid JSON.")
        if depth > MAX_DEPTH:
            raise ValueError(TOO_DEEP)
        data, end = _decoder.raw_decode(text, start)
        if text[end - 1] not in '"]}' and text[end : end + 1] not in _SPACE:
            raise json.JSONDecodeError("Expecting value", text, start if text[start].isalpha() else end)
    except ValueError as error:
        message = _explain(error) if isinstance(error, json.JSONDecodeError) else str(error)
        return world.error("Data.Json.Invalid_JSON.Error", message)
    return revive(world, data, depth)


@builtin
def stringify(world: World, value: object, convert: object) -> object:
    try:
        data = Reduction(world, convert).reduce(value, 0)
    except Refusal as refusal:
        return refusal.args[0]
    try:
        return _encoder.encode(data)
    except ValueError:  # NaN and the infinities have no notation, and are written as null
        return _encoder.encode(json.loads(json.dumps(data), parse_constant=lambda _: None))


def _brackets(text: str) -> bytes:
    """The brackets of a text that lie outside its strings."""
    data = text.encode("utf-8", "replace")
    if b"\\" in data:
        data = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    return b"".join(data.translate(None, _NOT_STRUCTURE).replace(b'""', b"").split(b'"')[::2])


def _explain(error: json.JSONDecodeError) -> str:
    """Words a failure as Enso does. The position is the one just after the offending text."""
    text, at = error.doc, error.pos
    end = min(at + 1, len(text))
    if error.msg.startswith("Illegal trailing comma"):  # newer Pythons point at the comma, not at what follows
        at = len(text) - len(text[end:].lstrip(_SPACE))
        end = at + 1
    if at >= len(text) or error.msg.startswith("Unterminated"):
        problem, end = "Unexpected end-of-input", len(text)
    elif error.msg == "Expecting value" and (word := re.compile(r"[^\W\d]\w*").match(text, at)):
        problem, end = f"Unrecognized token '{word[0]}': was expecting {_VALUES}", word.end()
    else:
        shown = repr(text[at]) if not text[at].isprintable() else f"'{text[at]}'"
        problem = f"Unexpected character ({shown} (code {ord(text[at])})): {_expectation(error)}"
    line, column = text.count("\n", 0, end) + 1, end - text.rfind("\n", 0, end)
    return f"{problem} at position [line: {line}, column: {column}]"


def _expectation(error: json.JSONDecodeError) -> str:
    if "','" in error.msg:
        opened = []
        for bracket in _brackets(error.doc[: error.pos]).decode():
            if bracket in "[{":
                opened.append(bracket)
            else:
                opened.pop()
        return f"was expecting comma to separate {'Array' if opened[-1] == '[' else 'Object'} entries"
    if "':'" in error.msg:
        return "was expecting a colon to separate field name and value"
    if "property name" in error.msg or "end of object" in error.msg:
        return "was expecting double-quote to start field name"
    if "escape" in error.msg:
        return "not a valid escape"
    if "control character" in error.msg:
        return "has to be escaped to be included in a string"
    return f"expected a valid value {_VALUES}"
