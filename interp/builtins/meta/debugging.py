"""`Debug.eval` and `Debug.breakpoint`. `interp.ir.debugging` says what a scope is."""

from __future__ import annotations

from interp.builtins.meta.interactive import result_head, result_site
from interp.framework.directives import boundary
from interp.nodes.primitives import Helper, builtin
from interp.nodes.sites import Place
from interp.values.functions import Autoscoped

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TEXTS_KEPT = 256


class Evaluator(Helper):
    """Keeps what one call of `Debug.eval` has compiled, so that a loop does not compile a text again."""

    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.compiled: dict[tuple[str, type], Any] = {}

    @boundary
    def run(self, source: str, scope: Any) -> Any:
        key = source, type(scope)
        if key not in self.compiled:
            if len(self.compiled) == _TEXTS_KEPT:
                self.compiled.clear()
            self.compiled[key] = self._compile(source, scope.argument_names)
        return self.compiled[key](scope.fields())

    @boundary
    def _compile(self, source: str, names: tuple[str, ...]) -> Any:
        from interp.syntax.layout import split_lines

        world = self.place.world
        text = "\n    ".join([result_head(names), *split_lines(source)])
        name = world.modules.open_input(text, self.place.written_in.qualified_name)
        for problem in world.modules.problems_in(name):
            if problem.is_error:
                raise self.place.panic("Compile_Error", problem.diagnostic.message.removesuffix("."))
        module = world.module(name)
        module.is_library = True  # so an error in it is reported at the call, which is in a file
        return result_site(self.place, module, names)


@builtin
def evaluate(evaluator: Evaluator, expression: str, scope: Autoscoped) -> object:
    return evaluator.run(expression, scope)


@builtin
def stop(place: Place, scope: Autoscoped) -> None:
    if place.world.debugger is not None:
        place.world.debugger(place, scope)
