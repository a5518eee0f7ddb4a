"""Times the programs in bench/apps/ once they are warm, against their twins on Node.

    python bench/warm.py [PROGRAM...] [--seconds 15] [ENGINE OPTIONS]

`main` is called again and again in one process, and its peak is the best time of the last fifth. A twin cannot be
called twice, so Node's time is the difference between two long runs.
"""

from __future__ import annotations

import argparse
import json
import statistics
import sys

from applications import NODE, Program, applications
from runtimes import hardware, run_process

from interp.tools.bench.tables import figure, markdown
from interp.tools.flags import add_engine_flags, engine_options

SIZE = 25
NODE_SIZES = 500, 1500
CHECKED_AT = 10

REPEATING = """
import contextlib, io, json, sys, time
import interp

with interp.Context(**json.loads(sys.argv[1])) as context:
    main, runs, start = context.load(sys.argv[2]).main, [], time.perf_counter()
    while (before := time.perf_counter()) < start + float(sys.argv[4]):
        with contextlib.redirect_stdout(io.StringIO()):
            main(int(sys.argv[3]))
        runs.append((before - start, time.perf_counter() - before))
print(json.dumps(runs))
"""


def on_node(program: Program) -> float:
    """Seconds for each unit of size."""
    short, long = (run_process([NODE, str(program.javascript), str(size)], 300)[1] for size in NODE_SIZES)
    return (long - short) / (NODE_SIZES[1] - NODE_SIZES[0])


def on_interp(program: Program, settings: dict[str, object], seconds: float) -> tuple[float, float]:
    """The same at the peak, and in the second before `CHECKED_AT`."""
    command = [sys.executable, "-c", REPEATING, json.dumps(settings), str(program.enso), str(SIZE), str(seconds)]
    runs = json.loads(run_process(command, 300 + seconds)[0])
    early = [taken for start, taken in runs if start < CHECKED_AT <= start + taken + 1] or [runs[-1][1]]
    return min(taken for start, taken in runs if start + taken > 0.8 * seconds) / SIZE, min(early) / SIZE


def main() -> None:
    programs = applications()
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0], allow_abbrev=False)
    parser.add_argument("programs", nargs="*", metavar="PROGRAM", help=", ".join(programs))
    parser.add_argument("--seconds", type=float, default=15, help="for each program (default 15)")
    add_engine_flags(parser)
    parsed = parser.parse_intermixed_args()
    for unknown in set(parsed.programs) - programs.keys():
        parser.error(f"there is no program {unknown}")
    settings, rows, ratios = vars(engine_options(parser, parsed)), [], []
    for name in parsed.programs or programs:
        node, (peak, early) = on_node(programs[name]), on_interp(programs[name], settings, parsed.seconds)
        ratios.append(peak / node)
        rows.append([name, *map(figure, (peak * 1e3, node * 1e3, peak / node, early / peak))])
    rows.append(["**Geometric mean**", "", "", figure(statistics.geometric_mean(ratios)), ""])
    print(f"{hardware()}. Milliseconds for each unit of size.\n")
    print(markdown(["Program", "interp", "Node", "Over Node's", f"At {CHECKED_AT} s, over the peak"], rows))


if __name__ == "__main__":
    main()
