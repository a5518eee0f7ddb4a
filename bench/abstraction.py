"""Times abstractions against the same work written without them, and compile time against the size of a program.

    python bench/abstraction.py [--only merges,chain,sites,scaling] [--quick] [ENGINE OPTIONS]

Every result is checked against Python's. The two sides of a ratio are timed in turns, so that a busy machine slows
both, and the fastest turn of each counts.
"""

from __future__ import annotations

import argparse
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from harness.samples import CHOICES, SCALING, Sample, choice, flag_chain, lazy_operator_chain, sites, time_site
from interp.framework.options import Options
from interp.tools.bench.cascade_programs import nested_if
from interp.tools.bench.tables import figure, markdown, some_of
from interp.tools.flags import add_engine_flags, engine_options
from interp.tools.measuring import BenchmarkFailed, Program, report_failure

CHAIN_DEPTH = 32
SITES = 20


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
