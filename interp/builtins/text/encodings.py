"""Text as bytes. `encode` and `decode` also serve files and streams.

They take an `Encoding` atom, and give their result with a description of what went wrong, if anything did.
"""

from __future__ import annotations

import codecs
from array import array

from interp.builtins.text.indexing import texts
from interp.builtins.text.units import ascii_text, code_points, integers, units_before
from interp.builtins.vector_bulk import plain_values
from interp.framework.directives import inline
from interp.nodes.primitives import builtin
from interp.nodes.world import World
from interp.values.errors import DataflowError, new_warning, with_warnings
from interp.values.types import Atom
from interp.values.vectors import Vector

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MARKS = {"UTF-8": codecs.BOM_UTF8, "UTF-16LE": codecs.BOM_UTF16_LE, "UTF-16BE": codecs.BOM_UTF16_BE}
_WIDE_MARKS = {"UTF-32LE": codecs.BOM_UTF32_LE, "UTF-32BE": codecs.BOM_UTF32_BE}
_POSITIONS_SHOWN = 3
_RECORDING = "interp.record"

_NAMES = (
    *("Big5", "Big5-HKSCS", "EUC-JP", "EUC-KR", "GB18030", "GB2312", "GBK", "ISO-2022-JP", "ISO-2022-KR"),
    *[f"IBM{page:03}" for page in (37, 437, 500, 775, 850, 852, 855, 857, 860, 861, 862, 863, 864, 865, 866, 869)],
    *[f"ISO-8859-{part}" for part in (*range(1, 10), 13, 15, 16)],
    *("KOI8-R", "KOI8-U", "Shift_JIS", "TIS-620", "US-ASCII"),
    *("UTF-16", "UTF-16BE", "UTF-16LE", "UTF-32", "UTF-32BE", "UTF-32LE", "UTF-8"),
    *[f"windows-{page}" for page in range(1250, 1259)],
)


@builtin
def names() -> object:
    return texts(list(_NAMES))


@builtin
def canonical_name(name: str) -> object:
    """The usual name of a character set, or None if there is no such set."""
    for known in _NAMES:
        if known.lower() == name.lower():
            return known
    try:
        codec = codecs.lookup(name).name
    except (LookupError, ValueError):
        return None
    return next((known for known in _NAMES if codecs.lookup(known).name == codec), None)


def name_of(encoding: Any) -> str | None:
    """The character set of an `Encoding`, or None for the default, which has to be guessed."""
    return encoding.f0 if encoding.layout else None


class _Faults:
    """The handler that codecs call for what they cannot convert. It substitutes, and keeps the positions."""

    def __init__(self) -> None:
        self.positions: list[int] = []
        codecs.register_error(_RECORDING, self.handle)

    def handle(self, error: Any) -> tuple[str, int]:
        self.positions.append(error.start)
        return ("?", error.start + 1) if isinstance(error, UnicodeEncodeError) else ("\ufffd", error.end)

    def listed(self, shown: list[int]) -> str:
        return ", ".join(map(str, shown)) + (", ..." if len(self.positions) > len(shown) else "")


def encode(text: str, encoding: Atom) -> tuple[bytes, str | None]:
    name = name_of(encoding) or "UTF-8"
    if name in ("UTF-16", "UTF-32"):
        name, text = name + "BE", "\ufeff" + text if text and name == "UTF-16" else text
    try:
        return text.encode(name), None
    except UnicodeEncodeError:
        faults = _Faults()
        data = text.encode(name, _RECORDING)
        shown = [units_before(text, offset) for offset in faults.positions[:_POSITIONS_SHOWN]]
        return data, f"Encoding issues at {faults.listed(shown)}."


