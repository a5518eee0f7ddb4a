"""Runs the same workloads on interp and on the other implementations that are installed, and checks every result.

    python bench/peers.py [WORKLOAD...] [--peers NAMES] [--modes NAMES] [--chart FILE] [ENGINE OPTIONS]

docs/benchmarks.md describes the method.
"""

from __future__ import annotations

import argparse
import json
import shlex
import statistics
import sys
import tempfile
import tomllib
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from runtimes import AGAIN, OURS, PEERS, WORKLOADS, Failed, Interp, Measurement, Runtime, find_peer, hardware

from interp.tools.bench.charts import ratio_chart
from interp.tools.bench.tables import figure, markdown, some_of
from interp.tools.flags import add_engine_flags, engine_options

MODES = {
    "steady": "Steady state",
    "long": "Whole process, sized for 2 s of CPython",
    "short": "Whole process, sized for 100 ms of CPython",
    "no-jit": "Steady state with `--no-jit`, at the smallest size",
    "check": "Whole process, at the smallest size",
}
MEAN = "geometric mean"

Row = dict[str, Measurement | None]
"""By runtime. None is a failure; a runtime that lacks the workload has no entry."""


def measure(runtime: Runtime, mode: str, workload: str, sizes: dict, parsed: argparse.Namespace) -> Measurement:
    smallest, sized = sizes["check"], sizes["check" if mode == "no-jit" else mode]
    if mode in ("steady", "no-jit"):
        return runtime.steady_state(workload, sized["size"], sized["result"], parsed.warm, parsed.timed)
    if mode != "check":
        first = sized if runtime.name == AGAIN else smallest
        runtime.whole_process(workload, first["size"], first["result"], 1)  # fills the caches
    return runtime.whole_process(workload, sized["size"], sized["result"], 1 if mode == "check" else parsed.runs)


def run_mode(mode: str, runtimes: list[Runtime], workloads: dict, parsed: argparse.Namespace) -> dict[str, Row]:
    """The runtimes take turns on each workload, so that a change in the machine's load meets them alike."""
    rows: dict[str, Row] = {}
    for workload, sizes in workloads.items():
        row = rows[workload] = {}
        for runtime in runtimes:
            if runtime.source(workload).exists():
                try:
                    row[runtime.name] = measure(runtime, mode, workload, sizes, parsed)
                except Failed as failure:
                    row[runtime.name] = None
                    print(f"{workload} failed on {runtime.name}: {failure}", file=sys.stderr)
        times = "  ".join(f"{name} {figure(found.median * 1000)}" for name, found in row.items() if found)
        print(f"[{mode} {len(rows)}/{len(workloads)}] {workload:<14} {times} ms", file=sys.stderr)
    return rows


def ratios(rows: dict[str, Row]) -> dict[str, dict[str, float]]:
    """Each peer's median over ours, and last the geometric mean of the rows that the peer has."""
    table = {
        workload: {name: found.median / ours.median for name, found in row.items() if found and name != OURS}
        for workload, row in rows.items()
        if (ours := row[OURS])
    }
    columns = {name: [row[name] for row in table.values() if name in row] for name in (AGAIN, *PEERS)}
    return {**table, MEAN: {name: statistics.geometric_mean(column) for name, column in columns.items() if column}}


def time_table(rows: dict[str, Row], names: list[str]) -> str:
    by_workload = ratios(rows)

    def cell(workload: str, name: str) -> str:
        found, ratio = rows[workload].get(name), by_workload.get(workload, {}).get(name)
        if found is None:
            return "failed" if name in rows[workload] else ""
        times = f"{figure(found.median * 1000)} ({figure(min(found.seconds) * 1000)})"
        return f"{times} **{figure(ratio)}×**" if ratio else times

    lines = [[workload, *(cell(workload, name) for name in names)] for workload in rows]
    means = by_workload[MEAN]
    lines.append([MEAN, *(f"**{figure(means[name])}×**" if name in means else "" for name in names)])
    caption = "Median (and best) milliseconds. In bold, the peer's median over ours: above 1, interp is faster.\n\n"
    return caption + markdown(["Workload", *names], lines)


