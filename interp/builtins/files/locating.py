"""Finding what a project means by a relative path.

Enso's IDE runs a project from the folder that holds it, often on a system that ignores the case of names. So
`Data/sales.csv` may be beside the project or within it, and its folder may be called `data`.
"""

from __future__ import annotations

import os

from interp.nodes.primitives import builtin
from interp.nodes.sites import Place
from interp.values.types import Atom


def _entry(folder: str, name: str) -> str | None:
    """The entry of that name, or else the only one that differs from it by case."""
    if os.path.lexists(exact := os.path.join(folder, name)):
        return exact
    try:
        alike = [entry for entry in os.listdir(folder) if entry.casefold() == name.casefold()]
    except OSError:
        return None
    return os.path.join(folder, alike[0]) if len(alike) == 1 else None


@builtin
def in_project(place: Place, path: str) -> str:
    """The path itself, unless its first folder is missing from the working directory and the project has one."""
    first, _, rest = path.partition(os.sep)
    if first in ("", ".", "..") or not rest or os.path.lexists(first):
        return path
    from interp.builtins.meta.reflection import project_of

    project = project_of(place, None)
    if not isinstance(project, Atom):
        return path
    root = os.path.abspath(project.f2)  # type: ignore[attr-defined]
    starts = [start for folder in (root, os.path.dirname(root)) if (start := _entry(folder, first))]
    found = [os.path.join(start, rest) for start in starts if os.path.isdir(start)]
    return next((each for each in found if os.path.exists(each)), found[0] if found else path)
