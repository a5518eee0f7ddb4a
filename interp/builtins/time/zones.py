"""Time zones, each known by its id. Offsets are in seconds east of Greenwich.

`datetime` has only the years 1 to 9999. Earlier instants have a zone's first offset, and later ones repeat
every 400 years.
"""

from __future__ import annotations

from datetime import datetime, timedelta, timezone, tzinfo
from time import localtime, time_ns

from interp.builtins.time.calendar import (
    DAYS_PER_ERA,
    NANOS_PER_SECOND,
    SECONDS_PER_DAY,
    TimeProblem,
    day_number,
    time_error,
)
from interp.framework.directives import assume_class, code_point, inline, pure
from interp.framework.nodes import Memo
from interp.nodes.primitives import Helper, builtin
from interp.nodes.sites import Place
from interp.nodes.world import World
from interp.values.vectors import vector_of

_MAX_OFFSET = 18 * 3600
_EPOCH, _MIDNIGHT, _SECOND = datetime(1970, 1, 1), datetime.min.time(), timedelta(seconds=1)
_EARLIEST, _LATEST = day_number(2, 1, 1) * SECONDS_PER_DAY, day_number(9000, 1, 1) * SECONDS_PER_DAY
_SIGNS, _ZONES_LISTED = tuple(b"+-"), 4
_UNIVERSAL = ("Z", "UTC", "GMT", "UT", "Etc/UTC", "Etc/GMT")

_rules: dict[str, tzinfo] = {name: timezone(timedelta(0), name) for name in _UNIVERSAL}
_system: list[str] = []


@pure
def offset_id(offset: int, separator: str = ":") -> str:
    if offset == 0:
        return "Z"
    size = abs(offset)
    text = f"{'-' if offset < 0 else '+'}{size // 3600:02}{separator}{size // 60 % 60:02}"
    return f"{text}{separator}{size % 60:02}" if size % 60 else text


@inline
def is_offset_id(zone: str) -> bool:
    return zone == "Z" or code_point(zone, 0) in _SIGNS


def total_offset(hours: int, minutes: int, seconds: int) -> int:
    parts = (hours, minutes, seconds)
    for name, value, limit in zip(("hours", "minutes", "seconds"), parts, (18, 59, 59), strict=True):
        if abs(value) > limit:
            raise TimeProblem(
                f"Zone offset {name} not in valid range: value {value} is not in the range -{limit} to {limit}"
            )
    if min(parts) < 0 < max(parts):
        raise TimeProblem("Zone offset hours, minutes and seconds must have the same sign")
    offset = hours * 3600 + minutes * 60 + seconds
    if abs(offset) > _MAX_OFFSET:
        raise TimeProblem("Zone offset not in valid range: -18:00 to +18:00")
    return offset


def _read_offset(text: str) -> int:
    body = text[1:].zfill(2) if text[1:] else "?"
    parts = body.split(":") if ":" in body else [body[index : index + 2] for index in range(0, len(body), 2)]
    if len(parts) > 3 or not all(len(part) == 2 and part.isascii() and part.isdigit() for part in parts):
        raise TimeProblem(f"Invalid ID for ZoneOffset, invalid format: {text}")
    return total_offset(*(int(text[0] + part) for part in [*parts, "0", "0"][:3]))


def canonical(text: str) -> str:
    """The id of the zone that a text names, with an offset in its standard spelling."""
    if text in _rules:
        return text
    prefix = text.partition("+")[0].partition("-")[0]
    if prefix != text and prefix in ("", "UTC", "GMT", "UT"):
        offset = _read_offset(text[len(prefix) :])
        zone = prefix if prefix and not offset else prefix + offset_id(offset)
        _rules.setdefault(zone, timezone(timedelta(seconds=offset), zone))
        return zone
    from zoneinfo import ZoneInfo

    try:
        _rules[text] = ZoneInfo(text)
    except (KeyError, ValueError, OSError):
        raise TimeProblem(f"Unknown time-zone ID: {text}") from None
    return text


