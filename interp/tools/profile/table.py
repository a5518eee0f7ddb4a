"""A profile as text."""

from __future__ import annotations

from collections.abc import Iterator

from interp.tools.profile.attribution import Profile, Row
from interp.tools.profile.spots import Spot
from interp.tools.profile.stacks import Activity

TOO_SHORT = "The run was too short to sample."
_MOST_FUNCTIONS, _MOST_LINES, _LEAST_SHARE = 15, 8, 0.005
_WIDEST_SOURCE = 70


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.0f} ms"


def line_of(place: Spot | None) -> str:
    return f"{place.file}:{place.line}" if place else ""


def heading(profile: Profile) -> str:
    compiling = profile.activities[Activity.COMPILING]
    waited = f", besides {duration(compiling)} of compiling" * bool(compiling)
    return f"Shares of {duration(profile.running_seconds)} of processor time{waited}"


def functions(profile: Profile) -> list[Row]:
    least = _LEAST_SHARE * profile.running_seconds
    return [row for row in profile.functions() if row.total >= least][:_MOST_FUNCTIONS]


def lines(profile: Profile) -> list[Row]:
    least = _LEAST_SHARE * profile.running_seconds
    return [row for row in profile.lines() if row.own >= least][:_MOST_LINES]


def division(profile: Profile) -> dict[str, str]:
    """Of all the time, compiling included."""
    return {
        activity.value: f"{duration(seconds)} ({seconds / profile.seconds:.0%})"
        for activity, seconds in profile.activities.items()
        if seconds
    }


def as_lines(profile: Profile) -> Iterator[str]:
    if not profile.running_seconds:
        yield TOO_SHORT
        return
    yield f"{heading(profile)}:"
    rows = functions(profile)
    yield from _table(profile, "Function", rows, [(row.frame.function.name, line_of(row.frame.place)) for row in rows])
    rows = lines(profile)
    yield from _table(profile, "Line", rows, [(line_of(row.frame.place), _shortened(row.frame.source)) for row in rows])


def _table(profile: Profile, title: str, rows: list[Row], labels: list[tuple[str, str]]) -> Iterator[str]:
    if rows:
        yield from ("", f"{'Self':>15} {'Total':>15}  {title}")
    width = max([len(name) for name, _ in labels], default=0)
    for row, (name, note) in zip(rows, labels, strict=True):
        times = [f"{duration(time):>8} {time / profile.running_seconds:6.1%}" for time in (row.own, row.total)]
        yield f"{' '.join(times)}  {name:<{width}}  {note}".rstrip()


def _shortened(source: str) -> str:
    return source if len(source) <= _WIDEST_SOURCE else source[: _WIDEST_SOURCE - 3] + "..."
