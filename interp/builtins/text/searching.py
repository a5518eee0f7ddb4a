"""Finding one text in another.

A match covers whole characters, and ignores how they are composed. Where that cannot matter, which is so for
nearly all ASCII, a search is the method of `str`. Otherwise it runs over a `Haystack`.
"""

from __future__ import annotations

from array import array

from interp.builtins.callbacks import LibraryCall
from interp.builtins.text.boundaries import Boundaries, is_simple, split_characters, starts_of
from interp.builtins.text.cases import folded
from interp.builtins.text.ends import back, cut_back, front
from interp.builtins.text.graphemes import (
    CARRIAGE_RETURN,
    LINE_FEED,
    Characters,
    characters_of,
    count_characters,
    is_plain,
    is_short,
    is_still_ordinary,
)
from interp.builtins.text.indexing import out_of_bounds, texts
from interp.builtins.vectors.bulk import plain_values
from interp.framework.directives import apart, assume_class, code_point, inline
from interp.framework.nodes import BranchProfile
from interp.nodes.primitives import Helper, Raw, builtin
from interp.nodes.sites import Place
from interp.nodes.world import World
from interp.values.text import Rope, is_ordinary, normalized, size_of
from interp.values.types import Atom
from interp.values.vectors import IntVector, TupleVector, Vector, element

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

    Span = tuple[int, int]

_LONGEST_LOWERED = 512
"""A longer text is folded once, and remembered."""

_LONGEST_RESCANNED = 1 << 15
"""Looking through a shorter text for a carriage return is quicker than remembering that it has none."""


@inline
def _minds_case(sensitivity: Atom) -> bool:
    """Of the constructors of `Case_Sensitivity`, only `Insensitive` has a field: its locale."""
    return len(sensitivity.layout) == 0


@inline
def _language(sensitivity: Any) -> str | None:
    """The language whose case is ignored, if case is."""
    return None if _minds_case(sensitivity) else sensitivity.f0.f0


def _key(text: str, language: str | None) -> str:
    return normalized("NFC", text) if language is None else folded(text, language)


class Haystack:
    """A text in the form in which it is searched, its *key*, and the way back from there to its own characters.

    Folding may turn one character into several. A match on some of those covers the one.
    """

    def __init__(self, characters: Characters, language: str | None) -> None:
        text = characters.text
        self.language = language
        key = _key(text, language)
        self.key = key = text if key == text else key
        if key is text or (len(key) == len(text) and (characters.count == len(text) or text.isascii())):
            self.sources = self.own = Characters(key, characters.boundaries, characters.first)
        else:
            pieces = [_key(character, language) for character in split_characters(text)]
            self.key = key = "".join(pieces)
            self.sources = Characters(key, Boundaries(key, starts_of(pieces)))
            self.own = self.sources if language is None else characters_of(key)

    def find(self, needle: str, offset: int) -> int:
        while (found := self.key.find(needle, offset)) >= 0 and not self._is_whole(found, needle):
            offset = found + 1
        return found

    def _is_whole(self, offset: int, needle: str) -> bool:
        return self.own.is_boundary(offset) and self.own.is_boundary(offset + len(needle))

    def first(self, term: str, start: int) -> Span | None:
        """The first match that begins at or after the index `start`."""
        needle = _key(term, self.language)
        return self._span(self.find(needle, self.sources.offset(start)), needle)

    def last(self, term: str, end: int) -> Span | None:
        """The last match that ends at or before the index `end`."""
        needle = _key(term, self.language)
        limit = self.sources.offset(end)
        while (found := self.key.rfind(needle, 0, limit)) >= 0 and not self._is_whole(found, needle):
            limit = found + len(needle) - 1
        return self._span(found, needle)

    def all(self, terms: list[str]) -> Iterator[Span]:
        """Matches from the left that do not overlap. Of terms found at one place, the earliest listed wins."""
        needles = [_key(term, self.language) for term in terms]
        ahead = {needle: found for needle in needles if (found := self.find(needle, 0)) >= 0}
        while ahead:
            needle = min(ahead, key=ahead.__getitem__)
            offset = ahead[needle] + len(needle)
            yield self.sources.covering(ahead[needle], offset)
            for other, found in list(ahead.items()):
                if found < offset:
                    ahead[other] = self.find(other, offset)
                    if ahead[other] < 0:
                        del ahead[other]

    def _span(self, offset: int, needle: str) -> Span | None:
        return None if offset < 0 else self.sources.covering(offset, offset + len(needle))


