"""Changing a large dictionary version that has already been changed, without copying it.

The changes go into an `Overlay`. Using one costs a call of Python, so the uses of one base are counted. Once
they have cost as much as a copy, the version in use gets a table of its own. So a branch that is dropped after a few
changes costs a constant, and one that lives on costs a few copies.
"""

from __future__ import annotations

from interp.builtins.dictionaries.hash_tables import ABSENT, look_up, no_such_key
from interp.values.dictionaries import EMPTY, Dictionary, Overlay
from interp.values.functions import Marker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from interp.builtins.dictionaries.operations import Writer
    from interp.nodes.world import World

_ENTRIES_PER_USE = 512
"""So many entries are copied in the time that one use of an overlay takes."""


class Base:
    """The version under some overlays."""

    def __init__(self, world: World, writing: type[Writer], dictionary: Dictionary) -> None:
        self.world = world
        self.writing = writing
        self.dictionary = dictionary
        self.uses = 0
        self.removed = Marker("removed")
        """Stands for a key's value among the changes. Those may be overlaid too, so each base has its own."""

    def writer(self, may_overlay: bool) -> Writer:
        return self.world.shared((self.writing, may_overlay), lambda: self.writing(self.world.host, may_overlay))

    def is_due(self, overlay: Overlay) -> bool:
        """Counts a use, and tells whether the uses have paid for a copy and for making the changes again."""
        self.uses += 1
        return self.uses > self.dictionary.size // _ENTRIES_PER_USE + overlay.depth // 2

    def flattened(self, overlay: Overlay) -> Dictionary:
        if overlay.flat is None:
            steps, step = [], overlay.history
            while step is not None:
                steps.append(step)
                step = step[2]
            writer, flat = self.writer(False), self.dictionary
            for key, value, _ in reversed(steps):
                flat = writer.remove(flat, key) if value is self.removed else writer.insert(flat, key, value, True)
            overlay.flat, self.uses = flat, 0
        return overlay.flat

    def answering(self, overlay: Overlay, key: Any) -> Dictionary:
        """A dictionary that is no overlay, and has the same entry for a key or lacks it too."""
        if self.is_due(overlay):
            return self.flattened(overlay)
        value = look_up(self.world, overlay.changes, key)
        if value is ABSENT:
            return self.dictionary
        return EMPTY if value is self.removed else self.writer(True).insert(EMPTY, key, value, True)


def _value(overlay: Overlay, key: Any) -> Any:
    world = overlay.base.world
    value = look_up(world, overlay.changes, key)
    if value is ABSENT:
        return look_up(world, overlay.base.dictionary, key)
    return ABSENT if value is overlay.base.removed else value


def inserted(
    world: World, writing: type[Writer], dictionary: Dictionary, key: Any, value: Any, replace: bool
) -> Dictionary:
    overlay = _overlay_of(world, writing, dictionary)
    if overlay.base.is_due(overlay):
        return overlay.base.writer(False).insert(overlay.base.flattened(overlay), key, value, replace)
    is_new = _value(overlay, key) is ABSENT
    return _changed(overlay, key, value, dictionary.size + is_new) if is_new or replace else dictionary


def removed(world: World, writing: type[Writer], dictionary: Dictionary, key: Any) -> Any:
    overlay = _overlay_of(world, writing, dictionary)
    if overlay.base.is_due(overlay):
        return overlay.base.writer(False).remove(overlay.base.flattened(overlay), key)
    if _value(overlay, key) is ABSENT:
        return no_such_key(world, dictionary, key)
    return _changed(overlay, key, overlay.base.removed, dictionary.size - 1)


def _overlay_of(world: World, writing: type[Writer], dictionary: Dictionary) -> Overlay:
    table = dictionary.table
    return table if type(table) is Overlay else Overlay(Base(world, writing, dictionary), EMPTY, None, 0, None)


def _changed(overlay: Overlay, key: Any, value: Any, size: int) -> Dictionary:
    changes = overlay.base.writer(True).insert(overlay.changes, key, value, True)
    return Dictionary(
        Overlay(overlay.base, changes, (key, value, overlay.history), overlay.depth + 1, None), size, 0, size
    )
