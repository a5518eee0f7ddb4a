"""The calendar's integer arithmetic, against `datetime` and against counting day by day."""

from datetime import date

from hypothesis import given
from hypothesis import strategies as st

from interp.builtins.time import calendar, work_days
from interp.values.vectors import vector_of

EPOCH = date(1970, 1, 1)
NEARBY = st.integers(-40, 40)


@given(st.dates())
def test_fields_agree_with_datetime(day):
    number = (day - EPOCH).days
    assert calendar.day_number(day.year, day.month, day.day) == number
    assert calendar.civil(number) == (day.year, day.month, day.day)
    assert calendar.weekday(number) == day.weekday()
    assert calendar.day_of_year(number) == day.timetuple().tm_yday
    assert calendar.iso_week(number) == day.isocalendar().week


@given(st.integers(-calendar.MAX_YEAR, calendar.MAX_YEAR), st.integers(1, 12))
def test_each_month_ends_where_the_next_begins(year, month):
    last = calendar.check_date(year, month, calendar.month_length(year, month))
    assert calendar.civil(last + 1) == (year + month // 12, month % 12 + 1, 1)


@given(NEARBY, NEARBY, st.lists(NEARBY))
def test_work_days_agree_with_counting(start, other, holidays):
    working = [day for day in range(-300, 300) if calendar.weekday(day) < 5 and day not in holidays]
    assert work_days.count(start, other, vector_of(holidays)) == sum(start <= day < other for day in working)
    assert work_days.add(start, other, vector_of(holidays)) == working[sum(day < start for day in working) + other]
