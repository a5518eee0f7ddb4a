"""Text as bytes. `encode` and `decode` also serve files and streams.

They take an `Encoding` atom, and give their result with a description of what went wrong, if anything did.
"""

from __future__ import annotations

import codecs
from array import array

from interp.builtins.text.indexing import texts
from interp.builtins.text.units import ascii_text, code_points, integers, units_before
from interp.builtins.vectors.bulk import plain_values
from interp.framework.arrays import new_ints
from interp.framework.directives import code_point, inline
from interp.nodes.primitives import builtin, bulk
from interp.nodes.world import World
from interp.values.errors import new_warning, with_warnings
from interp.values.text import is_ordinary
from interp.values.types import Atom
from interp.values.vectors import IntVector, Vector

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

_MARKS = {"UTF-8": codecs.BOM_UTF8, "UTF-16LE": codecs.BOM_UTF16_LE, "UTF-16BE": codecs.BOM_UTF16_BE}
_ALL_MARKS = {"UTF-32LE": codecs.BOM_UTF32_LE, "UTF-32BE": codecs.BOM_UTF32_BE, **_MARKS}
ERROR = "Errors.Encoding_Error.Encoding_Error.Error"
_LEGACY = "windows-1252"
HEAD = 1 << 16
"""The size of the pieces of a file that tell whether it is in the encoding of what is added."""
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


def codec_for(head: bytes, name: str | None) -> tuple[str | None, int]:
    """The codec that reads data which starts so, and the length of its byte-order mark.

    The codec is None for the default encoding and no mark.
    """
    if name in ("UTF-16", "UTF-32"):
        name += "LE" if head.startswith(_ALL_MARKS[name + "LE"]) else "BE"
    name = name or _marked_as(head, _MARKS)
    mark = _ALL_MARKS.get(name or "", b"")
    return name, len(mark) if head.startswith(mark) else 0


def _marked_as(head: bytes, marks: dict[str, bytes]) -> str | None:
    return next((name for name, mark in marks.items() if head.startswith(mark)), None)


def unmarked_codec(chunks: Iterable[bytes]) -> str:
    """What the default encoding takes data with no mark to be in."""
    try:
        for _ in codecs.iterdecode(chunks, "UTF-8"):
            pass
    except UnicodeDecodeError:
        return _LEGACY
    return "UTF-8"


def _as_read(piece: bytes, name: str, is_all: bool) -> str | None:
    """The text of some data, or None if it is invalid. Unless that is all of it, it may end in mid-character."""
    try:
        return codecs.getincrementaldecoder(name)().decode(piece, is_all)
    except UnicodeDecodeError:
        return None


def _wide_codec(head: bytes) -> str | None:
    """The form of UTF-16 or UTF-32 that data with no mark is plainly in, if any."""
    if not any(byte in head for byte in range(ord("\t"))):  # which no text in a narrow encoding has
        return None
    for name, high in (
        ("UTF-32LE", head[2::4]),
        ("UTF-32BE", head[1::4]),
        ("UTF-16LE", head[1::2]),
        ("UTF-16BE", head[::2]),
    ):
        text = _as_read(head, name, len(head) < HEAD)
        if text and "".join(text.split()).isprintable():
            is_alphabetic = 2 * sum([byte < 0x20 for byte in high]) > len(high)
            if is_alphabetic or ("\n" in text and _as_read(head, "UTF-8", False) is None):
                return name
    return None


def _from_a_boundary(data: bytes) -> bytes:
    """A piece from the middle of a file, less what may be the end of a character. No such end is below `0`."""
    import re

    found = re.search(rb"[\0-/]", data)
    rest = data[found.end() :] if found else b""
    return data.lstrip(bytes(range(0x80, 0xC0))) if rest.isascii() else rest


