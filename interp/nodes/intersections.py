"""Type checks that make multi-values, as `A & B` does, or that pick a member of one."""

from __future__ import annotations

from interp.framework.directives import boundary
from interp.framework.nodes import BranchProfile, Node
from interp.framework.records import Allocator, Family
from interp.ir import tree
from interp.values.errors import DataflowError, Warned, join_warnings
from interp.values.types import MultiValue

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from interp.nodes.basics import Env
    from interp.nodes.checks import Check
    from interp.nodes.sites import Place


class Extract(Node):
    """Takes one member out of a multi-value."""

    def __init__(self, index: int) -> None:
        self.name = f"f{index}"

    def apply(self, value: Any) -> Any:
        return getattr(value, self.name)


class Intersect(Node):
    """Checks a value against each member of `A & B`, and keeps all the results."""

    def __init__(self, place: Place, parts: tuple[Check, ...]) -> None:
        self.place = place
        self.parts = parts
        self.saw_error = BranchProfile()
        self.saw_warnings = BranchProfile()
        self.fixed: Any = None
        named = [place.world.resolve(part.check.type) for part in parts if isinstance(part.check, tree.IsType)]
        if len(named) == len(parts):
            self.fixed = Allocator(self._family(named))

    def apply(self, value: Any) -> Any:
        members: Env = ()
        warnings: Any = None
        for part in self.parts:
            member = part.apply(value)
            if type(member) is DataflowError:
                self.saw_error.enter()
                return member
            if type(member) is Warned:
                self.saw_warnings.enter()
                warnings = member.warnings if warnings is None else join_warnings(warnings, member.warnings)
                member = member.value
            members += (member,)
        result = self._by_classes(members) if self.fixed is None else self.fixed.make(members)
        return result if warnings is None else Warned(result, warnings)

    @boundary
    def _by_classes(self, members: Env) -> Any:
        """For members that are themselves unions or intersections, whose types only the values can tell."""
        flat = [
            item for member in members for item in (member.fields() if isinstance(member, MultiValue) else [member])
        ]
        return self._family([self.place.world.type_of(type(item)) for item in flat]).make(tuple(flat))

    @boundary
    def _family(self, members: list[Any]) -> Family:
        types = tuple(members)
        return self.place.world.shared(
            (MultiValue, types), lambda: Family("Multi", MultiValue, len(types), types=types)
        )
