"""How values cross joins and loop headers without being materialised.

A `Plan` says how one variable crosses a merge. If every path brings the same value, that is all. Otherwise
the plan has a case for each shape that arrives: an unboxed number, a reference, a constant, or the parts of
a tuple or virtual object, which have plans in turn. The merged value is a choice among the cases, so tests and
field reads see through the merge, however deeply merges nest, and an object is allocated only where it escapes.

A loop header keeps its plans from pass to pass, and they only ever widen, until the back edges fit.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from interp.framework.records import Record
from interp.jit.escape import materialization, reach
from interp.jit.escape.heap import LONGEST, SCALARS, Heap, Phi, has_identity, is_record, scalar_kind
from interp.jit.escape.mutables import holds_mutable
from interp.jit.ir.kinds import SELECTOR
from interp.jit.ir.paths import Outcomes, Path
from interp.jit.ir.ssa import UNDEFINED, Block, Dynamic, Op, Operand
from interp.jit.ir.stamps import MAX, MIN, Stamp
from interp.jit.ir.values import (
    NOT_OLD,
    Choice,
    Derived,
    Value,
    Virtual,
    is_constant,
    is_mutable,
    key_of,
    parts_of,
    same,
    within,
)

Leaf = tuple[Path, Value, bool]
"""One option of what a path brings, and whether it is the only one."""

Shape = Any
"""A kind; or a pair of `Fixed`, `Virtual`, `Derived` or `tuple` with what tells those apart."""

_UNSET: Value = object()


class WayIn(NamedTuple):
    """In place of a selector of a plan's own: the merge's, and the case that each of its ways in brings."""

    selector: Op
    cases: list[Operand]


class Plan:
    __slots__ = ("cases", "is_count", "is_identity", "least", "materializes", "only", "seen", "varies")

    def __init__(self, is_identity: bool = False) -> None:
        self.only: Value = _UNSET
        self.varies = False
        self.materializes = False
        """Records are materialised before they cross."""
        self.least: int | None = None
        """If set, the plan is expected to vary, and its integers to go as low as this."""
        self.is_identity = is_identity
        self.is_count = False
        """It is a field that is declared to hold a length or an index."""
        self.cases: dict[Shape, Any] = {}
        """A stamp for a kind; a `Fixed` for a constant; a list of plans for a shape with parts."""
        self.seen: Value = _UNSET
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

    def expect(self, length: int, index: int) -> Plan:
        """The plan for one item of a tuple, which will not be the same each time."""
        self.varies = True
        return self.cases.setdefault((tuple, length), [Plan() for _ in range(length)])[index]

    def has_been_seen(self) -> bool:
        return self.seen is not _UNSET

    def is_planned(self) -> bool:
        for key, case in list(self.cases.items()):
            if type(case) is list and not all([part.is_planned() for part in case]):
                del self.cases[key]
        return bool(self.cases) if self.varies else self.only is not _UNSET


class Fixed:
    __slots__ = ("value",)

    def __init__(self, value: Value) -> None:
        self.value = value


class Merge:
    """One merge. Values defined no deeper than `depth` in the dominator tree need no phi."""

    def __init__(self, heap: Heap, depth: int, entry: Path | None = None, name: Value = None) -> None:
        self.heap = heap
        self.ir = heap.ir
        self.depth = depth
        self.entry = entry
        """For a loop header, the path into the loop."""
        self.name = name
        self.changed = False
        self.bounds: list[Op] = []
        self.fresh_bounds = True
        self.may_grow = True
        """A loop's variables may still gain shapes that lead to mutable objects."""

    def is_old(self, value: Value) -> bool:
        if type(value) is tuple:
            return all([self.is_old(item) for item in value])
        if type(value) is Derived:
            return self.is_old(value.subject)
        return not isinstance(value, Dynamic) or value.block.depth <= self.depth

    def separate_shared(self, path: Path, values: tuple[Value, ...]) -> Path:
        """Allocates each new object that the values reach twice, since copying it into two slots would split it."""
        self.ir.path = path
        for value in reach.shared_within(self.heap, values, self.depth):
            self._materialize_within(value, values)
        return self.ir.path

    def _materialize_within(self, wanted: Virtual, value: Value) -> None:
        """Goes through the choices that lead to an object, as its fields mean nothing on other paths."""
        heap = self.heap
        if value is wanted:
            heap.reference(value)
        elif type(value) is not Choice:
            for part in reach.held_by(heap, value):
                self._materialize_within(wanted, part)
        elif wanted in reach.reachable(heap, value):
            heap.join(heap.ir.cases(value, lambda option: self._materialize_within(wanted, option)))

    # Planning

    def plan(self, plan: Plan, samples: Outcomes, level: int = 0) -> None:
        if plan.least is not None and type(samples[0][1]) is not Choice:
            plan.varies |= scalar_kind(samples[0][1]) is not object or type(samples[0][1]) is Virtual
        if not plan.varies:
            first = samples[0][1] if plan.only is _UNSET else plan.only
            if all([same(value, first) for _, value in samples]) and self.is_old(first):
                plan.only = first
                return
            plan.varies = self.changed = True
        leaves = [(path, leaf, leaf is value) for path, value in samples for leaf in self._leaves(plan, path, value)]
        is_spine = self.heap.has_mutables and any(holds_mutable(self.heap, path, leaf) for path, leaf, _ in leaves)
        if not (plan.materializes or plan.is_identity) and materialization.should_materialize(
            self, plan, leaves, level, is_spine
        ):
            self._materialize_records(plan)
        if self.entry is not None and not plan.is_identity and leaves:
            leaves = self._fit_entry(plan, leaves)
        shapes: dict[Shape, Outcomes] = {}
        for path, leaf, _ in leaves:
            shapes.setdefault(self._key(plan, leaf), []).append((path, leaf))
        if not plan.is_identity:
            self._fold_constants(plan, shapes)
        for key, group in shapes.items():
            self.changed |= key not in plan.cases
            if key in SCALARS or key is object:
                self._plan_stamp(plan, key, group)
            elif key[0] is Fixed:
                plan.cases.setdefault(key, Fixed(group[0][1]))
            else:
                self._plan_parts(plan, key, group, level - is_spine)

    def _leaves(self, plan: Plan, path: Path, value: Value) -> list[Value]:
        self.ir.path = path
        found = []
        for leaf in self.ir.leaves(value):
            inner = self._seen_through(plan, leaf)
            found += [leaf] if inner is leaf else self._leaves(plan, path, inner)
        return found

    def _seen_through(self, plan: Plan, leaf: Value) -> Value:
        """What crosses in a leaf's place: a real object if it has become one, or its identity if only that counts."""
        if type(leaf) is Virtual:
            identity = self.heap.identity_of(leaf)
            if plan.is_identity:
                return leaf if self.is_old(leaf) else identity
            return identity if type(identity) is Op and identity is not leaf.identity else leaf
        if type(leaf) is Op and not plan.is_identity:
            return self.ir.simplify(self.ir.path.facts.get(("unboxed", leaf), leaf))
        return leaf

    def _enters(self, path: Path) -> bool:
        return path is self.entry

    def _fit_entry(self, plan: Plan, leaves: list[Leaf]) -> list[Leaf]:
        """Gives a real object that enters a loop the one shape that goes round it, on speculation if need be."""
        path, leaf, is_whole = leaves[0]
        if not self._enters(path) or not is_whole or object in plan.cases or plan.materializes:
            return leaves
        if not (type(leaf) is Op and leaf.kind is object) and not is_record(type(leaf)):
            return leaves
        keys = {self._key(plan, other) for _, other, _ in leaves[1:] if other is not leaf} | plan.cases.keys()
        if len(keys) != 1 or self.heap.speculations.on(("entry", self.name)) is None:
            return leaves
        (key,) = keys
        cls = key if key in SCALARS else key[1] if key is not object and key[0] is Virtual else None
        if (cls is int and self.heap.speculations.on_words() is None) or getattr(cls, "may_stay_virtual", False):
            return leaves
        self.ir.path = path
        possible = self.ir.classes_of(leaf)
        if cls is None or not (cls in SCALARS or is_record(cls)) or (possible is not None and cls not in possible):
            return leaves
        fitted = self._convert(leaf, key)
        return [(at, fitted if other is leaf else other, whole) for at, other, whole in leaves]

    def _convert(self, leaf: Value, key: Shape) -> Value:
        heap, speculation = self.heap, self.heap.speculations.on(("entry", self.name))
        if key in SCALARS:
            return heap.unbox(leaf, key, speculation)
        cls = key[1]
        if type(leaf) is Op:
            heap.ir.guard(heap.ir.has_key(leaf, frozenset((cls,))), "the loop starts with another class", speculation)
        fields = tuple([heap.read_field(leaf, cls, index) for index in range(len(cls.layout))])
        return Virtual(cls, fields, NOT_OLD, leaf)

    def _materialize_records(self, plan: Plan) -> None:
        plan.materializes = self.changed = True
        for key in [key for key in plan.cases if type(key) is tuple and key[0] is Virtual]:
            if issubclass(key[1], Record):
                del plan.cases[key]

    def _key(self, plan: Plan, leaf: Value) -> Shape:
        if type(leaf) is Op:
            return leaf.kind
        if type(leaf) is Virtual and not plan.is_identity:
            if plan.materializes and issubclass(leaf.cls, Record):
                return object
            if not (is_mutable(leaf) and self.is_old(leaf)):  # a copy would not see what is assigned to that
                return (Virtual, leaf.cls)
        if type(leaf) is tuple:
            return (tuple, len(leaf))
        if type(leaf) is Derived:
            return (Derived, leaf.function)
        return type(leaf) if scalar_kind(leaf) is not object else (Fixed, key_of(leaf))

    def _fold_constants(self, plan: Plan, shapes: dict[Shape, Outcomes]) -> None:
        """Plain data joins a reference that is there anyway. Nodes and the like stay constants."""
        known = {key: case.value for key, case in plan.cases.items() if type(case) is Fixed}
        known.update({key: group[0][1] for key, group in shapes.items() if type(key) is tuple and key[0] is Fixed})
        data = [key for key, value in known.items() if value is None or isinstance(value, Record | str | int | list)]
        if object in shapes or object in plan.cases or len(data) > materialization.MOST_SHAPES:
            for key in data:
                self.changed |= plan.cases.pop(key, None) is not None
                shapes.setdefault(object, []).extend(shapes.pop(key, []) or [(self.ir.path, known[key])])

    def _plan_stamp(self, plan: Plan, kind: type, group: Outcomes) -> None:
        heap, lattice = self.heap, self.ir.lattice
        met = lattice.empty
        for path, leaf in group:
            heap.ir.path = path
            met = lattice.meet(met, heap.ir.stamp_of(leaf))
        old = plan.cases.get(kind)
        if kind is int:
            candidates = [bound for bound in met.below if self.is_old(bound)]
            if self.entry is not None:
                candidates = self.bounds if old is None or self.fresh_bounds else list(old.below)
            below = frozenset([bound for bound in candidates if all([self._is_below(*one, bound) for one in group])])
            met = lattice.integer(met.low, met.high, below)
            if self.entry is not None:
                start = old or lattice.integer(*self._range_at_entry(group, met))
                if plan.least is not None and old is None:
                    start = lattice.integer(plan.least if start.low >= plan.least else MIN, MAX)
                met = lattice.widen(lattice.integer(start.low, start.high, below), met)
            if plan.is_count:
                met = lattice.integer(max(met.low, 0), min(met.high, LONGEST), met.below)
        elif old is not None:
            met = lattice.meet(old, met)
        elif self.entry is not None and kind is object and met.classes is not None and len(met.classes) > 1:
            met = lattice.meet(met, heap.ir.ordinary)  # more classes tend to turn up in each pass
        self.changed |= met is not old
        plan.cases[kind] = met

    def _range_at_entry(self, group: Outcomes, met: Stamp) -> tuple[int, int]:
        self.ir.path = group[0][0]
        stamp = self.ir.stamp_of(group[0][1]) if self._enters(group[0][0]) else met
        return stamp.low, stamp.high

    def _is_below(self, path: Path, value: Any, bound: Op) -> bool:
        self.ir.path = path
        return self.ir.is_below(value, bound)

    def _plan_parts(self, plan: Plan, key: Shape, group: Outcomes, level: int) -> None:
        count = len(parts_of(group[0][1]))
        tracked = key[0] is Virtual and has_identity(key[1])
        nested = tracked or (key[0] is Virtual and key[1].__dict__.get("code") is not None)
        if key not in plan.cases:
            plan.cases[key] = [Plan() for _ in range(count)] + [Plan(True)] * tracked
            for part in plan.cases[key][:count]:
                part.least = plan.least
            for part, field in zip(plan.cases[key], getattr(key[1], "layout", ()), strict=False):
                part.is_count = field.declared == "Count"
            if plan.seen is not _UNSET and self._key(plan, plan.seen) == key:
                for part, seen in zip(plan.cases[key], parts_of(plan.seen), strict=False):
                    part.seen = seen
        parts = plan.cases[key]
        for index in range(count):
            self.plan(parts[index], [(path, self._parts(path, leaf)[index]) for path, leaf in group], level + nested)
        if tracked:
            self.plan(parts[-1], [(path, self._identity(path, leaf)) for path, leaf in group])

    def _parts(self, path: Path, value: Value) -> tuple[Value, ...]:
        return self.heap.fields_of(value, path) if type(value) is Virtual else parts_of(value)

    def _identity(self, path: Path, virtual: Any) -> Value:
        return virtual if self.is_old(virtual) else self.heap.identity_of(virtual, path)

    # Crossing

    def layout(self, plan: Plan, nullable: bool = False) -> Iterator[Phi]:
        """The kind and stamp of each phi that a plan needs, and whether it may be undefined."""
        if not plan.varies:
            return
        if len(plan.cases) > 1:
            yield Phi(SELECTOR, self.ir.lattice.make(frozenset(range(len(plan.cases)))), nullable)
            nullable = True
        for key, case in plan.cases.items():
            if type(case) is list:
                for part in case:
                    yield from self.layout(part, nullable)
            elif type(case) is not Fixed:
                yield Phi(key, case, nullable)

    def operands(self, plan: Plan, value: Value) -> list[Value]:
        """What the current path gives each of the plan's phis."""
        heap = self.heap
        if not plan.varies:
            return []
        if type(value) is Choice:
            outcomes = heap.ir.cases(value, lambda option: self.operands(plan, option))
            return heap.join_operands(outcomes, list(self.layout(plan, True)))
        if (inner := self._seen_through(plan, value)) is not value and (
            type(value) is not Virtual or plan.is_identity or object in plan.cases
        ):
            if type(value) is not Op or self._key(plan, inner) in plan.cases or object not in plan.cases:
                return self.operands(plan, inner)
        key = self._key(plan, value)
        if key not in plan.cases:
            if object in plan.cases:
                key = object
            else:
                key = self._case_for(plan, value)
                value = self._convert(value, key)
        found: list[Value] = [list(plan.cases).index(key)] if len(plan.cases) > 1 else []
        for other, case in plan.cases.items():
            if other != key:
                found += [UNDEFINED for _ in self.layout(_plan_of(other, case))]
            elif type(case) is list:
                parts = self._parts(heap.ir.path, value)
                for part, item in zip(case, parts, strict=False):
                    found += self.operands(part, item)
                if len(case) > len(parts):
                    found += self.operands(case[-1], self._identity(heap.ir.path, value))
            elif type(case) is not Fixed:
                found.append(heap.reference(value) if key is object else value)
        return found

    def _case_for(self, plan: Plan, value: Value) -> Shape:
        cls = self.ir.class_of(value)
        key = cls if cls in SCALARS else (Virtual, cls)
        return key if key in plan.cases else next(iter(plan.cases))

    def build(self, plan: Plan, phis: Iterator[Value], block: Block) -> Value:
        """The merged value."""
        if not plan.varies:
            plan.seen = plan.only
            return plan.only
        selector = next(phis) if len(plan.cases) > 1 else None
        options = []
        for key, case in plan.cases.items():
            if type(case) is not list:
                options.append(case.value if type(case) is Fixed else next(phis))
                continue
            parts = [self.build(part, phis, block) for part in case]
            if key[0] is Virtual:
                identity = parts.pop() if has_identity(key[1]) else None
                options.append(Virtual(key[1], tuple(parts), block, identity))
            else:
                options.append(tuple(parts) if key[0] is tuple else Derived(key[1], parts[0]))
        if selector is None:
            plan.seen = options[0]
            return plan.seen
        plan.seen = choice = _choice(selector, options, block)
        for keys, option in choice.options:
            for part in within(option):
                if part.block is block and not (type(part) is Op and part.name != "phi"):
                    part.exists_if = ((choice.subject, keys), *part.exists_if)
        return choice


def integers_in(value: Value) -> list[Op]:
    """The unknown integers among a loop's variables at its entry: its counters may stay below them."""
    if type(value) is tuple or (type(value) is Virtual and not has_identity(value.cls)):
        return [found for part in parts_of(value) for found in integers_in(part)]
    return [value] if type(value) is Op and value.kind is int else []


def _choice(selector: Operand, options: list[Value], block: Block) -> Choice:
    if not isinstance(selector, WayIn):
        assert type(selector) is Op
        return Choice(selector, [(frozenset((at,)), option) for at, option in enumerate(options)], block)
    shared, numbers = selector
    keys = [frozenset([edge for edge, number in enumerate(numbers) if number == at]) for at in range(len(options))]
    return Choice(shared, [pair for pair in zip(keys, options, strict=True) if pair[0]], block)


def _plan_of(key: Shape, case: object) -> Plan:
    plan = Plan()
    plan.varies, plan.cases = True, {key: case}
    return plan
