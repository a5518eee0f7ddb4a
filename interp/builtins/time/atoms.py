"""The atoms of the time types, as Python makes them. The library's `Value` constructors give their layouts."""

from __future__ import annotations

from interp.builtins.time import zones

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from interp.nodes.world import World


def make(world: World, name: str, *fields: object) -> Any:
    return world.atom(f"Data.Time.{name}.{name}.Value", *fields)


def date_time(world: World, epoch_second: int, nano: int, zone: str) -> Any:
    is_fixed = zones.fixed_offset(zone) is not None
    return make(world, "Date_Time", epoch_second, nano, zones.offset_at(zone, epoch_second), zone, is_fixed)
