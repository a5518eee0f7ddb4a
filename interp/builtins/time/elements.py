"""The pieces that a pattern is compiled to. Each prints a part of a moment and parses it back.

They are nodes, so a format that the compiler knows becomes machine code for just that pattern. Reading gives the
position after what was read, or `~position` of a mismatch.
"""

from __future__ import annotations

import re
from functools import lru_cache

from interp.builtins.time import locales, zones
from interp.builtins.time.calendar import NANOS_PER_SECOND, SECONDS_PER_DAY, TimeProblem
from interp.builtins.time.fields import DAY, FIELDS, NANO, NANOS, OFFSET, OFFSET_SECONDS, ZONE, ZONE_ID, Field
from interp.framework.arrays import peek
from interp.framework.directives import assume_class, boundary, code_point, inline
from interp.framework.nodes import ConditionProfile, Node

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from interp.builtins.time.fields import Found, Moment

_OFFSET = re.compile(r"([+-])([0-9]{2})(?:(:?)([0-9]{2})(?:\3([0-9]{2}))?)?")
_GMT_OFFSET = re.compile(r"GMT(?:([+-])([0-9]{1,2})(?:(:)([0-9]{2})(?::([0-9]{2}))?)?)?")
_ZONE = re.compile(r"[A-Za-z0-9_/+:-]*")
_LONGEST_OFFSET, _LONGEST_ZONE = len("GMT+00:00:00"), 40
_TWO_DIGITS = tuple([f"{number:02}" for number in range(100)])
_POWERS_OF_TEN = tuple([10**power for power in range(10)])
_ZERO, _NINE, _PLUS, _MINUS = b"09+-"


@inline
def _item(items: tuple[Any, ...], index: int, cls: type) -> Any:
    item = peek(items, index)
    assume_class(item, cls)
    return item


@inline
def _has_at(text: str, position: int, spelling: str) -> bool:
    if position + len(spelling) > len(text):
        return False
    for index in range(len(spelling)):
        if code_point(text, position + index) != code_point(spelling, index):
            return False
    return True


class Element(Node):
    size = 1
    """How many fields and literal characters it has."""

    def lacking(self, moment: Moment) -> str | None:
        """The name of a field that it would print, and that the moment does not have."""
        return None

    def print(self, moment: Moment) -> str:
        raise NotImplementedError

    def parse(self, text: str, position: int, found: Found) -> tuple[int, Found]:
        raise NotImplementedError

    @boundary
    def fields(self) -> Iterator[Field]:
        return iter(())


class Literal(Element):
    """Prints its first spelling and accepts any."""

    def __init__(self, *spellings: str) -> None:
        self.spellings, self.size = spellings, len(spellings[0])

    def print(self, moment: Moment) -> str:
        return self.spellings[0]

    def parse(self, text: str, position: int, found: Found) -> tuple[int, Found]:
        for spelling in self.spellings:
            if _has_at(text, position, spelling):
                return position + len(spelling), found
        return ~position, found


class OneField(Element):
    def __init__(self, field: Field) -> None:
        self.field = field

    def read(self, text: str, position: int) -> tuple[Any, int]:
        raise NotImplementedError

    def value_in(self, moment: Moment) -> Any:
        return self.field.of(moment[self.field.part])

    def lacking(self, moment: Moment) -> str | None:
        return self.field.name if moment[self.field.part] is None else None

    def parse(self, text: str, position: int, found: Found) -> tuple[int, Found]:
        value, end = self.read(text, position)
        if end < 0:
            return end, found
        earlier = self.field.get(found)
        if earlier is None:
            return end, self.field.put(found, value)
        return (end if earlier == value else ~position), found

    @boundary
    def fields(self) -> Iterator[Field]:
        return iter((self.field,))


class Number(OneField):
    reserved = 0
    """The digits to leave for the numbers that follow with nothing between, as in `yyyyMMdd`."""

    def __init__(self, field: str, least: int, most: int = 19) -> None:
        super().__init__(FIELDS[field])
        self.least, self.most = least, most
        self.is_padded = ConditionProfile()

    def print(self, moment: Moment) -> str:
        return self.digits_of(self.value_in(moment))

    def digits_of(self, number: int) -> str:
        if self.least == 2 and number < 100:
            return _item(_TWO_DIGITS, number, str)
        if self.least > 1 and self.is_padded.test(number < 10 ** (self.least - 1)):
            return _padded(number, self.least)
        return str(number)

    def read(self, text: str, position: int) -> tuple[Any, int]:
        end, limit, value = position, min(len(text), position + self.most + self.reserved), 0
        while end < limit and _ZERO <= code_point(text, end) <= _NINE:
            value = value * 10 + code_point(text, end) - _ZERO
            end += 1
        end -= self.reserved
        return value // 10**self.reserved, (end if end - position >= self.least else ~position)


