"""Listing directories, and the glob patterns that filter a listing."""

from __future__ import annotations

import os
import re

from interp.builtins.files.failures import attempt, file_at
from interp.nodes.primitives import builtin
from interp.nodes.world import World
from interp.values.vectors import vector_of

_PIECE = re.compile(r"\*\*|\\.|\[!?[^]]+]|.", re.DOTALL)
_WILDCARDS = {"**": ".*", "*": "[^/]*", "?": "[^/]"}


@builtin
def entries(world: World, path: str, glob: str, recursive: bool) -> object:
    """In order of name, each directory before its contents. A recursive listing starts with `path` itself."""
    try:
        # In a recursive listing, the pattern may begin at any depth.
        pattern = re.compile(f"(?:.*/)?(?:{_translate(glob)})" if glob else ".*", re.DOTALL)
    except re.error as error:
        message = f"The name filter `{glob}` is not a valid pattern: {error.msg}."
        return world.illegal_argument(message)

    def collect() -> object:
        names = _names(path, recursive)
        paths = [os.path.join(path, name) if name else path for name in names if pattern.fullmatch(name)]
        return vector_of([file_at(world, found) for found in paths])

    return attempt(world, path, collect)


def _names(root: str, recursive: bool) -> list[str]:
    """Paths relative to `root`. Links to directories are listed but not followed."""
    if not recursive:
        return sorted(os.listdir(root))
    names: list[str] = []
    pending = [("", True)]
    while pending:
        name, is_directory = pending.pop()
        names.append(name)
        if is_directory:
            with os.scandir(os.path.join(root, name) if name else root) as found:
                prefix = name and name + "/"
                children = [(prefix + entry.name, entry.is_dir(follow_symlinks=False)) for entry in found]
            pending += sorted(children, reverse=True)
    return names


def _translate(glob: str) -> str:
    parts, open_groups = [], 0
    for piece in _PIECE.findall(glob):
        if piece in _WILDCARDS:
            parts.append(_WILDCARDS[piece])
        elif piece == "[":
            raise re.error("a bracket is not closed")
        elif piece.startswith("["):
            negated = piece.startswith("[!")
            members = re.escape(piece[1 + negated : -1]).replace("\\-", "-")
            parts.append(f"(?!/)[{'^' * negated}{members}]")
        elif piece == "{" or (open_groups and piece in ",}"):
            open_groups += (piece == "{") - (piece == "}")
            parts.append({"{": "(?:", ",": "|", "}": ")"}[piece])
        else:
            parts.append(re.escape(piece[-1]))
    if open_groups:
        raise re.error("a brace is not closed")
    return "".join(parts)
