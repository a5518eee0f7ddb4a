"""Reading the `~` fields of atoms."""

from __future__ import annotations

from interp.framework.directives import assume_class, will_assign
from interp.framework.nodes import BranchProfile, ConditionProfile, Node
from interp.nodes.links import all_arguments
from interp.nodes.sites import FORCE, UNUSED, Link, Place, Site, value_site
from interp.values.errors import Panic
from interp.values.functions import Failed
from interp.values.types import LazyField

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from interp.nodes.basics import Env


class ForceField(Node):
    """Reads a `~` field: forces it the first time, and remembers the value or the panic."""

    def __init__(self, place: Place, name: str) -> None:
        self.name = name
        self.force = value_site(place, (), method=FORCE)
        self.pending = ConditionProfile()
        self.failed = BranchProfile()

    def read(self, atom: Any) -> Any:
        field = getattr(atom, self.name)
        assume_class(field, LazyField)
        thunk = field.thunk
        if self.pending.test(thunk is None):
            return field.value
        will_assign(field, "thunk")
        try:
            value = self.force.execute((thunk,))
        except Panic as panic:
            self.failed.enter()
            field.thunk = Failed(panic.value)
            raise panic
        field.value = value
        field.thunk = None
        return value


class Rethrow(Link):
    """Forces a thunk that panicked before."""

    def __init__(self, site: Site) -> None:
        self.arguments = all_arguments(site, UNUSED)

    def call(self, callee: Any, arguments: Env) -> Any:
        raise Panic(callee.payload)
