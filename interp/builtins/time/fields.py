"""The fields of a date or time: taking them from a value, and making a value of those that were parsed."""

from __future__ import annotations

from interp.builtins.time import calendar, zones
from interp.builtins.time.calendar import NANOS_PER_SECOND, RANGES, SECONDS_PER_DAY, TimeProblem, civil

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Fields = dict[str, Any]

OFFSET, ZONE, DAY = "OffsetSeconds", "ZoneId", "EpochDay"

_DERIVED: dict[str, tuple[str, Callable[[int], int]]] = {
    "YearOfEra": ("Year", lambda year: year if year > 0 else 1 - year),
    "Era": ("Year", lambda year: int(year > 0)),
    "QuarterOfYear": ("MonthOfYear", lambda month: (month + 2) // 3),
    "DayOfYear": (DAY, calendar.day_of_year),
    "DayOfWeek": (DAY, lambda day: calendar.weekday(day) + 1),
    "WeekBasedYear": (DAY, lambda day: calendar.year_of(calendar.iso_thursday(day))),
    "WeekOfWeekBasedYear": (DAY, calendar.iso_week),
    "AmPmOfDay": ("HourOfDay", lambda hour: hour // 12),
    "HourOfAmPm": ("HourOfDay", lambda hour: hour % 12),
    "ClockHourOfAmPm": ("HourOfDay", lambda hour: hour % 12 or 12),
    "ClockHourOfDay": ("HourOfDay", lambda hour: hour or 24),
}


class Unsupported(TimeProblem):
    """The value has no such field. An optional section of a pattern is then left out."""


class Moment(dict):  # type: ignore[type-arg]
    """The fields of one value, by name. The rarer ones are worked out when asked for."""

    def __missing__(self, field: str) -> int:
        source, derive = _DERIVED.get(field, ("", int))
        if source not in self:
            raise Unsupported(f"Unsupported field: {field}")
        return derive(self[source])

    def on(self, day: int) -> Moment:
        self[DAY] = day
        self["Year"], self["MonthOfYear"], self["DayOfMonth"] = civil(day)
        return self

    def at(self, nanos: int) -> Moment:
        seconds, self["NanoOfSecond"] = divmod(nanos, NANOS_PER_SECOND)
        minutes, self["SecondOfMinute"] = divmod(seconds, 60)
        self["HourOfDay"], self["MinuteOfHour"] = divmod(minutes, 60)
        return self


def check_ranges(parsed: Fields) -> None:
    for field, value in parsed.items():
        if (valid := RANGES.get(field)) and not valid[0] <= value <= valid[1]:
            calendar.check_field(field, value)


def _check_agreement(parsed: Fields, moment: Moment) -> None:
    """Redundant fields, such as a weekday beside a full date, must be those of the result."""
    for field, value in parsed.items():
        if field in _DERIVED and _DERIVED[field][0] in moment and moment[field] != value:
            raise TimeProblem(f"Conflict found: Field {field} {moment[field]} differs from {field} {value}")


def _this_year() -> int:
    now = zones.now() // NANOS_PER_SECOND
    return calendar.year_of((now + zones.offset_at(zones.system(), now)) // SECONDS_PER_DAY)


def resolve_date(parsed: Fields, strict: bool, fills_in: bool) -> int:
    """Unless `strict`, a day past the month's end is its last. `fills_in` supplies a missing day or year."""
    year, month, day = parsed.get("Year"), parsed.get("MonthOfYear"), parsed.get("DayOfMonth")
    if year is None and "YearOfEra" in parsed:
        year = parsed["YearOfEra"] if parsed.get("Era", 1) else 1 - parsed["YearOfEra"]
    if fills_in and year is None and month and day:
        year = _this_year()
    if fills_in and day is None and "DayOfYear" not in parsed:
        month, day = month or parsed.get("QuarterOfYear", 0) * 3 - 2, 1
    if year is not None and day and month and month > 0:
        result = calendar.check_date(year, month, day if strict else min(day, calendar.month_length(year, month)))
    elif year is not None and "DayOfYear" in parsed:
        result = calendar.check_date(year, 1, 1) + parsed["DayOfYear"] - 1
    elif "WeekBasedYear" in parsed and "WeekOfWeekBasedYear" in parsed:
        first_monday = calendar.iso_thursday(calendar.day_number(parsed["WeekBasedYear"], 1, 4)) - 3
        result = first_monday + (parsed["WeekOfWeekBasedYear"] - 1) * 7 + parsed.get("DayOfWeek", 1) - 1
    else:
        raise TimeProblem("the format does not give a whole date")
    if not _DERIVED.keys().isdisjoint(parsed):
        _check_agreement(parsed, Moment().on(result))
    return result


def resolve_time(parsed: Fields) -> int:
    """Nanoseconds since midnight. A 12-hour time that does not say otherwise is in the morning."""
    if (hour := parsed.get("HourOfDay", parsed.get("ClockHourOfDay"))) is None:
        if (hour := parsed.get("HourOfAmPm", parsed.get("ClockHourOfAmPm"))) is None:
            raise TimeProblem("the format does not give a time of day")
        hour = hour % 12 + 12 * parsed.get("AmPmOfDay", 0)
    seconds = (hour % 24 * 60 + parsed.get("MinuteOfHour", 0)) * 60 + parsed.get("SecondOfMinute", 0)
    if "AmPmOfDay" in parsed:
        _check_agreement(parsed, Moment(HourOfDay=hour % 24))
    return seconds * NANOS_PER_SECOND + parsed.get("NanoOfSecond", 0)


def resolve_instant(parsed: Fields, local_second: int) -> tuple[int, str]:
    """The epoch second and the zone. An offset fixes the instant even when a zone is named too."""
    if OFFSET in parsed:
        return local_second - parsed[OFFSET], parsed.get(ZONE) or zones.offset_id(parsed[OFFSET])
    zone = parsed.get(ZONE) or zones.system()
    return zones.instant(zone, local_second, None), zone
