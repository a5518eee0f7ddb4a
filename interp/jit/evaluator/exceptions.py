"""Sends exceptions to their handlers, or out of the unit. One that is caught in the unit is a jump."""

from __future__ import annotations

from interp.framework.stack import GuestError
from interp.jit.escape.heap import Heap
from interp.jit.evaluator.frames import Activation, Frames
from interp.jit.ir.ssa import Op
from interp.jit.ir.values import Choice, Value, Virtual


class Exceptions:
    def __init__(self, frames: Frames, heap: Heap) -> None:
        self.frames = frames
        self.heap = heap
        self.ir = heap.ir

    def throw(self, error: Value) -> None:
        """Raises on the current path, which ends."""
        ir = self.ir
        self.frames.stop_peeling(ir.path)
        error = ir.simplify(error)
        if type(error) is Choice:
            ir.cases(error, self.throw)
            return
        calls, catcher = self.frames.calls_to_unwind(), self.frames.catcher()
        if catcher is None:
            ir.emit("throw", (self.heap.reference(error),), info=calls)
        elif type(error) is Virtual and issubclass(error.cls, GuestError):
            rest = error.fields[1]
            crossed = (calls, None, rest, len(calls)) if calls else rest
            self._to_handler(catcher, Virtual(error.cls, (error.fields[0], crossed), ir.path.block))
        else:
            self._to_handler(catcher, ir.emit("catch", (self.heap.reference(error),), object, info=calls))

    def divert_failure(self, op: Op) -> None:
        """If a handler is in place, sends there the exception that `op` may raise. Otherwise it leaves the unit."""
        if (catcher := self.frames.catcher()) is None:
            return
        ir, op.is_caught = self.ir, True
        failed, passed = ir.branch(ir.emit("failed", (op,), bool), (1, 1000))
        ir.path, failed.block.cold, failed.resume = failed, True, None
        self._to_handler(catcher, ir.emit("catch", (), object, info=self.frames.calls_to_unwind()))
        ir.path = passed

    def _to_handler(self, catcher: Activation, error: Value) -> None:
        position, register = catcher.handler()
        registers = catcher.registers[:]
        registers[register] = error
        catcher.wait(position, self.ir.path, registers)
