"""Units in the form in which a worker sends them, and in which they are kept for later runs."""

from __future__ import annotations

import marshal

from interp.jit.effort import Effort
from interp.jit.storage.linking import Linked
from interp.jit.storage.trails import follow
from interp.jit.tiers.unit import Unit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from interp.framework.calls import CallTarget
    from interp.jit.tiers.compiler import Product
    from interp.jit.tiers.manager import Manager


def wrap(unit: Unit, product: Product, known: dict[int, Any], given: Sequence[Any]) -> tuple[bytes, bool]:
    """Gives the parcel, and whether a later run could open it. Raises `Nameless` if no other process could."""
    from interp.jit.storage.blazing import Blazer, is_plain
    from interp.jit.storage.packing import Packer

    event, blazer = product.event, Blazer(known, given, unit.manager.origins)
    blazer.retrace(unit.target, product.reads)
    code = Packer(known, blazer.share).pack(product.backend, product.assembled)
    logs = {blazer.share(target): target.root.failed_speculations() for target in event.calls.inlined_targets()}
    targets = {index: [*filter(is_plain, log)] for index, log in logs.items() if index is not None}
    facts = unit.effort.fields() if unit.effort else None, unit.size, unit.is_cut_short, unit.cost, product.kinds
    return marshal.dumps((blazer.steps, blazer.share(unit.target), targets, facts, code)), blazer.is_lasting


def unwrap(manager: Manager, parcel: bytes, given: Sequence[Any]) -> tuple[Unit, list[CallTarget]] | None:
    """A unit that is ready to install, and the targets inlined in it; or None if its trail cannot be followed."""
    steps, target, inlined, facts, code = marshal.loads(parcel)
    if (found := follow(steps, given)) is None:
        return None
    unit = Unit(manager, found[target], facts[0] and Effort(*facts[0]))
    unit.size, unit.is_cut_short, unit.cost, unit.kinds = facts[1:]
    unit.code = Linked(code, unit, manager.runtime, found)
    for index, failed in inlined.items():  # or a unit that replaces this one would make each speculation again
        found[index].root.failed_speculations().update(failed)
    return unit, [found[index] for index in inlined]
