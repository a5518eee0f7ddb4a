"""The units of a program's earlier runs, each of which is installed when its function has become warm again."""

from __future__ import annotations

import marshal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from interp.framework.calls import CallTarget
    from interp.jit.runtime.caches import Archive
    from interp.jit.tiers.manager import Manager
    from interp.jit.tiers.unit import Unit

_TRIES = frozenset((1, 4, 16, 64))
"""At which reports of heat a trail is tried. It may pass through something that the program has yet to make."""

_MOST_OF_A_FUNCTION = 64


def _key(target: CallTarget) -> str:
    """A function shares it with its splits, and with its loops."""
    root = target.root.profiled
    return f"{root.name} {root.location}"


class Kept:
    def __init__(self, manager: Manager, archive: Archive) -> None:
        self.manager = manager
        self.archive = archive
        self.waiting: dict[str, list[bytes]] = {}
        self.reports: dict[str, int] = {}
        self.parcels: dict[str, dict[CallTarget, bytes]] = {}
        """Those of the latest units."""
        self.changed: set[str] = set()

    def _waiting(self, key: str) -> list[bytes]:
        if key not in self.waiting:
            stored = self.archive.get(key)
            self.waiting[key] = marshal.loads(stored) if stored else []
        return self.waiting[key]

    def install_for(self, target: CallTarget) -> None:
        if waiting := self._waiting(key := _key(target)):
            self.reports[key] = reports = self.reports.get(key, 0) + 1
            if reports in _TRIES:
                self.waiting[key] = []
                self.waiting[key] += [parcel for parcel in waiting if not self._install(key, parcel)]

    def _install(self, key: str, parcel: bytes) -> bool:
        from interp.jit.tiers.parcels import unwrap

        manager = self.manager
        if (opened := unwrap(manager, parcel, (manager.origins.start,))) is None:
            return False
        unit = opened[0]
        if unit.target.unit is None:
            manager.install(*opened)
            self.parcels.setdefault(key, {})[unit.target] = parcel
            manager.engine.stats["kept_compilations"] += 1
            manager.engine.report("compilation", unit.as_kept())
        return True

    def add(self, unit: Unit, parcel: bytes) -> None:
        self.changed.add(key := _key(unit.target))
        self.parcels.setdefault(key, {})[unit.target] = parcel

    def discard(self, unit: Unit) -> None:
        if self.parcels.get(key := _key(unit.target), {}).pop(unit.target, None):
            self.changed.add(key)

    def save(self) -> None:
        """A parcel that has been tried in vain is dropped once its function has a new one."""
        for key in self.changed:
            untried = [] if key in self.reports else self._waiting(key)
            self.archive.put(key, marshal.dumps([*self.parcels[key].values(), *untried][:_MOST_OF_A_FUNCTION]))
        self.changed = set()
