"""The back end of quick units, which keeps to what LLVM's quick instruction selector can do.

For anything else LLVM starts its general selector, which takes several times as long.
"""

from __future__ import annotations

from interp.jit.backend.units import Backend, Incoming
from interp.jit.machine import llvm
from interp.jit.machine.llvm import I64, RESULT, Value


class QuickBackend(Backend):
    vectorizes = False
    _way_out: tuple[llvm.Block, Incoming, Incoming] | None = None

    def call(self, name: str, result: str, *arguments: Value, attributes: str = "", convention: str = "") -> Value:
        """The runtime's own conventions differ from C's only in saving more registers."""
        return super().call(name, result, *arguments, attributes=attributes)

    def _leave(self, pair: Value) -> None:
        """The rare ways out share one return."""
        f = self.f
        word, tag, origin = self.parted(pair)
        if self._way_out is None:
            f.block = f.new_block()
            self._way_out = f.block, [], []
            f.leave(f.pair(RESULT, *[f.phi(f.block, I64, incoming) for incoming in self._way_out[1:]]))
            f.block = origin
        block, words, tags = self._way_out
        words.append((word, origin))
        tags.append((tag, origin))
        f.jump(block)
