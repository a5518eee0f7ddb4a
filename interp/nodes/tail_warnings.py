"""Warnings that wait for the result of a tail call. They travel with the `TailCall`, so the stack does not grow."""

from __future__ import annotations

from interp.framework.directives import Stable, inline
from interp.framework.nodes import InlineCache, Node
from interp.framework.records import record
from interp.nodes.sites import Place, Resume
from interp.values.errors import join_warnings, with_warnings
from interp.values.functions import TailCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from interp.nodes.basics import Env
    from interp.values.errors import Warning


class _Carrier(Stable):
    """What a trampoline takes for the code of a `WarnedCall`."""

    def call_node(self, place: Place) -> ResumeWarned:
        return ResumeWarned(place)


@record
class WarnedCall(TailCall):
    request: object  # never a `WarnedCall` itself
    warnings: tuple  # type: ignore[type-arg]

    callee = _Carrier()


@inline
def carry_warnings(result: Any, warnings: tuple[Warning, ...]) -> Any:
    """`with_warnings`, for a result that may be a `TailCall`."""
    if not isinstance(result, TailCall):
        return with_warnings(result, warnings)
    if type(result) is WarnedCall:
        return WarnedCall(result.request, join_warnings(warnings, result.warnings))
    return WarnedCall(result, warnings)


class ResumeWarned(Node):
    def __init__(self, place: Place) -> None:
        self.steps = InlineCache(lambda cls: Resume(cls, cls.callee.call_node(place)))  # type: ignore[attr-defined]

    def call(self, fields: Env) -> Any:
        request, warnings = fields
        return carry_warnings(self.steps[type(request)].call(request), warnings)
