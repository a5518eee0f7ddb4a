"""Deoptimisation state as data: a snapshot described in terms of the words that an exit will save."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from interp.jit.ir.kinds import SELECTOR
from interp.jit.ir.paths import Path, SavedFrame, Snapshot, outermost_path
from interp.jit.ir.ssa import Dynamic, Op
from interp.jit.ir.stamps import Keys
from interp.jit.ir.values import Choice, Derived, Value, Virtual

if TYPE_CHECKING:
    from interp.framework.calls import DirectCall
    from interp.jit.frontend.flow import Graph


class Described:
    __slots__ = ()


class Word(Described):
    """A saved word; or, if `source` is set, an immutable field that is read again from its record."""

    __slots__ = ("index", "kind", "source")

    def __init__(self, kind: type) -> None:
        self.kind = kind
        self.index = -1
        self.source: tuple[Value, str] | None = None


class Pick(Described):
    """A merge: the option whose keys hold the subject, or the subject's class."""

    __slots__ = ("by_class", "options", "subject")

    def __init__(self, subject: Word, by_class: bool, options: list[tuple[Keys, Value]]) -> None:
        self.subject = subject
        self.by_class = by_class
        self.options = options


class Make(Described):
    """`function(*parts)`: a removed object. If `identity` gives something other than None, it is that object."""

    __slots__ = ("function", "identity", "parts")

    def __init__(self, function: Callable[..., object], parts: list[Value], identity: Value = None) -> None:
        self.function = function
        self.parts = parts
        self.identity = identity


class Frame(NamedTuple):
    """A `SavedFrame`, with its values described."""

    graph: Graph
    position: int
    registers: tuple[int, ...]
    awaits: int | None
    calls: tuple[DirectCall, ...]
    values: list[Value]


class State:
    """The frames of a snapshot, innermost first, and the ops whose values they need, in the order saved."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._path = Path(None, {}, snapshot.made, snapshot.stored, None, snapshot.scope)  # type: ignore[arg-type]
        self._words: dict[Op, Word] = {}
        self._described: dict[int, Value] = {}
        self.frames: list[Frame] = []
        saved: SavedFrame | None = snapshot.frame
        while saved is not None:
            values = [*map(self._describe, saved.values)]
            self.frames.append(Frame(saved.graph, saved.position, saved.registers, saved.awaits, saved.calls, values))
            saved = saved.caller
        self.ops: list[Op] = []
        for op in list(self._words):
            self._place(op)
        del self._path, self._words, self._described

    def _place(self, op: Op) -> None:
        word = self._words[op]
        if op.name == "load" and not op.info.mutable and self._is_at_hand(op.arguments[0]):
            record = op.arguments[0]
            is_new = type(record) is Op and record not in self._words
            word.source = (self._describe(record), op.info.name)
            if is_new:
                self._place(record)
        else:
            word.index = len(self.ops)
            self.ops.append(op)

    def _is_at_hand(self, record: Value) -> bool:
        if not isinstance(record, Op) or record in self._words or record.name == "parameter":
            return True
        return record.name == "load" and not record.info.mutable and self._is_at_hand(record.arguments[0])

    def _word(self, op: Op) -> Word:
        if op not in self._words:
            self._words[op] = Word(op.kind if isinstance(op.kind, type) else int if op.kind is SELECTOR else object)
        return self._words[op]

    def _describe(self, value: Value) -> object:
        if type(value) is Op:
            return self._word(value)
        if type(value) is not tuple and not isinstance(value, Dynamic):
            return value
        if id(value) not in self._described:
            self._described[id(value)] = self._describe_structure(value)
        return self._described[id(value)]

    def _describe_structure(self, value: Value) -> object:
        if type(value) is tuple:
            parts = [self._describe(item) for item in value]
            return Make(tuple, parts) if any(isinstance(part, Described) for part in parts) else value
        if type(value) is Choice:
            options = [(keys, self._describe(option)) for keys, option in value.options]
            return Pick(self._word(value.subject), value.subject.kind is object, options)
        if type(value) is Derived:
            return Make(value.function, [self._describe(value.subject)])
        assert type(value) is Virtual
        identity = outermost_path(self._path, value.block.depth).made.get(value, value.identity)
        if identity is not None and type(identity) is not Choice:
            return self._describe(identity)
        if (fields := self._path.stored.get(value, value.fields)) is None:
            return None  # it is in an option that this path has ruled out
        return Make(value.cls, [self._describe(field) for field in fields], self._describe(identity))


def snapshot_of(op: Op) -> Snapshot:
    assert op.exit is not None and op.exit.snapshot is not None
    return op.exit.snapshot


def state_of(op: Op) -> State:
    snapshot = snapshot_of(op)
    if snapshot.description is None:
        snapshot.description = State(snapshot)
    return snapshot.description
