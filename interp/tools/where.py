"""`interp where`: the definition behind a name."""

from __future__ import annotations

import argparse
import re
import sys

from interp.modules import Loader, LoadError
from interp.modules.navigation.definitions import where


def _position(text: str) -> tuple[str, int, int]:
    match = re.fullmatch(r"(.+):([1-9][0-9]{0,8}):([1-9][0-9]{0,8})", text)
    if match is None:
        raise argparse.ArgumentTypeError(f"{text!r} is not a file, a line and a column, counted from 1")
    return match[1], int(match[2]), int(match[3])


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="interp where",
        description="Print PATH:LINE:COL of the definition behind a name, or of each candidate for it.",
    )
    parser.add_argument("position", type=_position, metavar="FILE:LINE:COL")
    parser.add_argument("--no-ir-caches", action="store_true", help="neither read nor write the IR cache")
    options = parser.parse_args(argv)
    path, line, column = options.position
    loader = Loader(use_caches=not options.no_ir_caches)
    try:
        finding = where(loader, loader.open(path), line, column)
    except LoadError as error:
        print(error, file=sys.stderr)
        return 1
    finally:
        loader.close()
    if finding is None:
        print(f"There is no name at {path}:{line}:{column}.", file=sys.stderr)
        return 1
    for place in finding.places:
        print(f"{place.path}:{place.line}:{place.column}")
    if finding.doubt or len(finding.places) > 1:
        reason = finding.doubt or f"there are {len(finding.places)} candidates"
        print(f"Only run time can tell what `{finding.name}` is: {reason}.", file=sys.stderr)
    elif not finding.places:
        print(f"No definition of `{finding.name}` was found.", file=sys.stderr)
    return 0 if finding.places else 1