def _padded(number: int, width: int) -> str:
    return str(number).zfill(width)


class Year(Number):
    """From a width of four, a longer year needs its sign."""

    def __init__(self, field: str, least: int, most: int = 19) -> None:
        super().__init__(field, least, most)
        self.is_signed = ConditionProfile()

    def print(self, moment: Moment) -> str:
        year = self.value_in(moment)
        if self.is_signed.test(year < 0 or (self.least >= 4 and year >= 10**self.least)):
            return ("-" if year < 0 else "+") + self.digits_of(abs(year))
        return self.digits_of(year)

    def read(self, text: str, position: int) -> tuple[Any, int]:
        sign = code_point(text, position) if position < len(text) else 0
        if self.is_signed.test(sign == _PLUS or sign == _MINUS):
            year, end = Number.read(self, text, position + 1)
            return (-year if sign == _MINUS else year), end
        year, end = Number.read(self, text, position)
        return year, (~position if end - position > self.least >= 4 else end)


class ShortYear(Number):
    """Two digits, standing for one of the hundred years up to `last`."""

    def __init__(self, field: str, last: int) -> None:
        super().__init__(field, 2, 2)
        self.last = last

    def print(self, moment: Moment) -> str:
        return self.digits_of(abs(self.value_in(moment)) % 100)

    def read(self, text: str, position: int) -> tuple[Any, int]:
        year, end = Number.read(self, text, position)
        return self.last - (self.last - year) % 100, end


class Fraction(Number):
    def __init__(self, least: int, most: int) -> None:
        super().__init__(NANO.name, least, most)

    def print(self, moment: Moment) -> str:
        number, width = self.value_in(moment) // 10 ** (9 - self.most), self.most
        while width > self.least and number % 10 == 0:
            number, width = number // 10, width - 1
        return str(_item(_POWERS_OF_TEN, width, int) + number)[1:]

    def read(self, text: str, position: int) -> tuple[Any, int]:
        number, end = Number.read(self, text, position)
        return (number * _item(_POWERS_OF_TEN, 9 - (end - position), int) if end >= 0 else 0), end


class Worded(OneField):
    """A field that Python reads, from the next `width` characters. Few different ones occur, so they are cached."""

    kind: type = int

    def __init__(self, field: Field, width: int) -> None:
        super().__init__(field)
        self.width = width
        self.cached_search = lru_cache(maxsize=256)(self.search)

    @boundary
    def search(self, text: str) -> tuple[Any, int] | None:
        """The value that a text starts with, and its length."""
        raise NotImplementedError

    def read(self, text: str, position: int) -> tuple[Any, int]:
        match = self.cached_search(text[position : position + self.width])
        if match is None:
            return None, ~position
        assume_class(match, tuple)
        return _item(match, 0, self.kind), position + _item(match, 1, int)


class Name(Worded):
    """A field in words. Parsing ignores case."""

    def __init__(self, field: str, width: str, locale: str, standalone: bool = False) -> None:
        names = locales.field_names(locale, field, width, standalone)
        self.names = tuple([names.get(value, "") for value in range(max(names) + 1)])
        self.longest_first = sorted(names.items(), key=lambda item: -len(item[1]))
        super().__init__(FIELDS[field], len(self.longest_first[0][1]))

    def print(self, moment: Moment) -> str:
        return _item(self.names, self.value_in(moment), str)

    @boundary
    def search(self, text: str) -> tuple[Any, int] | None:
        matches = (
            (value, len(name)) for value, name in self.longest_first if text[: len(name)].lower() == name.lower()
        )
        return next(matches, None)


