"""Which virtual objects a value leads to on the current path, and in how many ways."""

from __future__ import annotations

from interp.jit.escape.heap import Heap, has_identity
from interp.jit.ir.ssa import Op
from interp.jit.ir.stamps import Keys
from interp.jit.ir.values import Choice, Derived, Value, Virtual, parts_of

_STRUCTURES = (tuple, Virtual, Choice, Derived)


def held_by(heap: Heap, value: Value) -> tuple[Value, ...]:
    """What a value refers to on this path. An object that has been allocated holds only real ones."""
    if type(value) is Virtual:
        identity = heap.identity_of(value)
        return (identity,) if type(identity) is Op else (*heap.fields_of(value), identity)
    if type(value) is Choice:
        return tuple([option for _, option in heap.ir.options_of(value)])
    return parts_of(value)


def reachable(heap: Heap, value: Value) -> dict[Virtual, None]:
    """The virtual objects that a value is or leads to, as an ordered set."""
    pending, seen, found = [value], set(), dict[Virtual, None]()
    while pending:
        if type(value := pending.pop()) in _STRUCTURES and id(value) not in seen:
            seen.add(id(value))
            pending += held_by(heap, value)
            if type(value) is Virtual:
                found[value] = None
    return found


def shared_within(heap: Heap, values: tuple[Value, ...], depth: int = -1) -> list[Virtual]:
    """The objects with an identity, made deeper than `depth`, that the values may reach in two ways at once."""
    ways: dict[Virtual, list[dict[Op, Keys]]] = {}
    pending: list[tuple[Value, dict[Op, Keys], bool]] = [(value, {}, False) for value in values]
    shared = []
    while pending:
        value, given, is_alias = pending.pop()
        if type(value) is tuple or type(value) is Derived:
            pending += [(part, given, False) for part in parts_of(value)]
        elif type(value) is Choice and value.block.depth > depth:
            for keys, option in heap.ir.options_of(value):
                if keys := keys & given.get(value.subject, keys):
                    pending.append((option, {**given, value.subject: keys}, is_alias))
        elif (
            type(value) is Virtual and value.block.depth > depth and type(identity := heap.identity_of(value)) is not Op
        ):
            if has_identity(value.cls) and any(_agree(given, other) for other in ways.get(value, ())):
                shared.append(value)
                continue
            ways.setdefault(value, []).append(given)
            pending.append((identity, given, True))
            if not is_alias:  # or else its fields have been met, as those of the merged object
                pending += [(field, given, False) for field in heap.fields_of(value)]
    return shared


def _agree(one: dict[Op, Keys], other: dict[Op, Keys]) -> bool:
    """Whether two sets of conditions can hold together."""
    return not any(keys.isdisjoint(other.get(subject, keys)) for subject, keys in one.items())
