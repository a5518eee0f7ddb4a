"""Roots, call targets and call nodes: where heat is counted, functions are split and tiers meet."""

from __future__ import annotations

from interp.framework.arrays import peek
from interp.framework.directives import INTERPRETING, allocated, apart, boundary, inline, is_big, profiler
from interp.framework.garbage import POLL_MASK, collector
from interp.framework.layout import Slotted
from interp.framework.nodes import Node
from interp.framework.records import Record, kind_of, record, widen_kinds

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from interp.framework.engine import Engine

    Location = tuple[str, int, int, int, int]
    """File, first line, first column, last line, last column."""

NODES_PER_CALL = 64
"""A call of a long function counts once more for each so many nodes."""

WORDS, UNSIGNED_WORDS = "words", "unsigned words"
"""The speculations that a root's integers fit a word and its indices are in range; and that the operands of its
bitwise operations lie from 0 to below 2^64."""

_SIZE_SHIFT = NODES_PER_CALL.bit_length() - 1
_MOST_WEIGHT = 0xFFFF
_LAST_BIT = 31
"""Later arguments are never passed unboxed."""
_POLLUTION_REACH = 5
_SPLITS_NESTED = 3


class RootNode(Node):
    """The top of a tree: a function, which takes a tuple of arguments."""

    is_builtin = False
    """Builtins are told apart by cloning alone: they are never split, and closures do not excuse their recursion."""

    may_inline = True
    is_recursive: bool
    size: int
    body: Any
    """The node whose `execute` a call runs. A root that only passes calls on to a child saves a step by naming it."""

    def __init__(self, engine: Engine, name: str, location: Location | None, owner: RootNode | None = None) -> None:
        self.engine = engine
        self.name = name
        self.location = location
        self.owner: RootNode = owner.owner if owner else self
        """The outermost enclosing root. Splitting that one copies this one too."""
        self.is_library: bool = self.is_builtin or (owner is not None and owner.is_library)
        """It is not the user's code, so reports name its caller as well."""
        self.original = self
        """What the recursion limit counts this root as."""
        self.profiled = self
        """The root whose nodes this one runs."""
        self.size = 0
        """How many operators, calls and branches have been built so far. The language counts them."""
        self.callees: set[RootNode] = set()
        self.loops: list[Any] = []
        self.has_loop = False
        self.body = self
        self.target = CallTarget(self)

    def execute(self, arguments: tuple[Any, ...]) -> Any:
        raise NotImplementedError

    def execute_as_unit(self, arguments: tuple[Any, ...]) -> Any:
        """What is compiled when this root is not inlined. It may go on to handle its result, such as a tail call."""
        return self.execute(arguments)

    def is_unit_result(self, result: object) -> bool:
        """Whether `execute_as_unit` would have returned this result of `execute`."""
        return True

    @boundary
    def executions(self) -> int:
        """What the counts of the calls in this root are to be compared with."""
        return self.target.calls

    @boundary
    def loop_targets(self) -> list[CallTarget]:
        return [variant for loop in self.loops for variant in loop.variants.values()]

    @boundary
    def copy(self) -> RootNode | None:
        """An uninitialised copy, or None if this root cannot be split."""
        return None

    @boundary
    def report_polymorphism(self) -> None:
        """Says that a node has become polymorphic. This root and its sole callers become candidates for splitting."""
        for target in self._sole_callers():
            target.polluted = True

    @boundary
    def failed_speculations(self) -> set[Any]:
        """Those of its function, which a loop's root shares."""
        return self.profiled.target.speculation_log

    @boundary
    def report_big_integer(self, is_wide: bool = False) -> None:
        """Spares the compiler speculations that would fail. One that `is_wide` is given, and is no unsigned word."""
        self.failed_speculations().update((WORDS, UNSIGNED_WORDS) if is_wide else (WORDS,))

    @boundary
    def report_loop(self) -> None:
        self.has_loop = True
        for target in self._sole_callers():
            target.leads_to_loop = True

    @boundary
    def _sole_callers(self) -> Iterator[CallTarget]:
        """This root's function, and outward from it for as long as there is just one caller.

        It stops at a closure that has outlived its maker: copies would only be more classes to tell apart.
        """
        root = self
        for _ in range(_POLLUTION_REACH):
            if root.is_builtin and len(root.target.callers) == 1:
                root = root.target.callers[0].root
            if root.owner is not root and not root.is_builtin and not self.engine.is_running(root.owner):
                return
            yield root.owner.target
            if len(root.owner.target.callers) != 1:
                return
            root = root.owner.target.callers[0].root


