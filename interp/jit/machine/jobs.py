"""What LLVM is asked to do. Whoever asks need not have loaded it."""

from __future__ import annotations

from typing import NamedTuple

PASSES = ("simplify_cfg", "jump_threading", "instruction_combine", "simplify_cfg")


class Job(NamedTuple):
    """A module, the passes to run on it, and the optimisation level of LLVM's back end."""

    text: str
    passes: tuple[str, ...]
    level: int
    is_portable: bool = False
    """The code is for any processor of this one's architecture, so that its key need not ask LLVM which this is."""
