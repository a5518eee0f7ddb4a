"""Between virtual and real: reading fields, boxing and unboxing, and allocating what escapes."""

from __future__ import annotations

from array import array
from collections.abc import Callable
from typing import Any

from interp.framework.records import LARGEST_WORDS, Field, Record, kind_of
from interp.jit.ir.emitter import UNKNOWN, Emitter, Outcomes
from interp.jit.ir.paths import Path, outermost_path
from interp.jit.ir.ssa import PAIR, UNDEFINED, Conditions, Dynamic, Op
from interp.jit.ir.stamps import Stamp
from interp.jit.ir.values import Choice, Derived, Virtual, is_constant
from interp.jit.runtime.callouts import guest_error

SCALARS = (int, float, bool)
LONGEST = 1 << 48
"""No array or text is longer."""

_DECLARED_CLASSES: dict[Any, Any] = {"ObjectArray": list, "str": str, "tuple": tuple}


def is_record(cls: Any) -> bool:
    return isinstance(cls, type) and issubclass(cls, Record) and "layout" in cls.__dict__


def has_identity(cls: Any) -> bool:
    return issubclass(cls, Record) and cls.has_identity


def scalar_kind(value: Any) -> Any:
    """`int`, `float` or `bool` for a value that is at hand unboxed; otherwise `object`."""
    if type(value) is Op:
        return value.kind
    return object if isinstance(value, Dynamic) else kind_of(value)


