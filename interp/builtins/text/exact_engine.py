"""The ECMAScript engine `regress` behind the part of `re`'s interface that `patterns` uses.

It works on UTF-8, so its positions are turned into offsets as they are asked for. `backtracking` stands in for it
where repetitions nest.
"""

from __future__ import annotations

from bisect import bisect_right
from itertools import accumulate

import regress

from interp.builtins.text.ecmascript import PatternError, Translation, encodable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_STRIDE = 256


class _Subject:
    """A text beyond ASCII and its bytes. `marks` has the position of every `_STRIDE`th code point."""

    __slots__ = ("data", "marks", "text")

    def __init__(self, text: str) -> None:
        self.text = text
        self.data = _bytes_of(text)
        self.marks: list[int] = []

    def __getitem__(self, positions: slice) -> str:
        return self.data[positions].decode("utf-8", "surrogatepass")

    def offset(self, position: int) -> int:
        if not self.marks:
            strides = (self.text[start : start + _STRIDE] for start in range(0, len(self.text), _STRIDE))
            self.marks = list(accumulate(map(len, map(_bytes_of, strides)), initial=0))
        stride = bisect_right(self.marks, position, hi=len(self.marks) - 1) - 1
        return stride * _STRIDE + len(self[self.marks[stride] : position])


def _bytes_of(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


class Match:
    __slots__ = ("found", "string", "subject")

    def __init__(self, found: Any, string: str, subject: Any) -> None:
        self.found = found
        self.string = string
        self.subject = subject

    def __getitem__(self, number: int) -> str | None:
        positions = self.found.group(number)
        return positions and self.subject[positions]

    def span(self, number: int) -> tuple[int, int]:
        positions = self.found.group(number)
        if positions is None:
            return -1, -1
        if self.subject is self.string:
            return positions.start, positions.stop
        return self.subject.offset(positions.start), self.subject.offset(positions.stop)


class Engine:
    anywhere: Any
    whole: Any

    def __init__(self, translation: Translation, ignore_case: bool, scout: Any = None) -> None:
        source, flags = translation.exact_source(ignore_case), "sui" if ignore_case else "su"
        self.groups = translation.group_count
        try:
            if translation.nests_loops:
                from interp.builtins.text.backtracking import Matcher

                self.anywhere = Matcher(translation, ignore_case, False, scout)
                self.whole = Matcher(translation, ignore_case, True)
            else:
                self.anywhere, self.whole = regress.Regex(source, flags), regress.Regex(f"^(?:{source})$", flags)
        except regress.RegressError as error:
            raise PatternError(str(error)) from None
        self.counts_bytes = not translation.nests_loops

    def _subject(self, text: str) -> Any:
        """Something that a slice of positions turns into text."""
        return _Subject(text) if self.counts_bytes and not text.isascii() else text

    def search(self, text: str) -> object:
        return (found := _run(self.anywhere.find, text)) and Match(found, text, self._subject(text))

    def fullmatch(self, text: str) -> object:
        return _run(self.whole.find, text)

    def finditer(self, text: str) -> list[Match]:
        subject = self._subject(text)
        return [Match(found, text, subject) for found in self._matches(text, 0)]

    def findall(self, text: str) -> list[Any]:
        subject, matches = self._subject(text), self._matches(text, 0)
        if self.groups == 0:
            return [subject[found.range()] for found in matches]
        numbers = range(1, self.groups + 1)
        rows = [[subject[found.group(number) or _NOWHERE] for number in numbers] for found in matches]
        return rows if self.groups > 1 else [row[0] for row in rows]

    def gaps(self, text: str, count: int) -> list[str]:
        """The parts between all the matches, or around the first if `count` is 1."""
        return _gaps(self._subject(text), self._matches(text, count))

    def replaced(self, template: tuple[str | int, ...], text: str, count: int) -> str:
        """A template is made of texts and the numbers of groups."""
        subject, matches = self._subject(text), self._matches(text, count)
        gaps = _gaps(subject, matches)
        if len(template) == 1:
            return str(template[0]).join(gaps)
        pieces = gaps[:1]
        for found, gap in zip(matches, gaps[1:], strict=True):
            pieces += [part if type(part) is str else subject[found.group(part) or _NOWHERE] for part in template]
            pieces.append(gap)
        return "".join(pieces)

    def _matches(self, text: str, count: int) -> list[Any]:
        if count == 0:
            return _run(self.anywhere.find_iter, text)
        found = _run(self.anywhere.find, text)
        return [found] if found else []


_NOWHERE = slice(0, 0)


def _run(search: Any, text: str) -> Any:
    try:
        return search(text)
    except UnicodeEncodeError:
        return search(encodable(text))


def _gaps(subject: Any, matches: list[Any]) -> list[str]:
    gaps, start = [], 0
    for found in matches:
        positions = found.range()
        gaps.append(subject[start : positions.start])
        start = positions.stop
    return [*gaps, subject[start:]]
