"""Counting the days from Monday to Friday that are no holidays."""

from __future__ import annotations

from bisect import bisect_left

from interp.builtins.time.calendar import weekday
from interp.nodes.primitives import builtin

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _weekdays_before(day: int) -> int:
    """Counted from the Monday before day 0, so consecutive weekdays get consecutive numbers."""
    return (day + 3) // 7 * 5 + min(weekday(day), 5)


def _days_off(holidays: Any) -> list[int]:
    return sorted({_weekdays_before(day) for day in holidays.values() if weekday(day) < 5})


def _work_days_before(day: int, days_off: list[int]) -> int:
    weekdays = _weekdays_before(day)
    return weekdays - bisect_left(days_off, weekdays)


@builtin
def count(start: int, end: int, holidays: object) -> int:
    days_off = _days_off(holidays)
    return max(0, _work_days_before(end, days_off) - _work_days_before(start, days_off))


@builtin
def add(start: int, amount: int, holidays: object) -> int:
    days_off = _days_off(holidays)
    weekdays = _work_days_before(start, days_off) + amount
    for day_off in days_off:
        weekdays += day_off <= weekdays
    return weekdays // 5 * 7 + weekdays % 5 - 3
