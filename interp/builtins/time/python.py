"""Conversions between Enso's time values and those of Python's `datetime`, which stop at microseconds."""

from __future__ import annotations

from datetime import date, datetime, time, timedelta, timezone, tzinfo

from interp.builtins.time import atoms, zones
from interp.builtins.time.calendar import NANOS_PER_SECOND, SECONDS_PER_DAY, TimeProblem, civil, day_number
from interp.values.types import Atom

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from interp.nodes.world import World

CLASSES = (date, time, timedelta, tzinfo)
_SECOND = timedelta(seconds=1)


def _zone_id(zone: tzinfo, at: datetime | None) -> str | None:
    """A zone with no name that Enso knows is its offset, if it has one."""
    name = zone.tzname(None) if isinstance(zone, timezone) else getattr(zone, "key", None)
    offset = zone.utcoffset(at)
    if offset and name == timezone(offset).tzname(None):
        name = None
    try:
        if name and zones.rules(name).utcoffset(at) == offset:
            return zones.canonical(name)
    except TimeProblem:
        pass
    return None if offset is None else zones.canonical(zones.offset_id(offset // _SECOND))


def _second_of_day(value: time | datetime) -> int:
    return (value.hour * 60 + value.minute) * 60 + value.second


def _date_time(world: World, value: datetime, nanoseconds: int) -> Any:
    """A naive value is in the system's zone."""
    zone = value.tzinfo and _zone_id(value.tzinfo, value) or zones.system()
    offset = value.utcoffset()
    local = day_number(value.year, value.month, value.day) * SECONDS_PER_DAY + _second_of_day(value)
    epoch_second = zones.instant(zone, local, None) if offset is None else local - offset // _SECOND
    return atoms.date_time(
        world, epoch_second, value.microsecond * 1000 + nanoseconds, zone, zones.constant_offset(zone)
    )


def from_python(world: World, value: Any, nanoseconds: int = 0) -> Any:
    """An instance of one of `CLASSES` as an Enso value, plus nanoseconds. One that Enso cannot hold stays as it is."""
    try:
        if isinstance(value, datetime):
            return _date_time(world, value, nanoseconds)
        if isinstance(value, tzinfo) and (zone := _zone_id(value, None)):
            return world.atom(atoms.TIME_ZONE, zone, zones.constant_offset(zone))
    except TimeProblem:
        return value
    if isinstance(value, date):
        return world.atom(atoms.DATE, day_number(value.year, value.month, value.day))
    if isinstance(value, time):
        return world.atom(atoms.TIME_OF_DAY, _second_of_day(value) * NANOS_PER_SECOND + value.microsecond * 1000)
    if isinstance(value, timedelta):
        return world.atom(atoms.DURATION, value // timedelta(microseconds=1) * 1000 + nanoseconds)
    return value


def _to_datetime(atom: Any) -> datetime:
    local = datetime(1970, 1, 1) + timedelta(seconds=atom.f0 + atom.f2, microseconds=atom.f1 // 1000)
    is_later = zones.instant(atom.f3, atom.f0 + atom.f2, None) != atom.f0
    return local.replace(tzinfo=zones.rules(atom.f3), fold=int(is_later))


_TO_PYTHON: dict[str, Callable[[Any], object]] = {
    f"Standard.Base.Data.Time.{name}.{name}": convert
    for name, convert in {
        "Date": lambda atom: date(*civil(atom.f0)),
        "Time_Of_Day": lambda atom: (datetime.min + timedelta(microseconds=atom.f0 // 1000)).time(),
        "Duration": lambda atom: timedelta(microseconds=atom.f0 // 1000),
        "Time_Zone": lambda atom: zones.rules(atom.f0),
        "Date_Time": _to_datetime,
    }.items()
}


def to_python(value: Any) -> Any:
    """The `datetime` value for a time atom. Any other value, or one that Python cannot hold, stays as it is."""
    convert = _TO_PYTHON.get(value.constructor.type.qualified_name) if isinstance(value, Atom) else None
    try:
        return convert(value) if convert else value
    except (ValueError, OverflowError):
        return value
