"""The fields of a date or time: taking them from a value, and making a value of those that were parsed.

A *moment* is the tuple of a value's parts: its day, its nanoseconds since midnight, its offset and its zone, with None
for those it lacks. What has been parsed is a tuple with a slot for each field, which holds None until it is found.
"""

from __future__ import annotations

from interp.builtins.time import calendar, zones
from interp.builtins.time.calendar import NANOS_PER_SECOND, RANGES, SECONDS_PER_DAY, TimeProblem
from interp.framework.directives import Stable, inline
from interp.framework.nodes import BranchProfile, Node

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Moment = tuple[Any, ...]
    Found = tuple[Any, ...]

DAY, NANOS, OFFSET, ZONE = range(4)
"""The parts of a moment."""

FIELDS: dict[str, Field] = {}


class Field(Node):
    """It is `number(part) // unit % modulus`, of one part of a moment, with `zero` in place of 0."""

    def __init__(
        self,
        name: str,
        part: int,
        number: Callable[[int], int] | None = None,
        unit: int = 1,
        modulus: int = 0,
        zero: int = 0,
    ) -> None:
        self.name, self.part, self.slot = name, part, len(FIELDS)
        self.number, self.unit, self.modulus, self.zero = number, unit, modulus, zero
        self.range = RANGES.get(name)
        FIELDS[name] = self

    def of(self, part: Any) -> Any:
        if self.number is not None:
            return self.number(part)
        if self.modulus == 0:
            return part
        value = part // self.unit % self.modulus
        return self.zero if self.zero and value == 0 else value

    def get(self, found: Found, default: Any = None) -> Any:
        value = found[self.slot]
        return default if value is None else value

    def put(self, found: Found, value: Any) -> Found:
        return found[: self.slot] + (value,) + found[self.slot + 1 :]

    def check_range(self, found: Found, invalid: BranchProfile) -> None:
        value = found[self.slot]
        if value is not None and self.range is not None and not self.range[0] <= value <= self.range[1]:
            invalid.enter()
            calendar.check_field(self.name, value)

    def check_agreement(self, found: Found, part: int, invalid: BranchProfile) -> None:
        """A redundant field, such as a weekday beside a full date, must be that of the result."""
        value = found[self.slot]
        if value is not None and self.of(part) != value:
            invalid.enter()
            _conflict(self.name, self.of(part), value)


def _conflict(name: str, right: int, value: int) -> None:
    raise TimeProblem(f"Conflict found: Field {name} {right} differs from {name} {value}")


def _lacks(what: str) -> int:
    raise TimeProblem(f"the format does not give {what}")


@inline
def _year_of_era(day: int) -> int:
    year = calendar.year_of(day)
    return year if year > 0 else 1 - year


@inline
def _era(day: int) -> int:
    return 1 if calendar.year_of(day) > 0 else 0


@inline
def _quarter(day: int) -> int:
    return (calendar.month_of(day) + 2) // 3


@inline
def _day_of_week(day: int) -> int:
    return calendar.weekday(day) + 1


@inline
def _week_based_year(day: int) -> int:
    return calendar.year_of(calendar.iso_thursday(day))


_MINUTE, _HOUR = 60 * NANOS_PER_SECOND, 3600 * NANOS_PER_SECOND

YEAR = Field("Year", DAY, calendar.year_of)
MONTH = Field("MonthOfYear", DAY, calendar.month_of)
DAY_OF_MONTH = Field("DayOfMonth", DAY, calendar.day_of)
YEAR_OF_ERA = Field("YearOfEra", DAY, _year_of_era)
ERA = Field("Era", DAY, _era)
QUARTER = Field("QuarterOfYear", DAY, _quarter)
DAY_OF_YEAR = Field("DayOfYear", DAY, calendar.day_of_year)
DAY_OF_WEEK = Field("DayOfWeek", DAY, _day_of_week)
WEEK_YEAR = Field("WeekBasedYear", DAY, _week_based_year)
WEEK = Field("WeekOfWeekBasedYear", DAY, calendar.iso_week)
HOUR = Field("HourOfDay", NANOS, None, _HOUR, 24)
MINUTE = Field("MinuteOfHour", NANOS, None, _MINUTE, 60)
SECOND = Field("SecondOfMinute", NANOS, None, NANOS_PER_SECOND, 60)
NANO = Field("NanoOfSecond", NANOS, None, 1, NANOS_PER_SECOND)
HALF = Field("AmPmOfDay", NANOS, None, 12 * _HOUR, 2)
HOUR_OF_HALF = Field("HourOfAmPm", NANOS, None, _HOUR, 12)
CLOCK_HOUR_OF_HALF = Field("ClockHourOfAmPm", NANOS, None, _HOUR, 12, 12)
CLOCK_HOUR = Field("ClockHourOfDay", NANOS, None, _HOUR, 24, 24)
OFFSET_SECONDS = Field("OffsetSeconds", OFFSET)
ZONE_ID = Field("ZoneId", ZONE)
LOCAL_WEEKDAY = Field("LocalDayOfWeek", DAY)
WEEK_RULE = Field("WeekRule", DAY)
"""Has the `Weeks` by which week fields were parsed, unless that is ISO's."""

NOTHING_FOUND: Found = (None,) * len(FIELDS)
_FOLLOW_FROM_DAY = (DAY_OF_YEAR, WEEK, DAY_OF_WEEK, QUARTER, YEAR_OF_ERA, WEEK_YEAR, ERA)
_FOLLOW_FROM_HOUR = (HALF, HOUR_OF_HALF, CLOCK_HOUR_OF_HALF, CLOCK_HOUR)


