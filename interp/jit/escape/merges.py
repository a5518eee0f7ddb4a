"""Joining paths: their blocks, what they know, and the values that they bring, as `merge_plans` lays out."""

from __future__ import annotations

from collections.abc import Container
from typing import Any

from interp.jit.escape import mutables
from interp.jit.escape.heap import Heap, Phi, Rows
from interp.jit.escape.merge_plans import Merge, Plan, WayIn
from interp.jit.ir.kinds import SELECTOR
from interp.jit.ir.paths import Outcomes, Path, Unreachable
from interp.jit.ir.ssa import Block, Op, Operand, common_dominator
from interp.jit.ir.stamps import NO_BOUNDS, Stamp
from interp.jit.ir.values import NOT_OLD, Choice, Value, Virtual, all_options


def make_phi(block: Block, operands: list[Operand], shape: Phi) -> Op:
    kind, stamp, nullable = shape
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
            if (fact := heap.ir.common_fact(key, [path.facts for path in paths])) is not None:
                facts[key] = fact
    resume = first.resume if all(path.resume is first.resume for path in paths) else None
    made = first.made
    if any(path.made is not made for path in paths):
        made = {one: real for one, real in made.items() if all(path.made.get(one) is real for path in paths)}
    heap.ir.path = Path(block, facts, made, first.stored, resume, first.scope)
    return block


def join_flat(heap: Heap, rows: Rows, layout: list[Phi]) -> list[Operand]:
    """Merges lists of operands by plain phis."""
    if not rows:
        raise Unreachable
    if len(rows) == 1:
        heap.ir.path = rows[0][0]
        return rows[0][1]
    return _cross(heap, rows, [None] * len(rows), layout)[1]


def merge(heap: Heap, outcomes: Outcomes) -> Value:
    """Makes one current path of several, and gives the value that stands for all of theirs."""
    if not outcomes:
        raise Unreachable
    if len(outcomes) == 1:
        heap.ir.path = outcomes[0][0]
        return outcomes[0][1]
    return _cross(heap, [(path, []) for path, _ in outcomes], [value for _, value in outcomes], [])[0]


def _cross(heap: Heap, flat: Rows, values: list[Value], layout: list[Phi]) -> tuple[Value, list[Value]]:
    """Merges the values and the operands, and with them the paths' views of older mutable objects."""
    paths = [path for path, _ in flat]
    merging = Merge(heap, common_dominator([path.block for path in paths]).depth)
    disputed = mutables.disputed(heap, paths, values, merging.is_old)
    if not disputed:
        return _cross_as_planned(merging, flat, values, layout)
    real, viewed = mutables.settle(heap, paths, [one for one in disputed if disputed[one]], merging.is_old)
    flat = [(path, [*given, *[path.made[one] for one in real]]) for path, (_, given) in zip(paths, flat, strict=True)]
    views = [[_where_it_exists(one, heap.view_of(one, path)) for one in viewed] for path in paths]
    (value, *merged), phis = _cross_as_planned(
        merging,
        flat,
        [(value, *view) for value, view in zip(values, views, strict=True)],
        layout + [Phi(object, heap.ir.lattice.exactly(one.cls), True) for one in real],
        real,
    )
    heap.ir.path.made = {**heap.ir.path.made, **dict(zip(real, phis[len(layout) :], strict=True))}
    heap.ir.path.stored = {**heap.ir.path.stored, **dict.fromkeys(disputed)}
    for one, view in zip(viewed, merged, strict=True):
        heap.ir.path.stored[one] = next((option for option in all_options(view) if type(option) is tuple), None)
    return value, phis[: len(layout)]


