"""The pieces that a pattern is compiled to. Each prints a part of a value and parses it back.

`parse` stores what it read in `found` and returns the position after it, or `~position` of a mismatch.
"""

from __future__ import annotations

import re
from functools import cached_property

from interp.builtins.time import locales, zones
from interp.builtins.time.calendar import SECONDS_PER_DAY, TimeProblem
from interp.builtins.time.fields import DAY, OFFSET, ZONE, Moment, Unsupported

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from interp.builtins.time.fields import Fields

_OFFSET = re.compile(r"([+-])([0-9]{2})(?:(:?)([0-9]{2})(?:\3([0-9]{2}))?)?")
_GMT_OFFSET = re.compile(r"GMT(?:([+-])([0-9]{1,2})(?:(:)([0-9]{2})(?::([0-9]{2}))?)?)?")
_ZONE = re.compile(r"[A-Za-z0-9_/+:-]{1,40}")


def _store(found: Fields, field: str, value: object, position: int, end: int) -> int:
    return end if found.setdefault(field, value) == value else ~position


class Element:
    def print(self, moment: Moment) -> str:
        raise NotImplementedError

    def parse(self, text: str, position: int, found: Fields) -> int:
        raise NotImplementedError


class Literal(Element):
    """Prints its first spelling and accepts any."""

    def __init__(self, *spellings: str) -> None:
        self.spellings = spellings

    def print(self, moment: Moment) -> str:
        return self.spellings[0]

    def parse(self, text: str, position: int, found: Fields) -> int:
        return position + len(self.spellings[0]) if text.startswith(self.spellings, position) else ~position


class Number(Element):
    reserved = 0
    """The digits to leave for the numbers that follow with nothing between, as in `yyyyMMdd`."""
    value: Callable[..., int] = int

    def __init__(self, field: str, least: int, most: int = 19) -> None:
        self.field, self.least, self.most = field, least, most

    @cached_property
    def digits(self) -> re.Pattern[str]:
        return re.compile(f"[0-9]{{{self.least},{self.most}}}(?=[0-9]{{{self.reserved}}})")

    def print(self, moment: Moment) -> str:
        return str(moment[self.field]).zfill(self.least)

    def parse(self, text: str, position: int, found: Fields) -> int:
        if (match := self.digits.match(text, position)) is None:
            return ~position
        value = self.value(match[0])
        return match.end() if found.setdefault(self.field, value) == value else ~position


class Year(Number):
    """From a width of four, a longer year needs its sign."""

    def print(self, moment: Moment) -> str:
        year = moment[self.field]
        digits = str(abs(year)).zfill(self.least)
        return f"-{digits}" if year < 0 else f"+{digits}" if len(digits) > self.least >= 4 else digits

    def parse(self, text: str, position: int, found: Fields) -> int:
        sign = text[position : position + 1]
        if sign not in ("+", "-"):
            end = super().parse(text, position, found)
            return ~position if end - position > self.least >= 4 else end
        unsigned: Fields = {}
        if (end := super().parse(text, position + 1, unsigned)) < 0:
            return end
        return _store(found, self.field, int(f"{sign}{unsigned[self.field]}"), position, end)


class ShortYear(Number):
    """Two digits, standing for one of the hundred years up to `last`."""

    def __init__(self, field: str, last: int) -> None:
        super().__init__(field, 2, 2)
        self.last = last

    def print(self, moment: Moment) -> str:
        return f"{abs(moment[self.field]) % 100:02}"

    def value(self, digits: str) -> int:
        return self.last - (self.last - int(digits)) % 100


class Fraction(Number):
    def __init__(self, least: int, most: int) -> None:
        super().__init__("NanoOfSecond", least, most)

    def print(self, moment: Moment) -> str:
        return f"{moment[self.field]:09}"[: self.most].rstrip("0").ljust(self.least, "0")

    def value(self, digits: str) -> int:
        return int(digits.ljust(9, "0"))


class Name(Element):
    """A field in words. Parsing ignores case."""

    def __init__(self, field: str, width: str, locale: str, standalone: bool = False) -> None:
        self.field = field
        self.names = locales.field_names(locale, field, width, standalone)
        self.longest_first = sorted(self.names.items(), key=lambda item: -len(item[1]))

    def print(self, moment: Moment) -> str:
        return self.names[moment[self.field]]

    def parse(self, text: str, position: int, found: Fields) -> int:
        for value, name in self.longest_first:
            if text[position : position + len(name)].lower() == name.lower():
                return _store(found, self.field, value, position, position + len(name))
        return ~position


