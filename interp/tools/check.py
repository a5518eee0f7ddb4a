"""`interp check`: diagnostics, without running anything."""

from __future__ import annotations

import argparse
import sys

from interp.ir.diagnostics import wants_colour
from interp.modules import Loader, LoadError
from interp.tools.flags import current_project


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="interp check",
        description="Report the errors and warnings of files and what they import, or of every module in a folder.",
    )
    parser.add_argument("paths", nargs="*", metavar="PATH", help="a file, project or folder (default: this project)")
    parser.add_argument("--no-ir-caches", action="store_true", help="neither read nor write the IR cache")
    parser.add_argument("--trace", choices=["cache"], help="say what is read and what is compiled")
    options = parser.parse_args(argv)
    paths = options.paths or [current_project(parser)]
    loader = Loader(not options.no_ir_caches, trace_to_stderr if options.trace else None)
    try:
        problems = loader.diagnostics(*(module for path in paths for module in loader.open_all(path)))
    except LoadError as error:
        print(error, file=sys.stderr)
        return 1
    finally:
        loader.close()
    for problem in problems:
        print(problem.format(wants_colour(sys.stderr)), file=sys.stderr)
    errors = sum(problem.is_error for problem in problems)
    if problems:
        print(f"Found {errors} errors and {len(problems) - errors} warnings.", file=sys.stderr)
    return 1 if errors else 0


def trace_to_stderr(message: str) -> None:
    print(f"[cache] {message}", file=sys.stderr)
