"""Finds the place in the user's program to blame for what the compiler did."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from interp.framework.calls import RootNode
from interp.jit.inlining.tree import Call
from interp.tools.profile.spots import Spot, file_name, spot_of

_CALLERS_FOLLOWED = 20


def with_short_paths(message: str) -> str:
    """For an engine's message that names a location after " at "."""
    return re.sub(r"(?<= at ).+?(?=:\d+:\d+)", lambda path: file_name(path[0], Path.cwd())[0], message)


def own_spot(*locations: Any) -> Spot | None:
    """The first that lies in the user's program."""
    return next((place for place in map(spot_of, locations) if place and not place.is_library), None)


def origin(root: RootNode) -> Spot | None:
    """Where the user's program defines a root or, by way of sole callers, calls it."""
    for _ in range(_CALLERS_FOLLOWED):
        owner = root.owner.target
        if (place := own_spot(root.location)) is not None or len(owner.callers) != 1:
            return place
        if (place := own_spot(owner.callers[0].location)) is not None:
            return place
        root = owner.callers[0].root
    return None


def nearest_own_spot(call: Call) -> Spot | None:
    """The site of an inlined call, or of the nearest call around it that the user wrote."""
    chain = [call, *call.ancestors()]
    sites = [location for one in chain[:-1] for location in (one.path[0].location, one.path[0].root.location)]
    return own_spot(*sites) or origin(chain[-1].root)
