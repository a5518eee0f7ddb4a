"""Times a sum, a dot product and two maps over numbers against the same loops in C.

    python bench/numeric_loops.py [--size N]

The C is compiled with `gcc -O3`, for any x86-64 and for this processor. Unlike Enso, it does not check for overflow.
All sides are timed in turns, the fastest turn of each counts, and their results must be equal.
"""

from __future__ import annotations

import argparse
import ctypes
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from time import perf_counter

import interp

ENSO = """
from Standard.Base import all

integer_sum numbers _ = numbers.fold 0 (+)
dot_product _ reals = 0.up_to reals.length . fold 0.0 total-> i-> total + reals.at i * reals.at i
integer_map numbers _ = numbers.map (x-> x * 3 + 1) . last
float_map _ reals = reals.map (x-> x * 2.5 + 1.0) . last

repeated loop size =
    numbers = Vector.new size i-> i % 100
    reals = numbers.map (* 0.5)
    times-> 0.up_to times . fold 0 total-> _-> total + loop numbers reals
"""

C = """
#include <stdlib.h>
#define LOOP(name) __attribute__((noipa)) double name(long *numbers, double *reals, long size)
#define MAP(type, item) type *volatile kept = malloc(size * sizeof(type)), *made = kept; \\
    for (long i = 0; i < size; i++) made[i] = item; \\
    type last = kept[size - 1]; free(kept); return last;

LOOP(integer_sum) { long total = 0; for (long i = 0; i < size; i++) total += numbers[i]; return total; }
LOOP(dot_product) { double total = 0; for (long i = 0; i < size; i++) total += reals[i] * reals[i]; return total; }
LOOP(integer_map) { MAP(long, numbers[i] * 3 + 1) }
LOOP(float_map) { MAP(double, reals[i] * 2.5 + 1.0) }

double repeated(double (*loop)(long *, double *, long), long *numbers, double *reals, long size, long times) {
    double total = 0;
    while (times--) total += loop(numbers, reals, size);
    return total;
}
"""

LOOPS = "integer_sum", "dot_product", "integer_map", "float_map"
COMMANDS = "gcc -O3", "gcc -O3 -march=native"
ELEMENTS_A_TURN, SECONDS = 20_000_000, 3


def in_c(library: ctypes.CDLL, loop: str, size: int) -> Callable[[int], float]:
    numbers = (ctypes.c_long * size)(*[index % 100 for index in range(size)])
    reals = (ctypes.c_double * size)(*[number / 2 for number in numbers])
    library.repeated.restype = ctypes.c_double
    return lambda times: library.repeated(library[loop], numbers, reals, ctypes.c_long(size), ctypes.c_long(times))


def race(sides: list[Callable[[int], float]], size: int) -> list[float]:
    """Nanoseconds an element."""
    times, best, deadline = max(ELEMENTS_A_TURN // size, 1), [float("inf")] * len(sides), perf_counter() + SECONDS
    while perf_counter() < deadline:
        results = set()
        for index, side in enumerate(sides):
            started = perf_counter()
            results.add(side(times))
            best[index] = min(best[index], (perf_counter() - started) / (times * size) * 1e9)
        if len(results) > 1:
            sys.exit(f"The results differ: {results}.")
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--size", type=int, default=10_000, metavar="N", help="the number of elements")
    size = parser.parse_args().size
    print("| Loop | ns an element | " + " | ".join(f"Over `{command}`" for command in COMMANDS) + " |")
    print("|---|--:|" + "--:|" * len(COMMANDS))
    with tempfile.TemporaryDirectory() as folder:
        (source := Path(folder, "Loops.enso")).write_text(ENSO, encoding="utf-8")
        libraries = []
        for index, command in enumerate(COMMANDS):
            flags = "-shared", "-fPIC", "-x", "c", "-o", (built := f"{folder}/{index}.so"), "-"
            subprocess.run([*command.split(), *flags], input=C, text=True, check=True)
            libraries.append(ctypes.CDLL(built))
        for loop in LOOPS:
            with interp.Context(code_cache=False) as context:
                module = context.load(source)
                in_enso = module.repeated(getattr(module, loop), size)
                ours, *theirs = race([in_enso, *[in_c(library, loop, size) for library in libraries]], size)
            print(f"| {loop.replace('_', ' ')} | {ours:.3f} | " + " | ".join(f"{ours / c:.2f}" for c in theirs) + " |")


if __name__ == "__main__":
    main()
