"""Lays out a flame graph: each function is a box under its caller's, as wide as its share of the running time."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from interp.tools.profile.attribution import Function, Profile, Stack

_NARROWEST, _DEEPEST = 0.003, 40


class Box(NamedTuple):
    function: Function
    depth: int
    start: float
    seconds: float


def boxes(profile: Profile) -> list[Box]:
    return list(_row(profile.stacks(), 0, 0.0, _NARROWEST * profile.running_seconds))


def _row(stacks: dict[Stack, float], depth: int, start: float, least: float) -> Iterator[Box]:
    callees: defaultdict[Function, dict[Stack, float]] = defaultdict(dict)
    for stack, seconds in stacks.items():
        if depth < min(len(stack), _DEEPEST):
            callees[stack[depth].function][stack] = seconds
    for function, under in sorted(callees.items(), key=lambda callee: -sum(callee[1].values())):
        if (seconds := sum(under.values())) > least:
            yield Box(function, depth, start, seconds)
            yield from _row(under, depth + 1, start, least)
            start += seconds