def decode(data: bytes, encoding: Atom) -> tuple[str, str | None]:
    name = name_of(encoding)
    marked = next((found for found, mark in _MARKS.items() if data.startswith(mark)), None)
    if name is None and marked is None:
        try:
            return data.decode(), None
        except UnicodeDecodeError:
            return _decode(data, "windows-1252", 0)
    if name is None:
        text, problem = _decode(data, marked, len(_MARKS[marked]))  # type: ignore[arg-type, index]
        return text, problem and f"The input starts with the BOM of {marked}, but is not valid in it. {problem}"
    marks = _MARKS | _WIDE_MARKS
    if name in ("UTF-16", "UTF-32"):
        name += "LE" if data.startswith(marks[name + "LE"]) else "BE"
    if name in marks and data.startswith(marks[name]):
        return _decode(data, name, len(marks[name]))
    text, problem = _decode(data, name, 0)
    if name in _MARKS and marked is not None and marked != "UTF-8":
        return text, f"The input starts with the BOM of {marked}, but was read as {name}. {problem or ''}".strip()
    return text, problem


def _decode(data: bytes, name: str, skipped: int) -> tuple[str, str | None]:
    data = data[skipped:]
    try:
        return data.decode(name), None
    except UnicodeDecodeError:
        faults = _Faults()
        text = data.decode(name, _RECORDING)
        shown = faults.listed([skipped + position for position in faults.positions[:_POSITIONS_SHOWN]])
        return text, f"Failed to decode {len(faults.positions)} code units (at positions: {shown})."


def reported(world: World, value: object, problem: str | None, on_problems: Atom) -> object:
    """The value, or an `Encoding_Error`, or both, as a `Problem_Behavior` asks."""
    if problem is None or on_problems.constructor.name == "Ignore":
        return value
    error = world.atom("Errors.Encoding_Error.Encoding_Error.Error", problem)
    if on_problems.constructor.name == "Report_Error":
        return DataflowError(error, ())
    return with_warnings(value, (new_warning(error),))


@inline
def _extends_ascii(encoding: Any) -> bool:
    """Whether it is one of the usual encodings that write ASCII as it is."""
    if len(type(encoding).layout) == 0:
        return True
    name = encoding.f0
    return type(name) is str and name in ("UTF-8", "US-ASCII", "ISO-8859-1", "windows-1252")


@builtin
@inline
def to_bytes(world: World, text: str, encoding: Atom, on_problems: Atom) -> object:
    if text.isascii() and _extends_ascii(encoding):
        return code_points(text)
    return _to_bytes(world, text, encoding, on_problems)


def _to_bytes(world: World, text: str, encoding: Atom, on_problems: Atom) -> object:
    data, problem = encode(text, encoding)
    return reported(world, integers(array("b", data)), problem, on_problems)


def raw_bytes(world: World, values: Vector) -> Any:
    """The `bytes` that a vector holds, signed or not, or else an error."""
    items = list(plain_values(values)[0])
    try:
        try:
            return array("b", items).tobytes()
        except OverflowError:
            return bytes([item + 256 if -128 <= item < 0 else item for item in items])
    except (TypeError, ValueError):
        return world.illegal_argument("A byte must be an integer from -128 to 255.")


@builtin
@inline
def from_bytes(world: World, values: Vector, encoding: Atom, on_problems: Atom) -> object:
    text = ascii_text(values) if _extends_ascii(encoding) else None
    return _from_bytes(world, values, encoding, on_problems) if text is None else text


def _from_bytes(world: World, values: Vector, encoding: Atom, on_problems: Atom) -> object:
    data = raw_bytes(world, values)
    return reported(world, *decode(data, encoding), on_problems) if type(data) is bytes else data


@builtin
def to_base_64(world: World, text: str, encoding: Atom, on_problems: Atom) -> object:
    from binascii import b2a_base64

    data, problem = encode(text, encoding)
    return reported(world, b2a_base64(data, newline=False).decode(), problem, on_problems)


@builtin
def from_base_64(world: World, text: str, encoding: Atom, on_problems: Atom) -> object:
    from binascii import a2b_base64

    try:
        data = a2b_base64(text if text.endswith("=") else text + "=" * (-len(text) % 4), strict_mode=True)
    except ValueError as error:
        return world.illegal_argument(f"The text is not valid Base64: {error}.")
    return reported(world, *decode(data, encoding), on_problems)
