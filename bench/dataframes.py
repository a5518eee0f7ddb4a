"""Times `Standard.Table` beside Polars and pandas.

    python bench/dataframes.py {pipeline,workflow,lambdas,methods} [PATTERN]

`pipeline` and `workflow` time whole processes, and check that all print the same. `lambdas` and `methods` time calls in
this process, and take the best of several. Times are CPU times of all threads, which other load disturbs least.
"""

from __future__ import annotations

import argparse
import csv
import os
import re
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Any

import polars as pl

import interp

PROGRAMS = Path(__file__).parent / "frames"
SHOPS = 1000
SUM_OF_FIELDS = ("id", "price"), lambda row: row["id"] + row["price"], pl.Float64
LAMBDAS = (
    ("map, integers", "t.at 'id' . map (x-> x * 2 + 1)", "id", lambda x: x * 2 + 1, pl.Int64),
    ("map, floats", "t.at 'price' . map (x-> x * x + 0.5)", "price", lambda x: x * x + 0.5, pl.Float64),
    ("map, with Nothing", "t.at 'discount' . map (x-> x + 1)", "discount", lambda x: x + 1, pl.Int64),
    ("map, a predicate", "t.at 'id' . map (x-> x % 3 == 0)", "id", lambda x: x % 3 == 0, pl.Boolean),
    ("map, text to text", "t.at 'city' . map (x-> x + '!')", "city", lambda x: x + "!", pl.String),
    ("map, text to number", "t.at 'city' . map (x-> x.length * 2)", "city", lambda x: len(x) * 2, pl.Int64),
    ("map, distinct texts", "t.at 'note' . map (x-> x + '!')", "note", lambda x: x + "!", pl.String),
    ("zip", "t.at 'id' . zip (t.at 'price') (a-> b-> a + b)", *SUM_OF_FIELDS),
    ("rows", "t.rows.map (r-> r.at 'id' + r.at 'price') . to_column", *SUM_OF_FIELDS),
)  # fmt: skip


def sales(rows: int) -> pl.DataFrame:
    def spread(seed: int, size: int) -> pl.Expr:
        return (pl.int_range(rows).hash(seed) % size).cast(pl.Int64)

    return pl.select(
        id=pl.int_range(rows),
        shop=spread(1, SHOPS),
        city="city " + spread(2, 100).cast(pl.String),
        price=(spread(3, 10_000) / 100).round(2),
        count=spread(4, 10) + 1,
        discount=pl.when(spread(5, 10) > 0).then(spread(6, 5)),
        paid=spread(7, 4) > 0,
        day=(spread(8, 3000) + 17_000).cast(pl.Date),
    )


def shops() -> pl.DataFrame:
    return pl.select(shop=pl.int_range(SHOPS), region="region " + (pl.int_range(SHOPS) % 12).cast(pl.String))


def best_time(action: Callable[[], Any], runs: int) -> float:
    times = []
    for _ in range(runs):
        started = time.process_time()
        action()
        times.append(time.process_time() - started)
    return min(times)


