"""Finding one text in another.

A match covers whole characters, and ignores how they are composed. Where that cannot matter, which is so for
nearly all ASCII, a search is the method of `str`. Otherwise it runs over a `Haystack`.
"""

from __future__ import annotations

from interp.builtins.text.cases import folded
from interp.builtins.text.graphemes import (
    CARRIAGE_RETURN,
    LINE_FEED,
    Characters,
    characters_of,
    count_characters,
    is_plain,
    is_short,
    is_simple,
    split_characters,
    starts_of,
)
from interp.builtins.text.indexing import illegal_argument, out_of_bounds, texts
from interp.builtins.vector_bulk import plain_values
from interp.framework.directives import INTERPRETING, assume_class, code_point, inline
from interp.framework.nodes import BranchProfile
from interp.nodes.primitives import builtin
from interp.nodes.world import World
from interp.values.text import normalized
from interp.values.types import Atom
from interp.values.vectors import Vector, vector_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

    Span = tuple[int, int]


@inline
def _minds_case(sensitivity: Atom) -> bool:
    """Of the constructors of `Case_Sensitivity`, only `Insensitive` has a field: its locale."""
    return len(type(sensitivity).layout) == 0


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
            self.sources = self.own = Characters(key, characters.starts)
        else:
            pieces = [_key(character, language) for character in split_characters(text)]
            self.key = key = "".join(pieces)
            self.sources = Characters(key, starts_of(pieces))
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


@inline
def _is_literal(text: str, term: str, sensitivity: Atom) -> bool:
    """Whether the term is not empty, and matches exactly where its code points occur."""
    if not (_minds_case(sensitivity) and len(term) > 0):
        return False
    if not (text.isascii() and term.isascii()):
        return _are_composed_and_plain(text, term)
    if code_point(term, 0) != LINE_FEED and code_point(term, len(term) - 1) != CARRIAGE_RETURN:
        return True
    return is_plain(text)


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
def contains(unusual: BranchProfile, text: str, term: str, sensitivity: Atom) -> bool:
    if _is_literal(text, term, sensitivity):
        return term in text
    unusual.enter()
    return _contains(text, term, sensitivity)


def _contains(text: str, term: str, sensitivity: Atom) -> bool:
    language = _language(sensitivity)
    if text.isascii() and "\r" not in text and not language:
        return _key(term, language) in _key(text, language)
    return _haystack(text, sensitivity).first(term, 0) is not None


@inline
def _occurs_at(text: str, term: str, offset: int) -> bool:
    """Whether ASCII text has the term at an offset where it fits, without half of a CR LF at either end."""
    end = offset + len(term)
    if _is_inside_line_break(text, offset) or _is_inside_line_break(text, end):
        return False
    if INTERPRETING:
        return text.startswith(term, offset)
    at = offset
    while at < end:
        if code_point(text, at) != code_point(term, at - offset):
            return False
        at += 1
    return True


@inline
def _is_inside_line_break(text: str, offset: int) -> bool:
    return (
        0 < offset < len(text)
        and code_point(text, offset) == LINE_FEED
        and code_point(text, offset - 1) == CARRIAGE_RETURN
    )


@builtin
@inline
def starts_with(unusual: BranchProfile, text: str, prefix: str, sensitivity: Atom) -> bool:
    if _minds_case(sensitivity) and text.isascii() and prefix.isascii():
        return len(prefix) <= len(text) and _occurs_at(text, prefix, 0)
    unusual.enter()
    return _starts_with(text, prefix, sensitivity)


def _starts_with(text: str, prefix: str, sensitivity: Atom) -> bool:
    language = _language(sensitivity)
    needle = _key(prefix, language)
    head = text[: len(normalized("NFD", needle)) + 2]
    return _key("".join(split_characters(head)[: count_characters(prefix)]), language) == needle


@builtin
@inline
def ends_with(unusual: BranchProfile, text: str, suffix: str, sensitivity: Atom) -> bool:
    if _minds_case(sensitivity) and text.isascii() and suffix.isascii():
        return len(suffix) <= len(text) and _occurs_at(text, suffix, len(text) - len(suffix))
    unusual.enter()
    return _ends_with(text, suffix, sensitivity)