def _haystack(text: str, sensitivity: Atom) -> Haystack:
    characters, language = characters_of(text), _language(sensitivity)
    if language not in characters.keys:
        characters.keys[language] = Haystack(characters, language)
    return characters.keys[language]


def _gaps(text: str, spans: Iterable[Span]) -> list[str]:
    characters = characters_of(text)
    gaps = []
    previous = 0
    for start, end in spans:
        gaps.append(characters.between(previous, start))
        previous = end
    gaps.append(characters.between(previous, characters.count))
    return gaps


class Search(Helper):
    """Tells whether a search may be the method of `str`, and compiles only the ways that its site has needed."""

    def __init__(self, place: Place) -> None:
        self.world = place.world
        self.beyond_ascii = BranchProfile()
        self.unusual = BranchProfile()

    def is_literal(self, text: str, term: str, sensitivity: Atom) -> bool:
        """Whether the term is not empty, and matches exactly where its code points occur."""
        if not (_minds_case(sensitivity) and len(term) > 0):
            return False
        if not (text.isascii() and term.isascii()):
            self.beyond_ascii.enter()
            return (is_still_ordinary(text) and is_ordinary(term)) or _are_composed_and_plain(text, term)
        if code_point(term, 0) != LINE_FEED and code_point(term, len(term) - 1) != CARRIAGE_RETURN:
            return True
        if len(text) > _LONGEST_RESCANNED and is_plain(text):
            return True
        return "\r" not in text or "\r\n" not in text

    def is_by_offset(self, text: str, term: str, sensitivity: Atom) -> bool:
        """Whether, besides, an offset is an index."""
        return self.is_literal(text, term, sensitivity) and is_plain(text)


@inline
def _lowering_will_do(text: str, term: str, sensitivity: Atom) -> bool:
    """Whether a search that ignores case may be that of `str` on both in lower case, with offsets for indexes."""
    if len(text) > _LONGEST_LOWERED or len(term) == 0 or not (text.isascii() and term.isascii()):
        return False
    language = _language(sensitivity)
    return language is not None and language == "" and "\r" not in text


def _are_composed_and_plain(text: str, term: str) -> bool:
    if is_short(text):
        both = text + term
        return is_simple(both) and normalized("NFC", both) == both
    characters = characters_of(text)
    if characters.count != len(text) or normalized("NFC", term) != term:
        return False
    if None not in characters.keys:
        characters.keys[None] = Haystack(characters, None)
    return characters.keys[None].key is text


@builtin
@inline
def contains(search: Search, text: str, term: str, sensitivity: Atom) -> bool:
    if search.is_literal(text, term, sensitivity):
        return term in text
    search.unusual.enter()
    language = _language(sensitivity)
    if text.isascii() and "\r" not in text and (language is None or language == ""):
        if language is not None and term.isascii():
            return term.lower() in text.lower()
        return _key(term, language) in _key(text, language)
    return _contains(text, term, sensitivity)


def _contains(text: str, term: str, sensitivity: Atom) -> bool:
    return _haystack(text, sensitivity).first(term, 0) is not None


@inline
def _occurs_at(text: str, term: str, offset: int) -> bool:
    """Whether ASCII text has the term at an offset where it fits, without half of a CR LF at either end."""
    if len(term) > 0 and code_point(text, offset) != code_point(term, 0):
        return False
    if _is_inside_line_break(text, offset) or _is_inside_line_break(text, offset + len(term)):
        return False
    return len(term) <= 1 or text.startswith(term, offset)


@inline
def _is_inside_line_break(text: str, offset: int) -> bool:
    return (
        0 < offset < len(text)
        and code_point(text, offset) == LINE_FEED
        and code_point(text, offset - 1) == CARRIAGE_RETURN
    )


