"""The compiler: a partial evaluator over the Python source of a language's nodes, with an LLVM back end."""

from __future__ import annotations

import os
import sys
import threading

from interp.framework import memory
from interp.framework.engine import Engine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from interp.jit.compiler import Compiler
    from interp.jit.machine import ObjectFiles

_LLVM_ROOM = 320 << 20

busy = threading.RLock()
"""Held while LLVM is in use. A fork waits for it, or the child would get LLVM's locks and tables in mid-change."""

if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=busy.acquire, after_in_parent=busy.release, after_in_child=busy.release)

_is_usable: bool | None = None


def _set_up(kept: ObjectFiles | None) -> str | None:
    """Makes the process's one runtime, or gives the reason why not."""
    if not memory.KNOWN_BUILD:
        return "this Python is not a 64-bit CPython"
    import mmap

    from interp.jit.cpython import mismatch

    if (reason := mismatch()) is not None:
        return reason
    mmap.mmap(-1, _LLVM_ROOM).close()  # LLVM aborts the process if it runs out of memory
    from interp.jit.runtime import runtime

    runtime().start_assembling(kept)  # it goes on while the rest loads
    import interp.jit.compiler  # noqa: F401

    runtime().install()
    return None


def _set_up_once(kept: ObjectFiles | None, done: threading.Lock) -> None:
    global _is_usable
    try:
        with busy:
            if _is_usable is None:
                try:
                    reason = _set_up(kept)
                except Exception as error:
                    cause = error.__cause__ or error.__context__ or error
                    reason = f"the compiler cannot be set up: {str(cause) or type(cause).__name__}"
                _is_usable = reason is None
                if reason is not None:
                    print(f"interp: nothing will be compiled, as {reason}.", file=sys.stderr)
    finally:
        done.release()


def load_compiler(engine: Engine, kept: ObjectFiles | None = None) -> Compiler | None:
    """Signal handlers run on the main thread alone. So another sets up, and an interrupt ends only the wait for it."""
    if _is_usable is None:
        (done := threading.Lock()).acquire()
        try:
            threading.Thread(target=_set_up_once, args=(kept, done), daemon=False).start()
        except RuntimeError:  # the process may start no more threads
            _set_up_once(kept, done)
        done.acquire()
    if not _is_usable:
        return None
    from interp.jit.compiler import Compiler

    return Compiler(engine, kept)
