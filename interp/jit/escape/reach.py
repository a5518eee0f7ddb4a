"""Which virtual objects a value leads to on the current path, and in how many ways."""

from __future__ import annotations

from typing import Any

from interp.jit.escape.heap import Heap, has_identity
from interp.jit.ir.ssa import Op
from interp.jit.ir.values import Choice, Derived, Virtual, parts_of

_STRUCTURES = (tuple, Virtual, Choice, Derived)


def held_by(heap: Heap, value: Any) -> tuple[Any, ...]:
    """What a value refers to on this path. An object that has been allocated holds only real ones."""
    cls = type(value)
    if cls is Virtual:
        identity = heap.identity_of(value)
        return (identity,) if type(identity) is Op else (*(heap.fields_of(value) or ()), identity)
    if cls is Choice:
        return tuple([option for _, option in heap.options_of(value)])
    return parts_of(value) if cls is tuple or cls is Derived else ()


def reachable(heap: Heap, value: Any) -> dict[Virtual, None]:
    """The virtual objects that a value is or leads to, as an ordered set."""
    pending, seen, found = [value], set(), dict[Virtual, None]()
    while pending:
        if type(value := pending.pop()) in _STRUCTURES and id(value) not in seen:
            seen.add(id(value))
            pending += held_by(heap, value)
            if type(value) is Virtual:
                found[value] = None
    return found


def shared_within(heap: Heap, values: tuple[Any, ...], depth: int = -1) -> list[Virtual]:
    """The objects with an identity, made deeper than `depth`, that the values may reach in two ways at once."""
    ways: dict[Virtual, list[dict[Op, frozenset[Any]]]] = {}
    pending: list[tuple[Any, dict[Op, frozenset[Any]], bool]] = [(value, {}, False) for value in values]
    shared = []
    while pending:
        value, given, is_alias = pending.pop()
        cls = type(value)
        if cls is tuple or cls is Derived:
            pending += [(part, given, False) for part in parts_of(value)]
        elif cls is Choice and value.block.depth > depth:
            for keys, option in heap.options_of(value):
                if keys := keys & given.get(value.subject, keys):
                    pending.append((option, {**given, value.subject: keys}, is_alias))
        elif cls is Virtual and value.block.depth > depth and type(identity := heap.identity_of(value)) is not Op:
            if has_identity(value.cls) and any(_agree(given, other) for other in ways.get(value, ())):
                shared.append(value)
                continue
            ways.setdefault(value, []).append(given)
            pending.append((identity, given, True))
            if not is_alias:  # or else its fields have been met, as those of the merged object
                pending += [(field, given, False) for field in heap.fields_of(value)]
    return shared


def _agree(one: dict[Op, frozenset[Any]], other: dict[Op, frozenset[Any]]) -> bool:
    """Whether two sets of conditions can hold together."""
    return not any(keys.isdisjoint(other.get(subject, keys)) for subject, keys in one.items())