@builtin
@inline
def starts_with(unusual: BranchProfile, whole: str | Rope, prefix: str, sensitivity: Atom) -> bool:
    text = front(whole, len(prefix))
    if _minds_case(sensitivity) and text.isascii() and prefix.isascii():
        return len(prefix) <= len(text) and _occurs_at(text, prefix, 0)
    unusual.enter()
    if _minds_case(sensitivity) and is_ordinary(text[: len(prefix) + 1]) and is_ordinary(prefix):
        return text.startswith(prefix)
    if _lowering_will_do(text, prefix, sensitivity):
        return text.lower().startswith(prefix.lower())
    return _starts_with(text, prefix, sensitivity)


def _starts_with(text: str, prefix: str, sensitivity: Atom) -> bool:
    language = _language(sensitivity)
    needle = _key(prefix, language)
    head = text[: len(normalized("NFD", needle)) + 2]
    return _key("".join(split_characters(head)[: count_characters(prefix)]), language) == needle


@builtin
@inline
def ends_with(unusual: BranchProfile, whole: str | Rope, suffix: str, sensitivity: Atom) -> bool:
    text = back(whole, len(suffix))
    if _minds_case(sensitivity) and text.isascii() and suffix.isascii():
        return len(suffix) <= len(text) and _occurs_at(text, suffix, len(text) - len(suffix))
    unusual.enter()
    if _minds_case(sensitivity) and is_ordinary(text[max(len(text) - len(suffix) - 1, 0) :]) and is_ordinary(suffix):
        return len(suffix) <= len(text) and text.startswith(suffix, len(text) - len(suffix))
    if _lowering_will_do(text, suffix, sensitivity):
        return len(suffix) <= len(text) and text.lower().startswith(suffix.lower(), len(text) - len(suffix))
    return _ends_with(text, suffix, sensitivity)


def _ends_with(text: str, suffix: str, sensitivity: Atom) -> bool:
    language = _language(sensitivity)
    characters = characters_of(cut_back(text, len(suffix)))
    start = max(characters.count - count_characters(suffix), 0)
    return _key(characters.between(start, characters.count), language) == _key(suffix, language)


@builtin
@inline
def index_of(search: Search, text: str, term: str, start: int, sensitivity: Atom) -> object:
    if 0 <= start <= len(text) and search.is_by_offset(text, term, sensitivity):
        return _found(text.find(term, start))
    search.unusual.enter()
    if 0 <= start <= len(text) and _lowering_will_do(text, term, sensitivity):
        return _found(text.lower().find(term.lower(), start))
    return _index_of(search.world, text, term, start, sensitivity)


@inline
def _found(offset: int) -> int | None:
    assume_class(offset, int)
    return None if offset < 0 else offset


def _index_of(world: World, text: str, term: str, start: int, sensitivity: Atom) -> object:
    count = count_characters(text)
    if not -count <= start <= count:
        return out_of_bounds(world, start, count + 1)
    span = _haystack(text, sensitivity).first(term, start + count if start < 0 else start)
    return span and span[0]


@builtin
@inline
def last_index_of(search: Search, text: str, term: str, start: int, sensitivity: Atom) -> object:
    if -len(text) <= start < len(text) and search.is_by_offset(text, term, sensitivity):
        return _found(text.rfind(term, 0, (start + len(text) if start < 0 else start) + 1))
    search.unusual.enter()
    return _last_index_of(search.world, text, term, start, sensitivity)


def _last_index_of(world: World, text: str, term: str, start: int, sensitivity: Atom) -> object:
    count = count_characters(text)
    if not -max(count, 1) <= start < count:
        return out_of_bounds(world, start, count)
    span = _haystack(text, sensitivity).last(term, (start + count if start < 0 else start) + 1)
    return span and span[0]


@builtin
@inline
def locate(search: Search, text: str, term: str, last: bool, sensitivity: Atom) -> object:
    """The start and the end of a match, or Nothing."""
    if search.is_by_offset(text, term, sensitivity):
        start = _found(text.rfind(term) if last else text.find(term))
        return None if start is None else TupleVector((start, start + len(term)), 0, 2)
    search.unusual.enter()
    return _locate(text, term, last, sensitivity)


def _locate(text: str, term: str, last: bool, sensitivity: Atom) -> object:
    haystack = _haystack(text, sensitivity)
    span = haystack.last(term, haystack.sources.count) if last else haystack.first(term, 0)
    return span and TupleVector(span, 0, 2)


