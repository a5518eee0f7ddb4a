"""The name of a stencil, in the cache and between processes."""

from __future__ import annotations

from interp.jit.runtime.selectors import Selector, has_stencil
from interp.jit.storage.names import find_global, name_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Wanted = tuple[Any, type | None, Selector]
    """A function, the class of its receiver if it is a method, and how it is called."""


def key_of(function: Any, cls: type | None, selector: Selector) -> str | None:
    """None unless the call is one that could have a stencil."""
    if not has_stencil(function) or function.__closure__ or (name := name_of(function)) is None:
        return None
    owner = name_of(cls) if cls is not None else ("", "")
    given = selector.words - (cls is None) - (selector.unpacked - 1 if selector.unpacked >= 0 else 0)
    if owner is None or not 0 <= function.__code__.co_argcount - given <= len(function.__defaults__ or ()):
        return None
    return f"{':'.join(name)} {':'.join(owner)} {selector.words} {selector.unpacked}"


def wanted_by(key: str) -> Wanted:
    """What `key_of` was given, but for the selector's name, on which a stencil does not depend."""
    function, owner, words, unpacked = key.split(" ")
    cls = None if owner == ":" else find_global(*owner.split(":"))
    return find_global(*function.split(":")), cls, Selector(None, int(words), int(unpacked))


def home_of(key: str) -> str:
    """The module of the receiver's class, or else of the function."""
    function, _, rest = key.partition(" ")
    return rest.partition(":")[0] or function.partition(":")[0]
