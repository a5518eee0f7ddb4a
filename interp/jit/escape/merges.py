"""Joining paths: their blocks, what they know, and the values that they bring, as `slots` plans."""

from __future__ import annotations

from collections.abc import Container
from typing import Any

from interp.jit.escape import mutables
from interp.jit.escape.heap import Heap
from interp.jit.escape.merge_plans import Merge, Slot
from interp.jit.ir.emitter import Outcomes
from interp.jit.ir.paths import Path, Unreachable
from interp.jit.ir.ssa import SELECTOR, Block, Op, common_dominator
from interp.jit.ir.stamps import NO_BOUNDS
from interp.jit.ir.values import NOT_OLD, Choice, Virtual, all_options


def make_phi(block: Block, operands: list[Any], kind: Any, stamp: Any, nullable: bool) -> Op:
    phi = Op("phi", operands, kind, stamp, None, block)
    phi.nullable = nullable and kind is object
    block.phis.append(phi)
    return phi


def meet_paths(heap: Heap, paths: list[Path]) -> Block:
    """Joins the paths in a new block, which the current path is then in, knowing what they all knew."""
    block = Block(common_dominator([path.block for path in paths]), paths[0].scope.depth if paths[0].scope else 0)
    block.cold = all(path.block.cold for path in paths)
    first = paths[0]
    common = first.facts.items()
    for path in paths:
        path.block.jump_to(block)
        if path is not first:
            common = common & path.facts.items()  # type: ignore[assignment]
    facts = dict(common)
    for key in set().union(*[path.facts.keys() - facts.keys() for path in paths]):
        if type(key) is not Op:
            if type(key) is not tuple:
                facts[key] = object()  # a store on some path: what was known of that field is stale
        elif key.kind is not bool and key.block.depth < block.depth:
            if (fact := heap.common_fact(key, [path.facts for path in paths])) is not None:
                facts[key] = fact
    resume = first.resume if all(path.resume is first.resume for path in paths) else None
    made = first.made
    if any(path.made is not made for path in paths):
        made = {one: real for one, real in made.items() if all(path.made.get(one) is real for path in paths)}
    heap.path = Path(block, facts, made, first.stored, resume, first.scope)
    return block


def join_flat(heap: Heap, outcomes: Outcomes, layout: list[tuple[Any, Any, bool]]) -> list[Any]:
    """Merges lists of operands by plain phis."""
    if not outcomes:
        raise Unreachable
    if len(outcomes) == 1:
        heap.path = outcomes[0][0]
        return outcomes[0][1]
    return _cross(heap, outcomes, [None] * len(outcomes), layout)[1]


def merge(heap: Heap, outcomes: Outcomes) -> Any:
    """Makes one current path of several, and gives the value that stands for all of theirs."""
    if not outcomes:
        raise Unreachable
    if len(outcomes) == 1:
        heap.path = outcomes[0][0]
        return outcomes[0][1]
    return _cross(heap, [(path, []) for path, _ in outcomes], [value for _, value in outcomes], [])[0]


def _cross(heap: Heap, flat: Outcomes, values: list[Any], layout: list[Any]) -> tuple[Any, list[Any]]:
    """Merges the values and the operands, and with them the paths' views of older mutable objects."""
    paths = [path for path, _ in flat]
    plan = Merge(heap, common_dominator([path.block for path in paths]).depth)
    disputed = mutables.disputed(heap, paths, values, plan.is_old)
    if not disputed:
        return _cross_as_planned(plan, flat, values, layout)
    real, viewed = mutables.settle(heap, paths, [one for one in disputed if disputed[one]], plan.is_old)
    flat = [(path, [*given, *[path.made[one] for one in real]]) for path, (_, given) in zip(paths, flat, strict=True)]
    views = [[_where_it_exists(one, heap.fields_of(one, path)) for one in viewed] for path in paths]
    (value, *merged), phis = _cross_as_planned(
        plan,
        flat,
        [(value, *view) for value, view in zip(values, views, strict=True)],
        layout + [(object, heap.lattice.exactly(one.cls), True) for one in real],
        real,
    )
    heap.path.made = {**heap.path.made, **dict(zip(real, phis[len(layout) :], strict=True))}
    heap.path.stored = {**heap.path.stored, **dict.fromkeys(disputed)}
    for one, view in zip(viewed, merged, strict=True):
        heap.path.stored[one] = next((option for option in all_options(view) if type(option) is tuple), None)
    return value, phis[: len(layout)]


