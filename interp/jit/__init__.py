"""The tiers above Python: a partial evaluator over the source of a language's nodes, with an LLVM back end.

Running cached code needs only `runtime`, `machine.loader`, `base.tier` and `tiers`. They import little, and never LLVM.
"""

from __future__ import annotations

import _thread
import os
import sys

from interp.framework import memory
from interp.framework.engine import Engine
from interp.framework.options import Options
from interp.jit.machine.shield import shielded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    from interp.jit.runtime.caches import Caches
    from interp.jit.tiers.manager import Manager

    T = TypeVar("T")

_LLVM_ROOM = 320 << 20

busy = _thread.RLock()  # type: ignore[attr-defined]
"""Held while code is made or loaded. A fork waits for it, or the child would get locks and tables in mid-change."""

if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=busy.acquire, after_in_parent=busy.release, after_in_child=busy.release)

_outcomes: dict[object, bool] = {}


def unless_busy(action: Callable[[], T]) -> T | None:
    """Runs it under `busy`, unless another thread has that."""
    taken: list[bool] = []
    try:
        taken += map(busy.acquire, [False])  # no interrupt can come between taking the lock and noting so
        return action() if taken[0] else None
    finally:
        if taken == [True]:
            busy.release()


@shielded
def _take(step: Callable[..., str | None], arguments: tuple[object, ...]) -> None:
    try:
        reason = step(*arguments)
    except Exception as error:
        cause = error.__cause__ or error.__context__ or error
        reason = f"the compiler cannot be set up: {str(cause) or type(cause).__name__}"
    _outcomes[step] = reason is None
    if reason is not None:
        print(f"interp: nothing will be compiled, as {reason}.", file=sys.stderr)


def _once(step: Callable[..., str | None], *arguments: object) -> bool:
    """Takes a step of setting up, which gives the reason if it fails. Says whether it has succeeded."""
    if step not in _outcomes:
        with busy:
            if step not in _outcomes:
                _take(step, arguments)
    return _outcomes[step]


def _check_build() -> str | None:
    if not memory.KNOWN_BUILD:
        return "this Python is not a 64-bit CPython"
    from interp.jit.runtime.cpython import mismatch

    if (reason := mismatch()) is None:
        import interp.jit.tiers.manager  # noqa: F401
    return reason


def has_llvm() -> bool:
    return "interp.jit.machine.codegen" in sys.modules


def import_llvm() -> None:
    import mmap

    if not has_llvm():
        mmap.mmap(-1, _LLVM_ROOM).close()  # LLVM aborts the process if it runs out of memory
    import interp.jit.machine.codegen  # noqa: F401


def import_evaluator() -> None:
    import interp.jit.storage.blazing
    import interp.jit.tiers.batch
    import interp.jit.tiers.compiler  # noqa: F401


def _import_compiler() -> None:
    import_llvm()
    import_evaluator()
    import interp.jit.base.stencils  # noqa: F401


def _with_routines(runtime_text: str) -> str:
    from interp.jit.base.routines import with_routines

    return with_routines(runtime_text)


def can_compile() -> bool:
    return _once(_import_compiler)


def can_evaluate() -> bool:
    return _once(import_evaluator)


def load_tiers(engine: Engine, only_if_cached: bool = False, caches: Caches | None = None) -> Manager | None:
    if not _once(_check_build):
        return None
    from interp.jit.frontend import stored
    from interp.jit.runtime.shared import VARIANT, install
    from interp.jit.tiers.manager import Manager

    archive = caches.shared(VARIANT) if caches else None
    if archive is not None:
        stored.use(archive)
    if install not in _outcomes:
        assembled = archive and archive.get("runtime")
        if assembled is None and (only_if_cached or not can_compile()):
            return None
        _once(install, assembled, archive, _with_routines)
    return Manager(engine, archive, caches) if _outcomes[install] else None


def create_engine(**options: object) -> Engine:
    """An engine with every tier, for a language of one's own. It loads each when a program has run long enough."""
    return Engine(Options(**options), load_tiers)
