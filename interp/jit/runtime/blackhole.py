"""Finishes the Python frames that a deoptimisation has rebuilt, by running their flow graphs concretely.

CPython cannot enter a frame midway. Only the rest of each frame runs here: whatever it calls is plain Python.
"""

from __future__ import annotations

from typing import Any

from interp.framework.stack import MAX_FRAMES, frame_readers, note_crossing
from interp.jit.frontend.flow import Graph
from interp.jit.frontend.instructions import APPLY, BRANCH, CALL, CALL_SPREAD, LOOP, MOVE, NEXT, RAISE, RETURN
from interp.jit.ir.states import Frame


def resume(frames: list[tuple[Frame, list[Any]]], error: BaseException | None) -> Any:
    """`frames` is innermost first. With an error, the first of them raises it."""
    frames.reverse()
    result = inner = None
    while frames:
        frame, values = frames.pop()
        registers = frame.graph.template[:]
        for register, registers[register] in zip(frame.registers, values, strict=True):  # noqa: B007, B020
            pass
        if frame.awaits is not None:
            registers[frame.awaits] = result
        if error is not None and inner is not None:
            note_crossing(error, inner.calls[: len(inner.calls) - len(frame.calls)])
        values = result = None  # type: ignore[assignment]
        try:
            result, error = _run(frame, frame.graph, frame.position, registers, error), None
        except BaseException as raised:
            error = raised
        inner = frame
    if error is None:
        return result
    assert inner is not None
    note_crossing(error, inner.calls)
    crossed = getattr(error, "crossed", None)
    if crossed is not None and crossed[3] >= MAX_FRAMES:
        error.__traceback__ = crossed[1]  # no trace will show the rest, and each of its frames holds registers
    try:
        raise error
    finally:
        error = None


def _run(frame: Frame, graph: Graph, position: int, registers: list[Any], error: BaseException | None) -> Any:
    code = graph.code
    while True:
        try:
            if error is not None:
                raise error
            while True:
                kind, destination, a, b = code[position]
                position += 1
                if kind == APPLY:
                    registers[destination] = a(*[registers[at] for at in b])
                elif kind == CALL:
                    registers[destination] = registers[a](*[registers[at] for at in b])
                elif kind == CALL_SPREAD:
                    registers[destination] = registers[a](*registers[b])
                elif kind == MOVE:
                    registers[destination] = registers[a]
                elif kind == RETURN:
                    return registers[a]
                elif kind == RAISE:
                    raise registers[a]
                elif kind == NEXT:
                    items, index = registers[a[0]], registers[a[1]]
                    if index == len(items):
                        position = b
                    else:
                        registers[destination], registers[a[1]] = items[index], index + 1
                elif kind == LOOP:
                    _drop_dead(graph, position, registers)
                elif kind != BRANCH or not registers[a]:
                    position = b
        except BaseException as raised:
            error, handler = None, graph.handlers[position - 1]
            if handler is None:
                raise
            position, registers[handler[1]] = handler[0], raised


def _drop_dead(graph: Graph, position: int, registers: list[Any]) -> None:
    """A long loop must not keep alive, in a temporary, what the Python function would have let go."""
    live = {register: registers[register] for register in graph.live[position]}
    registers[:] = [live.get(register, constant) for register, constant in enumerate(graph.template)]


frame_readers[_run.__code__] = lambda python_frame: python_frame.f_locals["frame"].calls
