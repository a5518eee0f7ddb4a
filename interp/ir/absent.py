"""The `Standard` libraries that interp does not have.

Enso's IDE imports them at the top of every project, used or not. So their import lines load nothing and are never
errors, and each name that such a line spells out is a `HostRef`, which fails only when it is used.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_ABSENT = frozenset("AWS Examples Geo Google Google_Api Image Microsoft Snowflake Tableau Visualization".split())


def absent_library(path: Sequence[str]) -> str | None:
    """The library that a qualified name points into, if it is one of these."""
    return f"{path[0]}.{path[1]}" if len(path) > 1 and path[0] == "Standard" and path[1] in _ABSENT else None
