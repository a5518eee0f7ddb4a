"""The elements of a pattern that are more than digits: names, offsets and zones."""

from __future__ import annotations

import re
from functools import lru_cache

from interp.builtins.time import locales, zones
from interp.builtins.time.calendar import NANOS_PER_SECOND, SECONDS_PER_DAY, TimeProblem
from interp.builtins.time.elements import OneField, item_of
from interp.builtins.time.fields import DAY, FIELDS, NANOS, OFFSET, OFFSET_SECONDS, ZONE, ZONE_ID, Field
from interp.framework.directives import assume_class, boundary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from interp.builtins.time.fields import Moment

_OFFSET = re.compile(r"([+-])([0-9]{2})(?:(:?)([0-9]{2})(?:\3([0-9]{2}))?)?")
_GMT_OFFSET = re.compile(r"GMT(?:([+-])([0-9]{1,2})(?:(:)([0-9]{2})(?::([0-9]{2}))?)?)?")
_ZONE = re.compile(r"[A-Za-z0-9_/+:-]*")
_LONGEST_OFFSET, _LONGEST_ZONE = len("GMT+00:00:00"), 40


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
        return item_of(match, 0, self.kind), position + item_of(match, 1, int)


class Name(Worded):
    """A field in words. Parsing ignores case."""

    def __init__(self, field: str, width: str, locale: str, standalone: bool = False) -> None:
        names = locales.field_names(locale, field, width, standalone)
        self.names = tuple([names.get(value, "") for value in range(max(names) + 1)])
        self.longest_first = sorted(names.items(), key=lambda item: -len(item[1]))
        super().__init__(FIELDS[field], len(self.longest_first[0][1]))

    def print(self, moment: Moment) -> str:
        return item_of(self.names, self.value_in(moment), str)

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
