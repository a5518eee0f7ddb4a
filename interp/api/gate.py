"""The way into compiled code when the context's lock is free.

Taking the lock and making room for recursion cost ten times as much in Python as a small compiled function does.
A gate does both in machine code. If the lock is held, even by this thread, it gives back the tuple that it was passed.
"""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from functools import cache
from pathlib import Path
from string import Template
from typing import Any

from interp.api.lock import ReentrantLock
from interp.framework import host
from interp.jit import busy
from interp.jit.machine import codegen
from interp.jit.machine.jobs import Job
from interp.jit.machine.loader import Code
from interp.jit.runtime import cpython

Entrance = Callable[[tuple[Any, ...]], Any]


def gate_to(compiled: Entrance, lock: ReentrantLock, border: host.Host) -> Entrance:
    """`compiled` stays good when its target is discarded or compiled again."""
    addresses = lock.holder.buffer_info()[0], ctypes.addressof(border.depth)
    with busy:
        return _gate_maker()((compiled, *addresses, lock.holder, border))


@cache
def _gate_maker() -> Callable[[Any], Entrance]:
    text = Template(Path(__file__).with_suffix(".ll").read_text(encoding="utf-8")).substitute(
        frames_left=host.FRAMES_LEFT or 0, counts_frames=int(host.FRAMES_LEFT is not None), frames=host.PYTHON_FRAMES
    )
    assembled = codegen.assemble(Job(text, ("simplify_cfg",), 1), verify=True)
    code = Code(assembled, lambda names: [*map(cpython.address_of, names)])
    cpython.keep_for_good(code)
    return cpython.builtin_maker(b"gate", code.exports["gate"])
