"""The units of a program's earlier runs. Each is installed when a function in it has become warm again."""

from __future__ import annotations

import marshal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from interp.framework.calls import CallTarget
    from interp.jit.runtime.caches import Archive
    from interp.jit.tiers.manager import Manager
    from interp.jit.tiers.unit import Unit

    Key = tuple[str, object]

_TRIES = frozenset((1, 4, 16, 64))
"""At which reports of heat a trail is tried. It may pass through something that the program has yet to make."""

_ENTRY = "units"
_MOST_MISSED = 3
"""A parcel is dropped once so many runs have kept others, and had no use for it."""


def _key(target: CallTarget) -> Key:
    """A function shares it with its splits, and with its loops."""
    root = target.root.profiled
    return root.name, root.location


class Kept:
    def __init__(self, manager: Manager, archive: Archive) -> None:
        self.manager = manager
        self.archive = archive
        stored = archive.get(_ENTRY)
        self.waiting: dict[int, tuple[list[Key], bytes, int]] = dict(enumerate(marshal.loads(stored) if stored else ()))
        """The functions that each waits for, the parcel, and how many runs have missed it."""
        self.awaited: dict[Key, list[int]] = {}
        for number, (keys, _, _) in self.waiting.items():
            for key in keys:
                self.awaited.setdefault(key, []).append(number)
        self.reports: dict[Key, int] = {}
        self.installed: dict[CallTarget, tuple[list[Key], bytes, int]] = {}
        self.has_changed = False

    def install_for(self, target: CallTarget) -> None:
        if numbers := self.awaited.get(key := _key(target)):
            self.reports[key] = reports = self.reports.get(key, 0) + 1
            for number in numbers if reports in _TRIES else ():
                if number in self.waiting:
                    self._try(number)

    def _try(self, number: int) -> None:
        from interp.jit.tiers.parcels import unwrap

        manager, (keys, parcel, _) = self.manager, self.waiting[number]
        if (opened := unwrap(manager, parcel, (manager.origins.start,))) is not None:
            del self.waiting[number]
            if (unit := opened[0]).target.unit is None:
                manager.install(*opened)
                self.installed[unit.target] = keys, parcel, 0
                manager.engine.stats["kept_compilations"] += 1
                manager.engine.report("compilation", unit.as_kept())

    def add(self, unit: Unit, inlined: list[CallTarget], parcel: bytes) -> None:
        """A function of the library is in too many units to stand for any but its own."""
        keys = {_key(target) for target in inlined if not target.root.is_library} | {_key(unit.target)}
        self.installed[unit.target], self.has_changed = ([*keys], parcel, 0), True

    def discard(self, unit: Unit) -> None:
        self.has_changed |= self.installed.pop(unit.target, None) is not None

    def save(self) -> None:
        if self.has_changed:
            unused = [(keys, parcel, missed + 1) for keys, parcel, missed in self.waiting.values()]
            parcels = [*self.installed.values(), *[one for one in unused if one[2] < _MOST_MISSED]]
            self.archive.put(_ENTRY, marshal.dumps(parcels))  # type: ignore[arg-type]
            self.has_changed = False
