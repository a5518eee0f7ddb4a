"""Places in the source, as a report names them."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from interp.modules.projects import bundled_folder


class Spot(NamedTuple):
    file: str
    """As shown: relative to the working folder or to the standard libraries, if it lies under either."""
    line: int
    column: int
    path: str
    is_library: bool

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


def spot_of(location: Any) -> Spot | None:
    if location is None:
        return None
    file, is_library = file_name(location[0], Path.cwd())
    return Spot(file, location[1], location[2], location[0], is_library)


@cache
def file_name(path: str, working_folder: Path) -> tuple[str, bool]:
    libraries = Path(bundled_folder())
    if Path(path).is_relative_to(libraries):
        return str(Path(path).relative_to(libraries.parent)), True
    return str(Path(path).relative_to(working_folder)) if Path(path).is_relative_to(working_folder) else path, False
