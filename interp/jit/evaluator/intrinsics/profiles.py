"""Profiles and inline caches: where what the interpreter has seen becomes guards."""

from __future__ import annotations

from typing import Any

from interp.framework.nodes import BranchProfile, ConditionProfile, InlineCache
from interp.jit.evaluator.operations import Operations, intrinsic
from interp.jit.ir.emitter import UNKNOWN, Split
from interp.jit.ir.ssa import SELECTOR, Op
from interp.jit.ir.values import Choice, Derived

_MOST_DISTINCT = 8


@intrinsic(BranchProfile.enter)
def enter(ev: Operations, _: Any, profile: BranchProfile) -> None:
    if not profile.taken:
        ev.deoptimize("this branch had not been taken")


@intrinsic(ConditionProfile.test)
def test(ev: Operations, _: Any, profile: ConditionProfile, condition: Any) -> Any:
    condition, false, true = ev.truth(condition), profile.falses, profile.trues
    if type(condition) is bool:
        return condition
    if ev.policy.explores and not (true or false):
        return condition
    if not (true and false):
        ev.guard(
            condition if true or false else not true, f"the condition had always been {bool(true)}", truth=bool(true)
        )
        return bool(true)
    ev.path.facts["weights", condition] = (true, false)
    return condition


class Lookup:
    """The hash look-up of a generic cache."""

    def __init__(self, cache: InlineCache) -> None:
        self.cache = cache

    def __call__(self, value: Any) -> Any:
        return self.cache[type(value)]

    def compile(self, ev: Operations, value: Any) -> Op:
        key = ("lookup", id(self.cache), id(value))
        if key not in ev.path.facts:
            entry = ev.emit("lookup", (ev.reference(value), self.cache), object, info=ev.call.nodes(None))
            ev.guard_success(entry)
            ev.path.facts[key] = entry
            ev.held.append(value)
        return ev.path.facts[key]


class EarlyFailure:
    """A cache's guard has failed before a loop. If the cache has not grown since, the loop would not have met it."""

    def __init__(self, cache: InlineCache) -> None:
        self.cache = cache
        self.size = len(cache)


def _if_early(ev: Operations, cache: InlineCache) -> Any:
    """A function's guards stay where they are once two have been moved in vain, whichever unit it is part of."""
    lessons = ev.call.root.profiled.target.history
    in_vain = {id(one.cache) for one in lessons if type(one) is EarlyFailure and one.size == len(one.cache)}
    return None if id(cache) in in_vain or len(in_vain) > 1 else (lessons, EarlyFailure(cache))


def cached_entry(ev: Operations, cache: InlineCache, key: Any) -> Any:
    if type(key) is Choice:
        return Split(ev.cases(key, lambda option: cached_entry(ev, cache, option)))
    if type(key) is Derived and key.function is type:
        return _entry_for(ev, cache, ev.simplify(key.subject))
    if not isinstance(key, type):
        return NotImplemented
    if key not in cache and not ev.policy.explores:
        ev.deoptimize(f"{key.__name__} had not been seen here")
    return cache[key]


def _entry_for(ev: Operations, cache: InlineCache, value: Any) -> Any:
    entries = dict(cache) or ({cache.guess: cache[cache.guess]} if cache.guess else {})
    found = ev.by_class(value, lambda cls: entries.get(cls, UNKNOWN))
    if found is not UNKNOWN:
        return found
    if type(value) is Choice:
        return Split(ev.cases(value, lambda option: _entry_for(ev, cache, option)))
    if type(value) is Derived:
        return _entry_for(ev, cache, ev.force(value))
    if not entries and ev.policy.explores:
        return Derived(Lookup(cache), value)
    classes = ev.classes_of(value)
    if classes is not None or len(entries) <= cache.limit:
        seen = frozenset(entries) if classes is None else classes.intersection(entries)
        reason = "a class not seen here before"
        if not seen or type(value) is not Op:
            ev.deoptimize(reason)
        ev.guard_early(ev.has_key(value, seen), reason, _if_early(ev, cache))
        ev.narrow(value, ev.lattice.make(seen))
        return ev.by_class(value, entries.__getitem__)
    distinct = list({id(entry): entry for entry in entries.values()}.values())
    if len(distinct) > _MOST_DISTINCT or cache.limit < 0:
        return Derived(Lookup(cache), value)
    which = ev.emit("index_among", (Lookup(cache).compile(ev, value), *distinct), SELECTOR, ev.lattice.anything)
    ev.guard(ev.has_key(which, frozenset(range(len(distinct)))), "an entry not seen here before")
    return ev.choose(which, [(frozenset((at,)), entry) for at, entry in enumerate(distinct)])
