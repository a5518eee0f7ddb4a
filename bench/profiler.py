"""How right `interp profile` and `interp explain` are, and what sampling costs: `python bench/profiler.py [RUNS]`.

Each program of planted/ has one slow function, whose true share is measured under `interp run`, with no sampler. Every
figure is the median of the runs. Times are the processor time of the whole process, without the compiler's worker.
"""

import re
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

TIMED = "import sys, time; from interp.tools import cli; cli.main(); print(time.process_time(), file=sys.stderr)"
CLOCK = 'foreign python clock = """\n    import time\n    return time.process_time()\n\nmain =\n    started = clock\n'
FIRST_ROW = re.compile(r"Function\n.+?([\d.]+)% .+?%  (\S+)")


def interp(*words):
    done = subprocess.run([sys.executable, "-c", TIMED, *map(str, words)], capture_output=True, text=True, check=True)
    return float(done.stderr.split()[-1]), done.stdout


def by_the_clock(line, path, copy):
    """For a function that has one line of `main` to itself."""
    source = re.sub(
        f".*{re.escape(line)}.*", r"    before = clock\n\g<0>\n    taken = clock - before", path.read_text()
    )
    copy.write_text(source.replace("main =\n", CLOCK) + "    taken / (clock - started)\n")
    return float(interp("run", copy)[1].split()[-1])


def by_leaving_out(call, argument, path, copy):
    """For one that is too brief for a clock."""
    copy.write_text(path.read_text().replace(call, argument))
    whole, rest, start = (interp("run", *words)[0] for words in ([path], [copy], ["-e", "0"]))
    return (whole - rest) / (whole - start)


PLANTED = {
    "customers.distinct_customers": partial(by_the_clock, "(distinct_customers orders)"),
    "walk.scramble": partial(by_leaving_out, "(scramble (fold_in state i))", "(fold_in state i)"),
    "spelling.distance": partial(by_the_clock, "sum + distance"),
}


def first_row(function, reports):
    shares, names = zip(*[FIRST_ROW.search(report).groups() for report in reports], strict=True)
    misses = sum(name != function for name in names)
    return f"{median(map(float, shares)):.0f}%" + f", not first in {misses}" * bool(misses)


def main(runs):
    print("| Function | True share | `profile` | `explain` | `run`, s | `profile`, s |\n|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for function, true_share in PLANTED.items():
            path = Path(__file__).with_name("planted") / f"{function.partition('.')[0]}.enso"
            rounds = [[interp(command, path) for command in ("run", "profile", "explain")] for _ in range(runs)]
            plain, profiled, explained = zip(*rounds, strict=True)
            true = median(true_share(path, Path(folder, path.name)) for _ in range(runs))
            shares = [first_row(function, [report for _, report in side]) for side in (profiled, explained)]
            times = [f"{median(seconds for seconds, _ in side):.2f}" for side in (plain, profiled)]
            print(f"| `{function}` | {true:.0%} | {' | '.join(shares + times)} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 5)
