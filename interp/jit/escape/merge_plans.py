"""How values cross joins and loop headers without being made real.

A `Slot` plans how one variable crosses a merge. If every path brings the same value, that is all. Otherwise
the slot has a case for each shape that arrives: an unboxed number, a reference, a constant, or the parts of
a tuple or virtual object, which are slots in turn. The merged value is a choice among the cases, so tests and
field reads see through the merge, however deeply merges nest, and an object is allocated only where it escapes.

A loop header keeps its slots from pass to pass, and they only ever widen, until the back edges fit.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from interp.framework.records import Record
from interp.jit.escape import materialization, reach
from interp.jit.escape.heap import LONGEST, SCALARS, Heap, has_identity, is_record, scalar_kind
from interp.jit.escape.mutables import holds_mutable
from interp.jit.ir.emitter import Outcomes
from interp.jit.ir.paths import Path
from interp.jit.ir.ssa import SELECTOR, UNDEFINED, Block, Op
from interp.jit.ir.stamps import MAX, MIN
from interp.jit.ir.values import (
    NOT_OLD,
    Choice,
    Derived,
    Virtual,
    is_constant,
    is_mutable,
    key_of,
    parts_of,
    same,
    within,
)

_UNSET: Any = object()


class Slot:
    __slots__ = ("cases", "is_count", "is_identity", "least", "opaque", "only", "seen", "varies")

    def __init__(self, is_identity: bool = False) -> None:
        self.only: Any = _UNSET
        self.varies = False
        self.opaque = False
        """Records are made real before they cross."""
        self.least: int | None = None
        """If set, the slot is expected to vary, and its integers to go as low as this."""
        self.is_identity = is_identity
        self.is_count = False
        """It is a field that is declared to hold a length or an index."""
        self.cases: dict[Any, Any] = {}
        """A stamp for a kind; a `Fixed` for a constant; a list of slots for a shape with parts."""
        self.seen: Any = _UNSET
        """The value that the loop's body was last given."""

    def forget(self) -> None:
        """Drops what named values of an earlier evaluation of the loop, and keeps the shapes as a head start."""
        self.only = self.seen = _UNSET
        for key, case in list(self.cases.items()):
            if type(case) is list:
                for part in case:
                    part.forget()
            elif type(case) is Fixed and not is_constant(case.value):
                del self.cases[key]

    def expect(self, length: int, index: int) -> Slot:
        """The slot for one item of a tuple, which will not be the same each time."""
        self.varies = True
        return self.cases.setdefault((tuple, length), [Slot() for _ in range(length)])[index]

    def has_been_seen(self) -> bool:
        return self.seen is not _UNSET

    def is_planned(self) -> bool:
        for key, case in list(self.cases.items()):
            if type(case) is list and not all([part.is_planned() for part in case]):
                del self.cases[key]
        return bool(self.cases) if self.varies else self.only is not _UNSET


class Fixed:
    __slots__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value = value