def _cross_as_planned(
    plan: Merge, flat: Outcomes, values: list[Any], layout: list[Any], settled: Container[Virtual] = ()
) -> tuple[Any, list[Any]]:
    heap, slot = plan.heap, Slot()
    paths = [plan.separate_shared(path, (value,)) for (path, _), value in zip(flat, values, strict=True)]
    plan.plan(slot, list(zip(paths, values, strict=True)))
    rows: list[Any] = [list(given) for _, given in flat]
    count, layout = len(layout), layout + list(plan.layout(slot))
    _feed(plan, paths, rows, slot, values)

    # An older object that only some paths have allocated stays virtual, and knows where to look.
    unsettled = [one for one in dict.fromkeys(one for path in paths for one in path.made) if plan.is_old(one)]
    unsettled = [one for one in unsettled if one not in settled]
    unsettled = [one for one in unsettled if any(path.made.get(one) is not paths[0].made.get(one) for path in paths)]
    identities = [Slot(True) for _ in unsettled]
    for one, identity in zip(unsettled, identities, strict=True):
        samples = [_where_it_exists(one, heap.identity_of(one, path)) for path in paths]
        plan.plan(identity, list(zip(paths, samples, strict=True)))
        layout += plan.layout(identity)
        _feed(plan, paths, rows, identity, samples)

    paths, rows = (
        [path for path, row in zip(paths, rows, strict=True) if row is not None],
        [row for row in rows if row is not None],
    )
    if not paths:
        raise Unreachable
    block = meet_paths(heap, paths)
    shared, phis = None, []
    for column, (kind, stamp, nullable) in enumerate(layout):
        operands = [row[column] for row in rows]
        if column >= count and kind in (SELECTOR, bool) and not any(type(operand) is Op for operand in operands):
            # All that depends only on the way in hangs on one selector, so that learning one thing tells the rest.
            shared = shared or _way_in(heap, block, paths)
            ways = frozenset([way for way, operand in enumerate(operands) if operand is True])
            phis.append((shared, operands) if kind is SELECTOR else heap.has_key(shared, ways))
        else:
            phis.append(make_phi(block, operands, kind, stamp, nullable))
    rest = iter(phis[count:])
    value = plan.build(slot, rest, block)
    if unsettled:
        built = {one: plan.build(identity, rest, block) for one, identity in zip(unsettled, identities, strict=True)}
        heap.path.made = {**heap.path.made, **built}
    return value, phis[:count]


def _where_it_exists(virtual: Virtual, value: Any) -> Any:
    """An object that is one option of a choice has no identity or fields on the paths that take another."""
    for subject, keys in reversed(virtual.exists_if) if value is not None else ():
        value = Choice(subject, [(keys, value), (subject.stamp.classes - keys, None)], NOT_OLD)  # type: ignore[operator]
    return value


def _feed(plan: Merge, paths: list[Path], rows: list[Any], slot: Slot, values: list[Any]) -> None:
    """A path that turns out to be impossible is left with no row."""
    for index, value in enumerate(values):
        if rows[index] is not None and slot.varies:
            outcomes = plan.heap.attempt(paths[index], plan.operands, slot, value)
            paths[index], rows[index] = (
                (outcomes[0][0], rows[index] + outcomes[0][1]) if outcomes else (paths[index], None)
            )


def _way_in(heap: Heap, block: Block, paths: list[Path]) -> Op:
    ways = range(len(paths))
    selector = make_phi(block, list(ways), SELECTOR, heap.lattice.make(frozenset(ways)), False)
    known = heap.path.facts
    selector.info = _Recalled(
        {
            op: fact if type(fact) is bool or not fact.below else _unbounded(heap, fact)
            for op, fact in path.facts.items() - known.items()
            if type(op) is Op and op.block.depth < block.depth
        }
        for path in paths
    )
    return selector


def _unbounded(heap: Heap, stamp: Any) -> Any:
    return heap.lattice.make(stamp.classes, stamp.low, stamp.high, NO_BOUNDS, stamp.element, stamp.excluded)


class _Recalled(list):  # type: ignore[type-arg]
    """For each way in to a merge, what was known there of older values."""

    name = "way in"
