"""The proleptic Gregorian calendar, over days counted from 1970-01-01.

The conversions count in eras of 400 years and in years that begin on 1 March, which puts the leap day last.
"""

from __future__ import annotations

from interp.framework.directives import inline, truncated_quotient
from interp.framework.nodes import BranchProfile
from interp.nodes.primitives import builtin
from interp.nodes.world import World

NANOS_PER_SECOND = 1_000_000_000
SECONDS_PER_DAY = 86_400
DAYS_PER_ERA = 146_097
MAX_YEAR = 999_999_999
_MARCH_OF_YEAR_ZERO = -719_468

# The names are those of java.time, which Enso's messages use.
RANGES = {
    "Year": (-MAX_YEAR, MAX_YEAR),
    "MonthOfYear": (1, 12),
    "DayOfMonth": (1, 31),
    "DayOfYear": (1, 366),
    "DayOfWeek": (1, 7),
    "QuarterOfYear": (1, 4),
    "WeekBasedYear": (-MAX_YEAR, MAX_YEAR),
    "WeekOfWeekBasedYear": (1, 53),
    "HourOfDay": (0, 23),
    "HourOfAmPm": (0, 11),
    "ClockHourOfDay": (1, 24),
    "ClockHourOfAmPm": (1, 12),
    "MinuteOfHour": (0, 59),
    "SecondOfMinute": (0, 59),
    "NanoOfSecond": (0, NANOS_PER_SECOND - 1),
}
MONTH_NAMES = "January February March April May June July August September October November December".split()


class TimeProblem(Exception):
    """Becomes a `Time_Error` with the same message."""


def time_error(world: World, problem: object) -> object:
    return world.error("Errors.Time_Error.Time_Error.Error", str(problem), None)


def check_field(field: str, value: int) -> int:
    low, high = RANGES[field]
    if not low <= value <= high:
        valid = "1 - 28/31" if field == "DayOfMonth" else f"{low} - {high}"
        raise TimeProblem(f"Invalid value for {field} (valid values {valid}): {value}")
    return value


def check_date(year: int, month: int, day: int) -> int:
    """The day with these fields, which must exist."""
    check_field("Year", year)
    check_field("MonthOfYear", month)
    if check_field("DayOfMonth", day) <= month_length(year, month):
        return day_number(year, month, day)
    if day == 29:
        raise TimeProblem(f"Invalid date 'February 29' as '{year}' is not a leap year")
    raise TimeProblem(f"Invalid date '{MONTH_NAMES[month - 1].upper()} {day}'")


def _first_invalid(world: World, fields: tuple[str, ...], values: tuple[int, ...]) -> object:
    try:
        for field, value in zip(fields, values, strict=True):
            check_field(field, value)
        return check_date(*values)
    except TimeProblem as problem:
        return time_error(world, problem)


@builtin
@inline
def floor_quotient(left: int, right: int) -> int:
    return left // right


@builtin
@inline
def floor_remainder(left: int, right: int) -> int:
    return left % right


@builtin
@inline
def is_leap(year: int) -> bool:
    return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)


@builtin
@inline
def month_length(year: int, month: int) -> int:
    if month == 2:
        return 29 if is_leap(year) else 28
    return 30 + (month + month // 8) % 2


@builtin
@inline
def day_number(year: int, month: int, day: int) -> int:
    years = year - 1 if month <= 2 else year
    leap_days = years // 4 - years // 100 + years // 400
    return _MARCH_OF_YEAR_ZERO + 365 * years + leap_days + (153 * ((month + 9) % 12) + 2) // 5 + day - 1


@inline
def civil(days: int) -> tuple[int, int, int]:
    """The year, month and day."""
    era = (days - _MARCH_OF_YEAR_ZERO) // DAYS_PER_ERA
    of_era = days - _MARCH_OF_YEAR_ZERO - era * DAYS_PER_ERA
    years = (of_era - of_era // 1460 + of_era // 36524 - of_era // 146096) // 365
    of_year = of_era - (365 * years + years // 4 - years // 100)
    months = (5 * of_year + 2) // 153
    return era * 400 + years + months // 10, (months + 2) % 12 + 1, of_year - (153 * months + 2) // 5 + 1


_FIRST_DAY, _LAST_DAY = day_number(-MAX_YEAR, 1, 1), day_number(MAX_YEAR, 12, 31)


@builtin
@inline
def year_of(days: int) -> int:
    return civil(days)[0]


@builtin
@inline
def month_of(days: int) -> int:
    return civil(days)[1]


@builtin
@inline
def day_of(days: int) -> int:
    return civil(days)[2]


@builtin
@inline
def day_of_year(days: int) -> int:
    return days - day_number(year_of(days), 1, 1) + 1


@builtin
@inline
def weekday(days: int) -> int:
    """0 for Monday to 6 for Sunday."""
    return (days + 3) % 7


@inline
def iso_thursday(days: int) -> int:
    """The Thursday of a week decides which year the week belongs to."""
    return days - weekday(days) + 3


@builtin
@inline
def iso_week(days: int) -> int:
    return (day_of_year(iso_thursday(days)) + 6) // 7


@inline
def is_date(year: int, month: int, day: int) -> bool:
    return abs(year) <= MAX_YEAR and month >= 1 and month <= 12 and day >= 1 and day <= month_length(year, month)


@builtin
@inline
def date(world: World, invalid: BranchProfile, year: int, month: int, day: int) -> object:
    if is_date(year, month, day):
        return day_number(year, month, day)
    invalid.enter()
    return _first_invalid(world, ("Year", "MonthOfYear", "DayOfMonth"), (year, month, day))


@builtin
@inline
def time(world: World, invalid: BranchProfile, hour: int, minute: int, second: int, nano: int) -> object:
    """Nanoseconds since midnight."""
    if (hour | minute | second | nano) >= 0 and hour < 24 and minute < 60 and second < 60 and nano < NANOS_PER_SECOND:
        return ((hour * 60 + minute) * 60 + second) * NANOS_PER_SECOND + nano
    invalid.enter()
    fields = ("HourOfDay", "MinuteOfHour", "SecondOfMinute", "NanoOfSecond")
    return _first_invalid(world, fields, (hour, minute, second, nano))


@builtin
@inline
def in_range(world: World, invalid: BranchProfile, days: int) -> object:
    if days >= _FIRST_DAY and days <= _LAST_DAY:
        return days
    invalid.enter()
    return _first_invalid(world, ("Year",), (year_of(days),))


@builtin
@inline
def add_months(days: int, months: int) -> int:
    """The same day of another month, or that month's last."""
    if months == 0:
        return days
    year, month, day = civil(days)
    target = year * 12 + month - 1 + months
    year, month = target // 12, target % 12 + 1
    return day_number(year, month, min(day, month_length(year, month)))


@builtin
@inline
def months_between(start: int, end: int) -> int:
    """Whole months, counted toward zero."""
    return truncated_quotient(_position(end) - _position(start), 32)


@inline
def _position(days: int) -> int:
    year, month, day = civil(days)
    return (year * 12 + month) * 32 + day


@builtin
@inline
def start_of_months(days: int, months: int) -> int:
    """The first day of the month, quarter or year (1, 3 or 12 months) around a day."""
    year, month, _ = civil(days)
    return day_number(year, month - (month - 1) % months, 1)


@builtin
def decimals(nanos: int) -> str:
    return f".{nanos:09}".rstrip("0") if nanos else ""
