"""Generates programs that use an abstraction at a chosen size, each with the result that it must give."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from time import perf_counter
from typing import NamedTuple

from interp.tools.bench.cascade_programs import enso_source, nested_if
from interp.tools.measuring import BenchmarkFailed, Program

PRELUDE = "from Standard.Base import all\n\n"
CHOICES = {
    "plain numbers": ["x = if odd then n else 1", "y = if odd then 2 else n + 1", "acc + x * y"],
    "a record": ["p = if odd then Point.Value n 2 else Point.Value 1 n+1", "acc + p.x * p.y"],
}


class Sample(NamedTuple):
    """A program that defines `setup` and `run input`, and the result of `run`."""

    source: str
    expected: int


def numbers(size: int) -> list[int]:
    return [index * 7919 % 1009 for index in range(size)]


def over_numbers(size: int, lines: Iterable[str]) -> str:
    """Folds `step acc n`, which has these lines, over `numbers(size)`."""
    return (
        f"{PRELUDE}type Point\n    Value x y\n\nsetup = Vector.new {size} i-> i * 7919 % 1009\n\nstep acc n =\n"
        + "".join(f"    {line}\n" for line in lines)
        + "\nrun numbers = numbers.fold 0 step\n"
    )


def choice(style: str, size: int) -> Sample:
    source = over_numbers(size, ["odd = n % 2 == 1", *CHOICES[style]])
    return Sample(source, sum(n * 2 if n % 2 else n + 1 for n in numbers(size)))


def merges_in_a_row(merges: int, size: int) -> Sample:
    lines = ["p0 = Point.Value n 0"]
    for at in range(merges):
        counted, skipped = f"Point.Value p{at}.x p{at}.y+1", f"Point.Value p{at}.x p{at}.y"
        lines.append(f"p{at + 1} = if n % {at + 2} == 0 then {counted} else {skipped}")
    expected = sum(n % divisor == 0 for n in numbers(size) for divisor in range(2, merges + 2))
    return Sample(over_numbers(size, [*lines, f"acc + p{merges}.y"]), expected)


def nested_loops(depth: int, size: int) -> Sample:
    """`depth` loops in all. The inner ones turn once or twice."""
    body = f"a{depth - 1} + 1"
    for level in range(depth - 1, 0, -1):
        turns = "1 + n % 2" if level == depth - 1 else "1 + (n + 1).div 1009"
        body = f"0.up_to ({turns}) . fold a{level - 1} (a{level}-> _-> {body})"
    expected = sum((1 + n % 2) * (1 + (n + 1) // 1009) ** (depth - 2) for n in numbers(size)) if depth > 1 else size
    return Sample(over_numbers(size, ["a0 = acc", body]), expected)


def user_chain(depth: int) -> str:
    return "".join(f"r.f{level}.not.if_then_else acc <<| " for level in range(depth)) + "acc + 1"


def flag_chain(body: str, depth: int, size: int, definitions: str = "") -> Sample:
    """The program of the cascade suite with another body. One record in four has a flag that is not set."""
    source = enso_source("if", depth).replace(nested_if(depth), body).replace("setup flags", "records flags")
    flags = f"Vector.new {size * depth} i-> if (i.div {depth}) % 4 == 0 && i % {depth} == (i.div {4 * depth}) % {depth}"
    return Sample(f"{source}\nsetup = records ({flags} then 0 else 1)\n{definitions}", size - (size + 3) // 4)


def lazy_operator_chain(depth: int, size: int) -> Sample:
    return flag_chain(user_chain(depth), depth, size, "\nFunction.<<| self ~argument = self argument\n")


def sites(method: str, number: int, size: int) -> tuple[str, list[int]]:
    """A program with the methods `site0` and so on, and their results. Each passes a function of its own."""
    call = {"fold": "numbers.fold 0 acc-> n-> acc + n + {}", "map": "numbers.map (n-> n + {}) . last"}[method]
    source = over_numbers(size, ["acc"]) + "".join(
        f"site{at} numbers = {call.format(at + 1)}\n" for at in range(number)
    )
    values = numbers(size)
    return source, [sum(values) + (at + 1) * size if method == "fold" else values[-1] + at + 1 for at in range(number)]


def time_site(program: Program, site: int, expected: int) -> float:
    start = perf_counter()
    result = program.session.world.invoke(program.module, f"site{site}", program.input)
    taken = perf_counter() - start
    if result != expected:
        raise BenchmarkFailed(f"`site{site}` gave {result}, but {expected} is right.")
    return taken


SCALING: dict[str, tuple[Callable[[int, int], Sample], list[int]]] = {
    "chain depth": (lazy_operator_chain, [4, 8, 16, 32, 64]),
    "nested loops": (nested_loops, [1, 2, 4, 8]),
    "merges in a row": (merges_in_a_row, [6, 12, 25, 50]),
}