class Heap(Emitter):
    virtual_objects = 0
    has_mutables = False
    """Whether any virtual object so far can be assigned to."""

    def join(self, outcomes: Outcomes) -> Any:
        """Makes the outcomes one path again, and gives their merged value."""
        raise NotImplementedError

    def join_operands(self, outcomes: Outcomes, layout: list[tuple[Any, Any, bool]]) -> list[Any]:
        """The same for lists of operands, by plain phis, each of a kind and stamp, and perhaps undefined."""
        raise NotImplementedError

    def general_lesson(self) -> Any:
        raise NotImplementedError

    def is_in_recursion(self) -> bool:
        raise NotImplementedError

    def values_of_callers(self) -> list[Any]:
        raise NotImplementedError

    def call_pure(self, function: Any, arguments: Any, result: Any = None) -> Any:
        raise NotImplementedError

    def force(self, value: Derived) -> Any:
        raise NotImplementedError

    def each(self, value: Any, function: Callable[[Any], Any]) -> Any:
        """`function(value)`, taken option by option if the value is a choice."""
        value = self.simplify(value)
        return self.join(self.cases(value, function)) if type(value) is Choice else function(value)

    def identity_of(self, virtual: Virtual, path: Path | None = None) -> Any:
        return outermost_path(path or self.path, virtual.block.depth).made.get(virtual, virtual.identity)

    def is_unmade(self, value: Any) -> bool:
        return type(value) is Virtual and self.simplify(self.identity_of(value)) is None

    def fields_of(self, virtual: Virtual, path: Path | None = None) -> tuple[Any, ...]:
        return (path or self.path).stored.get(virtual, virtual.fields)

    def store_virtually(self, virtual: Virtual, index: int, value: Any) -> None:
        """This is no side effect: an earlier snapshot has the object as it was."""
        fields = self.fields_of(virtual)
        self.path.stored = {**self.path.stored, virtual: (*fields[:index], value, *fields[index + 1 :])}

    def field_stamp(self, owner: type[Record], field: Field) -> Stamp | None:
        lattice, declared = self.lattice, field.declared
        if declared == "IntArray" or declared == "FloatArray":
            return lattice.array(array, lattice.int if declared == "IntArray" else lattice.float)
        if declared == "Count":
            return lattice.integer(0, LONGEST)
        cls = _DECLARED_CLASSES.get(declared, declared)
        if cls in (list, str, tuple) or is_record(cls):
            return lattice.exactly(cls)
        return self.stored if field.kind is object and not owner.is_only_returned else None

    def read_field(self, record: Any, cls: Any, index: int) -> Any:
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
                return getattr(record, field.name)
            return self.invariant("load", record, field.kind, self.field_stamp(cls, field), field, safe=cls)
        if (known := self.recall(("contents", field, id(record)), field)) is not UNKNOWN:
            return known
        loaded = self.emit("load", (record,), field.kind, self.field_stamp(cls, field), field)
        self.note_contents(record, field, loaded)
        return loaded

    def note_contents(self, record: Any, field: Field, value: Any) -> None:
        self.remember(("contents", field, id(record)), field, value, record)

    def remember(self, key: Any, place: Field | str, value: Any, held: Any) -> None:
        """Until the next call, loop header, or change to `place` in any record. `held` has ids that are in the key."""
        facts = self.path.facts
        facts[key] = _Contents((facts.get("epoch"), facts.get(place), value, held))

    def recall(self, key: Any, place: Field | str) -> Any:
        facts = self.path.facts
        known = facts.get(key)
        return known[2] if known and known[0] is facts.get("epoch") and known[1] is facts.get(place) else UNKNOWN

    def forget_contents(self, place: Field | str = "epoch") -> None:
        self.path.facts[place] = object()

    def new_record(self, cls: Any, values: tuple[Any, ...]) -> Any:
        """The values are already of their fields' kinds."""
        if not values:
            return cls.sole if type(cls.sole) is cls else self.call_pure(cls, ())
        virtual = Virtual(cls, values, self.path.block)
        self.virtual_objects += 1
        self.has_mutables |= cls.may_stay_virtual
        if self.options.escape_analysis and (cls.may_stay_virtual or not any(field.mutable for field in cls.layout)):
            return virtual
        record = self._allocate(virtual)
        for field, value in zip(cls.layout, values, strict=True):
            if not field.mutable and field.kind is not object:
                self.path.facts["load", field, record] = value
        return record

    def reference(self, value: Any) -> Any:
        """The value as a real object: an op of kind `object`, or a constant."""
        value = self.simplify(value)
        cls = type(value)
        if cls is Op:
            return value if value.kind is object else self._box(value)
        if cls is Virtual:
            return self._materialize(value)
        if cls is Choice:
            return self.join_references(self.cases(value, self.reference))
        if cls is Derived:
            return self.reference(self.force(value))
        if cls is tuple and not is_constant(value):
            key = ("tuple", id(value))
            if key not in self.path.facts:
                items = tuple([self.reference(item) for item in value])
                self.path.facts[key] = _Contents(
                    (self.emit("tuple", items, object, self.lattice.exactly(tuple)), value)
                )
            return self.path.facts[key][0]
        return value

    def join_references(self, outcomes: Outcomes, if_defined: Stamp | None = None) -> Any:
        """`if_defined` is the stamp of a reference that some of the outcomes leave undefined."""
        stamp = if_defined or self.lattice.empty
        for self.path, value in outcomes if if_defined is None else ():  # noqa: B020
            stamp = self.lattice.meet(
                stamp, self.stamp_of(value) if type(value) is Op else self.lattice.exactly(type(value))
            )
        rows = [(path, [value]) for path, value in outcomes]
        return self.join_operands(rows, [(object, stamp, if_defined is not None)])[0]

    def _box(self, scalar: Op) -> Any:
        if ("boxed", scalar) in self.path.facts:
            return self.path.facts["boxed", scalar]
        name = "bool_object" if scalar.kind is bool else "box"
        boxed = self.pure(name, (scalar,), object, self.lattice.exactly(scalar.kind))
        self.path.facts["unboxed", boxed] = scalar
        return boxed

    def _materialize(self, virtual: Virtual) -> Any:
        """Allocates an object, once. One that is older than a loop is allocated before it."""
        inner = self.path
        self.path = home = outermost_path(inner, virtual.block.depth)
        identity = self.simplify(self.identity_of(virtual))
        if identity is None or isinstance(identity, Virtual | Choice):
            if home is not inner and not (self._is_plain(virtual) and self.surely_exists(virtual)):
                raise EscapesInLoop(virtual)
            cases = self.cases(identity, lambda one: self._allocate(virtual) if one is None else self.reference(one))
            identity = self.join_references(cases)
            self.path.made = {**self.path.made, virtual: identity}
        if home is not inner:
            self.path = inner
        return identity

    def make_real_if_it_exists(self, virtual: Virtual, conditions: Conditions) -> Any:
        if not conditions:
            return self.reference(virtual)
        outcomes = self.either(
            self.has_key(*conditions[0]),
            lambda: self.make_real_if_it_exists(virtual, conditions[1:]),
            lambda: UNDEFINED,
        )
        real = self.join_references(outcomes, self.lattice.exactly(virtual.cls))
        self.path.made = {**self.path.made, virtual: real}
        return real

    def _is_plain(self, value: Any) -> bool:
        """Whether making the value real takes no branch."""
        value = self.simplify(value)
        if type(value) is Virtual:
            identity = self.simplify(self.identity_of(value))
            return self._is_plain(self.fields_of(value) if identity is None else identity)
        if type(value) is tuple:
            return all([self._is_plain(item) for item in value])
        return type(value) is not Choice and type(value) is not Derived

    def _allocate(self, virtual: Virtual) -> Any:
        cls, values = virtual.cls, self.fields_of(virtual)
        if not issubclass(cls, Record):
            return self.call_pure(guest_error, (cls, *values), cls)
        if cls.__basicsize__ > LARGEST_WORDS * 8:
            return self.call_pure(cls, values, cls)
        fields = list(zip(cls.layout, values, strict=True))
        operands = tuple([self.reference(value) if field.kind is object else value for field, value in fields])
        record = self.emit("allocate", operands, object, self.lattice.exactly(cls), cls)
        for field, value in fields:
            if field.mutable:
                self.note_contents(record, field, value)
        return record

    def unbox(self, value: Any, kind: type, lesson: Any = None) -> Any:
        """The value unboxed, on the speculation that it is of this kind."""
        value = self.simplify(value)
        if scalar_kind(value) is kind:
            return value
        if type(value) is Choice:
            return self.each(value, lambda option: self.unbox(option, kind, lesson))
        if type(value) is not Op or value.kind is not object:
            self.deoptimize(f"not a plain {kind.__name__}", lesson)
        self.guard(self.has_key(value, frozenset((kind,))), f"not {kind.__name__}", lesson)
        if ("unboxed", value) in self.path.facts:
            return self.simplify(self.path.facts["unboxed", value])
        if kind is int:
            fits, scalar = self.try_word(value)
            if_early = None if "early big integer" in self.lessons else (self.lessons, "early big integer")
            self.guard_early(fits, "a big integer", if_early, (lesson or ()) + (self.general_lesson() or ()))
        else:
            scalar = self.invariant("unbox_" + kind.__name__, value, kind, safe=kind)
        if type(scalar) is Op:
            self.path.facts["boxed", scalar] = value
        self.path.facts["unboxed", value] = scalar
        return scalar

    def try_word(self, value: Any) -> tuple[Any, Any]:
        """For a value known to be an `int`: whether it fits 64 bits and, if so, those bits."""
        value = self.simplify(value)
        if type(value) is Choice:
            return self.each(value, self.try_word)
        if scalar_kind(value) is int:
            return True, value
        if type(value) is not Op:
            return False, 0
        if ("unboxed", value) in self.path.facts:
            return True, self.path.facts["unboxed", value]
        pair = self.invariant("unbox_int", value, PAIR, safe=int)
        return self.invariant("succeeded", pair, bool), self.invariant("word", pair, int)


class _Contents(tuple):  # type: ignore[type-arg]
    """A fact that holds abstract values, and so is compared by identity."""

    __eq__, __hash__ = object.__eq__, object.__hash__


class EscapesInLoop(Exception):
    """An object from before a loop must be made real there, which takes branches: the loop is to start again."""

    def __init__(self, virtual: Virtual) -> None:
        self.virtual = virtual
