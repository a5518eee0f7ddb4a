"""The bytes of the files that tables are read from."""

from __future__ import annotations

import mmap
import os
from typing import Any

from interp.builtins.files.failures import attempt, file_at
from interp.builtins.table import guest
from interp.builtins.table.problems import Problem, illegal_argument
from interp.nodes.world import World

_WORTH_MAPPING = 1 << 20


def content(world: World, path: str, may_map: bool = False) -> Any:
    """`bytes`, or a memory map of a large file."""
    if os.path.isdir(path):
        raise illegal_argument("Cannot `read` a directory, use `Data.list`.")

    def read() -> Any:
        with open(path, "rb") as file:
            if may_map and os.fstat(file.fileno()).st_size > _WORTH_MAPPING:
                return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            return file.read()

    return guest.plain(attempt(world, path, read))


def existing_content(world: World, path: str) -> bytes:
    """Empty if there is no such file."""
    return content(world, path) if os.path.isfile(path) else b""  # type: ignore[no-any-return]


def corrupted(world: World, path: str, message: str, cause: Any = None) -> Problem:
    return Problem("Base.Errors.File_Error.File_Error.Corrupted_Format", file_at(world, path), message, cause)


def irregularity(message: str) -> Problem:
    return Problem("Irregular_Input.Warning", message)
