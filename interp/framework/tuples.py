"""Operations on tuples that the base tier, to which lengths are not constants, does with less copying."""

from __future__ import annotations

from interp.framework.directives import inline

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Items = tuple[Any, ...]


@inline
def roomy(items: Items, room: int) -> Items:
    """An equal tuple, on which `room` items are going to be `pushed`."""
    return items


@inline
def pushed(items: Items, item: object) -> Items:
    """Promises that `items` is empty or came from `roomy` or `pushed`, and is not used again. So it may be changed."""
    return items + (item,)


@inline
def replaced(items: Items, index: int, item: object) -> Items:
    """For an index from 0 that is in range."""
    return items[:index] + (item,) + items[index + 1 :]


@inline
def around_fields(before: Items, cls: Any, record: Any, after: Items) -> Items:
    """Promises that the record is of this class."""
    return before + cls.fields(record) + after


@inline
def unpacked(items: Items) -> Items:
    """Says that the tuple is usually short, and that what follows is worth compiling once for each length."""
    return items


@inline
def shaped_like(items: Items, model: Items) -> Items:
    """Promises that the two are of one length, and says that their items are likely to be of the same classes."""
    return items
