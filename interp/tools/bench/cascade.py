"""`interp bench --cascade`: cascades of conditions and chains of functions, under each inlining policy."""

from __future__ import annotations

import argparse
import ctypes
import functools
import random
import shutil
import subprocess
import tempfile
from array import array
from collections.abc import Callable
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import NamedTuple

from interp.framework.options import Options
from interp.tools.bench.cascade_programs import CASCADES, CHAINS, STYLES, c_source, enso_source
from interp.tools.bench.charts import line_chart
from interp.tools.bench.tables import figure, markdown, some_of
from interp.tools.bench.timings import Timing, seconds_before_peak
from interp.tools.flags import positive
from interp.tools.measuring import CELLS, BenchmarkFailed, Harness, Program, new_parser, report_failure
from interp.values.vectors import IntVector

DEPTHS = [1, 2, 4, 6, 8, 16, 32, 64]
QUICK_DEPTHS = [1, 6, 32]
REFERENCE_DEPTH = 6
FLAGS = ("true", "random")
DEFAULT_CELL = next(iter(CELLS))
C = "gcc -O2"
SET_BELOW = 230
"""A random byte sets its flag if it is below this, which nine in ten are."""


class Case(NamedTuple):
    flags: str
    style: str
    depth: int
    cell: str

    @property
    def name(self) -> str:
        return f"{self.style} depth={self.depth} flags={self.flags} ({self.cell})"

    def data(self, records: int) -> tuple[bytes, int]:
        """A byte for each flag, and the right result."""
        depth = self.depth
        flags = b"\1" * (records * depth)
        if self.flags == "random":
            flags = random.Random(depth).randbytes(len(flags)).translate(bytes(n < SET_BELOW for n in range(256)))
        if self.style in CHAINS:
            return flags, flags.count(1)
        return flags, sum(0 not in flags[at : at + depth] for at in range(0, len(flags), depth))


def prepare_enso(case: Case, records: int, folder: Path, options: Options, cold: bool = False) -> Program:
    """If `cold`, the records are made by the interpreter, so that the compiler is still to be loaded."""
    flags, expected = case.data(records)
    path = folder / "Cascade.enso"
    path.write_text(enso_source(case.style, case.depth), encoding="utf-8")
    program = Program(options.changed({"code_cache": False}) if cold else options, str(path), expected)
    engine = program.session.engine
    held_back = engine.load_tiers, engine.base_after
    if cold:
        engine.load_tiers = None
    program.set_up(IntVector(array("q", list(flags)), 0, len(flags)))
    if cold:
        engine.load_tiers, engine.base_after = held_back
    return program


def time_to_peak(harness: Harness, folder: Path) -> None:
    """One measurement in this process, as the compiler loads only once."""
    case = Case("random", "pipe_left", REFERENCE_DEPTH, " ".join(harness.options.as_flags()) or DEFAULT_CELL)
    program = prepare_enso(case, harness.parsed.records, folder, harness.options, cold=True)
    times = program.warm_up()
    steady = [program.time() for _ in range(9)]
    reached, loading = seconds_before_peak(times, steady), program.session.stats["load_seconds"]
    print(f"{case.name}: {figure(median(steady) * 1000)} ms a run, reached after {reached * 1000:.0f} ms")
    print(f"Loading the compiler took {loading * 1000:.0f} ms of that.")


def c_timer(case: Case, records: int, folder: Path) -> Callable[[int], float]:
    @functools.cache
    def prepare() -> tuple[Callable[..., int], bytes, int]:
        library = folder / f"cascade{case.depth}{case.flags}.so"
        command = [*C.split(), "-shared", "-fPIC", "-x", "c", "-o", str(library), "-"]
        subprocess.run(command, input=c_source(case.depth), text=True, check=True)
        run = ctypes.CDLL(str(library)).run
        run.argtypes, run.restype = (ctypes.c_char_p, ctypes.c_long), ctypes.c_long
        return run, *case.data(records)

    def time(runs: int) -> float:
        run, flags, expected = prepare()
        start = perf_counter()
        results = {run(flags, records) for _ in range(runs)}
        taken = perf_counter() - start
        if results != {expected}:
            raise BenchmarkFailed(f"The C loop gave {results}, but {expected} is right.")
        return taken

    return time


def selected_cases(parsed: argparse.Namespace) -> list[Case]:
    """The quick selection times the `<|` cascade in full, and the rest only where it is needed for comparison."""
    cases = []
    for flags in parsed.flags or (["random"] if parsed.quick else FLAGS):
        for depth in parsed.depths or (QUICK_DEPTHS if parsed.quick else DEPTHS):
            for style in parsed.styles or STYLES:
                for cell in CELLS:
                    compared = cell == DEFAULT_CELL and (style == "if" or depth == REFERENCE_DEPTH)
                    if not parsed.quick or parsed.styles or style == "pipe_left" or compared:
                        cases.append(Case(flags, style, depth, cell))
            if shutil.which("gcc"):
                cases.append(Case(flags, "if", depth, C))
    return cases


