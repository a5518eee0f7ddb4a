"""`interp bench`."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import Any

from interp.framework.options import Options
from interp.tools.measuring import CELLS, Harness, Program, new_parser, report_failure


def main(argv: list[str]) -> int:
    parser = new_parser(
        prog="interp bench",
        usage="%(prog)s FILE [--compare-policies] [ENGINE OPTIONS] [PYPERF OPTIONS]",
        description="Time `run input` in a file, where `input` is what its `setup` gives. "
        "Each worker process first repeats it until the compiler is idle.",
    )
    parser.add_argument("file", metavar="FILE", help="an Enso file that defines `setup` and `run input`")
    parser.add_argument(
        "--compare-policies",
        action="store_true",
        help="time it under each inlining policy, with and without cloning, and print the ratios",
    )
    harness = Harness(parser, ("-m", "interp", "bench"), argv, _own_words, processes=6)
    return report_failure(lambda: _measure(harness))


def _own_words(parsed: argparse.Namespace) -> list[str]:
    return ["--compare-policies"] * parsed.compare_policies + ["--", parsed.file]


def _measure(harness: Harness) -> None:
    path = harness.parsed.file
    name = Path(path).stem

    def prepare(options: Options) -> Program:
        program = Program(options, path)
        program.set_up()
        return program

    if not harness.parsed.worker:
        checked = Program(harness.options.changed({"stats": None}), path)
        checked.session.close()
        for warning in checked.warnings:
            print(warning.format(False), file=sys.stderr)
    if not harness.parsed.compare_policies:
        harness.measure(name, harness.options, prepare)
        return
    results: dict[str, Any] = {}
    for cell, changes in CELLS.items():
        harness.announce(len(results), len(CELLS), cell)
        results[cell] = harness.measure(f"{name} ({cell})", harness.options.changed(changes), prepare)
    if not harness.parsed.worker and None not in results.values():
        _print_ratios(results)


def _print_ratios(results: dict[str, Any]) -> None:
    best = min(result.mean() for result in results.values())
    width = max(map(len, results))
    print(f"\n{'Policy':<{width}}  {'Mean':>10}  {'Ratio':>8}")
    for cell, result in results.items():
        print(f"{cell:<{width}}  {result.format_value(result.mean()):>10}  {result.mean() / best:>7.2f}x")
