"""Reading JSON text."""

from __future__ import annotations

import json
import re
from array import array
from itertools import accumulate

from interp.builtins.json.engines import DEEPEST_IN_C, fast_codec
from interp.builtins.json.objects import Reader
from interp.builtins.json.reduction import MAX_DEPTH, TOO_DEEP
from interp.nodes.primitives import builtin
from interp.pauses import keeping_all
from interp.values.errors import new_warning, with_warnings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

_INVALID = "Data.Json.Invalid_JSON.Error"
_VALUES = "(JSON String, Number, Array, Object or token 'null', 'true' or 'false')"
_SPACE = " \t\r\n"
_LONG_TEXT = 1 << 20
_NOT_STRUCTURE = bytes(byte for byte in range(256) if byte not in b'"[]{}')
_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_skip_space = re.compile(f"[{_SPACE}]*").match


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"Non-standard token '{name}'")


_in_c = json.JSONDecoder(parse_constant=_refuse_constant)
_in_python: Any = json.JSONDecoder(parse_constant=_refuse_constant)
_in_python.scan_once = json.scanner.py_make_scanner(_in_python)  # type: ignore[attr-defined]


@builtin
def parse(reader: Reader, text: str) -> object:
    """The value of a text. Enso ignores what follows it. Here that is an error, or a warning after a bare number."""
    return _parse(reader, text) if len(text) < _LONG_TEXT else keeping_all(_parse, reader, text)


def _parse(reader: Reader, text: str) -> object:
    world = reader.place.world
    try:
        data, depth, rest = _first_value(text, len(text) >= _LONG_TEXT)
    except ValueError as error:
        return world.error(_INVALID, _message(error))
    value = reader.value(data, depth)
    if rest == len(text):
        return value
    if type(data) in (int, float) and "\n" not in text.strip():
        return with_warnings(value, (new_warning(world.atom(_INVALID, _surplus(text, rest))),))
    advice = "For one value on each line, use `Json.parse_lines` or `JSON_Lines_Format`."
    return world.error(_INVALID, f"{_surplus(text, rest)}. {advice}" if "\n" in text[:rest] else _surplus(text, rest))


@builtin
def parse_lines(reader: Reader, text: str) -> object:
    """A vector of the value on each line that is not blank."""

    def read() -> object:
        values, deepest, is_large = [], 0, len(text) >= _LONG_TEXT
        for number, line in enumerate(text.split("\n"), 1):
            if line.strip(_SPACE):
                try:
                    data, depth, rest = _first_value(line, is_large)
                    if rest < len(line):
                        raise ValueError(_surplus(line, rest))
                except ValueError as error:
                    message = _message(error).replace("[line: 1,", f"[line: {number},")
                    return reader.place.world.error(_INVALID, message)
                values.append(data)
                deepest = max(deepest, depth)
        return reader.value(values, deepest + 1)

    return read() if len(text) < _LONG_TEXT else keeping_all(read)


def _first_value(text: str, is_large: bool) -> tuple[Any, int, int]:
    """Plain data, a bound on its depth, and the index of whatever follows it."""
    encoded = text.encode("utf-8", "surrogatepass")
    depth = _depth_bound(encoded)
    if depth > MAX_DEPTH:
        raise ValueError(TOO_DEEP)
    if depth <= DEEPEST_IN_C and (codec := fast_codec(is_large)):
        try:
            return codec.decode(encoded), depth, len(text)
        except ValueError:  # `json` takes a little more, and says better what is wrong
            pass
    start = _after_space(text, int(text.startswith("\ufeff")))
    if start == len(text):
        raise ValueError("Empty string is not valid JSON.")
    data, end = (_in_c if depth <= DEEPEST_IN_C else _in_python).raw_decode(text, start)
    if text[end - 1] not in '"]}' and text[end : end + 1] not in _SPACE:
        raise json.JSONDecodeError("Expecting value", text, start if text[start].isalpha() else end)
    return data, depth, _after_space(text, end)


def _after_space(text: str, index: int) -> int:
    return _skip_space(text, index).end()  # type: ignore[union-attr]


def _depth_bound(data: bytes) -> int:
    if len(data) < _LONG_TEXT and (opened := data.count(b"[") + data.count(b"{")) <= DEEPEST_IN_C // 2:
        return opened
    # Each pass takes away the innermost pairs, which soon leaves little to add up.
    steps, passes = _brackets(data).translate(_STEPS), 0
    while passes < 4 and b"\x01\xff" in steps:
        steps, passes = steps.replace(b"\x01\xff", b""), passes + 1
    return passes + max(accumulate(array("b", steps), initial=0))


def _brackets(data: bytes) -> bytes:
    """The brackets of a text that lie outside its strings."""
    if b"\\" in data:
        data = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    return b"".join(data.translate(None, _NOT_STRUCTURE).replace(b'""', b"").split(b'"')[::2])


def _message(error: ValueError) -> str:
    return _explain(error) if isinstance(error, json.JSONDecodeError) else str(error)


def _surplus(text: str, index: int) -> str:
    return f"There is more after the first value {_position(text, index)}"


def _position(text: str, index: int) -> str:
    line, column = text.count("\n", 0, index) + 1, index - text.rfind("\n", 0, index)
    return f"at position [line: {line}, column: {column}]"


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
    return f"{problem} {_position(text, end)}"


def _expectation(error: json.JSONDecodeError) -> str:
    if "','" in error.msg:
        opened = []
        for bracket in _brackets(error.doc[: error.pos].encode("utf-8", "replace")).decode():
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
