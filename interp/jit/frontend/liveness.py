"""Which registers of a flow graph matter where."""

from __future__ import annotations

from typing import Any

from interp.jit.frontend.instructions import (
    APPLY,
    BACK,
    CALL,
    CALL_SPREAD,
    NEXT,
    NOWHERE,
    following,
)


def liveness(code: list[Any], handlers: list[Any], constants: set[int]) -> list[tuple[int, ...]]:
    """The registers, other than constants, whose values matter before each instruction."""
    effects = []
    for at, (kind, destination, a, b) in enumerate(code):
        read = b if kind == APPLY else (a, *b) if kind == CALL else (a, b) if kind == CALL_SPREAD else a
        used = sum({1 << register for register in (read if type(read) is tuple else () if read is None else (read,))})
        effects.append((used, 0 if destination == NOWHERE else 1 << destination, following(at, kind, b)))
    masks = [0] * len(code)
    repeats = any(kind in (NEXT, BACK) for kind, *_ in code)
    while True:
        before = masks[:]
        for at in range(len(code) - 1, -1, -1):
            used, written, successors = effects[at]
            after = 0
            for successor in successors:
                after |= masks[successor]
            masks[at] = used | after & ~written
            if handlers[at]:
                masks[at] |= masks[handlers[at][0]] & ~(1 << handlers[at][1])
        if not repeats or masks == before:
            variable = ~sum(1 << register for register in constants)
            return [members(mask & variable) for mask in masks]


def members(mask: int) -> tuple[int, ...]:
    found = []
    while mask:
        found.append((mask & -mask).bit_length() - 1)
        mask &= mask - 1
    return tuple(found)