def _ends_with(text: str, suffix: str, sensitivity: Atom) -> bool:
    language = _language(sensitivity)
    tail = text[-2 * len(suffix) - 1 :]
    characters = characters_of(tail if tail.isascii() else text)
    start = max(characters.count - count_characters(suffix), 0)
    return _key(characters.between(start, characters.count), language) == _key(suffix, language)


@builtin
@inline
def index_of(world: World, unusual: BranchProfile, text: str, term: str, start: int, sensitivity: Atom) -> object:
    if 0 <= start <= len(text) and _is_literal(text, term, sensitivity) and is_plain(text):
        found = text.find(term, start)
        assume_class(found, int)
        return None if found < 0 else found
    unusual.enter()
    return _index_of(world, text, term, start, sensitivity)


def _index_of(world: World, text: str, term: str, start: int, sensitivity: Atom) -> object:
    count = count_characters(text)
    if not -count <= start <= count:
        return out_of_bounds(world, start, count + 1)
    span = _haystack(text, sensitivity).first(term, start + count if start < 0 else start)
    return span and span[0]


@builtin
def last_index_of(world: World, text: str, term: str, start: int, sensitivity: Atom) -> object:
    count = count_characters(text)
    if not -max(count, 1) <= start < count:
        return out_of_bounds(world, start, count)
    end = (start + count if start < 0 else start) + 1
    if count == len(text) and _is_literal(text, term, sensitivity):
        found = text.rfind(term, 0, end)
        return None if found < 0 else found
    span = _haystack(text, sensitivity).last(term, end)
    return span and span[0]


def span_of(world: World, text: str, span: Span, kind: str = "Span") -> object:
    return world.atom(f"Data.Text.Span.{kind}.Value", world.atom("Data.Range.Range.Between", *span, 1), text)


@builtin
def locate(world: World, text: str, term: str, last: bool, sensitivity: Atom) -> object:
    haystack = _haystack(text, sensitivity)
    span = haystack.last(term, haystack.sources.count) if last else haystack.first(term, 0)
    return span and span_of(world, text, span)


@builtin
def locate_all(world: World, text: str, term: str, sensitivity: Atom) -> object:
    if not term:
        return vector_of([span_of(world, text, (index, index)) for index in range(count_characters(text) + 1)])
    return vector_of([span_of(world, text, span) for span in _haystack(text, sensitivity).all([term])])


@builtin
@inline
def replace(unusual: BranchProfile, text: str, term: str, by: str, sensitivity: Atom, only_first: bool) -> object:
    if _is_literal(text, term, sensitivity):
        return text.replace(term, by, 1 if only_first else -1)
    unusual.enter()
    return _replace(text, term, by, sensitivity, only_first)


def _replace(text: str, term: str, by: str, sensitivity: Atom, only_first: bool) -> str:
    if not term:
        return text
    haystack = _haystack(text, sensitivity)
    return by.join(_gaps(text, filter(None, [haystack.first(term, 0)]) if only_first else haystack.all([term])))


@builtin
@inline
def split(world: World, unusual: BranchProfile, text: str, delimiter: str, sensitivity: Atom) -> object:
    if _is_literal(text, delimiter, sensitivity):
        return texts(text.split(delimiter))
    unusual.enter()
    return _split(world, text, (delimiter,), sensitivity)


@builtin
def split_on_any(world: World, text: str, delimiters: Vector, sensitivity: Atom) -> object:
    return _split(world, text, plain_values(delimiters)[0], sensitivity)


def _split(world: World, text: str, terms: Any, sensitivity: Atom) -> object:
    if not terms or not all(type(term) is str and term for term in terms):
        return illegal_argument(world, "The delimiter must be a text or a vector of texts, and none may be empty.")
    if all(_is_literal(text, term, sensitivity) for term in terms):
        import re

        return texts(re.split("|".join(map(re.escape, terms)), text))
    return texts(_gaps(text, _haystack(text, sensitivity).all(terms)))
