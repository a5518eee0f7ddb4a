"""`interp test`: every file of specs under a path, and the totals."""

from __future__ import annotations

import argparse
import re
import sys
from pathlib import Path

from interp.tools import specs
from interp.tools.flags import add_engine_flags, current_project, engine_options
from interp.tools.run import complain


def main(argv: list[str]) -> int:
    if argv[:1] == ["--worker"]:
        return specs.work(argv[1])
    parser = argparse.ArgumentParser(
        prog="interp test",
        description="Run every *_Spec.enso under a path, each in a process of its own, and print the totals.",
        allow_abbrev=False,
    )
    parser.add_argument("path", nargs="?", type=Path, metavar="PATH", help="a folder or file (default: this project)")
    parser.add_argument("pattern", nargs="?", metavar="FILTER", help="a regular expression for group and spec names")
    parser.add_argument("--timeout", type=float, metavar="SECONDS", help="stop a file that takes longer")
    add_engine_flags(parser)
    parsed = parser.parse_intermixed_args(argv)
    parsed.path = parsed.path or Path(current_project(parser))
    options = engine_options(parser, parsed)
    try:
        re.compile(parsed.pattern or "")
    except re.error as error:
        parser.error(f"the filter is not a regular expression: {error}")
    if not parsed.path.exists():
        return complain(f"There is no file or folder at {parsed.path}.")
    paths = sorted(parsed.path.rglob("*_Spec.enso")) if parsed.path.is_dir() else [parsed.path]
    if not paths:
        return complain(f"There is no *_Spec.enso under {parsed.path}.")
    runs = {}
    for path in paths:
        print(f"== {path}", flush=True)
        runs[path] = specs.run_file(path, options, parsed.pattern, parsed.timeout)
    return _summarise(runs)


def _summarise(runs: dict[Path, specs.FileRun]) -> int:
    passed, failed, skipped, groups = (
        sum(run.count(outcome) for run in runs.values()) for outcome in ("passed", "failed", "skipped", "group skipped")
    )
    print(f"== Total of {len(runs)} files: {passed} succeeded, {failed} failed, {skipped} skipped", end="")
    print(f", {groups} groups skipped.")
    bad = {path: run for path, run in runs.items() if run.trouble or run.count("failed")}
    for path, run in bad.items():
        print(f"[FAILED] {path}: {run.trouble or str(run.count('failed')) + ' failed'}")
    sys.stdout.flush()
    return int(bool(bad))