class Offset(Worded):
    """`parts` is 1 if minutes appear only when there are some, 2 for hours and minutes, 3 to allow seconds."""

    syntax = _OFFSET

    def __init__(self, separator: str, parts: int, zero: str) -> None:
        super().__init__(OFFSET_SECONDS, max(len(zero), _LONGEST_OFFSET))
        self.separator, self.parts, self.zero = separator, parts, zero
        self.cached_text = lru_cache(maxsize=256)(self.text_of)

    def print(self, moment: Moment) -> str:
        if moment[OFFSET] == 0:
            return self.zero
        text = self.cached_text(moment[OFFSET])
        assume_class(text, str)
        return text

    @boundary
    def text_of(self, offset: int) -> str:
        text = zones.offset_id(offset, self.separator)
        if self.parts == 1 and offset % 3600 == 0:
            return text[:3]
        return text if self.parts == 3 else text[: 5 + len(self.separator)]

    @boundary
    def search(self, text: str) -> tuple[Any, int] | None:
        if match := self.syntax.match(text):
            sign, hours, _, minutes, seconds = match.groups("0")
            return zones.total_offset(*(int(sign + part) for part in (hours, minutes, seconds))), match.end()
        return (0, len(self.zero)) if text.startswith(self.zero) else None


class GmtOffset(Offset):
    """`GMT+08:00`, or `GMT+8` when it is not `full`."""

    syntax = _GMT_OFFSET

    def __init__(self, full: bool) -> None:
        super().__init__(":", 3, "GMT")
        self.full = full

    @boundary
    def text_of(self, offset: int) -> str:
        text = super().text_of(offset)
        return f"GMT{text}" if self.full else f"GMT{text[0]}{int(text[1:3])}{text[3:].removesuffix(':00')}"


class ZoneId(Worded):
    kind = str

    def __init__(self) -> None:
        super().__init__(ZONE_ID, _LONGEST_ZONE)

    def print(self, moment: Moment) -> str:
        return moment[ZONE]

    @boundary
    def search(self, text: str) -> tuple[Any, int] | None:
        for end in range(len(_ZONE.findall(text)[0]), 0, -1):
            try:
                return zones.canonical(text[:end]), end
            except TimeProblem:
                continue
        return None


class Region(ZoneId):
    """The id of a zone that is more than an offset."""

    def lacking(self, moment: Moment) -> str | None:
        return self.field.name if moment[ZONE] is None or zones.is_offset_id(moment[ZONE]) else None


class ZoneName(ZoneId):
    """Prints a name, such as `CEST`. Names are ambiguous, so it parses only those that are ids too."""

    def __init__(self, full: bool, locale: str) -> None:
        super().__init__()
        self.full, self.locale = full, locale

    @boundary
    def print(self, moment: Moment) -> str:
        if zones.is_offset_id(zone := moment[ZONE]):
            return zone
        local = moment[DAY] * SECONDS_PER_DAY + moment[NANOS] // NANOS_PER_SECOND
        clock = zones.wall_clock(zone, local - moment[OFFSET])
        return locales.full_zone_name(self.locale, clock) if self.full else clock.tzname() or zone


class Sequence(Element):
    def __init__(self, *elements: Element) -> None:
        self.elements, self.size = elements, 1 + sum(element.size for element in elements)
        self.steps = tuple([(element, ConditionProfile()) for element in elements])
        following = 0
        for element in reversed(elements):
            if isinstance(element, Number):
                element.reserved, following = following, following + element.least
            else:
                following = 0

    def lacking(self, moment: Moment) -> str | None:
        for element in self.elements:
            name = element.lacking(moment)
            if name is not None:
                return name
        return None

    def print(self, moment: Moment) -> str:
        text = ""
        for element in self.elements:
            text += element.print(moment)
        return text

    def parse(self, text: str, position: int, found: Found) -> tuple[int, Found]:
        given = found
        for element, matches in self.steps:
            position, found = element.parse(text, position, found)
            if not matches.test(position >= 0):
                return position, given
        return position, found

    @boundary
    def fields(self) -> Iterator[Field]:
        return (field for element in self.elements for field in element.fields())


class Optional(Sequence):
    """Is printed if the value has its fields, and parsed if all of it matches."""

    def lacking(self, moment: Moment) -> str | None:
        return None

    def print(self, moment: Moment) -> str:
        return Sequence.print(self, moment) if Sequence.lacking(self, moment) is None else ""

    def parse(self, text: str, position: int, found: Found) -> tuple[int, Found]:
        end, found = Sequence.parse(self, text, position, found)
        return (position if end < 0 else end), found


class OptionalFraction(Optional):
    """A point and as many digits as are needed, or nothing for a whole second."""

    def __init__(self) -> None:
        super().__init__(Literal("."), Fraction(1, 9))

    def print(self, moment: Moment) -> str:
        return Sequence.print(self, moment) if NANO.of(moment[NANOS]) != 0 else ""
