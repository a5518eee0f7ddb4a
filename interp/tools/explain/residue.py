"""What is left in the hot part of a compilation: its loops, or all of it if it has none."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from interp.jit.inlining.tree import Call, CallTree
from interp.jit.ir.kinds import ALLOCATIONS
from interp.jit.ir.ssa import Op, Residual, show
from interp.tools.explain.blame import own_spot
from interp.values.functions import Thunk
from interp.values.types import Atom

_FAR_MORE = 20
_BOXED = {int: "boxed Integer", float: "boxed Float"}


class Residue:
    def __init__(self, residual: Residual, calls: CallTree) -> None:
        self.residual = residual
        self.calls = calls
        self.has_loop = bool(residual.loop_blocks())
        depth = _busy_loop_depth(calls.root)
        self.hot = [op for block in residual.warm_blocks() if block.loop_depth >= depth for op in block.ops]

    def callers_of_unknown_targets(self) -> list[Call]:
        paths = {op.info.calls for op in self.hot if op.name == "call"}
        return [call for call in self.calls.walk() if paths and not call.refusals and call.path in paths]

    def python_calls(self) -> Iterator[tuple[Call, str, object, bool]]:
        """Each one's caller, name and location, and whether it is hot. Those that proved dead are left out."""
        hot = set(self.hot)
        live: dict[tuple[object, str], bool] = {}
        for op in self.residual:
            if op.name in ("call_python", "call_pure"):
                key = op.info, getattr(op.arguments[0], "__qualname__", "a Python object")
                live[key] = live.get(key, False) or op in hot
        for call in self.calls.walk():
            for name, location in dict.fromkeys(call.boundaries):
                if (is_hot := live.get((call.path, name))) is not None:
                    yield call, name, location, is_hot

    def allocations(self) -> Counter[str]:
        return Counter(_allocated(op) for op in self.hot if op.name in ALLOCATIONS)


def _busy_loop_depth(top: Call) -> int:
    """How many loops lie around the user's function that ran far more often than the code outside them, if one did."""
    own = [call for call in top.walk() if call.path and own_spot(call.root.location)]
    if not own:
        return 0
    busiest = max(own, key=lambda call: call.path[0].count)
    outside = [call.path[0].count for call in own if call.loop_depth < busiest.loop_depth]
    return busiest.loop_depth if busiest.path[0].count > _FAR_MORE * max(outside, default=top.root.executions()) else 0


def _allocated(op: Op) -> str:
    if op.name == "box":
        return _BOXED[op.arguments[0].kind]
    if op.name == "tuple":
        return "tuple"
    if issubclass(op.info, Atom):
        return f"{op.info.constructor.type.name}.{op.info.constructor.name}"
    if issubclass(op.info, Thunk):
        return "thunk"
    return "closure" if op.info.code is not None else show(op.info)
