"""The stored form of a unit's exits and guards. Each is read back when it is first taken.

An entry is nested tuples for `marshal`. The objects that it mentions are in one list for the whole unit, which is
all that `pickle` has to write.
"""

from __future__ import annotations

import marshal
from typing import Any

from interp.jit.ir.paths import Guard
from interp.jit.ir.states import Described, Frame, Make, Pick, Word
from interp.jit.runtime.deopt import Exit

_WORD, _PICK, _MAKE = range(3)


class Flattener:
    def __init__(self) -> None:
        self.objects: list[Any] = []
        self._indices: dict[int, int] = {}
        self._described: dict[Described, tuple[Any, ...]] = {}

    def flatten(self, way_out: Exit | Guard) -> bytes:
        flat = self._flat
        if isinstance(way_out, Guard):
            speculations = [(flat(log), flat(key)) for log, key in way_out.speculations]
            return marshal.dumps((way_out.reason, way_out.location, speculations, way_out.throws))
        frames = [
            (flat(one.graph), one.position, one.registers, one.awaits, flat(one.calls), [*map(flat, one.values)])
            for one in way_out.frames
        ]
        return marshal.dumps((frames, way_out.owned))

    def _flat(self, value: Any) -> int | tuple[Any, ...]:
        """An index among the objects, or a description. `marshal` keeps one that is used twice as one."""
        if not isinstance(value, Described):
            index = self._indices.setdefault(id(value), len(self.objects))
            if index == len(self.objects):
                self.objects.append(value)
            return index
        if value not in self._described:
            self._described[value] = self._describe(value)
        return self._described[value]

    def _describe(self, value: Any) -> tuple[Any, ...]:
        flat = self._flat
        if type(value) is Word:
            return _WORD, flat(value.kind), value.index, value.source and (flat(value.source[0]), value.source[1])
        if type(value) is Pick:
            return _PICK, flat(value.subject), value.by_class, [(flat(keys), flat(one)) for keys, one in value.options]
        return _MAKE, flat(value.function), [*map(flat, value.parts)], flat(value.identity)


class Restorer:
    def __init__(self, objects: list[Any]) -> None:
        self.objects = objects
        self._described: dict[int, Described] = {}

    def guard(self, stored: bytes) -> Guard:
        reason, location, speculations, throws = marshal.loads(stored)
        failing = [(self.objects[log], self.objects[key]) for log, key in speculations]
        guard = Guard(None, reason, location, tuple(failing))  # type: ignore[arg-type]
        guard.throws = throws
        return guard

    def exit(self, stored: bytes, owner: Any) -> Exit:
        flat_frames, owned = marshal.loads(stored)
        frames = [
            Frame(self.objects[graph], position, registers, awaits, self.objects[calls], [*map(self._value, values)])
            for graph, position, registers, awaits, calls, values in flat_frames
        ]
        return Exit(owner, frames, owned)

    def _value(self, flat: Any) -> Any:
        if type(flat) is int:
            return self.objects[flat]
        if id(flat) not in self._described:
            self._described[id(flat)] = self._describe(*flat)
        return self._described[id(flat)]

    def _describe(self, kind: int, first: Any, second: Any, third: Any) -> Described:
        value = self._value
        if kind == _PICK:
            return Pick(value(first), second, [(value(keys), value(one)) for keys, one in third])
        if kind == _MAKE:
            return Make(value(first), [*map(value, second)], value(third))
        word = Word(value(first))
        word.index, word.source = second, third and (value(third[0]), third[1])
        return word
