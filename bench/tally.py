"""The example language against `gcc -O2`, under default options: `python bench/tally.py`.

The two take turns in one process, and are timed by the CPU time of its thread. The first turns are warm-up.
"""

from __future__ import annotations

import ctypes
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import thread_time

from interp.jit import create_engine

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = ROOT / "examples" / "tally" / "numbers.tally"
SIZES = {"fib": 35, "count": 50_000_000}
WARM, TIMED = 4, 11

IN_C = """
static long recur(long n) { return n < 2 ? n : recur(n - 1) + recur(n - 2); }

long fib(long n) { return recur(n); }

long count(long limit) {
    long total = 0;
    for (long i = 0; i < limit; i++)
        if (i % 3 == 0 || i % 5 == 0) total += i;
    return total;
}
"""


def compile_c() -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        library = f"{folder}/numbers.so"
        subprocess.run(["gcc", "-O2", "-shared", "-fPIC", "-xc", "-o", library, "-"], input=IN_C, text=True, check=True)
        return ctypes.CDLL(library)


def timed(action: Callable[[], int]) -> tuple[int, float]:
    started = thread_time()
    return action(), thread_time() - started


def main() -> None:
    sys.path.insert(0, str(ROOT))
    from examples.tally.parser import Parser

    library = compile_c()
    print(f"{'':<18}{'Tally':>10}{'C':>10}  ratio (least to most of {TIMED})")
    for name, size in SIZES.items():
        in_c = library[name]
        in_c.argtypes, in_c.restype = [ctypes.c_long], ctypes.c_long
        with create_engine() as engine:
            function = Parser(engine, PROGRAM.read_text(encoding="utf-8"), str(PROGRAM)).program()[name]
            sides = partial(engine.run, function, size), partial(in_c, size)
            turns = [[timed(side) for side in sides] for _ in range(WARM + TIMED)]
        if len({result for turn in turns for result, _ in turn}) != 1:
            sys.exit(f"The results of {name} differ: {turns}")
        seconds = [(ours, theirs) for (_, ours), (_, theirs) in turns[WARM:]]
        ratios = [ours / theirs for ours, theirs in seconds]
        medians = "".join(f"{statistics.median(side) * 1000:7.1f} ms" for side in zip(*seconds, strict=True))
        spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
        print(f"{f'{name}({size})':<18}{medians}  {statistics.median(ratios):.2f} ({spread})")


if __name__ == "__main__":
    main()
