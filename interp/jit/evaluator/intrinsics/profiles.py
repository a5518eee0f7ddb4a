"""Profiles and inline caches: where what the interpreter has seen becomes guards."""

from __future__ import annotations

from interp.framework.nodes import BranchProfile, ConditionProfile, InlineCache
from interp.jit.evaluator.operations import Operations, intrinsic
from interp.jit.ir.emitter import UNKNOWN, Fork
from interp.jit.ir.kinds import SELECTOR
from interp.jit.ir.speculations import EarlyFailure, Speculation
from interp.jit.ir.ssa import Condition, Op
from interp.jit.ir.values import Choice, Derived, Value

_MOST_DISTINCT = 8


@intrinsic(BranchProfile.enter)
def enter(ops: Operations, _: Value, profile: BranchProfile) -> None:
    if not profile.taken:
        ops.ir.deoptimize("this branch had not been taken")


@intrinsic(ConditionProfile.test)
def test(ops: Operations, _: Value, profile: ConditionProfile, given: Value) -> Condition:
    condition, false, true = ops.truth(given), profile.falses, profile.trues
    if type(condition) is bool:
        return condition
    if ops.keeps_unreached and not (true or false):
        return condition
    if not (true and false):
        ops.ir.guard(
            condition if true or false else not true, f"the condition had always been {bool(true)}", truth=bool(true)
        )
        return bool(true)
    ops.ir.path.facts["weights", condition] = (true, false)
    return condition


class Lookup:
    """The hash look-up of a generic cache."""

    def __init__(self, cache: InlineCache) -> None:
        self.cache = cache

    def __call__(self, value: Value) -> Value:
        return self.cache[type(value)]

    def compile(self, ops: Operations, value: Value) -> Op:
        key = ("lookup", id(self.cache), id(value))
        if key not in ops.ir.path.facts:
            entry = ops.ir.emit("lookup", (ops.heap.reference(value), self.cache), object, info=ops.frames.call_nodes())
            ops.guard_success(entry)
            ops.ir.path.facts[key] = entry
            ops.held.append(value)
        return ops.ir.path.facts[key]


def _hoisting(ops: Operations, cache: InlineCache) -> Speculation | None:
    """A function's guards stay where they are once two have been moved in vain, whichever unit it is part of."""
    log = ops.speculations.of_function()
    in_vain = {id(one.cache) for one in log if type(one) is EarlyFailure and one.size == len(one.cache)}
    return None if id(cache) in in_vain or len(in_vain) > 1 else Speculation(log, EarlyFailure(cache))


def cached_entry(ops: Operations, cache: InlineCache, key: Value) -> Value:
    if type(key) is Choice:
        return Fork(ops.ir.cases(key, lambda option: cached_entry(ops, cache, option)))
    if type(key) is Derived and key.function is type:
        return _entry_for(ops, cache, ops.ir.simplify(key.subject))
    if not isinstance(key, type):
        return NotImplemented
    if key not in cache and not ops.keeps_unreached:
        ops.ir.deoptimize(f"{key.__name__} had not been seen here")
    return cache[key]


def _entry_for(ops: Operations, cache: InlineCache, value: Value) -> Value:
    entries = dict(cache) or ({cache.guess: cache[cache.guess]} if cache.guess else {})
    found = ops.ir.by_class(value, lambda cls: entries.get(cls, UNKNOWN))
    if found is not UNKNOWN:
        return found
    if type(value) is Choice:
        return Fork(ops.ir.cases(value, lambda option: _entry_for(ops, cache, option)))
    if type(value) is Derived:
        return _entry_for(ops, cache, ops.force(value))
    if not entries and ops.keeps_unreached:
        return Derived(Lookup(cache), value)
    classes = ops.ir.classes_of(value)
    if classes is not None or len(entries) <= cache.limit:
        seen = frozenset(entries) if classes is None else classes.intersection(entries)
        reason = "a class not seen here before"
        if not seen or type(value) is not Op:
            ops.ir.deoptimize(reason)
        ops.ir.guard_early(ops.ir.has_key(value, seen), reason, _hoisting(ops, cache))
        ops.ir.narrow(value, ops.ir.lattice.make(seen))
        return ops.ir.by_class(value, entries.__getitem__)
    distinct = list({id(entry): entry for entry in entries.values()}.values())
    if len(distinct) > _MOST_DISTINCT or cache.limit < 0:
        return Derived(Lookup(cache), value)
    which = ops.ir.emit(
        "index_among", (Lookup(cache).compile(ops, value), *distinct), SELECTOR, ops.ir.lattice.anything
    )
    ops.ir.guard(ops.ir.has_key(which, frozenset(range(len(distinct)))), "an entry not seen here before")
    return ops.ir.choose(which, [(frozenset((at,)), entry) for at, entry in enumerate(distinct)])
