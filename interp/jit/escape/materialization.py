"""Which records had better be allocated before a merge than cross it as their parts. Either would be right.

The *spine* of a value is what leads to its mutable objects. It may be deep, if its shape is steady.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from interp.framework.records import Record
from interp.jit.escape.heap import has_identity, scalar_kind
from interp.jit.ir.paths import Path
from interp.jit.ir.ssa import UNDEFINED, Op
from interp.jit.ir.values import Choice, Derived, Value, Virtual, all_options, is_constant, parts_of

if TYPE_CHECKING:
    from interp.jit.escape.merge_plans import Leaf, Merge, Plan

MOST_SHAPES = 8
_MOST_SPINES = 3
_DEEPEST = 4
_DEEPEST_IN_LOOPS = 2


def should_materialize(merge: Merge, plan: Plan, leaves: list[Leaf], level: int, is_spine: bool) -> bool:
    heap = merge.heap
    records = [(path, leaf) for path, leaf, _ in leaves if type(leaf) is Virtual and issubclass(leaf.cls, Record)]
    if not records:
        return False
    classes = {leaf.cls for _, leaf in records}
    kept = [leaf for _, leaf in records if has_identity(leaf.cls)]
    reals = [(path, leaf) for path, leaf, _ in leaves if type(leaf) is Op and leaf.kind is object]
    if len(classes | plan.cases.keys()) > 2 * MOST_SHAPES or (kept and not heap.ir.options.virtual_merges):
        return True
    if merge.entry is None:
        # Where they meet real objects or recursion, records of references are most likely nodes bound for the heap.
        are_nodes = bool(reals) or (heap.callers.is_in_recursion() and not is_spine)
        return level >= _DEEPEST or (are_nodes and any(_links_to_real(record) for record in kept))
    if level >= _DEEPEST_IN_LOOPS + (not kept):
        return True
    if is_spine:
        known = {key[1] for key in plan.cases if type(key) is tuple and key[0] is Virtual}
        if reals or len(known | classes) > (_MOST_SPINES if merge.may_grow else len(known)):
            return True
    return plan.has_been_seen() and _escapes_anyway(merge, plan, records, reals if kept else [], is_spine)


def _escapes_anyway(
    merge: Merge, plan: Plan, records: list[tuple[Path, Virtual]], reals: list[tuple[Path, Op]], is_spine: bool
) -> bool:
    """A structure that grows round the loop, or is only sometimes rebuilt."""
    earlier = [leaf for leaf in all_options(plan.seen) if scalar_kind(leaf) is object]
    earlier = [leaf for leaf in earlier if not (is_spine and is_constant(leaf))]
    if any(_reaches_any(merge.heap.view_of(record, path), earlier) for path, record in records):
        return True
    return any(not _comes_from(leaf, earlier) for path, leaf in reals if path is not merge.entry)


def _reaches_any(value: Value, wanted: list[Value]) -> bool:
    """Goes by how objects were made, whatever has become of them since."""
    pending, seen = [value], set()
    while pending:
        if id(value := pending.pop()) not in seen:
            seen.add(id(value))
            if type(value) is Choice:
                pending += [option for _, option in value.options]
            elif type(value) in (tuple, Virtual, Derived):
                pending += (*value.fields, value.identity) if type(value) is Virtual else parts_of(value)
    return any(id(one) in seen for one in wanted)


def _comes_from(op: Value, sources: list[Value], depth: int = 4) -> bool:
    """Whether a reference is one of these, passed on by phis if need be."""
    if op is UNDEFINED or any(op is source for source in sources):
        return True
    if type(op) is Op and op.name == "phi" and op.arguments and depth > 0:
        return all(_comes_from(operand, sources, depth - 1) for operand in op.arguments)
    return False


def _links_to_real(record: Virtual) -> bool:
    parts = [leaf for field in record.fields for leaf in all_options(field)]
    return any(
        _links_to_real(part) if type(part) is Virtual else type(part) is Op and part.kind is object for part in parts
    )