class Merge:
    """One merge. Values defined no deeper than `depth` in the dominator tree need no phi."""

    def __init__(self, heap: Heap, depth: int, entry: Path | None = None, name: Any = None) -> None:
        self.heap = heap
        self.depth = depth
        self.entry = entry
        """For a loop header, the path into the loop."""
        self.name = name
        self.changed = False
        self.bounds: list[Op] = []
        self.fresh_bounds = True
        self.may_grow = True
        """A loop's variables may still gain shapes that lead to mutable objects."""

    def is_old(self, value: Any) -> bool:
        cls = type(value)
        if cls is tuple:
            return all([self.is_old(item) for item in value])
        if cls is Derived:
            return self.is_old(value.subject)
        return cls not in (Op, Virtual, Choice) or value.block.depth <= self.depth

    def separate_shared(self, path: Path, values: Any) -> Path:
        """Allocates each new object that the values reach twice, since copying it into two slots would split it."""
        self.heap.path = path
        for value in reach.shared_within(self.heap, values, self.depth):
            self._make_real_within(value, values)
        return self.heap.path

    def _make_real_within(self, wanted: Virtual, value: Any) -> None:
        """Goes through the choices that lead to an object, as its fields mean nothing on other paths."""
        heap, cls = self.heap, type(value)
        if value is wanted:
            heap.reference(value)
        elif cls is not Choice:
            for part in reach.held_by(heap, value):
                self._make_real_within(wanted, part)
        elif wanted in reach.reachable(heap, value):
            heap.join(heap.cases(value, lambda option: self._make_real_within(wanted, option)))

    # Planning

    def plan(self, slot: Slot, samples: Outcomes, level: int = 0) -> None:
        if slot.least is not None and type(samples[0][1]) is not Choice:
            slot.varies |= scalar_kind(samples[0][1]) is not object or type(samples[0][1]) is Virtual
        if not slot.varies:
            first = samples[0][1] if slot.only is _UNSET else slot.only
            if all([same(value, first) for _, value in samples]) and self.is_old(first):
                slot.only = first
                return
            slot.varies = self.changed = True
        leaves = [(path, leaf, leaf is value) for path, value in samples for leaf in self._leaves(slot, path, value)]
        is_spine = self.heap.has_mutables and any(holds_mutable(self.heap, path, leaf) for path, leaf, _ in leaves)
        if not (slot.opaque or slot.is_identity) and materialization.is_better_real(
            self, slot, leaves, level, is_spine
        ):
            self._make_opaque(slot)
        if self.entry is not None and not slot.is_identity and leaves:
            leaves = self._fit_entry(slot, leaves)
        shapes: dict[Any, Outcomes] = {}
        for path, leaf, _ in leaves:
            shapes.setdefault(self._key(slot, leaf), []).append((path, leaf))
        if not slot.is_identity:
            self._fold_constants(slot, shapes)
        for key, group in shapes.items():
            self.changed |= key not in slot.cases
            if key in SCALARS or key is object:
                self._plan_stamp(slot, key, group)
            elif key[0] is Fixed:
                slot.cases.setdefault(key, Fixed(group[0][1]))
            else:
                self._plan_parts(slot, key, group, level - is_spine)

    def _leaves(self, slot: Slot, path: Path, value: Any) -> list[Any]:
        self.heap.path = path
        found = []
        for leaf in self.heap.leaves(value):
            inner = self._seen_through(slot, leaf)
            found += [leaf] if inner is leaf else self._leaves(slot, path, inner)
        return found

    def _seen_through(self, slot: Slot, leaf: Any) -> Any:
        """What crosses in a leaf's place: a real object if it has become one, or its identity if only that counts."""
        if type(leaf) is Virtual:
            identity = self.heap.identity_of(leaf)
            if slot.is_identity:
                return leaf if self.is_old(leaf) else identity
            return identity if type(identity) is Op and identity is not leaf.identity else leaf
        if type(leaf) is Op and not slot.is_identity:
            return self.heap.simplify(self.heap.path.facts.get(("unboxed", leaf), leaf))
        return leaf

    def _enters(self, path: Path) -> bool:
        return path is self.entry

    def _fit_entry(self, slot: Slot, leaves: list[Any]) -> list[Any]:
        """Gives a real object that enters a loop the one shape that goes round it, on speculation if need be."""
        path, leaf, is_whole = leaves[0]
        if not self._enters(path) or not is_whole or object in slot.cases or slot.opaque:
            return leaves
        if not (type(leaf) is Op and leaf.kind is object) and not is_record(type(leaf)):
            return leaves
        keys = {self._key(slot, other) for _, other, _ in leaves[1:] if other is not leaf} | slot.cases.keys()
        if len(keys) != 1 or ("entry", self.name) in self.heap.lessons:
            return leaves
        (key,) = keys
        cls = key if key in SCALARS else key[1] if key is not object and key[0] is Virtual else None
        if (cls is int and self.heap.general_lesson() is None) or getattr(cls, "may_stay_virtual", False):
            return leaves
        self.heap.path = path
        possible = self.heap.classes_of(leaf)
        if cls is None or not (cls in SCALARS or is_record(cls)) or (possible is not None and cls not in possible):
            return leaves
        fitted = self._convert(leaf, key)
        return [(at, fitted if other is leaf else other, whole) for at, other, whole in leaves]

    def _convert(self, leaf: Any, key: Any) -> Any:
        heap, lesson = self.heap, (self.heap.lessons, ("entry", self.name))
        if key in SCALARS:
            return heap.unbox(leaf, key, lesson)
        cls = key[1]
        if type(leaf) is Op:
            heap.guard(heap.has_key(leaf, frozenset((cls,))), "the loop starts with another class", lesson)
        fields = tuple([heap.read_field(leaf, cls, index) for index in range(len(cls.layout))])
        return Virtual(cls, fields, NOT_OLD, leaf)

    def _make_opaque(self, slot: Slot) -> None:
        slot.opaque = self.changed = True
        for key in [key for key in slot.cases if type(key) is tuple and key[0] is Virtual]:
            if issubclass(key[1], Record):
                del slot.cases[key]

    def _key(self, slot: Slot, leaf: Any) -> Any:
        cls = type(leaf)
        if cls is Op:
            return leaf.kind
        if cls is Virtual and not slot.is_identity:
            if slot.opaque and issubclass(leaf.cls, Record):
                return object
            if not (is_mutable(leaf) and self.is_old(leaf)):  # a copy would not see what is assigned to that
                return (Virtual, leaf.cls)
        if cls is tuple:
            return (tuple, len(leaf))
        if cls is Derived:
            return (Derived, leaf.function)
        return cls if scalar_kind(leaf) is not object else (Fixed, key_of(leaf))

    def _fold_constants(self, slot: Slot, shapes: dict[Any, Outcomes]) -> None:
        """Plain data joins a reference that is there anyway. Nodes and the like stay constants."""
        known = {key: case.value for key, case in slot.cases.items() if type(case) is Fixed}
        known.update({key: group[0][1] for key, group in shapes.items() if type(key) is tuple and key[0] is Fixed})
        data = [key for key, value in known.items() if value is None or isinstance(value, Record | str | int | list)]
        if object in shapes or object in slot.cases or len(data) > materialization.MOST_SHAPES:
            for key in data:
                self.changed |= slot.cases.pop(key, None) is not None
                shapes.setdefault(object, []).extend(shapes.pop(key, []) or [(self.heap.path, known[key])])

    def _plan_stamp(self, slot: Slot, kind: type, group: Outcomes) -> None:
        heap, lattice = self.heap, self.heap.lattice
        met = lattice.empty
        for path, leaf in group:
            heap.path = path
            met = lattice.meet(met, heap.stamp_of(leaf))
        old = slot.cases.get(kind)
        if kind is int:
            candidates = [bound for bound in met.below if self.is_old(bound)]
            if self.entry is not None:
                candidates = self.bounds if old is None or self.fresh_bounds else list(old.below)
            below = frozenset([bound for bound in candidates if all([self._is_below(*one, bound) for one in group])])
            met = lattice.integer(met.low, met.high, below)
            if self.entry is not None:
                start = old or lattice.integer(*self._range_at_entry(group, met))
                if slot.least is not None and old is None:
                    start = lattice.integer(slot.least if start.low >= slot.least else MIN, MAX)
                met = lattice.widen(lattice.integer(start.low, start.high, below), met)
            if slot.is_count:
                met = lattice.integer(max(met.low, 0), min(met.high, LONGEST), met.below)
        elif old is not None:
            met = lattice.meet(old, met)
        elif self.entry is not None and kind is object and met.classes is not None and len(met.classes) > 1:
            met = lattice.meet(met, heap.ordinary)  # more classes tend to turn up in each pass
        self.changed |= met is not old
        slot.cases[kind] = met

    def _range_at_entry(self, group: Outcomes, met: Any) -> tuple[int, int]:
        self.heap.path = group[0][0]
        stamp = self.heap.stamp_of(group[0][1]) if self._enters(group[0][0]) else met
        return stamp.low, stamp.high

    def _is_below(self, path: Path, value: Any, bound: Op) -> bool:
        self.heap.path = path
        return self.heap.is_below(value, bound)

    def _plan_parts(self, slot: Slot, key: Any, group: Outcomes, level: int) -> None:
        count = len(parts_of(group[0][1]))
        tracked = key[0] is Virtual and has_identity(key[1])
        nested = tracked or (key[0] is Virtual and key[1].__dict__.get("code") is not None)
        if key not in slot.cases:
            slot.cases[key] = [Slot() for _ in range(count)] + [Slot(True)] * tracked
            for part in slot.cases[key][:count]:
                part.least = slot.least
            for part, field in zip(slot.cases[key], getattr(key[1], "layout", ()), strict=False):
                part.is_count = field.declared == "Count"
            if slot.seen is not _UNSET and self._key(slot, slot.seen) == key:
                for part, seen in zip(slot.cases[key], parts_of(slot.seen), strict=False):
                    part.seen = seen
        parts = slot.cases[key]
        for index in range(count):
            self.plan(parts[index], [(path, self._parts(path, leaf)[index]) for path, leaf in group], level + nested)
        if tracked:
            self.plan(parts[-1], [(path, self._identity(path, leaf)) for path, leaf in group])

    def _parts(self, path: Path, value: Any) -> tuple[Any, ...]:
        return self.heap.fields_of(value, path) if type(value) is Virtual else parts_of(value)

    def _identity(self, path: Path, virtual: Virtual) -> Any:
        return virtual if self.is_old(virtual) else self.heap.identity_of(virtual, path)

    # Crossing

    def layout(self, slot: Slot, nullable: bool = False) -> Iterator[tuple[Any, Any, bool]]:
        """The kind and stamp of each phi that a slot needs, and whether it may be undefined."""
        if not slot.varies:
            return
        if len(slot.cases) > 1:
            yield SELECTOR, self.heap.lattice.make(frozenset(range(len(slot.cases)))), nullable
            nullable = True
        for key, case in slot.cases.items():
            if type(case) is list:
                for part in case:
                    yield from self.layout(part, nullable)
            elif type(case) is not Fixed:
                yield key, case, nullable

    def operands(self, slot: Slot, value: Any) -> list[Any]:
        """What the current path gives each of the slot's phis."""
        heap = self.heap
        if not slot.varies:
            return []
        if type(value) is Choice:
            outcomes = heap.cases(value, lambda option: self.operands(slot, option))
            return heap.join_operands(outcomes, list(self.layout(slot, True)))
        if (inner := self._seen_through(slot, value)) is not value and (
            type(value) is not Virtual or slot.is_identity or object in slot.cases
        ):
            if type(value) is not Op or self._key(slot, inner) in slot.cases or object not in slot.cases:
                return self.operands(slot, inner)
        key = self._key(slot, value)
        if key not in slot.cases:
            if object in slot.cases:
                key = object
            else:
                key = self._case_for(slot, value)
                value = self._convert(value, key)
        found: list[Any] = [list(slot.cases).index(key)] if len(slot.cases) > 1 else []
        for other, case in slot.cases.items():
            if other != key:
                found += [UNDEFINED for _ in self.layout(_slot_of(other, case))]
            elif type(case) is list:
                parts = self._parts(heap.path, value)
                for part, item in zip(case, parts, strict=False):
                    found += self.operands(part, item)
                if len(case) > len(parts):
                    found += self.operands(case[-1], self._identity(heap.path, value))
            elif type(case) is not Fixed:
                found.append(heap.reference(value) if key is object else value)
        return found

    def _case_for(self, slot: Slot, value: Any) -> Any:
        cls = self.heap.class_of(value)
        key = cls if cls in SCALARS else (Virtual, cls)
        return key if key in slot.cases else next(iter(slot.cases))

    def build(self, slot: Slot, phis: Iterator[Any], block: Block) -> Any:
        """The merged value."""
        if not slot.varies:
            slot.seen = slot.only
            return slot.only
        selector = next(phis) if len(slot.cases) > 1 else None
        options = []
        for key, case in slot.cases.items():
            if type(case) is not list:
                options.append(case.value if type(case) is Fixed else next(phis))
                continue
            parts = [self.build(part, phis, block) for part in case]
            if key[0] is Virtual:
                identity = parts.pop() if has_identity(key[1]) else None
                options.append(Virtual(key[1], tuple(parts), block, identity))
            else:
                options.append(tuple(parts) if key[0] is tuple else Derived(key[1], parts[0]))
        slot.seen = options[0] if selector is None else _choice(selector, options, block)
        for keys, option in slot.seen.options if selector is not None else ():
            for part in within(option):
                if part.block is block and not (type(part) is Op and part.name != "phi"):
                    part.exists_if = ((slot.seen.subject, keys), *part.exists_if)
        return slot.seen


def integers_in(value: Any) -> list[Op]:
    """The unknown integers among a loop's variables at its entry: its counters may stay below them."""
    if type(value) is tuple or (type(value) is Virtual and not has_identity(value.cls)):
        return [found for part in parts_of(value) for found in integers_in(part)]
    return [value] if type(value) is Op and value.kind is int else []


def _choice(selector: Any, options: list[Any], block: Block) -> Any:
    if type(selector) is not tuple:
        return Choice(selector, [(frozenset((at,)), option) for at, option in enumerate(options)], block)
    shared, numbers = selector
    keys = [frozenset([edge for edge, number in enumerate(numbers) if number == at]) for at in range(len(options))]
    return Choice(shared, [pair for pair in zip(keys, options, strict=True) if pair[0]], block)


def _slot_of(key: Any, case: Any) -> Slot:
    slot = Slot()
    slot.varies, slot.cases = True, {key: case}
    return slot
