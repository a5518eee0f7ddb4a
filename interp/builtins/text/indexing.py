"""Text as a sequence of characters."""

from __future__ import annotations

from interp.builtins.callbacks import Fallback, LibraryCall
from interp.builtins.text.boundaries import are_apart, split_characters
from interp.builtins.text.ends import back, cut_back, front
from interp.builtins.text.graphemes import (
    LINE_FEED,
    characters_of,
    count_characters,
    is_plain,
    length_of,
    slice_clusters,
    slice_plain,
)
from interp.builtins.vectors.bulk import too_long
from interp.builtins.vectors.selections import Selector
from interp.framework.arrays import new_objects
from interp.framework.directives import all_marked, assume_class, code_point, inline
from interp.framework.nodes import BranchProfile
from interp.nodes.primitives import Helper, Suspended, builtin, bulk
from interp.nodes.sites import Place
from interp.nodes.world import World
from interp.values.capacity import SURELY_FITS, fits_in_memory
from interp.values.text import Rope, is_ordinary, size_of
from interp.values.types import Atom
from interp.values.vectors import ObjectVector

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ASCII_WHITESPACE = " \t\n\v\f\r"
WHITESPACE = (
    _ASCII_WHITESPACE + "\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
)

_ASCII_SPACES = bytes([chr(code) in _ASCII_WHITESPACE for code in range(256)])
_SAMPLED, _LONGEST_DISPLAYED = 8, 79


@inline
def texts(items: list[Any]) -> ObjectVector:
    """A vector that takes over a list of strings, or of matches in one."""
    assume_class(items, list)
    return ObjectVector(items, 0, len(items))


def out_of_bounds(world: World, index: int, length: int) -> object:
    return world.error("Errors.Common.Index_Out_Of_Bounds.Error", index, length)


@builtin
@inline
def length(text: str | Rope) -> int:
    return length_of(text)


@builtin
@inline
def length_up_to(clustered: BranchProfile, whole: str | Rope, limit: int) -> int:
    """The lesser of the length and a limit that is not negative."""
    text = front(whole, limit)
    if is_plain(text):
        return min(len(text), limit)
    clustered.enter()
    return _clusters_up_to(text, limit)


def _clusters_up_to(text: str, limit: int) -> int:
    characters = characters_of(text)
    return characters.holding(characters.offset(limit))


@inline
def _character(accented: BranchProfile, text: str, index: int) -> str:
    """Where all have been in ASCII, compiled code treats a character as its code."""
    code = code_point(text, index)
    if code <= 0x7F:
        return chr(code)
    accented.enter()
    return chr(code)


@builtin
@inline
def at(
    world: World,
    accented: BranchProfile,
    from_end: BranchProfile,
    unusual: BranchProfile,
    whole: str | Rope,
    index: int,
) -> object:
    text = whole if type(whole) is str else front(whole, index + 1) if index >= 0 else back(whole, -index)
    if is_plain(text):
        if 0 <= index < len(text):
            return _character(accented, text, index)
        from_end.enter()
        if -len(text) <= index < 0:
            return _character(accented, text, len(text) + index)
    unusual.enter()
    return _cluster_at(world, text, index)


@builtin
@inline
def get(
    world: World,
    fallback: Fallback,
    accented: BranchProfile,
    unusual: BranchProfile,
    whole: str | Rope,
    index: int,
    if_missing: Suspended,
) -> object:
    if type(whole) is str and index >= 0 and is_plain(whole):
        if index < len(whole):
            return _character(accented, whole, index)
    else:
        unusual.enter()
        needed = -index if index < 0 else index + 1
        if length_up_to(unusual, whole, needed) == needed:
            return at(world, accented, unusual, unusual, whole, index)
    return fallback.force(if_missing)


@builtin
@inline
def first_character(world: World, accented: BranchProfile, unusual: BranchProfile, whole: str | Rope) -> object:
    return at(world, accented, unusual, unusual, whole, 0)


@builtin
@inline
def last_character(
    world: World, accented: BranchProfile, from_end: BranchProfile, unusual: BranchProfile, whole: str | Rope
) -> object:
    return at(world, accented, from_end, unusual, whole, -1)


@builtin
@inline
def is_by_code_point(text: str) -> bool:
    return is_plain(text)


@builtin
@inline
def plain_at(accented: BranchProfile, text: str, index: int) -> str:
    """For a plain text, and an index that is in range."""
    return _character(accented, text, index)