def detail_table(mode: str, rows: dict[str, Row], names: list[str]) -> str:
    ours: dict[str, Callable[[Measurement], str]] = {
        "Compiling (ms)": lambda found: figure(found.compile_seconds * 1000),
        "Compilations": lambda found: str(found.stats["compilations"]),
        "Deoptimisations": lambda found: str(found.stats["deoptimizations"]),
    }
    if mode == "steady":
        ours["Time to peak (ms)"] = lambda found: figure(found.time_to_peak * 1000)
        ours["Compilations when timed"] = lambda found: str(found.stats["late_compilations"])
        ours["Deoptimisations when timed"] = lambda found: str(found.stats["late_deoptimizations"])
    lines = [
        [
            workload,
            *(show(found) if (found := row[OURS]) else "" for show in ours.values()),
            *(f"{found.peak_bytes / 2**20:.0f}" if (found := row.get(name)) else "" for name in names),
        ]
        for workload, row in rows.items()
    ]
    head = ["Workload", *ours, *(f"{name} (MiB)" for name in names)]
    return "What interp's compiler did, and the peak memory of each process.\n\n" + markdown(head, lines)


def report(results: dict[str, dict[str, Row]], runtimes: list[Runtime], skipped: list[str]) -> str:
    names = [runtime.name for runtime in runtimes]
    facts = [f"Command: `{shlex.join(['python', 'bench/peers.py', *sys.argv[1:]])}`", f"Hardware: {hardware()}"]
    facts += [f"{runtime.name}: {runtime.version()}" for runtime in runtimes]
    facts += [f"Skipped, as not on PATH: {', '.join(skipped)}"] if skipped else []
    parts = ["".join(f"- {fact}\n" for fact in facts)]
    for mode, rows in results.items():
        parts += [f"## {MODES[mode]}\n", time_table(rows, [OURS, *[AGAIN] * (mode in ("long", "short")), *names[1:]])]
        parts += [] if mode in ("no-jit", "check") else [detail_table(mode, rows, names)]
    return "\n".join(parts)


def main() -> int:
    manifest = tomllib.loads((WORKLOADS / "sizes.toml").read_text(encoding="utf-8"))
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0], allow_abbrev=False)
    parser.add_argument("workloads", nargs="*", type=some_of(manifest), metavar="WORKLOAD", help=", ".join(manifest))
    parser.add_argument("--peers", type=some_of(PEERS), default="all", help=f"any of {','.join(PEERS)} (default all)")
    parser.add_argument("--modes", type=some_of(MODES), default="steady", help=f"any of {','.join(MODES)}, or all")
    parser.add_argument("--warm", type=float, default=0.4, metavar="SECONDS", help="least warm-up (default 0.4)")
    parser.add_argument("--timed", type=float, default=0.4, metavar="SECONDS", help="least time measured (default 0.4)")
    parser.add_argument("--runs", type=int, default=3, help="whole processes for each figure (default 3)")
    parser.add_argument("--timeout", type=float, default=120, metavar="SECONDS", help="for one process (default 120)")
    parser.add_argument("--markdown", type=Path, metavar="FILE", help="write the tables here too")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="draw the first mode's ratios, as SVG")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write every repetition's time")
    add_engine_flags(parser)
    parsed = parser.parse_intermixed_args()
    if parsed.runs < 1 or not parsed.modes:
        parser.error("there is nothing to measure with no run or no mode")
    flags = engine_options(parser, parsed).as_flags()
    workloads = {name: manifest[name] for names in parsed.workloads or [manifest] for name in names}

    with tempfile.TemporaryDirectory() as folder:
        found = {name: find_peer(name, Path(folder), parsed.timeout) for name in parsed.peers}
        peers = [peer for peer in found.values() if peer]
        ours = Interp(flags, Path(folder), parsed.timeout)
        interpreted = Interp([*flags, "--no-jit"], Path(folder), parsed.timeout)
        twice = [ours, Interp(flags, Path(folder), parsed.timeout, AGAIN)]
        own = {"no-jit": [interpreted], "long": twice, "short": twice}
        results = {mode: run_mode(mode, [*own.get(mode, [ours]), *peers], workloads, parsed) for mode in parsed.modes}
        text = report(results, [ours, *peers], [name for name, peer in found.items() if not peer])
    print(text, end="")
    if parsed.markdown:
        parsed.markdown.write_text(text, encoding="utf-8")
    if parsed.chart:
        title = f"{MODES[parsed.modes[0]].replace('`', '')}: each peer's time over interp's"
        parsed.chart.write_text(ratio_chart(title, ratios(results[parsed.modes[0]])), encoding="utf-8")
    if parsed.json:
        parsed.json.write_text(json.dumps(results, default=asdict, indent=1), encoding="utf-8")
    return int(any(None in row.values() for rows in results.values() for row in rows.values()))


if __name__ == "__main__":
    sys.exit(main())