def _cross_as_planned(
    merging: Merge, flat: Rows, values: list[Value], layout: list[Phi], settled: Container[Virtual] = ()
) -> tuple[Any, list[Operand]]:
    heap, plan = merging.heap, Plan()
    paths = [merging.separate_shared(path, (value,)) for (path, _), value in zip(flat, values, strict=True)]
    merging.plan(plan, list(zip(paths, values, strict=True)))
    rows: list[Any] = [list(given) for _, given in flat]
    count, layout = len(layout), layout + list(merging.layout(plan))
    _feed(merging, paths, rows, plan, values)

    # An older object that only some paths have allocated stays virtual, and knows where to look.
    unsettled = [one for one in dict.fromkeys(one for path in paths for one in path.made) if merging.is_old(one)]
    unsettled = [one for one in unsettled if one not in settled]
    unsettled = [one for one in unsettled if any(path.made.get(one) is not paths[0].made.get(one) for path in paths)]
    identities = [Plan(True) for _ in unsettled]
    for one, identity in zip(unsettled, identities, strict=True):
        samples = [_where_it_exists(one, heap.identity_of(one, path)) for path in paths]
        merging.plan(identity, list(zip(paths, samples, strict=True)))
        layout += merging.layout(identity)
        _feed(merging, paths, rows, identity, samples)

    paths, rows = (
        [path for path, row in zip(paths, rows, strict=True) if row is not None],
        [row for row in rows if row is not None],
    )
    if not paths:
        raise Unreachable
    block = meet_paths(heap, paths)
    shared, phis = None, list[Operand]()
    for column, shape in enumerate(layout):
        kind, operands = shape.kind, [row[column] for row in rows]
        if column >= count and kind in (SELECTOR, bool) and not any(type(operand) is Op for operand in operands):
            # Values that depend only on the predecessor share one selector, so that testing one decides the others.
            shared = shared or _way_in(heap, block, paths)
            ways = frozenset([way for way, operand in enumerate(operands) if operand is True])
            phis.append(WayIn(shared, operands) if kind is SELECTOR else heap.ir.has_key(shared, ways))
        else:
            phis.append(make_phi(block, operands, shape))
    rest = iter(phis[count:])
    value = merging.build(plan, rest, block)
    if unsettled:
        built = {one: merging.build(identity, rest, block) for one, identity in zip(unsettled, identities, strict=True)}
        heap.ir.path.made = {**heap.ir.path.made, **built}
    return value, phis[:count]


def _where_it_exists(virtual: Virtual, value: Value) -> Value:
    """An object that is one option of a choice has no identity or fields on the paths that take another."""
    for subject, keys in reversed(virtual.exists_if) if value is not None else ():
        value = Choice(subject, [(keys, value), (subject.stamp.classes - keys, None)], NOT_OLD)  # type: ignore[operator]
    return value


def _feed(merging: Merge, paths: list[Path], rows: list[Any], plan: Plan, values: list[Value]) -> None:
    """A path that turns out to be impossible is left with no row."""
    for index, value in enumerate(values):
        if rows[index] is not None and plan.varies:
            outcomes = merging.heap.ir.attempt(paths[index], merging.operands, plan, value)
            paths[index], rows[index] = (
                (outcomes[0][0], rows[index] + outcomes[0][1]) if outcomes else (paths[index], None)
            )


def _way_in(heap: Heap, block: Block, paths: list[Path]) -> Op:
    ways = range(len(paths))
    selector = make_phi(block, list(ways), Phi(SELECTOR, heap.ir.lattice.make(frozenset(ways)), False))
    known = heap.ir.path.facts
    selector.info = _Recalled(
        {
            op: fact if type(fact) is bool or not fact.below else _unbounded(heap, fact)
            for op, fact in path.facts.items() - known.items()
            if type(op) is Op and op.block.depth < block.depth
        }
        for path in paths
    )
    return selector


def _unbounded(heap: Heap, stamp: Stamp) -> Stamp:
    return heap.ir.lattice.make(stamp.classes, stamp.low, stamp.high, NO_BOUNDS, stamp.element, stamp.excluded)


class _Recalled(list):
    """For each way in to a merge, what was known there of older values."""

    name = "way in"
