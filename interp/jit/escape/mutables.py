"""Virtual objects that can be assigned to, at merges and at the entries of loops.

Each path keeps its own view of such an object's fields, and the views cross a merge like any other values. A loop
carries a copy of the object, which is right only if nothing else can reach it. That leaves virtual what has one owner
at a time, such as the cells of a lazy stream whose head has been dropped. Of a *variable* that a caller holds too, the
loop carries the view. Any other object is allocated before the loop.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from interp.framework.sharing import MOST_PRIVATE
from interp.jit.escape.heap import EscapesInLoop, Heap
from interp.jit.escape.reach import reachable, shared_within
from interp.jit.ir.paths import Path
from interp.jit.ir.ssa import UNDEFINED, Op
from interp.jit.ir.values import NOT_OLD, Choice, Derived, Value, Virtual, is_mutable


def _unsettled(heap: Heap, value: Value) -> list[Virtual]:
    return [one for one in reachable(heap, value) if is_mutable(one) and type(heap.identity_of(one)) is not Op]


def holds_mutable(heap: Heap, path: Path, value: Value) -> bool:
    heap.ir.path = path
    return type(value) is Virtual and bool(_unsettled(heap, value))


def code_awaiting(heap: Heap, values: tuple[Value, ...]) -> tuple[Value, ...]:
    """The code of the closures that mutable objects within the values hold, such as the stages of a stream."""
    held = reachable(heap, tuple(_unsettled(heap, values))) if heap.has_mutables else ()
    return tuple([one.cls.code for one in held if getattr(one.cls, "code", None) is not None])


def disputed(
    heap: Heap, paths: list[Path], values: list[Value], is_old: Callable[[Value], bool]
) -> dict[Virtual, bool]:
    """The older objects of which the paths' views differ at a merge, and whether each is still live."""
    first = paths[0].stored
    if all(path.stored is first for path in paths):
        return {}
    assigned = [one for one in dict.fromkeys(one for path in paths for one in path.stored) if is_old(one)]
    differing = [one for one in assigned if any(path.stored.get(one, ()) is not first.get(one, ()) for path in paths)]
    live: set[Virtual] = set()
    callers = heap.callers.values_of_callers() if differing else []
    for heap.ir.path, value in zip(paths, values, strict=True) if differing else ():  # noqa: B020
        live.update(reachable(heap, (value, *callers)))
    return {one: one in live for one in differing}


def settle(
    heap: Heap, paths: list[Path], live: list[Virtual], is_old: Callable[[Value], bool]
) -> tuple[list[Virtual], list[Virtual]]:
    """Allocates the objects whose views cannot be merged, and updates `paths`. Gives those, and the others."""

    def has_no_common_view(one: Virtual) -> bool:
        """A merged view must be defined wherever the object exists: even where it is real, or dead."""
        if any(heap.identity_of(one, path) is not None for path in paths):
            return True
        views = [view for path in paths if (view := heap.view_of(one, path)) is not None]
        return len(views) < len(paths) and not all(view is views[0] and is_old(view) for view in views)

    real: list[Virtual] = []
    while more := [one for one in live if has_no_common_view(one)]:
        for index, heap.ir.path in enumerate(paths):  # noqa: B020
            for one in more:
                is_dead = heap.view_of(one) is None and type(heap.identity_of(one)) is not Op
                made = UNDEFINED if is_dead else heap.materialize_if_it_exists(one, one.exists_if)
                heap.ir.path.made = {**heap.ir.path.made, one: made}
            paths[index] = heap.ir.path
        real, live = real + more, [one for one in live if one not in more]
    return real, live


def into_loop(heap: Heap, start: tuple[Value, ...]) -> tuple[tuple[Value, ...], list[Virtual]]:
    """A loop's variables, with copies of the mutable objects that they alone reach; and those that it views."""
    if not heap.has_mutables or not _unsettled(heap, start):
        return start, []
    inside, held = reachable(heap, start), reachable(heap, tuple(heap.callers.values_of_callers()))
    kept = {*held, *shared_within(heap, start)}
    pinned = [one for one in inside if any(type(name) is Op or name in kept for name in _names_of(heap, one))]
    shared = _unsettled(heap, tuple(pinned) if len(inside) <= 4 * MOST_PRIVATE else start)
    viewed = [one for one in shared if one in held and _can_be_viewed(heap, one)]
    for one in shared:
        if one not in viewed:
            heap.materialize_if_it_exists(one, one.exists_if)
    moved = _copy(heap, start, viewed)
    dropped = [one for one in _unsettled(heap, start) if one not in viewed]
    heap.ir.path.stored = {**heap.ir.path.stored, **dict.fromkeys(dropped)}
    return moved, viewed


def _can_be_viewed(heap: Heap, virtual: Virtual) -> bool:
    """Should it escape after all, the loop is evaluated again, which only a full unit can afford."""
    is_certain = heap.identity_of(virtual) is None and not virtual.exists_if and heap.view_of(virtual) is not None
    return virtual.cls.is_variable and is_certain and heap.ir.hoists_guards


def views_on(heap: Heap, path: Path, viewed: list[Virtual]) -> tuple[Value, ...]:
    for one in viewed:
        if heap.view_of(one, path) is None:
            raise EscapesInLoop(one)
    return tuple([heap.view_of(one, path) for one in viewed])


def _names_of(heap: Heap, virtual: Virtual) -> list[Value]:
    """The object, and all that merges say it may be."""
    aliases = [alias for alias in heap.ir.leaves(heap.identity_of(virtual)) if alias is not None]
    return [virtual, *[name for one in aliases for name in (_names_of(heap, one) if type(one) is Virtual else (one,))]]


def _copy(heap: Heap, value: Value, viewed: list[Virtual]) -> Any:
    if all(one in viewed for one in _unsettled(heap, value)):
        return value
    if type(value) is tuple:
        return tuple([_copy(heap, item, viewed) for item in value])
    if type(value) is Derived:
        return Derived(value.function, _copy(heap, value.subject, viewed))
    if type(value) is Choice:
        options = [(keys, _copy(heap, one, viewed)) for keys, one in heap.ir.options_of(value)]
        return Choice(value.subject, options, NOT_OLD)
    assert type(value) is Virtual
    return Virtual(value.cls, _copy(heap, heap.fields_of(value), viewed), NOT_OLD)