@inline
def _is_of_kind(value: Any, kind: object) -> bool:
    return type(value) is kind and not is_big(value)


class Signature(Slotted, final=True):
    """The kinds of the arguments and results seen, which machine code passes unboxed."""

    ints: int
    floats: int
    bools: int
    """A bit for each argument that is of this kind."""
    examined: int
    """How many arguments there are up to the last of those."""

    def __init__(self, root: RootNode) -> None:
        self.root = root
        self.arguments: tuple[type, ...] | None = None
        self.result: type | None = None

    @profiler
    def note_arguments(self, arguments: tuple[Any, ...]) -> None:
        if self.arguments is None:
            return self._widen(arguments)
        for index in range(self.examined):
            if not self._fits(1 << (index & _LAST_BIT), peek(arguments, index)):
                return self._widen(arguments)
        return None

    @inline
    def _fits(self, bit: int, value: object) -> bool:
        if self.ints & bit != 0:
            return _is_of_kind(value, int)
        if self.floats & bit != 0:
            return type(value) is float
        return self.bools & bit == 0 or type(value) is bool

    def _widen(self, arguments: tuple[Any, ...]) -> None:
        self.expect(widen_kinds(self.arguments, arguments))
        for number in filter(is_big, arguments):
            self.root.report_big_integer(is_wide=number >> 64 != 0)

    def expect(self, kinds: tuple[type, ...]) -> None:
        self.arguments = kinds
        masks = dict.fromkeys((int, float, bool, object), 0)
        for index, kind in enumerate(kinds[: _LAST_BIT + 1]):
            masks[kind] |= 1 << index
        self.ints, self.floats, self.bools = masks[int], masks[float], masks[bool]
        self.examined = (self.ints | self.floats | self.bools).bit_length()

    @profiler
    def note_result(self, result: object) -> None:
        if self.result is not object and not _is_of_kind(result, self.result):
            self._widen_result(result)

    def _widen_result(self, result: object) -> None:
        kind = kind_of(result)
        self.result = kind if self.result in (None, kind) else object
        if is_big(result):
            self.root.report_big_integer()


@record
class Entry(Record):
    """Where machine code finds a target's machine code. The compiler fills it in and clears it."""

    target: object
    kinds: int
    address: int
    adapter: int
    base: int

    mutable = ("kinds", "address", "adapter", "base")


def run_machine_code(code: Any, entry: Entry | None, arguments: tuple[Any, ...]) -> Any:
    """Has a frame of its own, which tells stack walks where machine code's frames belong.

    The base tier goes through `entry`, which leads where `code` does.
    """
    return code(arguments)


class CallTarget(Slotted, final=True):
    """A root as something to call: counted and profiled until the top tier has code for it."""

    root: RootNode
    signature: Signature
    entry: Entry
    calls: int
    base_cases: int
    """The calls that returned without a recursive call."""
    heat: int
    """Calls, plus credit for length and for work done in loops. Zero is warm, and at `hot_after` the engine is told."""
    hot_after: int
    length_mask: int
    polluted: bool
    leads_to_loop: bool
    split_by: DirectCall | None

    def __init__(self, root: RootNode) -> None:
        self.root = root
        self.engine = root.engine
        self.signature = Signature(root)
        self.entry = Entry(self, -1, 0, 0, 0)
        self.heat, self.hot_after = -root.engine.warm_after, root.engine.reports_after
        self.length_mask = 0 if root.engine.is_eager else _MOST_WEIGHT
        self.compiled: Callable[[tuple[Any, ...]], Any] | None = None
        self.unit: Any = None
        self.speculation_log: set[Any] = set()
        """The compiler's speculations that have failed in this target."""
        self.invalidations = 0
        self.callers: list[DirectCall] = []
        self.split_by = None

    @profiler
    def call(self, arguments: tuple[Any, ...]) -> Any:
        if self.compiled is not None:
            return run_machine_code(self.compiled, self.entry, arguments)
        if INTERPRETING:
            if (base := self.engine.base_tier(1, self.root.size)) is not None:
                return run_machine_code(base, None, (self.interpret, arguments))
        return self.interpret(arguments)

    @profiler
    def interpret(self, arguments: tuple[Any, ...]) -> Any:
        arguments = allocated(arguments)
        self.calls += 1
        # The second mask changes no value. It tells the compiler the range of the sum's operand.
        self.heat += 1 + (self.root.size >> _SIZE_SHIFT & self.length_mask & _MOST_WEIGHT)
        if self.heat > 0:
            self.signature.note_arguments(arguments)
            if self.heat >= self.hot_after:
                self._report_heat()
                if self.compiled is not None:
                    return run_machine_code(self.compiled, self.entry, arguments)
        calls = self.calls
        result = self.root.body.execute(arguments)
        if self.calls == calls:
            self.base_cases += 1
        kind = self.signature.result
        if kind is not object and not _is_of_kind(result, kind) and self.root.is_unit_result(result):
            self.signature.note_result(result)
        return result

    def is_profiled(self) -> bool:
        """False for a recursion that has yet to return: compiled now, each frame would deoptimise on its way back."""
        return self.signature.arguments is not None and (self.signature.result is not None or self.root.has_loop)

    def _report_heat(self) -> None:
        self.engine.consider(self)