def run_process(command: list[str], folder: str) -> tuple[float, float, float, str]:
    """CPU seconds, wall seconds, peak megabytes and output."""
    started = time.perf_counter()
    with subprocess.Popen([sys.executable, *command], cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
    if status:
        raise SystemExit(f"{command[-1]} failed")
    return usage.ru_utime + usage.ru_stime, time.perf_counter() - started, usage.ru_maxrss / 1024, output


def whole_processes(name: str, rows: int, runs: int) -> None:
    commands = {"interp": ["-m", "interp", str(PROGRAMS / f"{name}.enso")]}
    commands |= {path.stem.partition("_")[2]: [str(path)] for path in sorted(PROGRAMS.glob(f"{name}_*.py"))}
    with tempfile.TemporaryDirectory() as folder:
        # In a process of its own, as a child's peak memory starts at its parent's.
        write = f"import dataframes as d; d.sales({rows}).write_csv('sales.csv'); d.shops().write_csv('shops.csv')"
        run_process(["-c", f"import sys; sys.path.insert(0, {str(PROGRAMS.parent)!r}); {write}"], folder)
        rounds = [[run_process(command, folder) for command in commands.values()] for _ in range(runs)]
    if len({run[3] for each in rounds for run in each}) > 1:
        raise SystemExit(f"The outputs differ: {[run[3] for run in rounds[0]]}")
    print(f"| {name}, {rows:,} rows | CPU, s | Wall, s | Peak, MB |\n|---|---:|---:|---:|")
    for peer, measured in zip(commands, zip(*rounds, strict=True), strict=True):
        cpu, wall, memory = (min(run[at] for run in measured) for at in range(3))
        print(f"| {peer} | {cpu:.2f} | {wall:.2f} | {memory:.0f} |")


def context() -> interp.Context:
    ctx = interp.Context()
    ctx.eval("from Standard.Table import all")
    return ctx


def lambdas(pattern: str) -> None:
    warnings.simplefilter("ignore", pl.exceptions.PolarsInefficientMapWarning)
    ctx, frame = context(), sales(10_000_000).with_columns(note="order number " + pl.col("id").cast(pl.String))
    table = ctx.eval("identity")(frame)
    print("| 10 million rows | interp, ms | `map_elements`, ms | Times as fast |\n|---|---:|---:|---:|")
    for name, source, columns, function, dtype in LAMBDAS:
        if re.search(pattern, name):
            series = frame[columns] if isinstance(columns, str) else frame.select(columns).to_struct()
            ours, theirs = ctx.eval(f"t-> {source}"), lambda: series.map_elements(function, dtype)  # noqa: B023
            if not pl.Series(ours(table)).equals(theirs()):
                raise SystemExit(f"The results of {name} differ")
            turns = [(best_time(lambda: ours(table), 2), best_time(theirs, 1)) for _ in range(3)]  # noqa: B023
            own, peer = map(min, zip(*turns, strict=True))
            print(f"| {name} | {own * 1e3:.0f} | {peer * 1e3:.0f} | {peer / own:.1f} |", flush=True)


def methods(pattern: str) -> None:
    ctx, sizes = context(), {1000: 20, 5_000_000: 2}
    as_table = ctx.eval("identity")
    frames = {rows: (sales(rows), shops()) for rows in sizes}
    print("| Method | 1,000 rows, ms | Polars | 5 million, ms | Polars | Ratio |\n|---|" + "---:|" * 5)
    with open(PROGRAMS / "methods.tsv", encoding="utf-8") as file:
        cases = [case for case in csv.DictReader(file, delimiter="\t") if re.search(pattern, case["method"])]
    for case in cases:
        ours = ctx.eval(f"t-> s-> {case['enso']}")
        theirs = eval(f"lambda t, s: {case['polars']}", {"pl": pl, "c": pl.col, "date": date})
        times = []
        for rows, runs in sizes.items():
            # A new table for each run, so that nothing learnt about its columns is used again.
            tables = [[as_table(frame) for frame in frames[rows]] for _ in range(runs)]
            times.append(best_time(lambda: ours(*tables.pop()), runs))  # noqa: B023
            times.append(best_time(lambda: theirs(*frames[rows]), runs))  # noqa: B023
        cells = [f"{seconds * 1e3:.2f}" for seconds in times[:2]] + [f"{seconds * 1e3:.0f}" for seconds in times[2:]]
        ratio = f"{times[2] / times[3]:.1f}" if times[2] > 0.002 else ""
        print(f"| `{case['method']}` | {' | '.join(cells)} | {ratio} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=("pipeline", "workflow", "lambdas", "methods"))
    parser.add_argument("pattern", nargs="?", default="", help="for lambdas and methods: only the names that match")
    parsed = parser.parse_args()
    if parsed.what in ("pipeline", "workflow"):
        whole_processes(parsed.what, *((5_000_000, 3) if parsed.what == "pipeline" else (1000, 7)))
    else:
        (lambdas if parsed.what == "lambdas" else methods)(parsed.pattern)


if __name__ == "__main__":
    main()