def _cluster_at(world: World, text: str, index: int) -> object:
    characters = characters_of(text if index >= 0 else cut_back(text, -index))
    place = index if index >= 0 else index + characters.count
    return (place >= 0 and characters.between(place, place + 1)) or out_of_bounds(world, index, characters.count)


@builtin
@inline
def between(clustered: BranchProfile, whole: str | Rope, start: int, end: int) -> str:
    """The characters from `start` up to `end`, both clamped."""
    text = front(whole, end)
    if is_plain(text):
        start = min(max(start, 0), len(text))
        return slice_plain(text, start, min(max(end, start), len(text)))
    clustered.enter()
    return slice_clusters(text, max(start, 0), max(end, 0))


@builtin
@inline
def after(clustered: BranchProfile, text: str, count: int) -> str:
    """All but the first `count` characters."""
    return between(clustered, text, count, len(text))


@builtin
@inline
def take(selector: Selector, clustered: BranchProfile, whole: str | Rope, selection: object) -> object:
    if type(selection) is int:
        return between(clustered, whole, 0, selection)
    if type(whole) is str and is_plain(whole):
        start, end = selector.run_among(selection, len(whole))
        if start >= 0:
            return slice_plain(whole, start, end)
    return selector.library.call("Internal.Text_Slices.take", (whole, selection))


@builtin
@inline
def drop(selector: Selector, clustered: BranchProfile, whole: str | Rope, selection: object) -> object:
    if type(selection) is int:
        return after(clustered, front(whole, size_of(whole)), selection)
    if type(whole) is str and is_plain(whole):
        start, end = selector.run_among(selection, len(whole))
        if start == 0 or end == len(whole):
            return slice_plain(whole, end, len(whole)) if start == 0 else slice_plain(whole, 0, start)
    return selector.library.call("Internal.Text_Slices.drop", (whole, selection))


@builtin
@inline
def substring(library: LibraryCall, whole: str | Rope, start: int, count: int) -> object:
    if type(whole) is str and 0 <= start < len(whole) and count >= 0 and is_plain(whole):
        return slice_plain(whole, start, start + min(count, len(whole) - start))
    return library.call("Internal.Text_Slices.substring", (whole, start, count))


@builtin
@inline
def last(clustered: BranchProfile, whole: str | Rope, count: int) -> str:
    """The last `count` characters, or all if there are fewer."""
    text = back(whole, count)
    if not is_plain(text):
        clustered.enter()
        text = cut_back(text, count)
    return after(clustered, text, count_characters(text) - count)


@builtin
@bulk("text")
@inline
def characters(accented: BranchProfile, text: str) -> object:
    if not is_plain(text):
        return texts(split_characters(text))
    items = new_objects(len(text))
    offset = 0
    while offset < len(text):
        items[offset] = _character(accented, text, offset)
        offset += 1
    return texts(items)


@builtin
@inline
def stepped(text: str, start: int, step: int) -> object:
    return text[start::step] if is_plain(text) else _stepped_clusters(text, start, step)


def _stepped_clusters(text: str, start: int, step: int) -> str:
    return "".join(split_characters(text)[start::step])


@builtin
@inline
def reverse(text: str) -> object:
    return text[::-1] if is_plain(text) else _reverse_clusters(text)


def _reverse_clusters(text: str) -> str:
    return "".join(split_characters(text)[::-1])


@builtin
@inline
def repeat(world: World, text: str, count: int) -> object:
    if 0 <= count <= SURELY_FITS and len(text) <= SURELY_FITS // (count + 1):
        return text * count
    return _repeat(world, text, count)


def _repeat(world: World, text: str, count: int) -> object:
    if not fits_in_memory(len(text) * count):
        return too_long(world, "A text repeated {} times is too long to hold.", count)
    return text * count if count > 0 and text else ""


class Ends(Helper, final=True):
    """Reads a `Location`."""

    def __init__(self, place: Place) -> None:
        self.left = place.world.atom("Data.Text.Location.Location.Left")
        self.right = place.world.atom("Data.Text.Location.Location.Right")

    def included_in(self, location: Atom) -> tuple[bool, bool]:
        return location is not self.right, location is not self.left