def continuation(head: bytes, later: Callable[[], bytes], text: str, encoding: Atom) -> tuple[bytes, str | None]:
    """`encode`, for text that is added to data which starts with `head`. `later` gives its last piece beyond ASCII.

    A byte-order mark decides the encoding. Raises `UnicodeError` if there is none and the data is in another.
    """
    if not head or not text:
        return encode(text, encoding)
    name = name_of(encoding) or "UTF-8"
    if marked := _marked_as(head, _MARKS if name.startswith("UTF-16") else _ALL_MARKS):
        return _encode(text, marked)
    if wide := _wide_codec(head):
        if name not in (wide, wide[:-2]):
            raise UnicodeError(f"Cannot append {name} to a file whose content is {wide}.")
        return _encode(text, wide)
    data, problem = _encode(text, codec := codec_for(head, name)[0] or name)
    if not (text.isascii() and data == text.encode()):
        _require_readable(head, len(head) < HEAD, name, codec)
        if len(head) == HEAD and "0".encode(codec) == b"0":
            _require_readable(_from_a_boundary(later()), True, name, codec)
    return data, problem


def _require_readable(piece: bytes, is_all: bool, name: str, codec: str) -> None:
    held, as_utf_8 = _as_read(piece, codec, is_all), _as_read(piece, "UTF-8", is_all)
    if held is None:
        raise UnicodeError(f"Cannot append {name} to a file whose content is not valid {name}.")
    if as_utf_8 not in (None, held) and b"\0" not in piece:  # wide encodings of ASCII are valid UTF-8 too
        raise UnicodeError(f"Cannot append {name} to a file whose content is UTF-8.")


def encode(text: str, encoding: Atom) -> tuple[bytes, str | None]:
    name = name_of(encoding) or "UTF-8"
    return _encode("\ufeff" + text if text and name == "UTF-16" else text, codec_for(b"", name)[0] or name)


def _encode(text: str, name: str) -> tuple[bytes, str | None]:
    try:
        return text.encode(name), None
    except UnicodeEncodeError:
        faults = _Faults()
        data = text.encode(name, _RECORDING)
        shown = [units_before(text, offset) for offset in faults.positions[:_POSITIONS_SHOWN]]
        return data, f"Encoding issues at {faults.listed(shown)}."


def decode(data: bytes, encoding: Atom) -> tuple[str, str | None]:
    name, skipped = codec_for(data, name_of(encoding))
    if name is None:
        try:
            return data.decode(), None
        except UnicodeDecodeError:
            return decode_as(data, _LEGACY)
    text, problem = decode_as(data, name, skipped)
    if name_of(encoding) is None:
        return text, problem and f"The input starts with the BOM of {name}, but is not valid in it. {problem}"
    if name in _MARKS and (marked := _marked_as(data, _MARKS)) not in (None, "UTF-8", name):
        return text, f"The input starts with the BOM of {marked}, but was read as {name}. {problem or ''}".strip()
    return text, problem


def decode_as(data: bytes, name: str, skipped: int = 0) -> tuple[str, str | None]:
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
    if on_problems.constructor.name == "Report_Error":
        return world.error(ERROR, problem)
    return warned(world, value, problem)


def warned(world: World, value: object, problem: str | None) -> object:
    return value if problem is None else with_warnings(value, (new_warning(world.atom(ERROR, problem)),))


@inline
def _extends_ascii(encoding: Any) -> bool:
    """Whether it is one of the usual encodings that write ASCII as it is."""
    return len(encoding.layout) == 0 or _name_of(encoding) in ("UTF-8", "US-ASCII", "ISO-8859-1", "windows-1252")


@inline
def _name_of(encoding: Any) -> str:
    """Empty for the default, which has none."""
    return encoding.f0 if len(encoding.layout) > 0 and type(encoding.f0) is str else ""


@builtin
@bulk("text")
@inline
def to_bytes(world: World, text: str, encoding: Atom, on_problems: Atom) -> object:
    if text.isascii() and _extends_ascii(encoding):
        return code_points(text)
    if _name_of(encoding) == "UTF-8" and is_ordinary(text):
        return _signed(str(text.encode(), "latin-1"))
    return _to_bytes(world, text, encoding, on_problems)


@inline
def _signed(octets: str) -> object:
    items, index = new_ints(len(octets)), 0
    while index < len(items):
        items[index] = (code_point(octets, index) ^ 128) - 128
        index += 1
    return IntVector(items, 0, index)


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
@bulk("values")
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
