"""One language instance's options and counters, and the hand-overs between its tiers."""

from __future__ import annotations

import sys
from itertools import islice
from time import perf_counter

from interp.framework import host
from interp.framework.calls import NODES_PER_CALL, CallTarget, DirectCall, RootNode
from interp.framework.directives import Stable
from interp.framework.garbage import collector
from interp.framework.loops import DUE
from interp.framework.stack import current_calls

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any, Protocol

    from interp.framework.calls import CallNode, Location
    from interp.framework.options import Options

    Way = tuple[Any, ...]
    """A function that its module has under its name, and the arguments with which it gives some object."""

    class Tiers(Protocol):
        """What runs as machine code."""

        archive: Any

        def base(self) -> Callable[[tuple[Any, Any]], Any]:
            """A function that calls `f(x)` in the base tier, given `(f, x)`."""

        def compile(self, target: CallTarget) -> object:
            """Installs top-tier code in the target now, or reports why not."""

        def note_heat(self, target: CallTarget) -> None:
            """Adds a target's last `hot_after` calls to the evidence, and compiles what is worth it."""

        def native_calls(self) -> Iterable[Iterable[CallNode]]:
            """For each segment of this thread's stack that holds machine code, its calls; all innermost first."""

        def collect_garbage(self) -> None:
            """Runs the cycle collector over what machine code allocated, too."""

        def catch_up(self) -> None:
            """Waits, though not for long, for what is being compiled in the background."""

        def close(self, meanwhile: Callable[[], object]) -> None:
            """Stops whatever is being compiled."""


_BASE_AFTER = 400
"""Calls and bursts of turns that take about as long in Python as loading the base tier does."""

_UNCACHED_BASE_AFTER = 30_000
"""The same, where its runtime has to be assembled first."""

_WARM_AFTER, _HOT_AFTER = 16, 4096
_REPORTS_WHEN_HOT = 4
_FIRST_REVIEW = 256
_FREE_SPLITS, _FREE_SPLITS_IN_APPLICATION, _CALLS_PER_SPLIT = 24, 4, 2_000_000
"""A split has to build its tree again, in Python, and to be compiled again."""

_KERNEL_FUNCTIONS = 24
_CALLERS_WARMED = 6
_CALLS_SEARCHED = 200
_SPLIT_GROWTH = 100_000
_SPLIT_MAX_SIZE = 400


def at(location: Location | None) -> str:
    """Words to follow a name in a trace."""
    return "" if location is None else f" at {location[0]}:{location[1]}:{location[2]}"


class Origins:
    """Says how a later run may find a language's objects again. With no answers, no unit outlives its run."""

    start: object = None
    """What each run has one of, and the ways may start from."""

    def of(self, value: Any) -> Way | RootNode | None:
        """For a root, a class or another constant: a way to it, or the root in whose tree it is."""
        return None

    def of_part(self, holder: Any, name: str, value: Any) -> Way | None:
        """For an attribute that a node fills in as it runs, other than by `Uninitialized`: a way that fills it in."""
        return None


