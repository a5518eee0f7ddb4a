"""The way into compiled code when the context's lock is free.

Taking the lock and making room for recursion cost ten times as much in Python as a small compiled function does.
A gate does both in machine code. If the lock is held, even by this thread, it gives back the tuple that it was passed.
"""

from __future__ import annotations

import ctypes
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from string import Template
from typing import Any

from interp.api.recursion import frames_left_offset
from interp.api.turns import Turns
from interp.jit import cpython, machine
from interp.session import PYTHON_FRAMES

Entrance = Callable[[tuple[Any, ...]], Any]

_METH_O = 8
_NAME = ctypes.create_string_buffer(b"gate")
_new_builtin = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p)(
    ("PyCFunction_NewEx", ctypes.pythonapi)
)


def gate_to(compiled: Entrance, turns: Turns) -> Entrance:
    """`compiled` stays good when its target is discarded or compiled again."""
    return _new_builtin(_method(), (turns.holder.buffer_info()[0], compiled, turns.holder), None)


@cache
def _method() -> Any:
    offset = frames_left_offset()
    text = Template(Path(__file__).with_suffix(".ll").read_text(encoding="utf-8")).substitute(
        frames_left=offset or 0, counts_frames=int(offset is not None), frames=PYTHON_FRAMES
    )
    needed = {name: cpython.address_of(name) for name in re.findall(r"^declare [^@]*@(\w+)", text, re.MULTILINE)}
    code = machine.Code(machine.assemble(machine.Job(text, ("simplify_cfg",), 1), verify=True), needed)
    method = (ctypes.c_int64 * 4)(ctypes.addressof(_NAME), code.address_of("gate"), _METH_O, 0)
    ctypes.pythonapi.Py_IncRef(ctypes.py_object((code, method, _NAME)))  # gates may be freed after this module is
    return method