@builtin
def locate_all(search: Search, text: str, term: str, sensitivity: Atom) -> object:
    """The start of each match, followed by its end."""
    bounds: list[int] = []
    if not term:
        for index in range(count_characters(text) + 1):
            bounds += index, index
    elif search.is_by_offset(text, term, sensitivity):
        end = 0
        while (start := text.find(term, end)) >= 0:
            end = start + len(term)
            bounds += start, end
    else:
        for span in _haystack(text, sensitivity).all([term]):
            bounds += span
    return IntVector(array("q", bounds), 0, len(bounds))


@builtin
@inline
def replace(
    search: Search, library: LibraryCall, text: str, sought: object, by: str, sensitivity: Atom, only_first: bool
) -> object:
    if type(sought) is not str and type(sought) is not Rope:
        return library.call("Data.Text.Extensions.replace_matches", (text, sought, by, sensitivity, only_first))
    term = front(sought, size_of(sought))
    if search.is_literal(text, term, sensitivity):
        return text.replace(term, by, 1 if only_first else -1)
    search.unusual.enter()
    if len(by) <= _LONGEST_LOWERED and _lowering_will_do(text, term, sensitivity):
        return _replace_lowered(text, term.lower(), by, only_first)
    return _replace(text, term, by, sensitivity, only_first)


@apart
@inline
def _replace_lowered(text: str, term: str, by: str, only_first: bool) -> str:
    assume_class(text, str)
    assume_class(term, str)
    assume_class(by, str)
    lowered, done, end = text.lower(), "", 0
    start = lowered.find(term)
    while start >= 0:
        done, end = done + text[end:start] + by, start + len(term)
        start = -1 if only_first else lowered.find(term, end)
    return done + text[end:]


def _replace(text: str, term: str, by: str, sensitivity: Atom, only_first: bool) -> str:
    if not term:
        return text
    haystack = _haystack(text, sensitivity)
    return by.join(_gaps(text, filter(None, [haystack.first(term, 0)]) if only_first else haystack.all([term])))


@builtin
@inline
def split(search: Search, library: LibraryCall, text: str, delimiter: Raw, sensitivity: Atom, is_regex: bool) -> object:
    if type(delimiter) is str and not is_regex:
        return split_on(search, text, delimiter, sensitivity)
    return library.call("Data.Text.Extensions.split_by", (text, delimiter, sensitivity, is_regex))


@builtin
@inline
def split_on(search: Search, text: str, delimiter: str, sensitivity: Atom) -> object:
    if search.is_literal(text, delimiter, sensitivity):
        return texts(text.split(delimiter))
    search.unusual.enter()
    return _split(search, text, TupleVector((delimiter,), 0, 1), sensitivity)


@builtin
@inline
def split_on_any(search: Search, text: str, delimiters: Vector, sensitivity: Atom) -> object:
    if delimiters.length == 0 or not _are_literal_characters(search, text, delimiters, sensitivity):
        return _split(search, text, delimiters, sensitivity)
    first, index = element(delimiters, 0), 1
    assume_class(first, str)
    while index < delimiters.length:
        text = text.replace(element(delimiters, index), first)
        index += 1
    return texts(text.split(first))


@inline
def _are_literal_characters(search: Search, text: str, terms: Vector, sensitivity: Atom) -> bool:
    index = 0
    while index < terms.length:
        term = element(terms, index)
        if type(term) is not str or len(term) != 1 or not search.is_literal(text, term, sensitivity):
            return False
        index += 1
    return True


def _split(search: Search, text: str, delimiters: Vector, sensitivity: Atom) -> object:
    terms, is_literal = plain_values(delimiters)[0], True
    for term in terms or [None]:
        if type(term) is not str or not term:
            message = "The delimiter must be a text or a vector of texts, and none may be empty."
            return search.world.illegal_argument(message)
        is_literal = is_literal and search.is_literal(text, term, sensitivity)
    if not is_literal:
        return texts(_gaps(text, _haystack(text, sensitivity).all(terms)))
    import re

    return texts(re.split("|".join(map(re.escape, terms)), text))
