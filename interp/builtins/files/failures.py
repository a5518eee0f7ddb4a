"""What the operating system refuses, as `File_Error`s."""

from __future__ import annotations

import errno

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from interp.nodes.world import World

_CONSTRUCTORS = {
    errno.ENOENT: "Not_Found",
    errno.EEXIST: "Already_Exists",
    errno.EACCES: "Access_Denied",
    errno.EPERM: "Access_Denied",
    errno.ENOTEMPTY: "Directory_Not_Empty",
    errno.ENOTDIR: "Not_A_Directory",
}


def file_at(world: World, path: str) -> Any:
    return world.atom("System.File.File.Value", path)


def refusal(code: int, path: str) -> OSError:
    from os import strerror

    return OSError(code, strerror(code), path)


def attempt(world: World, path: str | None, action: Callable[..., Any], *arguments: Any) -> Any:
    """The result of an action, or a `File_Error` about the file that it names, or else about `path`."""
    try:
        return action(*arguments)
    except (OSError, ValueError) as error:  # the second for a closed stream, or a name that no file can have
        if type(error) is UnicodeError:  # raised for content; a codec that refuses a name raises a subclass
            return world.error("Errors.Encoding_Error.Encoding_Error.Error", str(error))
        named = getattr(error, "filename", None)
        path = named if type(named) is str else path
        file = None if path is None else file_at(world, path)
        constructor = _CONSTRUCTORS.get(getattr(error, "errno", 0))
        if constructor and file:
            return world.error(f"Errors.File_Error.File_Error.{constructor}", file)
        message = getattr(error, "strerror", None) or str(error)
        return world.error("Errors.File_Error.File_Error.IO_Error", file, message)