@builtin
@inline
def pad(world: World, ends: Ends, text: str, length: int, padding: str, location: Atom) -> object:
    left, right = ends.included_in(location)
    if len(padding) == 1 and not (left and right) and 0 <= length <= SURELY_FITS and is_plain(text):
        return text.rjust(length, padding) if left else text.ljust(length, padding)
    return _pad(world, text, length, padding, left, right)


def _pad(world: World, text: str, length: int, padding: str, left: bool, right: bool) -> object:
    if not padding:
        return world.illegal_argument("`with_pad` must not be an empty string.")
    missing = max(length - count_characters(text), 0)
    before = 0 if not left else missing // 2 if right else missing
    if not fits_in_memory(missing):
        return too_long(world, "A text of {} characters is too long to hold.", length)
    cycle, behind = split_characters(padding), missing - before
    start = "".join(cycle[len(cycle) - before % len(cycle) :]) + padding * (before // len(cycle))
    return start + text + padding * (behind // len(cycle)) + "".join(cycle[: behind % len(cycle)])


@builtin
@inline
def trim(library: LibraryCall, ends: Ends, text: str, location: Atom, what: object) -> object:
    """Removes whitespace, of which a space that carries an accent is none; or the characters of another text."""
    left, right = ends.included_in(location)
    if what is not None:
        if type(what) is str and (is_plain(text) if text.isascii() else is_ordinary(text)) and is_ordinary(what):
            return _stripped(text, what, left, right)
        return library.call("Internal.Text_Slices.trim", (text, what, left, right))
    if text.isascii():
        return _stripped(text, _ASCII_WHITESPACE, left, right)
    return _stripped(text, WHITESPACE, left, right) if is_ordinary(text) else _trim_clusters(text, left, right)


@inline
def _stripped(text: str, listed: str, left: bool, right: bool) -> str:
    if left:
        return text.strip(listed) if right else text.lstrip(listed)
    return text.rstrip(listed)


def _trim_clusters(text: str, left: bool, right: bool) -> str:
    start = len(text) - len(text.lstrip(WHITESPACE)) if left else 0
    end = len(text.rstrip(WHITESPACE)) if right else len(text)
    if 0 < start < len(text) and not are_apart(text[start - 1], text[start]):
        start -= 1
    if 0 < end < len(text) and not are_apart(text[end - 1], text[end]):
        end += 1
    return text[start:end]


@builtin
@inline
def is_whitespace(whole: str | Rope) -> bool:
    head = front(whole, 1)
    if len(head) > 0 and ord(" ") < code_point(head, 0) < 0x85:
        return False
    if type(whole) is Rope and not _is_all_whitespace(head[:1]):
        return False
    text = front(whole, size_of(whole))
    return _is_all_whitespace(text[:_SAMPLED]) and (len(text) <= _SAMPLED or _is_all_whitespace(text))


@inline
def _is_all_whitespace(text: str) -> bool:
    return all_marked(text, _ASCII_SPACES) if text.isascii() else len(text.lstrip(WHITESPACE)) == 0


@builtin
@inline
def is_digit(world: World, from_end: BranchProfile, unusual: BranchProfile, whole: str | Rope, index: int) -> object:
    character = at(world, unusual, from_end, unusual, whole, index)
    if type(character) is not str:
        return character
    return len(character) == 1 and 48 <= code_point(character, 0) <= 57


@builtin
@inline
def to_display_text(clustered: BranchProfile, text: str | Rope) -> object:
    if length_up_to(clustered, text, _LONGEST_DISPLAYED + 1) <= _LONGEST_DISPLAYED:
        return text
    return between(clustered, text, 0, _LONGEST_DISPLAYED - 1) + " …"


@builtin
@inline
def lines(unusual: BranchProfile, text: str, keep_endings: bool) -> object:
    """Only LF, CR and CR LF end a line."""
    if keep_endings or "\r" in text:
        unusual.enter()
        return _lines(text, keep_endings)
    found = text.split("\n")
    ends_line = len(text) == 0 or code_point(text, len(text) - 1) == LINE_FEED
    return ObjectVector(found, 0, len(found) - 1 if ends_line else len(found))


def _lines(text: str, keep_endings: bool) -> object:
    return texts(split_lines(text, keep_endings))


def split_lines(text: str, keep_endings: bool = False) -> list[str]:
    if "\r" in text:
        if keep_endings:
            import re

            return re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text)
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    found = text.split("\n")
    last = found.pop()
    if keep_endings:
        found = [line + "\n" for line in found]
    if last:
        found.append(last)
    return found
