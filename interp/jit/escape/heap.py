"""Virtual objects: reading their fields, boxing and unboxing, and materialising what escapes."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol, TypeGuard, TypeVar, cast, overload

from interp.framework.records import LARGEST_WORDS, Field, Record, kind_of
from interp.jit.ir.emitter import UNKNOWN, Emitter
from interp.jit.ir.kinds import PAIR, Kind, Opcode
from interp.jit.ir.paths import Outcomes, Path, outermost_path
from interp.jit.ir.speculations import Speculation, Speculations
from interp.jit.ir.ssa import UNDEFINED, Condition, Double, Dynamic, Existence, Integer, Op, Operand
from interp.jit.ir.stamps import Stamp
from interp.jit.ir.values import Choice, Derived, Value, Virtual, is_constant, is_mutable
from interp.jit.runtime.callouts import guest_error

T = TypeVar("T")

SCALARS = (int, float, bool)
LONGEST = 1 << 48
"""No array or text is longer."""

_DECLARED_CLASSES: dict[object, type] = {"ObjectArray": list, "str": str, "tuple": tuple}


def is_record(cls: object) -> TypeGuard[type[Record]]:
    return isinstance(cls, type) and issubclass(cls, Record) and "layout" in cls.__dict__


def has_identity(cls: type) -> bool:
    return issubclass(cls, Record) and cls.has_identity


def scalar_kind(value: Value) -> Kind | None:
    """`int`, `float` or `bool` for a value that is at hand unboxed; otherwise `object`."""
    if type(value) is Op:
        return value.kind
    return object if isinstance(value, Dynamic) else kind_of(value)


class Phi(NamedTuple):
    """What a merge needs to make one."""

    kind: Kind
    stamp: Stamp
    may_be_undefined: bool


Rows = list[tuple[Path, list[Operand]]]
"""For each path into a merge, what it gives the phis."""


class Callers(Protocol):
    """What escape analysis asks about the calls under evaluation."""

    def is_in_recursion(self) -> bool: ...
    def values_of_callers(self) -> list[Value]: ...


class PythonCalls(Protocol):
    """How it makes the objects that machine code cannot."""

    def call_pure(self, function: Value, arguments: Sequence[Value], result: type | None = None) -> Op: ...
    def force(self, value: Derived) -> Value: ...


class Joins(Protocol):
    """Allocating may take branches, and joining them may allocate. `merges` is the other half."""

    def merge(self, heap: Heap, outcomes: Outcomes) -> Value: ...
    def join_flat(self, heap: Heap, rows: Rows, layout: list[Phi]) -> list[Operand]: ...


class Heap:
    def __init__(
        self, ir: Emitter, speculations: Speculations, callers: Callers, python: PythonCalls, joins: Joins
    ) -> None:
        self.ir = ir
        self.speculations = speculations
        self.callers = callers
        self.python = python
        self.joins = joins
        self.virtual_objects = 0
        self.reads: list[tuple[Any, ...]] = []
        """All that has been taken from constants: each a value, and the function and arguments that gave it."""
        self.has_mutables = False
        """Whether any virtual object so far can be assigned to."""

    def join(self, outcomes: Outcomes) -> Value:
        """Makes the outcomes one path again, and gives their merged value."""
        return self.joins.merge(self, outcomes)

    def join_operands(self, rows: Rows, layout: list[Phi]) -> list[Operand]:
        return self.joins.join_flat(self, rows, layout)

    def each(self, value: Value, function: Callable[[Value], T]) -> T:
        """`function(value)`, taken option by option if the value is a choice."""
        value = self.ir.simplify(value)
        return cast(T, self.join(self.ir.cases(value, function))) if type(value) is Choice else function(value)

    def identity_of(self, virtual: Virtual, path: Path | None = None) -> Value:
        return outermost_path(path or self.ir.path, virtual.block.depth).made.get(virtual, virtual.identity)

    def is_unmade(self, virtual: Virtual) -> bool:
        return self.ir.simplify(self.identity_of(virtual)) is None

    def view_of(self, virtual: Virtual, path: Path | None = None) -> tuple[Value, ...] | None:
        """Its fields as a path has them, or None if it is dead there."""
        return (path or self.ir.path).stored.get(virtual, virtual.fields)

    def fields_of(self, virtual: Virtual, path: Path | None = None) -> tuple[Value, ...]:
        return self.view_of(virtual, path) or ()

    def store_virtually(self, virtual: Virtual, index: int, value: Value) -> None:
        """This is no side effect: an earlier snapshot has the object as it was."""
        fields = self.fields_of(virtual)
        self.ir.path.stored = {**self.ir.path.stored, virtual: (*fields[:index], value, *fields[index + 1 :])}

    def field_stamp(self, owner: type[Record], field: Field) -> Stamp | None:
        lattice, declared = self.ir.lattice, field.declared
        if declared == "IntArray" or declared == "FloatArray":
            return lattice.array(array, lattice.int if declared == "IntArray" else lattice.float)
        if declared == "Count":
            return lattice.integer(0, LONGEST)
        cls = _DECLARED_CLASSES.get(declared, declared)
        if isinstance(cls, type) and (cls in (list, str, tuple) or is_record(cls)):
            return lattice.exactly(cls)
        return self.ir.stored if field.kind is object and not owner.is_only_returned else None

    def read_field(self, record: Value, cls: type[Record], index: int) -> Value:
        """A field of a record that is known to be of exactly this class."""
        field = cls.layout[index]
        if type(record) is Virtual:
            if not field.mutable:
                return record.fields[index]
            if self.is_unmade(record):
                return self.fields_of(record)[index]
            record = self.reference(record)
        if not field.mutable:
            if type(record) is not Op:
                return self.constant_part(record, field.name)
            return self.ir.invariant("load", record, field.kind, self.field_stamp(cls, field), field, safe=cls)
        if (known := self.recall(("contents", field, id(record)), field)) is not UNKNOWN:
            return known
        loaded = self.ir.emit("load", (record,), field.kind, self.field_stamp(cls, field), field)
        self.note_contents(record, field, loaded)
        return loaded

    def constant_part(self, owner: object, name: str) -> Value:
        """An attribute of a constant, or `UNKNOWN` if it has none of that name."""
        if (value := getattr(owner, name, UNKNOWN)) is not UNKNOWN:
            self.reads.append((value, getattr, owner, name))
        return value

    def note_contents(self, record: Value, field: Field, value: Value) -> None:
        self.remember(("contents", field, id(record)), field, value, record)

    def remember(self, key: Value, place: Field | str, value: Value, held: Value) -> None:
        """Until the next call, loop header, or change to `place` in any record. `held` has ids that are in the key."""
        facts = self.ir.path.facts
        facts[key] = _Contents((facts.get("epoch"), facts.get(place), value, held))

    def recall(self, key: Value, place: Field | str) -> Value:
        facts = self.ir.path.facts
        known = facts.get(key)
        return known[2] if known and known[0] is facts.get("epoch") and known[1] is facts.get(place) else UNKNOWN

    def forget_contents(self, place: Field | str = "epoch") -> None:
        self.ir.path.facts[place] = object()

    def new_record(self, cls: type[Record], values: tuple[Value, ...]) -> Value:
        """The values are already of their fields' kinds."""
        if not values:
            return cls.sole if type(cls.sole) is cls else self.python.call_pure(cls, ())
        virtual = Virtual(cls, values, self.ir.path.block)
        self.virtual_objects += 1
        self.has_mutables |= cls.may_stay_virtual
        if self.ir.options.escape_analysis and (cls.may_stay_virtual or not any(field.mutable for field in cls.layout)):
            return virtual
        record = self._allocate(virtual)
        for field, value in zip(cls.layout, values, strict=True):
            if not field.mutable and field.kind is not object:
                self.ir.path.facts["load", field, record] = value
        return record

    def reference(self, value: Value) -> Operand:
        """The value as a real object: an op of kind `object`, or a constant."""
        value = self.ir.simplify(value)
        if type(value) is Op:
            return value if value.kind is object else self._box(value)
        if type(value) is Virtual:
            return self._materialize(value)
        if type(value) is Choice:
            return self.join_references(self.ir.cases(value, self.reference))
        if type(value) is Derived:
            return self.reference(self.python.force(value))
        if type(value) is tuple and not is_constant(value):
            key = ("tuple", id(value))
            if key not in self.ir.path.facts:
                items = tuple([self.reference(item) for item in value])
                self.ir.path.facts[key] = _Contents(
                    (self.ir.emit("tuple", items, object, self.ir.lattice.exactly(tuple)), value)
                )
            return self.ir.path.facts[key][0]
        return value

    def join_references(self, outcomes: Outcomes, if_defined: Stamp | None = None) -> Value:
        """`if_defined` is the stamp of a reference that some of the outcomes leave undefined."""
        stamp = if_defined or self.ir.lattice.empty
        for self.ir.path, value in outcomes if if_defined is None else ():  # noqa: B020
            stamp = self.ir.lattice.meet(
                stamp, self.ir.stamp_of(value) if type(value) is Op else self.ir.lattice.exactly(type(value))
            )
        rows: Rows = [(path, [value]) for path, value in outcomes]
        return self.join_operands(rows, [Phi(object, stamp, if_defined is not None)])[0]

    def _box(self, scalar: Op) -> Value:
        if ("boxed", scalar) in self.ir.path.facts:
            return self.ir.path.facts["boxed", scalar]
        assert isinstance(scalar.kind, type)
        name: Opcode = "bool_object" if scalar.kind is bool else "box"
        boxed = self.ir.pure(name, (scalar,), object, self.ir.lattice.exactly(scalar.kind))
        self.ir.path.facts["unboxed", boxed] = scalar
        return boxed

    def _materialize(self, virtual: Virtual) -> Value:
        """Allocates an object, once. One that is older than a loop is allocated before it."""
        inner = self.ir.path
        self.ir.path = home = outermost_path(inner, virtual.block.depth)
        identity = self.ir.simplify(self.identity_of(virtual))
        if identity is None or isinstance(identity, Virtual | Choice):
            if home is not inner and not (self._is_plain(virtual) and self.ir.surely_exists(virtual)):
                raise EscapesInLoop(virtual)
            cases = self.ir.cases(identity, lambda one: self._allocate(virtual) if one is None else self.reference(one))
            identity = self.join_references(cases)
            self.ir.path.made = {**self.ir.path.made, virtual: identity}
        if home is not inner:
            self.ir.path = inner
        return identity

    def materialize_if_it_exists(self, virtual: Virtual, conditions: Existence) -> Value:
        if not conditions:
            return self.reference(virtual)
        outcomes = self.ir.either(
            self.ir.has_key(*conditions[0]),
            lambda: self.materialize_if_it_exists(virtual, conditions[1:]),
            lambda: UNDEFINED,
        )
        real = self.join_references(outcomes, self.ir.lattice.exactly(virtual.cls))
        self.ir.path.made = {**self.ir.path.made, virtual: real}
        return real

    def _is_plain(self, value: Value) -> bool:
        """Whether materialising the value takes no branch, and the loop cannot have assigned to it."""
        value = self.ir.simplify(value)
        if type(value) is Virtual:
            identity = self.ir.simplify(self.identity_of(value))
            if identity is None:
                return not is_mutable(value) and self._is_plain(self.fields_of(value))
            return self._is_plain(identity)
        if type(value) is tuple:
            return all([self._is_plain(item) for item in value])
        return type(value) is not Choice and type(value) is not Derived

    def _allocate(self, virtual: Virtual) -> Value:
        cls, values = virtual.cls, self.fields_of(virtual)
        if not issubclass(cls, Record):
            return self.python.call_pure(guest_error, (cls, *values), cls)
        if cls.__basicsize__ > LARGEST_WORDS * 8:
            return self.python.call_pure(cls, values, cls)
        fields = list(zip(cls.layout, values, strict=True))
        operands = tuple([self.reference(value) if field.kind is object else value for field, value in fields])
        record = self.ir.emit("allocate", operands, object, self.ir.lattice.exactly(cls), cls)
        for field, value in fields:
            if field.mutable:
                self.note_contents(record, field, value)
        return record

    @overload
    def unbox(self, value: Value, kind: type[bool], *speculations: Speculation | None) -> Condition: ...
    @overload
    def unbox(self, value: Value, kind: type[int], *speculations: Speculation | None) -> Integer: ...
    @overload
    def unbox(self, value: Value, kind: type, *speculations: Speculation | None) -> Double: ...
    def unbox(self, value: Value, kind: type, *speculations: Speculation | None) -> Value:
        """The value unboxed, on the speculation that it is of this kind."""
        ir = self.ir
        value = ir.simplify(value)
        if scalar_kind(value) is kind:
            return value
        if type(value) is Choice:
            return self.each(value, lambda option: self.unbox(option, kind, *speculations))
        if not isinstance(value, Op) or value.kind is not object:
            ir.deoptimize(f"not a plain {kind.__name__}", *speculations)
        ir.guard(ir.has_key(value, frozenset((kind,))), f"not {kind.__name__}", *speculations)
        if ("unboxed", value) in ir.path.facts:
            return ir.simplify(ir.path.facts["unboxed", value])
        scalar: Operand
        if kind is int:
            fits, scalar = self.try_word(value)
            hoisting = self.speculations.on(("hoisted", "fits a word"))
            ir.guard_early(fits, "a big integer", hoisting, *speculations, self.speculations.on_words())
        else:
            scalar = ir.invariant("unbox_float" if kind is float else "unbox_bool", value, kind, safe=kind)
        if type(scalar) is Op:
            self.ir.path.facts["boxed", scalar] = value
        self.ir.path.facts["unboxed", value] = scalar
        return scalar

    def try_word(self, value: Value) -> tuple[Condition, Integer]:
        """For a value known to be an `int`: whether it fits 64 bits and, if so, those bits."""
        value = self.ir.simplify(value)
        if type(value) is Choice:
            return self.each(value, self.try_word)
        if scalar_kind(value) is int:
            return True, cast(Integer, value)
        if type(value) is not Op:
            return False, 0
        if ("unboxed", value) in self.ir.path.facts:
            return True, self.ir.path.facts["unboxed", value]
        pair = self.ir.invariant("unbox_int", value, PAIR, safe=int)
        return self.ir.invariant("succeeded", pair, bool), self.ir.invariant("word", pair, int)


class _Contents(tuple):
    """A fact that holds abstract values, and so is compared by identity."""

    __eq__, __hash__ = object.__eq__, object.__hash__


class EscapesInLoop(Exception):
    """An object from before a loop must be materialised there, which takes branches: the loop is to start again."""

    def __init__(self, virtual: Virtual) -> None:
        self.virtual = virtual
