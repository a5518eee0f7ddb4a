"""Roots, call targets and call nodes: where heat is counted, functions are split and tiers meet."""

from __future__ import annotations

import sys

from interp.framework.directives import Stable, boundary
from interp.framework.garbage import POLL_MASK, collector
from interp.framework.nodes import Node
from interp.framework.records import Record, kind_of, record, widen_kinds

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from interp.framework.engine import Engine

    Location = tuple[str, int, int, int, int]
    """File, first line, first column, last line, last column."""

_POLLUTION_REACH = 5
_CALLERS_CONSIDERED = 200
_SPLITS_NESTED = 3


class RootNode(Node):
    """The top of a tree: a function, which takes a tuple of arguments."""

    is_builtin = False
    """Builtins are told apart by cloning alone: they are never split, and closures do not excuse their recursion."""

    may_inline = True
    has_loop = False
    is_recursive = False

    def __init__(self, engine: Engine, name: str, location: Location | None, owner: RootNode | None = None) -> None:
        self.engine = engine
        self.name = name
        self.location = location
        self.owner: RootNode = owner.owner if owner else self
        """The outermost enclosing root. Splitting that one copies this one too."""
        self.original = self
        """What the recursion limit counts this root as."""
        self.profiled = self
        """The root whose nodes this one runs."""
        self.size = 0
        """How many nodes have been built so far."""
        self.callees: set[RootNode] = set()
        self.target = CallTarget(self)

    def execute(self, arguments: tuple[Any, ...]) -> Any:
        raise NotImplementedError

    def execute_as_unit(self, arguments: tuple[Any, ...]) -> Any:
        """What is compiled for this root on its own. It may do what a caller would otherwise do with the result."""
        return self.execute(arguments)

    @boundary
    def is_unit_result(self, result: object) -> bool:
        """Whether `execute_as_unit` would have returned this result of `execute`."""
        return True

    @boundary
    def executions(self) -> int:
        """What the counts of the calls in this root are to be compared with."""
        return self.target.calls

    @boundary
    def copy(self) -> RootNode | None:
        """An uninitialised copy, or None if this root cannot be split."""
        return None

    @boundary
    def report_polymorphism(self) -> None:
        """Says that a node became more general, which may be the doing of this root's callers."""
        for target in self._sole_callers():
            target.polluted = True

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
            if root.is_builtin and root.target.caller_count == 1:
                root = root.target.first_caller.root
            if root.owner is not root and not root.is_builtin and not self.engine.is_running(root.owner):
                return
            yield root.owner.target
            if root.owner.target.caller_count != 1:
                return
            root = root.owner.target.first_caller.root


class Signature(Stable):
    """The kinds of the arguments and results seen, which machine code passes unboxed."""

    def __init__(self) -> None:
        self.arguments: tuple[type, ...] | None = None
        self.result: type | None = None

    def note_arguments(self, arguments: tuple[Any, ...]) -> None:
        self.arguments = widen_kinds(self.arguments, arguments)

    def note_result(self, result: object) -> None:
        if self.result is not object:
            kind = kind_of(result)
            self.result = kind if self.result in (None, kind) else object


@record
class Entry(Record):
    """Where machine code finds a target's machine code. The compiler fills it in and clears it."""

    target: object
    kinds: int
    address: int
    adapter: int

    mutable = ("kinds", "address", "adapter")


class CallTarget(Stable):
    """A root as something to call: interpreted while cold, profiled while warm, compiled once hot."""

    first_caller: DirectCall

    def __init__(self, root: RootNode) -> None:
        self.root = root
        self.signature = Signature()
        self.entry = Entry(self, -1, 0, 0)
        self.calls = 0
        self.base_cases = 0
        """The warm calls that led to no further one."""
        self.heat = -root.engine.warm_after
        """Calls, plus credit for work done in loops. Zero is warm."""
        self.compiled: Callable[[tuple[Any, ...]], Any] | None = None
        self.unit: Any = None
        self.history: Any = None
        """What the compiler remembers of this target's failed speculations."""
        self.invalidations = 0
        self.waited = False
        self.polluted = False
        self.leads_to_loop = False
        self.caller_count = 0
        self.split_by: DirectCall | None = None

    def call(self, arguments: tuple[Any, ...]) -> Any:
        if self.compiled is None:
            self.calls += 1
            self.heat += 1
            if self.heat > 0:
                self.signature.note_arguments(arguments)
                if self.heat >= self.root.engine.hot_after:
                    self.root.engine.consider(self)
            if self.compiled is None:
                calls = self.calls
                result = self.root.execute(arguments)
                self.base_cases += self.calls == calls
                if self.signature.result is not object and self.root.is_unit_result(result):
                    self.signature.note_result(result)
                return result
        return self.run_compiled(arguments)

    def run_compiled(self, arguments: tuple[Any, ...]) -> Any:
        """Has a frame of its own, which tells stack walks where machine code's frames belong."""
        return self.compiled(arguments)  # type: ignore[misc]


class CallNode(Node):
    def __init__(self, root: RootNode, location: Location | None) -> None:
        self.root = root
        self.location = location
        self.count = 0


class DirectCall(CallNode):
    """A call of a known target, which the compiler may inline. Each is one frame of a guest stack trace."""

    def __init__(self, root: RootNode, location: Location | None, target: CallTarget) -> None:
        super().__init__(root, location)
        self.target = target
        root.callees.add(target.root)
        self.may_split = root.engine.options.splitting and not target.root.is_builtin
        self.may_split &= target.root.owner is target.root
        if root.owner.original is target.root:
            self.target, self.may_split = root.owner.target, False  # recursion stays inside its own split
            root.owner.is_recursive = True
        else:
            self._attach()

    @boundary
    def _attach(self) -> None:
        self.target.caller_count += 1
        if self.target.caller_count == 1:
            self.target.first_caller, self.may_split = self, False

    @boundary
    def call(self, arguments: tuple[Any, ...]) -> Any:
        self.count += 1
        if not self.count & POLL_MASK:
            collector.poll()
        target = self.target
        if self.count == 1 and self.may_split and target.leads_to_loop and _any_closure(arguments):
            self._split()  # this one call may run long enough to be compiled, so it cannot wait to be warm
            target = self.target
        if target.heat < 0:
            target.heat += 1
            target.calls += 1
            return target.root.execute(arguments)
        if self.may_split and target.polluted:
            self._split()
        return self.target.call(arguments)

    @boundary
    def _split(self) -> None:
        self.may_split = False
        root = self.target.root
        nested = [outer for outer in self._splits_around() if outer.root.original is root]
        if len(nested) >= _SPLITS_NESTED:
            self.target = nested[0]
        elif (copy := root.engine.split(root, self)) is not None:
            self.target = copy.target
            self.target.split_by = self
            self._attach()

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
        self.signature = Signature()

    @boundary
    def call(self, entry: Entry, arguments: tuple[Any, ...]) -> Any:
        self.signature.note_arguments(arguments)
        result = entry.target.call(arguments)  # type: ignore[attr-defined]
        self.signature.note_result(result)
        return result


def interpreted_callers(loop_code: object) -> Iterator[Any]:
    """The direct calls and loops that the interpreter is inside, innermost first, up to the nearest machine code."""
    frame: Any = sys._getframe(1)
    for _ in range(_CALLERS_CONSIDERED * 8):
        if frame is None or frame.f_code is CallTarget.run_compiled.__code__:
            return
        if frame.f_code is DirectCall.call.__code__ or frame.f_code is loop_code:
            yield frame.f_locals["self"]
        frame = frame.f_back