class Offset(Element):
    """`parts` is 1 if minutes appear only when there are some, 2 for hours and minutes, 3 to allow seconds."""

    syntax = _OFFSET

    def __init__(self, separator: str, parts: int, zero: str) -> None:
        self.separator, self.parts, self.zero = separator, parts, zero

    def print(self, moment: Moment) -> str:
        if (offset := moment[OFFSET]) == 0:
            return self.zero
        text = zones.offset_id(offset, self.separator)
        if self.parts == 1 and offset % 3600 == 0:
            return text[:3]
        return text if self.parts == 3 else text[: 5 + len(self.separator)]

    def parse(self, text: str, position: int, found: Fields) -> int:
        if match := self.syntax.match(text, position):
            sign, hours, _, minutes, seconds = match.groups("0")
            offset = zones.total_offset(*(int(sign + part) for part in (hours, minutes, seconds)))
            return _store(found, OFFSET, offset, position, match.end())
        if text.startswith(self.zero, position):
            return _store(found, OFFSET, 0, position, position + len(self.zero))
        return ~position


class GmtOffset(Offset):
    """`GMT+08:00`, or `GMT+8` when it is not `full`."""

    syntax = _GMT_OFFSET

    def __init__(self, full: bool) -> None:
        super().__init__(":", 3, "GMT")
        self.full = full

    def print(self, moment: Moment) -> str:
        if (text := super().print(moment)) == self.zero:
            return text
        return f"GMT{text}" if self.full else f"GMT{text[0]}{int(text[1:3])}{text[3:].removesuffix(':00')}"


class ZoneId(Element):
    def print(self, moment: Moment) -> str:
        return moment[ZONE]

    def parse(self, text: str, position: int, found: Fields) -> int:
        longest = _ZONE.match(text, position)
        for end in range(longest.end() if longest else position, position, -1):
            try:
                return _store(found, ZONE, zones.canonical(text[position:end]), position, end)
            except TimeProblem:
                continue
        return ~position


class Region(ZoneId):
    """The id of a zone that is more than an offset."""

    def print(self, moment: Moment) -> str:
        if zones.is_offset_id(moment[ZONE]):
            raise Unsupported("The zone is only an offset")
        return moment[ZONE]


class ZoneName(ZoneId):
    """Prints a name, such as `CEST`. Names are ambiguous, so it parses only those that are ids too."""

    def __init__(self, full: bool, locale: str) -> None:
        self.full, self.locale = full, locale

    def print(self, moment: Moment) -> str:
        if zones.is_offset_id(zone := moment[ZONE]):
            return zone
        second = (moment["HourOfDay"] * 60 + moment["MinuteOfHour"]) * 60 + moment["SecondOfMinute"]
        clock = zones.wall_clock(zone, moment[DAY] * SECONDS_PER_DAY + second - moment[OFFSET])
        return locales.full_zone_name(self.locale, clock) if self.full else clock.tzname() or zone


class Sequence(Element):
    def __init__(self, *elements: Element) -> None:
        self.elements = elements
        following = 0
        for element in reversed(elements):
            if isinstance(element, Number):
                element.reserved, following = following, following + element.least
            else:
                following = 0

    def print(self, moment: Moment) -> str:
        return "".join([element.print(moment) for element in self.elements])

    def parse(self, text: str, position: int, found: Fields) -> int:
        for element in self.elements:
            if (position := element.parse(text, position, found)) < 0:
                break
        return position


class Optional(Sequence):
    """Is printed if the value has its fields, and parsed if all of it matches."""

    def print(self, moment: Moment) -> str:
        try:
            return super().print(moment)
        except Unsupported:
            return ""

    def parse(self, text: str, position: int, found: Fields) -> int:
        attempt = dict(found)
        if (end := super().parse(text, position, attempt)) < 0:
            return position
        found.update(attempt)
        return end


class OptionalFraction(Optional):
    """A point and as many digits as are needed, or nothing for a whole second."""

    def __init__(self) -> None:
        super().__init__(Literal("."), Fraction(1, 9))

    def print(self, moment: Moment) -> str:
        return super().print(moment) if moment["NanoOfSecond"] else ""
