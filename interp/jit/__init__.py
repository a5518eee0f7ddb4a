"""The compiler: a partial evaluator over the Python source of a language's nodes, with an LLVM back end."""

from __future__ import annotations

import sys
from _thread import allocate_lock
from functools import cache

from interp.framework import memory
from interp.framework.engine import Engine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from interp.jit.compiler import Compiler
    from interp.jit.machine import ObjectFiles

_starting = allocate_lock()
"""A process has one runtime, however many threads get hot at once."""


@cache
def _is_supported() -> bool:
    reason: str | None = "it is not a 64-bit CPython"
    if memory.KNOWN_BUILD:
        from interp.jit.cpython import mismatch

        reason = mismatch()
    if reason is not None:
        print(f"interp: nothing will be compiled on this Python, as {reason}.", file=sys.stderr)
    return reason is None


def load_compiler(engine: Engine, kept: ObjectFiles | None = None) -> Compiler | None:
    if not _is_supported():
        return None
    from interp.jit.runtime import runtime

    with _starting:
        runtime().start_assembling(kept)  # it goes on while the rest loads
    from interp.jit.compiler import Compiler

    return Compiler(engine, kept)
