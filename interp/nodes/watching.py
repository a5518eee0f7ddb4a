"""Nodes that show a tool what a program would let go unseen: dropped errors, and the variables at a panic."""

from __future__ import annotations

from interp.framework.directives import boundary
from interp.framework.nodes import BranchProfile, Node
from interp.values.errors import DataflowError, Panic, Warned

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from interp.nodes.basics import Env
    from interp.nodes.sites import Place


class Dropped(Node):
    """A value that nothing reads: that of a line, or of the variable `name`. The world's `watch` hears of it."""

    def __init__(self, place: Place, name: str | None, value: Any) -> None:
        self.place = place
        self.name = name
        self.value = value
        self.saw_problem = BranchProfile()

    def execute(self, env: Env) -> Any:
        value = self.value.execute(env)
        if type(value) is DataflowError or type(value) is Warned:
            self.saw_problem.enter()
            self._tell(value)
        return value

    @boundary
    def _tell(self, value: Any) -> None:
        self.place.world.watch.dropped(value, self.place, self.name)


class KeepScope(Node):
    """Gives a panic the variables of the innermost code that it leaves."""

    def __init__(self, place: Place, body: Any, scope: Any) -> None:
        self.place = place
        self.body = body
        self.scope = scope
        self.panicked = BranchProfile()

    def execute(self, env: Env) -> Any:
        try:
            return self.body.execute(env)
        except Panic as panic:
            self.panicked.enter()
            self._keep(panic, self.scope.execute(env))
            raise panic

    @boundary
    def _keep(self, panic: Panic, scope: Any) -> None:
        panic.scope = panic.scope or (self.place, scope)
