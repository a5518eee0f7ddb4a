"""Compiled formats: the standard ones and those of patterns, with the mistakes that a pattern seems to hold."""

from __future__ import annotations

from functools import lru_cache

from interp.builtins.time import elements, patterns, worded
from interp.builtins.time.calendar import TimeProblem
from interp.builtins.time.elements import Element, Literal, Number, Optional, Sequence
from interp.builtins.time.fields import NOTHING_FOUND
from interp.framework.nodes import BranchProfile, Node

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from interp.builtins.time.fields import Found

_LANGUAGES = {"simple": patterns.Simple, "iso_week": patterns.IsoWeek, "java": patterns.Java}
_LARGEST_COMPILED = 100
_DATE_FIELDS = {"Year", "DayOfMonth"}
_TIME_FIELDS = {"HourOfDay", "ClockHourOfAmPm", "SecondOfMinute"}


class Format(Node):
    def __init__(self, root: Element, strict: bool = True, fields: list[str] | None = None) -> None:
        """`fields` are those of a pattern in Enso's own languages, the only ones that fill in what is missing."""
        self.root, self.strict, self.fills_in = root, strict, fields is not None
        self.is_short = root.size <= _LARGEST_COMPILED
        self.fields = tuple(dict.fromkeys(root.fields()))
        self.doubts = tuple(_doubts(fields or []))
        self.assumptions = tuple(_assumptions(set(fields or ())))

    def read(self, text: str, invalid: BranchProfile) -> Found:
        end, found = self.root.parse(text, 0, NOTHING_FOUND)
        if end != len(text):
            invalid.enter()
            raise _mismatch(end)
        for field in self.fields:
            field.check_range(found, invalid)
        return found


def _mismatch(end: int) -> Mismatch:
    return Mismatch(f" at index {~end}" if end < 0 else f", unparsed text found at index {end}")


class Mismatch(TimeProblem):
    """The text does not have the format's shape. The message says where."""


def _doubts(fields: list[str]) -> Iterator[str]:
    for index, field in enumerate(fields):
        neighbours = {*fields[max(index - 1, 0) : index], *fields[index + 1 : index + 2]}
        in_date, in_time = bool(neighbours & _DATE_FIELDS), bool(neighbours & _TIME_FIELDS)
        if field == "MinuteOfHour" and in_date and not in_time:
            yield "The minute pattern 'm' stands among the parts of a date. Did you mean 'M', the month?"
        if field == "MonthOfYear" and in_time and not in_date:
            yield "The month pattern 'M' stands among the parts of a time. Did you mean 'm', the minute?"
    if fields.count("SecondOfMinute") > 1:
        yield "Both 's' and 'S' mean seconds, which now appear twice. For a fraction of a second use 'f' instead."
    if "HourOfDay" in fields and "AmPmOfDay" in fields:
        yield "The 24-hour pattern 'H' is used with an AM/PM marker. Did you mean 'h', the 12-hour pattern?"


def _assumptions(fields: set[str]) -> Iterator[str]:
    if "ClockHourOfAmPm" in fields and not fields & {"AmPmOfDay", "HourOfDay"}:
        yield "Without 'a' the 12-hour pattern 'h' is ambiguous, and times default to AM. Did you mean 'H'?"
    if {"MonthOfYear", "DayOfMonth"} <= fields and "Year" not in fields:
        yield "The pattern has no year, so the current year is assumed, and the result depends on when it is parsed."


def _standard(name: str) -> Element:
    def two_digits(before: str, field: str) -> tuple[Element, Element]:
        return Literal(before), Number(field, 2, 2)

    date = (elements.Year("Year", 4, 10), *two_digits("-", "MonthOfYear"), *two_digits("-", "DayOfMonth"))
    seconds = Optional(*two_digits(":", "SecondOfMinute"), elements.OptionalFraction())
    time = (Number("HourOfDay", 2, 2), *two_digits(":", "MinuteOfHour"), seconds)
    offset = worded.Offset(":", 3, "Z")
    region = Optional(Literal("["), worded.Region(), Literal("]"))
    local = (*date, Literal("T", " "), *time)
    return Sequence(
        *{
            "ISO date": date,
            "ISO time": time,
            "ISO local date time": local,
            "ISO offset date time": (*local, offset),
            "ISO zoned date time": (*local, offset, region),
            "default": (*date, Literal(" ", "T"), *time, Optional(offset), region),
        }[name]
    )


@lru_cache(maxsize=256)
def compiled(kind: str, pattern: str, locale: str) -> Format:
    """`kind` is a pattern language, or the name of a standard format, whose pattern only describes it."""
    if kind not in _LANGUAGES:
        return Format(_standard(kind))
    root = _LANGUAGES[kind](locale).compile(pattern)
    return Format(root, strict=False, fields=None if kind == "java" else [field.name for field in root.fields()])
