"""Times abstractions against the same work written without them, and compile time against the size of a program.

    python bench/abstraction.py [--only merges,chain,sites,scaling] [--quick] [ENGINE OPTIONS]

Every result is checked against Python's. The two sides of a ratio are timed in turns, so that a busy machine slows
both, and the fastest turn of each counts.
"""

from __future__ import annotations

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from itertools import count
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

from interp.framework.options import Options
from interp.tools.bench.cascade_programs import enso_source, nested_if
from interp.tools.bench.tables import figure, markdown, some_of
from interp.tools.flags import add_engine_flags, engine_options
from interp.tools.measuring import BenchmarkFailed, Program, report_failure

PRELUDE = "from Standard.Base import all\n\n"
CHAIN_DEPTH = 32
SITES = 20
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


class Bench:
    def __init__(self, options: Options, folder: Path, quick: bool) -> None:
        self.options = options.changed({"code_cache": False})
        self.paths = (folder / f"Sample{number}.enso" for number in count())
        self.size, self.turns = (20_000, 5) if quick else (100_000, 50)

    def load(self, source: str, **changes: Any) -> Program:
        path = next(self.paths)
        path.write_text(source, encoding="utf-8")
        return Program(self.options.changed(changes), str(path))

    def prepare(self, sample: Sample, **changes: Any) -> Program:
        program = self.load(sample.source, **changes)
        program.expected = sample.expected
        program.set_up()
        return program

    def race(self, title: str, programs: dict[str, Program]) -> str:
        for program in programs.values():
            program.warm_up()
        turns = [[program.time_when_settled(1) for program in programs.values()] for _ in range(self.turns)]
        best = [min(times) for times in zip(*turns, strict=True)]
        rows = [[name, figure(time * 1000), f"{time / best[0]:.2f}"] for name, time in zip(programs, best, strict=True)]
        return markdown([title, "ms", "Ratio"], rows)

    def merges(self) -> str:
        programs = {style: self.prepare(choice(style, self.size)) for style in CHOICES}
        programs["a record, `--no-virtual-merges`"] = self.prepare(choice("a record", self.size), virtual_merges=False)
        return self.race(f"Chosen in two branches, {self.size:,} times", programs)

    def chain(self) -> str:
        samples = {
            "nested `if`": flag_chain(nested_if(CHAIN_DEPTH), CHAIN_DEPTH, self.size),
            "a user's lazy operator": lazy_operator_chain(CHAIN_DEPTH, self.size),
        }
        programs = {name: self.prepare(sample) for name, sample in samples.items()}
        return self.race(f"{CHAIN_DEPTH} conditions, {self.size:,} records", programs)

    def sites(self) -> str:
        rows = []
        for method in "fold", "map":
            alone, crowded = self._sites(method, 1), self._sites(method, SITES)
            turns = [[time() for time in alone + crowded] for _ in range(self.turns)]
            one, *many = [min(times) for times in zip(*turns, strict=True)]
            many.sort()
            rows.append(
                [f"`{method}`", figure(one * 1000), *[f"{time / one:.2f}" for time in (many[SITES // 2], many[-1])]]
            )
        return markdown([f"Over {self.size:,} numbers", "One site, ms", f"Median of {SITES}, ratio", "Slowest"], rows)

    def _sites(self, method: str, number: int) -> list[Callable[[], float]]:
        """A timer for each site of one program."""
        source, results = sites(method, number, self.size)
        program = self.load(source)
        program.set_up()
        return [partial(time_site, program, site, expected) for site, expected in enumerate(results)]

    def scaling(self) -> str:
        rows = []
        for name, (make, steps) in SCALING.items():
            for step in steps:
                unit = self._largest_unit(make(step, 20_000))
                times = unit.evaluation_seconds * 1000, unit.backend_seconds * 1000
                operations = unit.residual.counts().total()
                rows.append([f"{name}: {step}", str(operations), *map(figure, times), figure(sum(times) / step)])
        return markdown(["Largest unit", "Operations", "Evaluator, ms", "LLVM, ms", "ms a level"], rows)

    def _largest_unit(self, sample: Sample) -> Any:
        program, units = self.prepare(sample), []
        program.session.engine.listeners.append(lambda _, event: hasattr(event, "residual") and units.append(event))
        program.warm_up()
        if not units:
            raise BenchmarkFailed("Nothing was compiled, so there is no compile time to report.")
        return max(units, key=lambda unit: unit.residual.counts().total())


def main(argv: list[str]) -> int:
    parts = ["merges", "chain", "sites", "scaling"]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0], allow_abbrev=False)
    parser.add_argument("--only", type=some_of(parts), default=parts, help=f"any of {','.join(parts)}")
    parser.add_argument("--quick", action="store_true", help="smaller inputs and fewer turns")
    add_engine_flags(parser)
    parsed = parser.parse_args(argv)
    options = engine_options(parser, parsed)

    def measure() -> None:
        with tempfile.TemporaryDirectory() as folder:
            bench = Bench(options, Path(folder), parsed.quick)
            for part in parsed.only:
                print(getattr(bench, part)(), flush=True)

    return report_failure(measure)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