def rules(zone: str) -> tzinfo:
    return _rules.get(zone) or _rules[canonical(zone)]


def _representable(second: int) -> int:
    if second > _LATEST:
        return _LATEST + (second - _LATEST) % (DAYS_PER_ERA * SECONDS_PER_DAY)
    return second if second > _EARLIEST else _EARLIEST


def wall_clock(zone: str, epoch_second: int) -> datetime:
    """A `datetime` under the same rule of the zone as this instant."""
    zone_rules = rules(zone)
    return zone_rules.fromutc(datetime.combine(_EPOCH, _MIDNIGHT, zone_rules) + _SECOND * _representable(epoch_second))


def _seconds(offset: timedelta | None) -> int:
    return offset.days * SECONDS_PER_DAY + offset.seconds if offset else 0


@builtin
@pure
def offset_at(zone: str, epoch_second: int) -> int:
    fixed = rules(zone).utcoffset(None)
    return _seconds(wall_clock(zone, epoch_second).utcoffset() if fixed is None else fixed)


@builtin
@pure
def instant(zone: str, local_second: int, preferred_offset: object) -> int:
    """The epoch second at which the zone's clocks show a time.

    Of two, it is the one with the preferred offset, or else the earlier. A skipped time moves on by the gap's length.
    """
    if isinstance(preferred_offset, int) and offset_at(zone, local_second - preferred_offset) == preferred_offset:
        return local_second - preferred_offset
    return local_second - _seconds(rules(zone).utcoffset(_EPOCH + _SECOND * _representable(local_second)))


@pure
def constant_offset(zone: str) -> int | None:
    """None for a zone whose offset changes."""
    offset = rules(zone).utcoffset(None)
    return None if offset is None else _seconds(offset)


@pure
def _id_or_problem(text: str) -> str | TimeProblem:
    try:
        return canonical(text)
    except TimeProblem as problem:
        return problem.with_traceback(None)


class Known(Helper):
    """What is so of the few zones that one site meets."""

    def __init__(self, place: Place) -> None:
        self.ids = Memo(_id_or_problem, _ZONES_LISTED)
        self.offset_ids = Memo(offset_id, _ZONES_LISTED)
        self.offsets = Memo(constant_offset, _ZONES_LISTED)

    def id_of_offset(self, offset: int) -> str:
        return self.offset_ids.get((offset,))

    def fixed_offset(self, zone: str) -> int | None:
        offset = self.offsets.get((zone,))
        if offset is not None:
            assume_class(offset, int)
        return offset


@builtin
@inline
def fixed_offset(known: Known, zone: str) -> object:
    return known.fixed_offset(zone)


@builtin
@inline
def parse(world: World, known: Known, text: str) -> object:
    zone = known.ids.get((text,))
    return zone if type(zone) is str else time_error(world, zone)


@builtin
def of_offset(world: World, hours: int, minutes: int, seconds: int) -> object:
    try:
        return offset_id(total_offset(hours, minutes, seconds))
    except TimeProblem as problem:
        return time_error(world, problem)


@builtin
@pure
def system() -> str:
    if not _system:
        _system.append(_find_system_zone())
    return _system[0]


def _find_system_zone() -> str:
    """The machine's present offset, unless it names a known zone that its clock agrees with."""
    import warnings

    from tzlocal import get_localzone_name

    second = now() // NANOS_PER_SECOND
    offset = localtime(second).tm_gmtoff
    try:
        with warnings.catch_warnings(action="ignore"):
            zone = canonical(get_localzone_name() or "")
    except (TimeProblem, KeyError, ValueError, OSError):
        return offset_id(offset)
    return zone if offset_at(zone, second) == offset else offset_id(offset)


@builtin
def names() -> object:
    from zoneinfo import available_timezones

    return vector_of(sorted(available_timezones() - {"localtime"}))


@builtin
def now() -> int:
    """Nanoseconds since the Unix epoch."""
    return time_ns()
