"""A stable merge sort as one flat loop with one comparison in each turn, so that it compiles with the comparator."""

from __future__ import annotations

from interp.builtins.callbacks import Callback
from interp.builtins.vectors.bulk import copy_boxed
from interp.framework.arrays import IntArray, ObjectArray, copy_items, new_ints, new_objects, peek
from interp.framework.directives import assume_class, boundary, inline
from interp.framework.loops import Loop
from interp.framework.nodes import BranchProfile, ConditionProfile
from interp.framework.records import Record, record
from interp.nodes.primitives import Helper, Raw, builtin
from interp.nodes.sites import Place
from interp.values.errors import DataflowError, gathered, with_warnings
from interp.values.vectors import IntVector, Vector

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    State = tuple[Any, ...]


@record
class Job(Record):
    """`order` has room for every index twice. Each pass merges runs from one half into the other."""

    keys: ObjectArray
    order: IntArray
    count: int
    outcome: object
    warnings: object  # of the comparator's answers

    mutable = ("outcome", "warnings")


class Merge(Loop, Helper):
    """The state is the job, the comparator, the width of a run, what is left of two runs, and where to write."""

    calls_guest_code = True

    def __init__(self, place: Place) -> None:
        Loop.__init__(self, place.root, place.root.owner.location)
        self.world = place.world
        self.caller = Callback(place)
        self.is_warned = ConditionProfile()
        self.warned = BranchProfile()
        self.failed = BranchProfile()
        self.less = self.world.atom("Data.Ordering.Ordering.Less")
        self.equal = self.world.atom("Data.Ordering.Ordering.Equal")
        self.greater = self.world.atom("Data.Ordering.Ordering.Greater")

    def step(self, state: State) -> tuple[bool, State]:
        job, compare, width, left, middle, right, end, out = state
        assume_class(job, Job)
        first, second = job.order[left], job.order[right]
        answer = self.caller.call(compare, (peek(job.keys, first), peek(job.keys, second)))
        answer = gathered(self.is_warned, job, answer)
        if answer is self.greater:
            job.order[out] = second
            right += 1
        elif answer is self.less or answer is self.equal:
            job.order[out] = first
            left += 1
        else:
            self.failed.enter()
            job.outcome = self._failure(answer, peek(job.keys, first), peek(job.keys, second))
            return False, state
        out += 1
        if left < middle and right < end:
            return True, (job, compare, width, left, middle, right, end, out)
        rest = left if left < middle else right
        remaining = middle - left + end - right
        copy_items(job.order, rest, job.order, out, remaining)
        return self._next_runs(job, compare, width, end, out + remaining)

    def _next_runs(self, job: Job, compare: Any, width: int, left: int, out: int) -> tuple[bool, State]:
        count = job.count
        source = 0 if left < out else count
        if left + width >= source + count:
            copy_items(job.order, left, job.order, out, source + count - left)
            out = source
            source = count - source
            left = source
            width *= 2
            if width >= count:
                job.outcome = IntVector(job.order, source, count)
        middle = left + width
        return width < count, (job, compare, width, left, middle, middle, min(middle + width, source + count), out)

    @boundary
    def _failure(self, answer: Any, first: Any, second: Any) -> Any:
        if type(answer) is DataflowError:
            return answer
        if answer is None:
            return self.world.error("Errors.Common.Incomparable_Values.Error", first, second)
        comment = "expected the result of `by` to be {exp}, but got {got}"
        raise self.world.panic("Errors.Common.Type_Error.Error", self.less.constructor.type, answer, comment)


@inline
def _new_job(keys: Vector) -> Job:
    count, index = keys.length, 0
    boxed, indices = new_objects(count), new_ints(2 * count)
    copy_boxed(keys.items, keys.start, boxed, 0, count)
    while index < count:
        indices[index] = index
        index += 1
    return Job(boxed, indices, count, IntVector(indices, 0, count), None)


@builtin
@inline
def order(merge: Merge, keys: Vector, compare: Raw) -> object:
    job = _new_job(keys)
    if job.count > 1:
        merge.run((job, compare, 1, 0, 1, 1, 2, job.count))
    if job.warnings is None:
        return job.outcome
    merge.warned.enter()
    return with_warnings(job.outcome, job.warnings)  # type: ignore[arg-type]
