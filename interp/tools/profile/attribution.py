"""Charges samples to the functions and lines that the user wrote.

Library code and builtins count for the line that calls them. A lambda or a suspended argument counts for the function
that it is written in, whoever calls it.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from interp.framework.calls import RootNode
from interp.modules import Loader
from interp.modules.errors import LoadError
from interp.nodes.code import GuestRoot
from interp.tools.profile.sampler import Sampler
from interp.tools.profile.spots import Spot, spot_of
from interp.tools.profile.stacks import Activity, Sample

if TYPE_CHECKING:
    from interp.framework.calls import Location


class Function(NamedTuple):
    name: str
    place: Spot | None


class Frame(NamedTuple):
    function: Function
    place: Spot | None
    """The line within it."""
    source: str = ""


OUTSIDE = Frame(Function("(outside your code)", None), None)
CUT = Frame(Function("(callers too deep to read)", None), None)
COMPILING = Frame(Function("(compiling)", None), None)

Stack = tuple[Frame, ...]
"""Outermost first. A function that calls itself has one frame."""


class Row(NamedTuple):
    frame: Frame
    own: float
    total: float


class Profile(NamedTuple):
    timeline: list[tuple[Stack, float]]
    activities: dict[Activity, float]

    @property
    def seconds(self) -> float:
        return sum(self.activities.values())

    @property
    def running_seconds(self) -> float:
        return self.seconds - self.activities[Activity.COMPILING]

    def stacks(self) -> dict[Stack, float]:
        """Of the running time."""
        stacks = {id(stack): stack for stack, _ in self.timeline if stack != (COMPILING,)}
        seconds: defaultdict[int, float] = defaultdict(float)
        for stack, weight in self.timeline:
            seconds[id(stack)] += weight
        return {stack: seconds[key] for key, stack in stacks.items()}

    def functions(self) -> list[Row]:
        return self._rows(lambda frame: Frame(frame.function, frame.function.place))

    def lines(self) -> list[Row]:
        return [row for row in self._rows(lambda frame: frame) if row.frame.place]

    def _rows(self, key: Callable[[Frame], Frame]) -> list[Row]:
        """By self time, most first."""
        own: Any = Counter()
        total: Any = Counter()
        for stack, seconds in self.stacks().items():
            own[key(stack[-1])] += seconds
            total.update(dict.fromkeys(map(key, stack), seconds))
        return sorted((Row(frame, own[frame], total[frame]) for frame in total), key=lambda row: (-row.own, -row.total))


class Attribution:
    def __init__(self, sampler: Sampler, loader: Loader) -> None:
        self.sampler = sampler
        self.loader = loader
        self._frames: dict[tuple[RootNode, Location | None], Frame | None] = {}
        self._sources: dict[str, list[str]] = {}
        self._entry: list[Frame] = []
        """`main`, which is at the bottom of every stack."""
        self.seconds = sampler.totals()
        distinct: dict[Stack, Stack] = {}
        self.stacks = {sample: distinct.setdefault(stack := self._stack(sample), stack) for sample in self.seconds}

    def profile(self) -> Profile:
        activities = dict.fromkeys(Activity, 0.0)
        for sample, seconds in self.seconds.items():
            activities[sample.activity] += seconds
        return Profile([(self.stacks[sample], seconds) for sample, seconds in self.sampler.timeline], activities)

    def _stack(self, sample: Sample) -> Stack:
        if sample.activity is Activity.COMPILING:
            return (COMPILING,)
        places = [(call.root, call.location) for call in reversed(sample.calls)]
        places += [(call.target.root, sample.location) for call in sample.calls[:1]]
        stack = [*self._entry, CUT] if sample.is_cut else []
        for place in places:
            if place not in self._frames:
                self._frames[place] = self._frame(*place)
            if (frame := self._frames[place]) is not None:
                if stack and stack[-1].function == frame.function:
                    stack.pop()
                stack.append(frame)
        if stack and not self._entry and not sample.is_cut:
            self._entry = [Frame(stack[0].function, None)]
        return tuple(stack) or (OUTSIDE,)

    def _frame(self, root: RootNode, location: Location | None) -> Frame | None:
        if not isinstance(root, GuestRoot) or root.is_library or (span := root.location) is None:
            return None
        is_inside = location is not None and location[0] == span[0] and span[1] <= location[1] <= span[3]
        line = location[1] if location and is_inside else span[1]
        source = "".join(self._source(root)[line - 1 : line])
        place = spot_of((span[0], line, 1 + len(source) - len(source.lstrip())))
        function = written_in(root)
        return Frame(Function(function.name, spot_of(function.location)), place, source.strip())

    def _source(self, root: GuestRoot) -> list[str]:
        name = root.code.module.qualified_name
        if name not in self._sources:
            try:
                self._sources[name] = lines_in(self.loader.source(name))
            except LoadError:  # the program may have removed it
                self._sources[name] = []
        return self._sources[name]


def written_in(root: RootNode) -> RootNode:
    """The nearest function with a name."""
    while root.name.endswith(("<lambda>", "<arg>")) and root.owner is not root:
        root = root.code.owner if isinstance(root, GuestRoot) and root.code.owner else root.owner
    return root


def lines_in(text: str) -> list[str]:
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n").split("\n")
