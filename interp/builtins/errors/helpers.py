"""Helpers that the builtins for errors, panics and warnings share."""

from __future__ import annotations

from interp.framework.directives import boundary
from interp.framework.nodes import BranchProfile, InlineCache
from interp.nodes.primitives import Helper
from interp.nodes.sites import Place
from interp.nodes.world import ANY, NOTHING, World
from interp.values.errors import Warned

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def is_of_type(world: World, cls: type, expected: Any) -> bool:
    """Whether values of a class are instances of `expected`, which a program supplied and so may be anything."""
    if expected is world.type(ANY):  # an error is one too, though it lacks the methods
        return True
    return world.is_instance(cls, world.type(NOTHING) if expected is None else expected)


class TypeTest(Helper):
    """Tests against a type known only at run time. Each type has a class of its own, so two caches settle it."""

    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.by_type = InlineCache(self._answers)
        self.saw_warnings = BranchProfile()

    def holds(self, value: Any, expected: Any) -> bool:
        if type(value) is Warned:
            self.saw_warnings.enter()
            value = value.value
        return self.by_type[type(expected)][type(value)]

    @boundary
    def _answers(self, kind: Any) -> InlineCache:
        if self.by_type:
            self.place.root.report_polymorphism()
        world, expected = self.place.world, getattr(kind, "sole", None if kind is type(None) else kind)
        return InlineCache(lambda cls: is_of_type(world, cls, expected))


class Origin(Helper):
    """Where an error or a warning arises: this site alone, unless the program asks for whole stacks."""

    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.here = (place,)
        self.is_deep = place.world.deep_origins
        self.asked = BranchProfile()

    def frames(self) -> Any:
        if self.is_deep.value is False:
            return self.here
        self.asked.enter()
        return self._stack()

    @boundary
    def _stack(self) -> Any:
        from interp.builtins.control.contexts import is_enabled
        from interp.builtins.errors.traces import current_frames

        return current_frames(self.place) if is_enabled(self.place.world, "Dataflow_Stack_Trace") else self.here
