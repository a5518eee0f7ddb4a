"""How right `interp profile` and `interp explain` are, and what sampling costs: `python bench/profiler.py [RUNS]`.

Each program of planted/ has one slow function. Its true share is the processor time that the program saves without it,
with no sampler running. Times are the least of the runs, and leave out the compiler's worker.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

PLANTED = {
    "customers": ("distinct_customers", "(distinct_customers orders)", "orders"),
    "walk": ("scramble", "(scramble (fold_in state i))", "(fold_in state i)"),
    "spelling": ("distance", "distance (word_for n) (word_for n+1) 7 7", "(word_for n + word_for n+1).length"),
}
"""The function, its call, and what to put in place of that."""

TIMED = "import sys, time; from interp.tools import cli; cli.main(); print(time.process_time(), file=sys.stderr)"
FIRST_ROW = re.compile(r"Function\n.+?([\d.]+)% .+?%  (\S+)")


def interp(*words):
    done = subprocess.run([sys.executable, "-c", TIMED, *map(str, words)], capture_output=True, text=True, check=True)
    return float(done.stderr.split()[-1]), done.stdout


def main(runs):
    print("| Program | True share | `profile` | `explain` | `run`, s | `profile`, s |\n|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for name, (function, call, replacement) in PLANTED.items():
            path, without = Path(__file__).with_name("planted") / f"{name}.enso", Path(folder, f"{name}.enso")
            without.write_text(path.read_text().replace(call, replacement))
            commands = [("run", path), ("profile", path), ("run", without), ("run", "-e", "0")]
            rounds = [[interp(*command) for command in commands] for _ in range(runs)]
            (whole, _), (profiled, table), (rest, _), (start, _) = map(min, zip(*rounds, strict=True))
            firsts = [FIRST_ROW.search(report).groups() for report in (table, interp("explain", path)[1])]
            shares = [f"{share}%" + f" ({first})" * (first != f"{name}.{function}") for share, first in firsts]
            true = (whole - rest) / (whole - start)
            print(f"| {name} | {true:.1%} | {' | '.join(shares)} | {whole:.2f} | {profiled:.2f} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 5)
