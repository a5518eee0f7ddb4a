"""Writes residual IR along the current path, and keeps track of what that path has proved."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from typing import TYPE_CHECKING, Any, Final, Literal, NoReturn, Protocol, final, overload

from interp.framework.options import Options
from interp.framework.records import RARE_CLASSES, Record
from interp.jit.ir.kinds import SELECTOR, Kind, Opcode
from interp.jit.ir.paths import Facts, Guard, Outcomes, Path, Unreachable, outermost_path
from interp.jit.ir.speculations import Speculation
from interp.jit.ir.ssa import Block, Condition, Dynamic, Integer, Op, Operand, Weights
from interp.jit.ir.stamps import MAX, MIN, Keys, Lattice, Stamp
from interp.jit.ir.values import Choice, Derived, Value, Virtual, key_of, same

if TYPE_CHECKING:
    from interp.framework.calls import DirectCall, Location

Operands = tuple[Operand, ...]

UNKNOWN: Final[Value] = object()
SWAPPED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}


class Origin(Protocol):
    """Where in the guest program the evaluator is."""

    def call_nodes(self) -> tuple[DirectCall, ...]: ...
    def location(self) -> Location | None: ...


class Emitter:
    def __init__(self, options: Options, origin: Origin) -> None:
        self.options = options
        self.origin = origin
        self.hoists_guards = True
        """Not where compiling again would cost more than the checks in a loop."""
        self.notes_origins = False
        self.lattice = Lattice(options.verify)
        self.path = Path(Block(None), {}, {}, {}, None, None)
        self.size = 0
        """How many operations have been written."""
        results = frozenset([cls for cls in Record.__subclasses__() if cls.is_only_returned])
        self.stored = self.lattice.make(None, excluded=results)
        """The stamp of an argument, a field or an element."""
        self.ordinary = self.lattice.make(None, excluded=results | frozenset(RARE_CLASSES))
        self._default_stamps: dict[Kind | None, Stamp] = {cls: self.lattice.exactly(cls) for cls in (int, float, bool)}

    # Operations

    def emit(
        self,
        name: Opcode,
        arguments: Operands,
        kind: Kind | None = None,
        stamp: Stamp | None = None,
        info: object = None,
    ) -> Op:
        stamp = stamp or self._default_stamps.get(kind) or self.lattice.anything
        op = Op(name, arguments, kind, stamp, info, self.path.block)
        op.block.ops.append(op)
        if self.notes_origins:
            op.origin = self.origin.call_nodes(), self.origin.location()
        self.size += 1
        return op

    @overload
    def pure(self, name: Opcode, arguments: Operands, kind: type[bool], *, info: object = None) -> Condition: ...
    @overload
    def pure(
        self, name: Opcode, arguments: Operands, kind: type[int], stamp: Stamp | None = None, info: object = None
    ) -> Integer: ...
    @overload
    def pure(
        self, name: Opcode, arguments: Operands, kind: type[float] | Literal["pair"], *, info: object = None
    ) -> Op: ...
    @overload
    def pure(
        self, name: Opcode, arguments: Operands, kind: Kind, stamp: Stamp | None = None, info: object = None
    ) -> Operand: ...
    def pure(
        self, name: Opcode, arguments: Operands, kind: Kind, stamp: Stamp | None = None, info: object = None
    ) -> Operand:
        """An operation that depends on its operands alone, so that it is done once."""
        key = (name, info, *map(key_of, arguments))
        op = self.path.facts.get(key)
        if op is None:
            op = self.path.facts[key] = self.emit(name, arguments, kind, stamp, info)
        return self.simplify(op)

    @overload
    def invariant(
        self, name: Opcode, subject: Operand, kind: type[bool], *, info: object = None, safe: type | None = None
    ) -> Condition: ...
    @overload
    def invariant(
        self, name: Opcode, subject: Operand, kind: type[int], stamp: Stamp | None = None, *, safe: type | None = None
    ) -> Integer: ...
    @overload
    def invariant(
        self,
        name: Opcode,
        subject: Operand,
        kind: Kind,
        stamp: Stamp | None = None,
        info: object = None,
        safe: type | None = None,
    ) -> Operand: ...
    def invariant(
        self,
        name: Opcode,
        subject: Operand,
        kind: Kind,
        stamp: Stamp | None = None,
        info: object = None,
        safe: type | None = None,
    ) -> Operand:
        """A pure operation on one object, moved out of every loop in which it is the same.

        `safe` is a class that the object must be known to have wherever the operation is put.
        """
        inner = self.path
        if inner.scope is None or (key := (name, info, key_of(subject))) in inner.facts:
            return self.pure(name, (subject,), kind, stamp, info)
        depth = subject.block.depth if type(subject) is Op else 0
        while self.path.scope is not None and not (type(subject) is Op and (subject.nullable or subject.exists_if)):
            entry = self.path.scope.entry
            if depth > entry.block.depth or (safe is not None and self._classes_on(entry, subject) != {safe}):
                break
            self.path = entry
        self.pure(name, (subject,), kind, stamp, info)
        op = inner.facts[key] = self.path.facts[key]
        self.path = inner
        return self.simplify(op)

    def _classes_on(self, path: Path, value: Value) -> Keys | None:
        """Also sees what has been hoisted into the loops around `path` since it began."""
        if type(value) is not Op:
            return self.classes_of(value)
        known = path.facts.get(value, value.stamp)
        while path.scope is not None:
            path = path.scope.entry
            known = self.lattice.join(known, path.facts.get(value, value.stamp))
        return known.classes

    # Knowledge

    def stamp_of(self, value: Value) -> Stamp:
        if type(value) is Op:
            return self.lattice.bool if value.kind is bool else self.path.facts.get(value, value.stamp)
        if type(value) is int and MIN <= value <= MAX:
            return self.lattice.integer(value, value)
        if type(value) is array and value.typecode in "qd":
            return self.lattice.array(array, self.lattice.int if value.typecode == "q" else self.lattice.float)
        return self.lattice.make(self.classes_of(value))

    def classes_of(self, value: Value) -> Keys | None:
        if type(value) is Op:
            return self.stamp_of(value).classes
        if type(value) is Choice:
            sets = [self.classes_of(option) for option in self.leaves(value)]
            return None if None in sets else frozenset().union(*sets)  # type: ignore[arg-type]
        return None if type(value) is Derived else frozenset((value.cls if type(value) is Virtual else type(value),))

    def class_of(self, value: Value) -> type | None:
        """The value's class if just one is possible, or else None."""
        classes = self.classes_of(value)
        return next(iter(classes)) if classes is not None and len(classes) == 1 else None

    def range_of(self, value: Integer) -> tuple[int, int]:
        if not isinstance(value, Op):
            return value, value
        stamp = self.stamp_of(value)
        high = stamp.high
        for bound in stamp.below:
            high = min(high, self.stamp_of(bound).high - 1)
        return stamp.low, high

    def is_below(self, a: Integer, b: Integer) -> bool:
        return self.range_of(a)[1] < self.range_of(b)[0] or (type(a) is type(b) is Op and b in self.stamp_of(a).below)

    def simplify(self, value: Value) -> Value:
        """The plainest form of a value on this path."""
        if type(value) is Op:
            kind = value.kind
            if kind is bool:
                return self.path.facts.get(value, value)
            if kind is object or kind is int:
                stamp = self.path.facts.get(value, value.stamp)
                if kind is int:
                    return stamp.low if stamp.low == stamp.high else value
                if stamp.classes is not None and len(stamp.classes) == 1:
                    (only,) = stamp.classes
                    if has_one_instance(only):
                        return only.__dict__.get("sole")
        elif type(value) is Choice:
            options = self.options_of(value)
            if len(options) == 1:
                return self.simplify(options[0][1])
        return value

    def decided(self, condition: Condition) -> Condition:
        """Its truth, if this path knows it."""
        return self.path.facts.get(condition, condition)

    def options_of(self, choice: Choice) -> list[tuple[Keys, Value]]:
        possible = self.path.facts.get(choice.subject, choice.subject.stamp).classes
        if possible is None:
            return choice.options
        return [(keys & possible, option) for keys, option in choice.options if not keys.isdisjoint(possible)]

    def leaves(self, value: Value) -> Iterator[Value]:
        if type(value) is Choice:
            for _, option in self.options_of(value):
                yield from self.leaves(option)
        else:
            yield value

    def choose(self, subject: Op, options: Iterable[tuple[Keys, Value]]) -> Value:
        """A choice of these (keys, value) pairs, with equal values made one option."""
        merged: list[tuple[Keys, Value]] = []
        for keys, value in options:
            at = next((at for at, (_, other) in enumerate(merged) if same(value, other)), None)
            if at is None:
                merged.append((keys, value))
            else:
                merged[at] = (merged[at][0] | keys, value)
        if len(merged) == 1:
            return merged[0][1]
        if len(merged) == 2 and type(merged[0][1]) is type(merged[1][1]) is bool and not subject.nullable:
            return self.has_key(subject, merged[0][0] if merged[0][1] else merged[1][0])
        return Choice(subject, merged, self.path.block)

    def fold_options(self, value: Value, function: Callable[[Value], Value]) -> Value:
        """Maps a choice without branching, provided that `function` never answers `UNKNOWN`."""
        if type(value) is not Choice:
            return function(value)
        results = [(keys, self.fold_options(option, function)) for keys, option in self.options_of(value)]
        return UNKNOWN if any(result is UNKNOWN for _, result in results) else self.choose(value.subject, results)

    def by_class(self, value: Value, function: Callable[[type], Value]) -> Value:
        """`function(type(value))` as a constant or a choice, or `UNKNOWN` if the value could be of any class."""

        def of_leaf(leaf: Any) -> Value:
            classes = self.classes_of(leaf)
            if classes is None:
                return UNKNOWN
            results = [(frozenset((cls,)), function(cls)) for cls in in_order(classes)]
            return UNKNOWN if not results or any(r is UNKNOWN for _, r in results) else self.choose(leaf, results)

        return self.fold_options(value, of_leaf)

    def has_key(self, subject: Operand, keys: Keys) -> Condition:
        """Whether an object's class, or a selector's value, is among `keys`."""
        stamp = self.stamp_of(subject)
        possible = stamp.classes
        if keys <= stamp.excluded:
            return False
        if possible is not None:
            if possible <= keys or possible.isdisjoint(keys):
                return possible <= keys
            keys &= possible
            if len(keys) * 2 > len(possible):
                return self.negate(self.invariant("has_key", subject, bool, info=possible - keys))
        return self.invariant("has_key", subject, bool, info=keys)

    def negate(self, condition: Condition) -> Condition:
        if type(condition) is bool:
            return not condition
        return condition.arguments[0] if condition.name == "not" else self.pure("not", (condition,), bool)

    def narrow(self, op: Op, stamp: Stamp) -> None:
        before = self.stamp_of(op)
        known = self.path.facts[op] = self.lattice.join(before, stamp)
        if op.kind is SELECTOR and op.info is not None and known is not before and known.classes:
            self._recall([op.info[way] for way in known.classes])

    def surely_exists(self, value: Op | Virtual) -> bool:
        return all(self.stamp_of(subject).classes <= keys for subject, keys in value.exists_if)  # type: ignore[operator]

    def common_fact(self, op: Op, ways: list[Facts]) -> Stamp | bool | None:
        """What all these sets of facts say of an op, or None. Those under which it does not exist have no say."""
        found: list[Any] = [facts.get(op) for facts in ways if _may_exist(op, facts)]
        if not found or None in found:
            return None
        if op.kind is bool:
            return found[0] if len(set(found)) == 1 else None
        return reduce(self.lattice.meet, found)

    def _recall(self, ways: list[Facts]) -> None:
        """Takes up again what was known of values on the paths that can have led to a merge."""
        facts = ways[0]
        if len(ways) > 1:
            facts = {op: self.common_fact(op, ways) for op in set[object]().union(*ways) if type(op) is Op}
        for op, fact in facts.items():
            if fact is None:
                continue
            if op not in self.path.facts or type(fact) is bool:
                self.path.facts[op] = fact
            else:
                self.path.facts[op] = self.lattice.join(self.path.facts[op], fact)

    def assume(self, condition: Op, truth: bool) -> None:
        self.path.facts[condition] = truth
        name, arguments = condition.name, condition.arguments
        if name == "not":
            self.assume(arguments[0], not truth)
        elif name == "has_key":
            possible = self.stamp_of(arguments[0]).classes
            if truth or possible is not None:
                self.narrow(arguments[0], self.lattice.make(condition.info if truth else possible - condition.info))
            elif all(getattr(cls, "is_rare", False) for cls in condition.info):
                self.narrow(arguments[0], self.lattice.make(None, excluded=condition.info))
        elif name == "has_base" and not truth:
            self.narrow(arguments[0], self.lattice.make(None, excluded=frozenset((condition.info,))))
        elif name == "compare":
            sign = condition.info if truth else _OPPOSITE[condition.info]
            self._assume_order(sign, *arguments)
            self._assume_order(SWAPPED[sign], *arguments[::-1])
        elif name == "is" and truth and type(arguments[1]) is not Op:
            self.narrow(arguments[0], self.lattice.exactly(type(arguments[1])))

    def _assume_order(self, sign: str, a: Integer, b: Integer) -> None:
        if type(a) is not Op:
            return
        (low, high), (b_low, b_high) = self.range_of(a), self.range_of(b)
        if sign == "!=":
            low, high = low + (low == b_low == b_high), high - (high == b_low == b_high)
        if sign in ("<", "<=", "=="):
            high = min(high, b_high - (sign == "<"))
        if sign in (">", ">=", "=="):
            low = max(low, b_low + (sign == ">"))
        below = frozenset((b,)) if sign == "<" and type(b) is Op else frozenset()
        if low <= high:
            self.narrow(a, self.lattice.integer(low, high, below))

    # Control

    def guard(self, condition: Condition, reason: str, *speculations: Speculation | None, truth: bool = True) -> None:
        """Goes on only if the condition has this truth; otherwise the interpreter takes over."""
        condition = self.decided(condition)
        if isinstance(condition, Op):
            self.emit("guard", (condition,), info=truth).exit = self.new_guard(reason, *speculations)
            self.assume(condition, truth)
        elif condition is not truth:
            self.deoptimize(reason, *speculations)

    def guard_early(
        self, condition: Condition, reason: str, hoisting: Speculation | None, *speculations: Speculation | None
    ) -> None:
        """A guard that is checked before the loops in which its condition is invariant, unless `hoisting` is None.

        That is a speculation of its own, since the loop might never have got here.
        """
        inner = self.path
        if isinstance(condition, Op) and hoisting is not None and self.hoists_guards:
            self.path = outermost_path(inner, condition.block.depth)
            if self.path is not inner and self.decided(condition) is not False:
                self.guard(condition, reason + ", before the loop", hoisting, *speculations)
                self.path = inner
                return self.assume(condition, True)
        self.path = inner
        return self.guard(condition, reason, *speculations)

    def new_guard(self, reason: str, *speculations: Speculation | None) -> Guard:
        assert self.path.resume is not None, "a guard follows a side effect that has no snapshot"
        return Guard(self.path.resume, reason, self.origin.location(), tuple(filter(None, speculations)))

    def deoptimize(self, reason: str, *speculations: Speculation | None) -> NoReturn:
        self.emit("deoptimize", ()).exit = self.new_guard(reason, *speculations)
        raise Unreachable

    def impossible(self) -> NoReturn:
        """Ends a path whose conditions contradict each other."""
        self.emit("trap", ())
        raise Unreachable

    def branch(self, condition: Op, weights: Weights | None = None) -> tuple[Path, Path]:
        """Ends the current path, and gives those on which the condition is true and false."""
        path, source = self.path, self.path.block
        self.emit("branch", (condition,), info=weights or path.facts.get(("weights", condition)))
        source.successors = (Block(source, source.loop_depth), Block(source, source.loop_depth))
        sides = (path.fork(source.successors[0]), path)
        path.block = source.successors[1]
        for side, truth in zip(sides, (True, False), strict=True):
            side.block.predecessors.append(source)
            self.path = side
            self.assume(condition, truth)
        return sides

    def either(
        self,
        condition: Condition,
        if_true: Callable[[], Value],
        if_false: Callable[[], Value],
        weights: Weights | None = None,
    ) -> Outcomes:
        condition = self.decided(condition)
        if type(condition) is bool:
            return self.attempt(self.path, if_true if condition else if_false)
        yes, no = self.branch(condition, weights)
        return self.attempt(yes, if_true) + self.attempt(no, if_false)

    def attempt(self, path: Path, function: Callable[..., Value], *arguments: Value) -> list[tuple[Path, Any]]:
        """Runs a function on a path. It may give a value, or a `Fork` of several outcomes, or end the path."""
        self.path = path
        try:
            result = function(*arguments)
        except Unreachable:
            return []
        return result.outcomes if type(result) is Fork else [(self.path, result)]

    def cases(self, value: Value, function: Callable[[Value], Value]) -> list[tuple[Path, Any]]:
        """Branches on a choice, and runs the function with each option on a path of its own."""
        if type(value) is not Choice:
            return self.attempt(self.path, function, value)
        outcomes: Outcomes = []
        options, rest = self.options_of(value), self.path
        if not options:
            return self.attempt(rest, self.impossible)
        for keys, option in options:
            self.path = rest
            test = True if keys is options[-1][0] else self.has_key(value.subject, keys)
            if test is False:
                continue
            if test is not True:
                self.path, rest = self.branch(test)
            self.narrow(value.subject, self.lattice.make(keys))
            outcomes += self.cases(self.simplify(option), function)
            if test is True:
                break
        return outcomes


@final
class Fork(Dynamic):
    """The result of an operation that ended on several paths."""

    __slots__ = ("outcomes",)

    def __init__(self, outcomes: Outcomes) -> None:
        self.outcomes = outcomes


def _may_exist(op: Op, facts: Facts) -> bool:
    return not any(keys.isdisjoint(facts.get(subject, subject.stamp).classes) for subject, keys in op.exists_if)


def has_one_instance(cls: type) -> bool:
    return cls is type(None) or type(cls.__dict__.get("sole")) is cls


def in_order(keys: Keys) -> list[Any]:
    """Classes or selector values in an order that does not depend on addresses."""
    return sorted(
        keys, key=lambda key: (getattr(key, "creation_order", 0), key.__name__) if isinstance(key, type) else (key, "")
    )