class CallNode(Node):
    count: int

    def __init__(self, root: RootNode, location: Location | None) -> None:
        self.root = root
        self.location = location


class DirectCall(CallNode, final=True):
    """A call of a known target, which the compiler may inline. Each is one frame of a guest stack trace."""

    target: CallTarget
    review_at: int
    """The count at which to think of splitting the target, or zero for never."""

    def __init__(self, root: RootNode, location: Location | None, target: CallTarget) -> None:
        super().__init__(root, location)
        self.target = target
        self.position = (self,)
        """What the base tier leaves on the stack during the call."""
        self.is_profiled = root.engine.options.jit
        root.callees.add(target.root)
        if root.owner.original is target.root:
            self.target = root.owner.target  # recursion stays inside its own split
            root.owner.is_recursive = True
        else:
            is_function = not target.root.is_builtin and target.root.owner is target.root
            self.review_at = int(is_function and root.engine.options.splitting and bool(target.callers))
            target.callers.append(self)

    @apart
    @profiler
    def call(self, arguments: tuple[Any, ...]) -> Any:
        self.count += 1
        if INTERPRETING:
            if not self.count & POLL_MASK:
                collector.poll()
            if not self.is_profiled:
                return self.target.root.body.execute(arguments)
        if self.count == self.review_at:
            self._review(arguments)
        return self.target.call(arguments)

    @boundary
    def _review(self, arguments: tuple[Any, ...]) -> None:
        target, engine = self.target, self.root.engine
        self.review_at = engine.next_review(self.count)
        # A first call that is given a closure for a loop may run long enough to be compiled, so it cannot wait.
        is_urgent = self.count == 1 and target.leads_to_loop and _any_closure(arguments)
        if (is_urgent or (target.polluted and target.heat >= 0)) and engine.can_afford_split():
            self.split()

    @boundary
    def split(self) -> None:
        self.review_at = 0
        root = self.target.root
        nested = [outer for outer in self._splits_around() if outer.root.original is root]
        if len(nested) >= _SPLITS_NESTED:
            self.target = nested[0]
        elif (copy := root.engine.split(root, self)) is not None:
            copy.target.split_by = self
            copy.target.callers.append(self)
            self.target = copy.target

    @boundary
    def _splits_around(self) -> Iterator[CallTarget]:
        target = self.root.owner.target
        while target.split_by is not None:
            yield target
            target = target.split_by.root.owner.target


def _any_closure(arguments: tuple[Any, ...]) -> bool:
    return any([isinstance(argument, Record) and type(argument).code is not None for argument in arguments])


class IndirectCall(CallNode):
    """A call of whatever target an entry leads to. Compiled, it is a native call through that entry."""

    def __init__(self, root: RootNode, location: Location | None) -> None:
        super().__init__(root, location)
        self.signature = Signature(root)

    @boundary
    def call(self, entry: Entry, arguments: tuple[Any, ...]) -> Any:
        self.signature.note_arguments(arguments)
        result = entry.target.call(arguments)  # type: ignore[attr-defined]
        self.signature.note_result(result)
        return result