def table(timings: dict[Case, Timing]) -> str:
    cells = list(dict.fromkeys(case.cell for case in timings))
    rows = []
    for row in dict.fromkeys(case._replace(cell="") for case in timings):
        plain = timings.get(row._replace(style="if", cell=DEFAULT_CELL)) if row.style in CASCADES else None
        shown = [_entry(timings.get(row._replace(cell=cell)), plain) for cell in cells]
        rows.append([f"{row.style}, depth {row.depth}, {row.flags}", *shown])
    caption = "Milliseconds ± the standard deviation, and the ratio to nested `if` with the default options."
    return f"{caption}\n\n{markdown(['Program', *cells], rows)}"


def _entry(timing: Timing | None, plain: Timing | None) -> str:
    if timing is None:
        return ""
    ratio = f"({figure(timing.mean / plain.mean)}×)" if plain else ""
    return " ".join(filter(None, [figure(timing.mean * 1000), timing.spread, ratio]))


def plot(timings: dict[Case, Timing], records: int) -> str:
    milliseconds = {case: timing.mean * 1000 for case, timing in timings.items()}
    flags = list(milliseconds)[-1].flags
    lines = {**{cell: ("pipe_left", cell) for cell in CELLS}, "nested if": ("if", DEFAULT_CELL), "C": ("if", C)}
    series = {
        label: {case.depth: time for case, time in milliseconds.items() if case == (flags, style, case.depth, cell)}
        for label, (style, cell) in lines.items()
    }
    title = f"The <| cascade over {records:,} records, with flags {'all' if flags == 'true' else '90%'} true"
    return line_chart(title, "Depth", {label: points for label, points in series.items() if points})


def measure(harness: Harness, folder: Path) -> None:
    parsed = harness.parsed
    cases, timings = selected_cases(parsed), {}
    if not parsed.worker and not shutil.which("gcc"):
        print("Skipped the C loop: gcc is not on PATH.")
    for done, case in enumerate(cases):
        harness.announce(done, len(cases), case.name)
        if case.cell == C:
            result = harness.measure_function(case.name, c_timer(case, parsed.records, folder), {})
        else:
            prepare = functools.partial(prepare_enso, case, parsed.records, folder)
            result = harness.measure(case.name, harness.options.changed(CELLS[case.cell]), prepare)
        if result is not None and not parsed.worker:
            timings[case] = Timing.of(result)
    if timings:
        print("\n" + table(timings), end="")
        if parsed.plot:
            parsed.plot.write_text(plot(timings, parsed.records), encoding="utf-8")


def own_words(parsed: argparse.Namespace) -> list[str]:
    lists = {name: getattr(parsed, name) for name in ("styles", "depths", "flags")}
    selection = [f"--{name}={','.join(map(str, values))}" for name, values in lists.items() if values]
    return ["--cascade", *selection, f"--records={parsed.records}", *["--quick"] * parsed.quick]


def main(argv: list[str]) -> int:
    parser = new_parser(
        prog="interp bench",
        usage="%(prog)s --cascade [--quick | --peak] [SELECTION] [--plot FILE] [ENGINE OPTIONS] [PYPERF OPTIONS]",
        description="Time cascades of conditions and chains of functions under each inlining policy.",
    )
    parser.add_argument("--cascade", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("--quick", action="store_true", help="a selection, with one process for each benchmark")
    parser.add_argument("--peak", action="store_true", help="only how soon the six-deep cascade reaches peak speed")
    parser.add_argument("--styles", type=some_of(STYLES), help=f"any of {','.join(STYLES)}")
    parser.add_argument("--depths", type=lambda words: [*map(positive, words.split(","))], help="such as 1,6,32")
    parser.add_argument("--flags", type=some_of(FLAGS), help="true, random (nine in ten are true) or both")
    parser.add_argument("--records", type=positive, default=100_000, help="how many to fold over (default 100,000)")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw time against depth, as SVG")
    defaults = {"processes": 1, "values": 5, "loops": 10} if "--quick" in argv else {"processes": 3, "min_time": 0.05}
    harness = Harness(parser, argv, own_words, **defaults)
    if (chart := harness.parsed.plot) and (chart.is_dir() or not chart.parent.is_dir()):
        parser.error(f"argument --plot: no file can be written at {chart}")
    with tempfile.TemporaryDirectory() as folder:
        return report_failure(lambda: (time_to_peak if harness.parsed.peak else measure)(harness, Path(folder)))