class Weeks(Stable):
    """A way to count weeks: the weekday that starts one, and how many days of the year its first week needs."""

    def __init__(self, first_day: int, least_days: int) -> None:
        self.first_day, self.least_days = first_day, least_days
        numbers = {WEEK_YEAR: self._year, WEEK: self._week, LOCAL_WEEKDAY: self._weekday}
        self.fields = {field.name: _LocalField(field, number, self) for field, number in numbers.items()}

    def _weekday(self, day: int) -> int:
        return (calendar.weekday(day) - self.first_day) % 7 + 1

    def _deciding_day(self, day: int) -> int:
        """A week belongs to the year of this one of its days."""
        return day - self._weekday(day) + 8 - self.least_days

    def _year(self, day: int) -> int:
        return calendar.year_of(self._deciding_day(day))

    def _week(self, day: int) -> int:
        return (calendar.day_of_year(self._deciding_day(day)) + 6) // 7

    def day_of(self, found: Found) -> int:
        in_first_week = calendar.day_number(WEEK_YEAR.get(found), 1, self.least_days)
        named = 1 if DAY_OF_WEEK.get(found) is None else (DAY_OF_WEEK.get(found) - 1 - self.first_day) % 7 + 1
        return (
            in_first_week - self._weekday(in_first_week) + (WEEK.get(found) - 1) * 7 + LOCAL_WEEKDAY.get(found, named)
        )

    def check_agreement(self, found: Found, day: int) -> None:
        for field in _FOLLOW_FROM_DAY + (LOCAL_WEEKDAY,):
            self.fields.get(field.name, field).check_agreement(found, day, BranchProfile())


class _LocalField(Field):
    """Takes the slot of a week field, and counts by a locale's rule."""

    def __init__(self, field: Field, number: Callable[[int], int], weeks: Weeks) -> None:
        self.name, self.part, self.slot, self.range = field.name, field.part, field.slot, field.range
        self.number, self.unit, self.modulus, self.zero = number, field.unit, field.modulus, field.zero
        self.weeks = weeks

    def put(self, found: Found, value: Any) -> Found:
        return WEEK_RULE.put(Field.put(self, found, value), self.weeks)


def local_field(name: str, rule: tuple[int, int]) -> str:
    """The key in `FIELDS` of a week field that counts by a rule."""
    key = f"{name}{rule}"
    if key not in FIELDS:
        FIELDS.update({f"{each}{rule}": field for each, field in Weeks(*rule).fields.items()})
    return key


def _local_day(found: Found) -> int:
    return WEEK_RULE.get(found).day_of(found)


def _this_year() -> int:
    now = zones.now() // NANOS_PER_SECOND
    return calendar.year_of((now + zones.offset_at(zones.system(), now)) // SECONDS_PER_DAY)


@inline
def _date(year: int, month: int, day: int, invalid: BranchProfile) -> int:
    if calendar.is_date(year, month, day):
        return calendar.day_number(year, month, day)
    invalid.enter()
    return calendar.check_date(year, month, day)


@inline
def resolve_date(found: Found, strict: bool, fills_in: bool, invalid: BranchProfile) -> int:
    """Unless `strict`, a day past the month's end is its last. `fills_in` supplies a missing day or year."""
    year, month, day, of_year = YEAR.get(found), MONTH.get(found), DAY_OF_MONTH.get(found), DAY_OF_YEAR.get(found)
    if year is None and YEAR_OF_ERA.get(found) is not None:
        year = YEAR_OF_ERA.get(found) if ERA.get(found, 1) == 1 else 1 - YEAR_OF_ERA.get(found)
    if fills_in and year is None and month is not None and day is not None:
        year = _this_year()
    if fills_in and day is None and of_year is None:
        day = 1
        if month is None and QUARTER.get(found) is not None:
            month = QUARTER.get(found) * 3 - 2
    if year is not None and month is not None and day is not None:
        result = _date(year, month, day if strict else min(day, calendar.month_length(year, month)), invalid)
    elif year is not None and of_year is not None:
        result = _date(year, 1, 1, invalid) + of_year - 1
    elif WEEK_YEAR.get(found) is not None and WEEK.get(found) is not None and WEEK_RULE.get(found) is not None:
        result = _local_day(found)
    elif WEEK_YEAR.get(found) is not None and WEEK.get(found) is not None:
        first_monday = calendar.iso_thursday(calendar.day_number(WEEK_YEAR.get(found), 1, 4)) - 3
        result = first_monday + (WEEK.get(found) - 1) * 7 + DAY_OF_WEEK.get(found, 1) - 1
    else:
        invalid.enter()
        return _lacks("a whole date")
    if WEEK_RULE.get(found) is not None:
        WEEK_RULE.get(found).check_agreement(found, result)
        return result
    for field in _FOLLOW_FROM_DAY:
        field.check_agreement(found, result, invalid)
    return result


@inline
def resolve_time(found: Found, invalid: BranchProfile) -> int:
    """Nanoseconds since midnight. A 12-hour time that does not say otherwise is in the morning."""
    hour = HOUR.get(found, CLOCK_HOUR.get(found))
    if hour is None:
        hour = HOUR_OF_HALF.get(found, CLOCK_HOUR_OF_HALF.get(found))
        if hour is None:
            invalid.enter()
            return _lacks("a time of day")
        hour = hour % 12 + 12 * HALF.get(found, 0)
    nanos = hour % 24 * _HOUR + MINUTE.get(found, 0) * _MINUTE + SECOND.get(found, 0) * NANOS_PER_SECOND
    if HALF.get(found) is not None:
        for field in _FOLLOW_FROM_HOUR:
            field.check_agreement(found, nanos, invalid)
    return nanos + NANO.get(found, 0)
