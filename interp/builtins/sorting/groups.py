"""Sorting keys that are not all comparable.

They are split into groups, each sorted alone. First come the kinds in `_RANKED`, then other types with no comparator
by name, then NaN, then `Nothing`, and last the types with a comparator of their own, by its name.
"""

from __future__ import annotations

from functools import partial
from itertools import islice, pairwise

from interp.builtins.sorting import python_keys
from interp.builtins.vectors.bulk import plain_values
from interp.nodes.primitives import Raw, builtin
from interp.nodes.world import BASE, World
from interp.values.errors import LAST_KEPT, DataflowError, new_warning, with_warnings
from interp.values.vectors import Vector, vector_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_DEFAULT = BASE + "Internal.Ordering_Helpers.Default_Comparator"
_RANKED = [
    BASE + "Data." + name
    for name in (
        "Numbers.Integer",
        "Text.Text",
        "Boolean.Boolean",
        "Time.Date.Date",
        "Time.Date_Time.Date_Time",
        "Time.Time_Of_Day.Time_Of_Day",
        "Time.Duration.Duration",
    )
]
_UNORDERED, _NAN, _NOTHING, _CUSTOM = range(len(_RANKED), len(_RANKED) + 4)
_MOST_WARNINGS = 10


def _kind(world: World, key: Any, comparator_of: Any) -> tuple[int, str]:
    if key is None:
        return _NOTHING, ""
    owner = world.type_of(int if type(key) is float else type(key))
    name = owner.qualified_name if owner else ""
    if name in _RANKED:
        return _RANKED.index(name), ""
    comparator = getattr(world.call(comparator_of, key), "qualified_name", name)
    return (_UNORDERED, name) if comparator == _DEFAULT else (_CUSTOM, comparator)


@builtin
def group(world: World, keys: Vector, comparator_of: Raw) -> object:
    values, classes = plain_values(keys)
    if DataflowError in classes:
        return next(key for key in values if type(key) is DataflowError)
    samples = dict(zip(map(type, values), values, strict=True))
    kinds = {cls: _kind(world, key, comparator_of) for cls, key in samples.items()}
    members: dict[tuple[int, str], Any] = {}
    if float not in classes and len(set(kinds.values())) == 1:
        members[kinds[type(values[0])]] = range(len(values))
    else:
        for index, key in enumerate(values):
            members.setdefault((_NAN, "") if type(key) is float and key != key else kinds[type(key)], []).append(index)
    return vector_of([_describe(values, members[kind], *kind) for kind in sorted(members)])


def _describe(values: Any, indices: Any, rank: int, name: str) -> Any:
    pending = is_ordered = rank < _UNORDERED or rank == _CUSTOM
    if rank < _UNORDERED:
        keys = [values[index] for index in indices]
        if (stand_ins := python_keys(keys, set(map(type, keys)))) is not None:
            indices, pending = sorted(indices, key=partial(next, iter(stand_ins))), False
    return vector_of([vector_of(indices), pending, name if rank == _CUSTOM else _DEFAULT, is_ordered])


@builtin
def clashes(world: World, keys: Vector, groups: Vector) -> object:
    found = islice(_clashes(world, plain_values(keys)[0], groups), _MOST_WARNINGS + 1)
    return vector_of([vector_of(clash) for clash in found])


def _clashes(world: World, keys: Any, groups: Vector) -> Iterator[tuple[Any, ...]]:
    from interp.builtins.comparison.equality import equal

    described = [group.values() for group in groups.values()]
    for before, after in pairwise(described):
        yield keys[before[0].values()[-1]], keys[after[0].values()[0]], before[2], after[2]
    for indices, _, comparator, is_ordered in described:
        if not is_ordered:
            for left, right in pairwise(indices.values()):
                if equal(world, keys[left], keys[right]) is not True:
                    yield keys[left], keys[right], comparator, comparator


@builtin
def warn(world: World, result: object, found: Vector) -> object:
    from interp.builtins.printing.printer import pretty

    warnings = []
    for clash in found.values()[:_MOST_WARNINGS]:
        left, right, first, second = clash.values()
        if first == second:
            message = f"Values {pretty(world, left)} and {pretty(world, right)} are incomparable"
        else:
            message = f"Different comparators: [{first}, {second}]"
        warnings.append(new_warning(message, LAST_KEPT) if found.length > _MOST_WARNINGS else new_warning(message))
    return with_warnings(result, tuple(warnings[::-1])) if warnings else result
