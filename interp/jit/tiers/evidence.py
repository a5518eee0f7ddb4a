"""Where a program's time has gone, as far as it gives reason to compile something."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from interp.framework.calls import CallTarget
    from interp.jit.effort import Effort

LONGEST_REACH = 2000
"""Operations, for a unit of an application. A larger one gains little, and keeps the worker from others for seconds."""

SAVED_BY_OPTIMISING = 0.4
"""The share of the time credited to a unit that a better one is expected to save."""

_SECONDS_PER_NODE, _CALL_OVERHEAD, _USUAL_PATH = 20e-9, 5, 24


def seconds_per_count(target: CallTarget) -> float:
    """A guess, for the base tier. A call runs only one path through a large function."""
    return _SECONDS_PER_NODE * (min(target.root.profiled.size, _USUAL_PATH) + _CALL_OVERHEAD)


def covered_by(targets: Iterable[CallTarget]) -> list[CallTarget]:
    return [one for target in targets for one in (target, *target.root.loop_targets())]


class Evidence:
    def __init__(self) -> None:
        self.calls: dict[CallTarget, int] = {}
        """In the base tier."""
        self.seconds: dict[CallTarget, float] = {}
        """In each unit that has earned a better one."""
        self.earning: dict[CallTarget, None] = {}
        """Those, and the others that could be better and have been seen to run."""
        self.lessons = 0
        """How often a unit's failure has taught the trees something. A worker from before would repeat the mistake."""
        self.failing: dict[CallTarget, Effort] = {}
        """The units that are to be made again, since their guards fail."""
        self.inlined: set[CallTarget] = set()
        """In a full unit."""
        self.wasted = 0
        """The operations of the full units that have been discarded."""
        self.is_large = False
        """A unit has proved too large for a kernel's."""

    def within_reach(self) -> list[CallTarget]:
        """These targets, and all that a plan could climb to from them."""
        found = dict.fromkeys((*self.calls, *self.earning, *self.failing))
        pending = list(found)
        for target in pending:
            root = target.root
            for caller in root.profiled, root.owner, *[site.root for site in target.callers]:
                for outer in caller.target, *caller.loop_targets():
                    if outer not in found:
                        found[outer] = None
                        pending.append(outer)
        return pending

    def strike(self, covered: Iterable[CallTarget]) -> None:
        """A new unit holds these targets. Whatever part of their work is left will show again."""
        for target in covered_by(covered):
            self.calls.pop(target, None)
            self.seconds.pop(target, None)

    def settle(self, target: CallTarget) -> None:
        """It has been compiled, or never will be."""
        self.strike([target])
        self.failing.pop(target, None)
        self.earning.pop(target, None)
