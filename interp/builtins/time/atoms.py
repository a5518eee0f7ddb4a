"""The atoms of the time types, as Python makes them. The library's `Value` constructors give their layouts."""

from __future__ import annotations

from interp.builtins.time import zones
from interp.framework.directives import inline

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from interp.nodes.world import World

DATE, TIME_OF_DAY, DATE_TIME, TIME_ZONE, DURATION, FORMATTER = (
    f"Data.Time.{name}.{name}.Value"
    for name in ("Date", "Time_Of_Day", "Date_Time", "Time_Zone", "Duration", "Date_Time_Formatter")
)


@inline
def date_time(world: World, epoch_second: int, nano: int, zone: str, fixed_offset: int | None) -> Any:
    offset = zones.offset_at(zone, epoch_second) if fixed_offset is None else fixed_offset
    return world.atom_of(DATE_TIME, (epoch_second, nano, offset, zone, fixed_offset is not None))
