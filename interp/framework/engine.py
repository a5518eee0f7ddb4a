"""One language instance's options and counters, and its decisions on what to compile and split."""

from __future__ import annotations

import sys
from itertools import islice
from time import perf_counter

from interp.framework import host
from interp.framework.calls import CallTarget, DirectCall, RootNode
from interp.framework.directives import Stable
from interp.framework.garbage import collector
from interp.framework.loops import DUE, LoopRoot, enclosing_activations
from interp.framework.stack import current_calls

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any, Protocol

    from interp.framework.calls import CallNode, Location
    from interp.framework.options import Options

    class Compiler(Protocol):
        def compile(self, target: CallTarget) -> None:
            """Installs machine code in the target, or reports why not."""

        def native_calls(self) -> Iterable[Iterable[CallNode]]:
            """For each stretch of machine code on this thread's stack, its calls; all innermost first."""

        def collect_garbage(self) -> None:
            """Runs the cycle collector over what machine code allocated, too."""


THRESHOLD = 600
"""Interpreting a tree this often takes about as long as compiling it."""

_LOAD_AFTER = 0.02
"""Seconds of running before it is worth loading the compiler."""

_OFTEN = 40
"""Calls or turns after which an enclosing root or loop is likely to come round again."""

_PATIENCE = 200
_STACK_CHECKED_EVERY = 8192
_CALLS_SEARCHED = 200
_SPLIT_GROWTH = 100_000
_SPLIT_MAX_SIZE = 400


def at(location: Location | None) -> str:
    """Words to follow a name in a trace."""
    return "" if location is None else f" at {location[0]}:{location[1]}:{location[2]}"


class Engine(Stable):
    def __init__(self, options: Options, load_compiler: Callable[[Engine], Compiler | None]) -> None:
        self.options = options
        self.host = host.Host()
        self.load_compiler: Callable[[Engine], Compiler | None] | None = load_compiler if options.jit else None
        self.compiler: Compiler | None = None
        threshold = options.jit_threshold or THRESHOLD
        self.warm_after = threshold // 8 if options.jit else DUE
        self.hot_after = threshold - threshold // 8
        self.started = perf_counter()
        self.split_budget = _SPLIT_GROWTH
        self.stats: dict[str, Any] = {
            "compilations": 0,
            "cached_compilations": 0,
            "failed_compilations": 0,
            "deoptimizations": 0,
            "invalidations": 0,
            "splits": 0,
            "clones": 0,
            "load_seconds": 0.0,
            "evaluation_seconds": 0.0,
            "backend_seconds": 0.0,
        }
        self.listeners: list[Callable[[str, Any], None]] = []
        """Each is told of every event: its trace kind, and an object whose `str` is the trace's text."""

    def report(self, kind: str, event: object) -> None:
        if kind in self.options.trace:
            print("\n".join(f"[{kind}] {line}" for line in str(event).splitlines()), file=sys.stderr)
        for listener in self.listeners:
            listener(kind, event)

    def consider(self, target: CallTarget) -> None:
        """Compiles a target that has become hot, unless waiting a little promises a better unit."""
        if self.options.jit_threshold is None and self._should_wait(target):
            target.heat = self.hot_after // 2
            return
        target.heat, target.waited = 0, False
        if self.load_compiler is not None:
            start = perf_counter()
            self.compiler, self.load_compiler = self.load_compiler(self), None  # if interrupted, it is tried again
            self.stats["load_seconds"] = perf_counter() - start
        if self.compiler is not None:
            self.compiler.compile(target)

    def _should_wait(self, target: CallTarget) -> bool:
        if self.compiler is None and perf_counter() - self.started < _LOAD_AFTER:
            return True
        if target.signature.result is None and not target.root.has_loop and target.calls < _PATIENCE * THRESHOLD:
            # In a first descent, every compiled frame would deoptimise on its way back. That beats an overflow.
            return target.calls % _STACK_CHECKED_EVERY > self.hot_after or host.frames_left() > host.PYTHON_FRAMES // 2
        if target.waited:
            return False
        own = target.root.loop if isinstance(target.root, LoopRoot) else target
        outermost = None
        for node in enclosing_activations():
            outer = node.target if isinstance(node, DirectCall) else node
            if outer.calls >= _OFTEN and outer is not own and getattr(outer, "compiled", None) is None:
                outermost = outer
            elif outer is own:
                outermost = None
        if outermost is None:
            return False
        outermost.heat, target.waited = DUE, True
        return True

    def is_running(self, root: RootNode) -> bool:
        """Whether one of the innermost calls under way was made by this root."""
        return any(call.root is root for call in islice(current_calls(self), _CALLS_SEARCHED))

    def split(self, root: RootNode, site: DirectCall) -> RootNode | None:
        """A fresh copy of a polluted root for one call site, if the growth limit allows."""
        refusal = None
        if root.size > _SPLIT_MAX_SIZE:
            refusal = f"its {root.size} nodes are over the limit of {_SPLIT_MAX_SIZE}"
        elif root.size > self.split_budget:
            refusal = f"splits have used their {_SPLIT_GROWTH} nodes"
        if refusal:
            self.report("splitting", f"not split {root.name}{at(site.location)}: {refusal}")
            return None
        copy = root.copy()
        if copy is not None:
            copy.original = root.original
            self.split_budget -= root.size
            self.stats["splits"] += 1
            self.report("splitting", f"split {root.name}{at(site.location)}")
        return copy

    def collect_garbage(self) -> None:
        if self.compiler is not None:
            self.compiler.collect_garbage()
        else:
            collector.collect()