class Engine(Stable):
    """`load_tiers` is told whether to give up rather than assemble anything."""

    def __init__(self, options: Options, load_tiers: Callable[[Engine, bool], Tiers | None] | None) -> None:
        self.options = options
        self.host = host.Host()
        self.load_tiers = load_tiers if options.jit else None
        self.tiers: Tiers | None = None
        self.find_origins: Callable[[], Origins] = Origins
        self.base: Callable[[tuple[Any, Any]], Any] | None = None
        threshold = options.jit_threshold
        self.is_eager = threshold is not None and options.jit and options.top_tier
        """Each target is compiled as soon as it is hot, whatever that costs."""
        self.warm_after, self.hot_after = _WARM_AFTER if options.jit else DUE, _HOT_AFTER
        if threshold is not None and self.is_eager:
            self.warm_after, self.hot_after = threshold // 8, threshold - threshold // 8
        self.reports_after = self.hot_after if self.is_eager else self.hot_after // _REPORTS_WHEN_HOT
        self.interpreted = 0
        self.base_after = options.base_threshold or (DUE if self.is_eager else _BASE_AFTER)
        self.work = 0
        """About how many calls and turns the base tier has run."""
        self.improvable_seconds = 0.0
        """About how long it has run in units that are yet to earn better ones."""
        self.functions_written = 0
        """The most that one of the user's modules defines, whether they have run or not. The language counts them."""
        self.split_budget = _SPLIT_GROWTH
        self.stats: dict[str, Any] = {
            "stencils_loaded": 0,
            "stencils_compiled": 0,
            "compilations": 0,
            "cached_compilations": 0,
            "kept_compilations": 0,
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
        self.profiler: Callable[[Any], None] | None = None
        """If there is one, it is given each new unit, whose code then says where its instructions come from."""

    def report(self, kind: str, event: object) -> None:
        if kind in self.options.trace:
            print("\n".join(f"[{kind}] {line}" for line in str(event).splitlines()), file=sys.stderr)
        for listener in self.listeners:
            listener(kind, event)

    def load(self, only_if_cached: bool = False) -> Tiers | None:
        if self.tiers is None and self.load_tiers is not None:
            start = perf_counter()
            self.tiers = self.load_tiers(self, only_if_cached)  # if interrupted, it is tried again
            self.load_tiers = self.load_tiers if only_if_cached else None
            self.stats["load_seconds"] += perf_counter() - start
        return self.tiers

    def base_tier(self, turns: int = 1, size: int = 0) -> Callable[[tuple[Any, Any]], Any] | None:
        """The way into the base tier, or None until the program has run long enough. Python asks at each call.

        Where nothing is cached the wait is long, so there a loop's `turns` since it last asked count as calls.
        `size` is the nodes of a function, or the elements that a builtin is to visit: so many of them count as a call.
        """
        if self.base is None:
            self.interpreted += turns if self.base_after == _UNCACHED_BASE_AFTER else 1
            self.interpreted += 0 if self.options.base_threshold else size // NODES_PER_CALL
            if self.interpreted >= self.base_after:
                is_early = self.options.base_threshold is None and self.interpreted < _UNCACHED_BASE_AFTER
                tiers = self.load(is_early)
                self.base = tiers.base() if tiers else None
                self.base_after = _UNCACHED_BASE_AFTER if is_early else DUE
        return self.base

    def consider(self, target: CallTarget) -> None:
        """Called when a target has become hot. It compiles now, or adds to the evidence for the next batch."""
        target.heat = 0
        self.work += target.hot_after
        if self.is_eager and (tiers := self.load()) is not None:
            tiers.compile(target)
        elif self.tiers is not None and self.options.top_tier:
            self.tiers.note_heat(target)

    def has_machine_code(self) -> bool:
        """Whether a long loop that starts now will leave Python at once, or soon."""
        self.interpreted = max(self.interpreted, _UNCACHED_BASE_AFTER)
        return self.load() is not None if self.is_eager else self.base_tier() is not None

    def warm_callers(self) -> None:
        """Makes the functions around a hot loop warm, so that they are profiled and may be split."""
        for call in islice(current_calls(self), _CALLERS_WARMED):
            if isinstance(call, DirectCall):
                call.target.heat = max(call.target.heat, 0)

    def next_review(self, count: int) -> int:
        """When a site that has made this many calls is to think again of splitting."""
        return count + 1 if self.is_eager else max(4 * count, _FIRST_REVIEW)

    def is_application(self) -> bool:
        """Whether it has too many functions for a kernel, even while its first phase has little warm code."""
        return self.functions_written > _KERNEL_FUNCTIONS

    def can_afford_split(self) -> bool:
        free = _FREE_SPLITS_IN_APPLICATION if self.is_application() else _FREE_SPLITS
        allowed = free + self.work // _CALLS_PER_SPLIT
        return self.is_eager or (self.options.top_tier and self.stats["splits"] < allowed)

    def is_running(self, root: RootNode) -> bool:
        """Whether one of the innermost calls under way was made by this root."""
        return any(call.root is root for call in islice(current_calls(self), _CALLS_SEARCHED))

    def call_into_library(self) -> DirectCall | None:
        """The innermost call under way that the user wrote."""
        calls = islice(current_calls(self), _CALLS_SEARCHED)
        return next(
            (one for one in calls if isinstance(one, DirectCall) and one.location and not one.root.is_library), None
        )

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
        if self.tiers is not None:
            self.tiers.collect_garbage()
        else:
            collector.collect()

    def close(self, meanwhile: Callable[[], object] = lambda: None) -> None:
        """The compiler's processes take some milliseconds to end, in which something else can be done."""
        if self.tiers is not None:
            self.tiers.close(meanwhile)
        else:
            meanwhile()

    def write_stats(self, stats: dict[str, Any]) -> None:
        if self.options.stats is not None:
            import json

            with open(self.options.stats, "w", encoding="utf-8") as file:
                json.dump(stats, file, indent=2)

    def run(self, root: RootNode, *arguments: Any) -> Any:
        """Calls a root from Python, with room for deep recursion."""
        return self.host.enter(host.with_room, root.target.call, arguments)

    def __enter__(self) -> Engine:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
        self.write_stats(self.stats)
