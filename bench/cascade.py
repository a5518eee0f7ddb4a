"""Times cascades of conditions and chains of functions under each inlining policy, with and without cloning.

    python bench/cascade.py [--quick] [--plot FILE.svg] [SELECTION] [ENGINE OPTIONS] [PYPERF OPTIONS]
    python bench/cascade.py --peak [ENGINE OPTIONS]

Each program folds over records that have a flag for each level. A cascade counts the records whose flags are all
set, and leaves at the first that is not. A chain has no way to leave, and counts the flags that are set.
"""

from __future__ import annotations

import argparse
import ctypes
import functools
import random
import shutil
import subprocess
import sys
import tempfile
from array import array
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from charts import line_chart
from runtimes import Measurement
from tables import figure, markdown, some_of

from interp.framework.options import Options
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


def nested_if(depth: int) -> str:
    return "".join(f"if r.f{level}.not then acc else " for level in range(depth)) + "acc + 1"


def nested_case(depth: int) -> str:
    text = ""
    for level in range(depth):
        indent = "\n" + "    " * (level + 2)
        text += f"case r.f{level} of{indent}False -> acc{indent}True -> "
    return text + "acc + 1"


def pipe_cascade(depth: int) -> str:
    return "".join(f"r.f{level}.not.if_then_else acc <| " for level in range(depth)) + "acc + 1"


def stages(depth: int, operator: str) -> str:
    return f" {operator} ".join(f"(n-> if r.f{level} then n + 1 else n)" for level in range(depth))


CASCADES: dict[str, Callable[[int], str]] = {"if": nested_if, "case": nested_case, "pipe_left": pipe_cascade}
CHAINS: dict[str, Callable[[int], str]] = {
    "pipe_right": lambda depth: "acc |> " + stages(depth, "|>"),
    "compose_right": lambda depth: f"({stages(depth, '>>')}) acc",
    "compose_left": lambda depth: f"({stages(depth, '<<')}) acc",
}
STYLES = {**CASCADES, **CHAINS}


def enso_source(style: str, depth: int) -> str:
    """`setup` takes the flags of one record after another, as ones and zeros."""
    levels = range(depth)
    return f"""from Standard.Base import all

type Record
    Value {" ".join(f"f{level}" for level in levels)}

setup flags=[] =
    Vector.new (flags.length.div {depth}) index->
        at = index * {depth}
        Record.Value {" ".join(f"(flags.at at+{level} == 1)" for level in levels)}

step acc r =
    {STYLES[style](depth)}

run records = records.fold 0 step
"""


def c_source(depth: int) -> str:
    tests = "".join(f"        if (!r->f[{level}]) continue;\n" for level in range(depth))
    return f"""typedef struct {{ _Bool f[{depth}]; }} Record;

long run(const Record *records, long count) {{
    long acc = 0;
    for (const Record *r = records; r < records + count; r++) {{
{tests}        acc += 1;
    }}
    return acc;
}}
"""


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
    held_back = engine.load_compiler if cold else None
    if held_back:
        engine.load_compiler = None
    program.set_up(IntVector(array("q", list(flags)), 0, len(flags)))
    if held_back:
        engine.load_compiler = held_back
    return program


def time_to_peak(harness: Harness, folder: Path) -> None:
    """One measurement in this process, as the compiler loads only once."""
    case = Case("random", "pipe_left", REFERENCE_DEPTH, " ".join(harness.options.as_flags()) or DEFAULT_CELL)
    program = prepare_enso(case, harness.parsed.records, folder, harness.options, cold=True)
    times = program.warm_up()
    found = Measurement([program.time() for _ in range(9)], 0, times)
    loading = program.session.stats["load_seconds"]
    print(f"{case.name}: {figure(found.median * 1000)} ms a run, reached after {found.time_to_peak * 1000:.0f} ms")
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


def table(milliseconds: dict[Case, float]) -> str:
    cells = list(dict.fromkeys(case.cell for case in milliseconds))
    rows = []
    for row in dict.fromkeys(case._replace(cell="") for case in milliseconds):
        plain = milliseconds.get(row._replace(style="if", cell=DEFAULT_CELL)) if row.style in CASCADES else None
        times = [milliseconds.get(row._replace(cell=cell)) for cell in cells]
        shown = [f"{figure(time)}{f' ({figure(time / plain)}×)' if plain else ''}" if time else "" for time in times]
        rows.append([f"{row.style}, depth {row.depth}, {row.flags}", *shown])
    return "Milliseconds, and the ratio to nested `if` with the default options.\n\n" + markdown(
        ["Program", *cells], rows
    )


def plot(milliseconds: dict[Case, float], records: int) -> str:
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
    cases, milliseconds = selected_cases(parsed), {}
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
            milliseconds[case] = result.mean() * 1000
    if milliseconds:
        print("\n" + table(milliseconds), end="")
        if parsed.plot:
            parsed.plot.write_text(plot(milliseconds, parsed.records), encoding="utf-8")


def positive(word: str) -> int:
    if not word.isdecimal() or int(word) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, but got {word!r}")
    return int(word)


def own_words(parsed: argparse.Namespace) -> list[str]:
    lists = {name: getattr(parsed, name) for name in ("styles", "depths", "flags")}
    selection = [f"--{name}={','.join(map(str, values))}" for name, values in lists.items() if values]
    return [*selection, f"--records={parsed.records}", *["--quick"] * parsed.quick]


def main(argv: list[str]) -> int:
    parser = new_parser(description=__doc__.splitlines()[0])
    parser.add_argument("--quick", action="store_true", help="a selection, with one process for each benchmark")
    parser.add_argument("--peak", action="store_true", help="only how soon the six-deep cascade reaches peak speed")
    parser.add_argument("--styles", type=some_of(STYLES), help=f"any of {','.join(STYLES)}")
    parser.add_argument("--depths", type=lambda words: [*map(positive, words.split(","))], help="such as 1,6,32")
    parser.add_argument("--flags", type=some_of(FLAGS), help="true, random (nine in ten are true) or both")
    parser.add_argument("--records", type=positive, default=100_000, help="how many to fold over (default 100,000)")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw time against depth, as SVG")
    defaults = {"processes": 1, "values": 5, "loops": 10} if "--quick" in argv else {"processes": 3, "min_time": 0.05}
    harness = Harness(parser, (__file__,), argv, own_words, **defaults)
    with tempfile.TemporaryDirectory() as folder:
        return report_failure(lambda: (time_to_peak if harness.parsed.peak else measure)(harness, Path(folder)))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
