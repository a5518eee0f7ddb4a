"""What a locale calls months, weekdays and zones, and how it counts weeks.

A locale is `language`, with perhaps `_Script` and `_COUNTRY`; the default one is empty. It and American English need
no library.
"""

from __future__ import annotations

from interp.builtins.time.calendar import MONTH_NAMES, day_of_year, weekday
from interp.framework.directives import inline
from interp.nodes.primitives import builtin

TYPE_CHECKING = False
if TYPE_CHECKING:
    from datetime import datetime
    from typing import Any

SHORT, FULL, NARROW = "abbreviated", "wide", "narrow"
_BUILT_IN = ("", "en", "en_US")
_ENGLISH = {
    "MonthOfYear": dict(enumerate(MONTH_NAMES, 1)),
    "DayOfWeek": dict(enumerate("Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(), 1)),
    "QuarterOfYear": {1: "1st quarter", 2: "2nd quarter", 3: "3rd quarter", 4: "4th quarter"},
    "AmPmOfDay": {0: "AM", 1: "PM"},
    "Era": {0: "Before Christ", 1: "Anno Domini"},
}
_ENGLISH_SHORT = {"QuarterOfYear": {1: "Q1", 2: "Q2", 3: "Q3", 4: "Q4"}, "Era": {0: "BC", 1: "AD"}}


def _data(locale: str) -> Any:
    from interp.builtins.text.locales import data_of

    return data_of(locale)


def _english(field: str, width: str) -> dict[int, str]:
    if width == FULL:
        return _ENGLISH[field]
    if width == NARROW:
        return {value: name[0] for value, name in _ENGLISH[field].items()}
    return _ENGLISH_SHORT.get(field) or {value: name[:3] for value, name in _ENGLISH[field].items()}


def field_names(locale: str, field: str, width: str, standalone: bool) -> dict[int, str]:
    """The name of each value of a field. An unknown language has only the short English ones, as in Java."""
    if locale in _BUILT_IN:
        return _english(field, width)
    if (data := _data(locale)) is None:
        return _english(field, SHORT if width == FULL else width)
    context = "stand-alone" if standalone else "format"
    if field == "DayOfWeek":
        return {day + 1: name for day, name in data.days[context][width].items()}
    if field == "AmPmOfDay":
        periods = data.day_periods[context][width]
        return {0: periods.get("am", "AM"), 1: periods.get("pm", "PM")}
    if field == "Era":
        return dict(data.eras[width])
    return dict((data.months if field == "MonthOfYear" else data.quarters)[context][width])


def full_zone_name(locale: str, clock: datetime) -> str:
    from babel.dates import get_timezone_name

    return get_timezone_name(clock, locale=_data(locale) or "en")


def week_rule(locale: str) -> tuple[int, int]:
    """The weekday on which weeks start (0 is Monday), and how many days of the year its first week needs."""
    has_country = "_" in locale and not locale.rpartition("_")[2][1:].islower()
    data = _data(locale) if has_country and locale not in _BUILT_IN else None
    return (data.first_week_day, data.min_week_days) if data else (6, 1)


@builtin
def week_of_year(days: int, locale: str) -> int:
    """Days before the year's first week are in week 0."""
    first_day, least_days = week_rule(locale)
    elapsed = day_of_year(days) - 1
    missing = (weekday(days - elapsed) - first_day) % 7
    return (elapsed + missing) // 7 + (7 - missing >= least_days)


@builtin
@inline
def name(language: str, country: str) -> str:
    return language + "_" + country if len(country) > 0 else language
