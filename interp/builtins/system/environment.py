"""Environment variables, and facts about the platform."""

from __future__ import annotations

import os
import sys

from interp.nodes.primitives import builtin
from interp.nodes.world import World
from interp.values.vectors import vector_of


@builtin
def arguments(world: World) -> object:
    return vector_of(list(world.arguments))


@builtin
def variable(key: str) -> object:
    try:
        return os.environ.get(key)
    except UnicodeEncodeError:
        return None


@builtin
def operating_system() -> str:
    return {"linux": "linux", "darwin": "macos", "win32": "windows"}.get(sys.platform, "unknown")


@builtin
def line_separator() -> str:
    return os.linesep
