"""Working with paths as text. Nothing here looks at a file."""

from __future__ import annotations

import os

from interp.builtins.files.failures import attempt
from interp.nodes.primitives import builtin
from interp.nodes.world import World


@builtin
def tidy(path: str) -> str:
    """Drops doubled and trailing separators. Dots stay, since what they mean depends on links."""
    drive, rest = os.path.splitdrive(path.replace(os.altsep or os.sep, os.sep))
    root = os.sep if rest.startswith(os.sep) else ""
    return drive + root + os.sep.join(filter(None, rest.split(os.sep))) or os.curdir


@builtin
def join(path: str, child: str) -> str:
    return tidy(os.path.join(path, child))


@builtin
def absolute(world: World, path: str) -> object:
    return path if os.path.isabs(path) else attempt(world, path, lambda: join(os.getcwd(), path))


@builtin
def is_absolute(path: str) -> bool:
    return os.path.isabs(path)


@builtin
def normalize(path: str) -> str:
    return os.path.normpath(path)


@builtin
def parent(world: World, path: str) -> object:
    """A relative path stays relative for as long as it names its parent."""

    def find() -> str | None:
        normal = os.path.normpath(path)
        if os.path.basename(normal) == os.pardir or not os.path.dirname(normal):
            normal = os.path.abspath(normal)
        above = os.path.dirname(normal)
        return None if above == normal else above

    return attempt(world, path, find)


@builtin
def name(world: World, path: str) -> object:
    return attempt(world, path, lambda: os.path.basename(full := os.path.abspath(path)) or full)


@builtin
def extension(file_name: str) -> str:
    _, dot, ending = file_name.rpartition(".")
    return dot + ending if dot and ending else ""


@builtin
def starts_with(path: str, prefix: str) -> bool:
    return path == prefix or path.startswith(prefix.removesuffix(os.sep) + os.sep)


@builtin
def relative(world: World, path: str, child: str) -> object:
    return attempt(world, child, os.path.relpath, child, path)


@builtin
def home() -> str:
    return os.path.expanduser("~")


@builtin
def is_url(path: str) -> bool:
    return path[:8].lower().startswith(("http://", "https://"))
