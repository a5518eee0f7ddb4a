"""`interp bench FILE`."""

from __future__ import annotations

import argparse
import functools
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from interp.framework.options import Options
from interp.tools.bench.suites import Suite, is_suite
from interp.tools.bench.timings import Timing
from interp.tools.measuring import CELLS, Harness, Program, Subject, new_parser, report_failure

Prepare = Callable[[Options], Subject]


def main(argv: list[str]) -> int:
    parser = new_parser(
        prog="interp bench",
        usage="%(prog)s (FILE [--compare-policies] | --cascade) [ENGINE OPTIONS] [PYPERF OPTIONS]",
        description="Time `run input` in a file, where `input` is what its `setup` gives, or each benchmark of a file "
        "built on Standard.Test.Bench. Each worker process first repeats it until the compiler is idle.",
        epilog="The built-in suite also takes --quick, --peak, --styles, --depths, --flags, --records and --plot: "
        "see `interp bench --cascade --help`.",
    )
    parser.add_argument("file", metavar="FILE", help="an Enso file that defines `setup` and `run input`, or a `Bench`")
    parser.add_argument(
        "--compare-policies",
        action="store_true",
        help="time it under each policy, your own too, with and without cloning, and print the ratios",
    )
    harness = Harness(parser, argv, _own_words, processes=6)
    return report_failure(lambda: _measure(harness))


def _own_words(parsed: argparse.Namespace) -> list[str]:
    return ["--compare-policies"] * parsed.compare_policies + ["--", parsed.file]


def _measure(harness: Harness) -> None:
    benchmarks = _suite(harness) if is_suite(harness.parsed.file, harness.options) else _program(harness)
    for name, prepare in benchmarks.items():
        if harness.parsed.compare_policies:
            _compare_policies(harness, name, prepare)
        else:
            harness.measure(name, harness.options, prepare)


def _program(harness: Harness) -> dict[str, Prepare]:
    path = harness.parsed.file

    def prepare(options: Options) -> Program:
        program = Program(options, path)
        program.set_up()
        return program

    if not harness.parsed.worker:
        _close_and_warn(Program(harness.options.changed({"stats": None}), path))
    return {Path(path).stem: prepare}


def _suite(harness: Harness) -> dict[str, Prepare]:
    """A worker must collect the benchmarks to learn their names, and times one of those if its options allow."""
    path = harness.parsed.file
    collected = Suite(harness.options.changed({"stats": None}), path)
    is_reused = harness.parsed.worker and not harness.parsed.compare_policies

    def prepare(name: str, options: Options) -> Suite:
        return (collected if is_reused else Suite(options, path)).choose(name)

    if not harness.parsed.worker:
        _close_and_warn(collected)
    return {name: functools.partial(prepare, name) for name in collected.specs}


def _close_and_warn(checked: Subject) -> None:
    checked.session.close()
    for warning in checked.warnings:
        print(warning.format(False), file=sys.stderr)


def _compare_policies(harness: Harness, name: str, prepare: Prepare) -> None:
    results: dict[str, Any] = {}
    cells = dict(CELLS)
    if isinstance(own := harness.options.inlining, type):
        cells[own.__name__] = {"clone_builtins": True}
        cells[f"{own.__name__}, no cloning"] = {"clone_builtins": False}
    for cell, changes in cells.items():
        harness.announce(len(results), len(cells), cell)
        results[cell] = harness.measure(f"{name} ({cell})", harness.options.changed(changes), prepare)
    if harness.parsed.worker or None in results.values():
        return
    best, width = min(result.mean() for result in results.values()), max(map(len, results))
    print(f"\n{'Policy':<{width}}  {'Mean':>10}  {'Spread':>6}  {'Ratio':>8}")
    for cell, result in results.items():
        mean, spread = result.format_value(result.mean()), Timing.of(result).spread
        print(f"{cell:<{width}}  {mean:>10}  {spread:>6}  {result.mean() / best:>7.2f}x")
