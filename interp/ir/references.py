"""Which definitions a module's code refers to."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from interp.ir import tree
from interp.ir.record import Record


def references(module: tree.Module) -> set[tuple[str, str]]:
    """Each type and module method, as its module and its name. This reads every body."""
    found = set()
    pending: list[Any] = [module]
    while pending:
        item = pending.pop()
        if isinstance(item, tree.TypeRef):
            found.add((item.module, item.name))
        elif isinstance(item, tree.ConstructorRef):
            found.add((item.module, item.type))
        elif isinstance(item, tree.Invoke) and isinstance(item.receiver, tree.ModuleRef):
            found.add((item.receiver.module, item.name))
        if hasattr(item, "load"):
            pending.append(item.load())
        elif isinstance(item, Mapping):
            pending += item.values()
        elif isinstance(item, Record):
            pending += [getattr(item, field) for field in item.fields]
        elif isinstance(item, tuple):
            pending += item
    return found
