"""The command line of a tool that runs a program and reports on it."""

from __future__ import annotations

import argparse
from pathlib import Path

from interp.modules.files import SUFFIX
from interp.tools.flags import add_engine_flags, current_project, engine_options


def new_parser(command: str, usage: str, description: str, examples: str) -> argparse.ArgumentParser:
    """The tool adds its own flags, among them an `-o` that is stored as `output`."""
    parser = argparse.ArgumentParser(
        prog=f"interp {command}",
        usage=f"%(prog)s [OPTIONS] [FILE | PROJECT | -] [ARGS] {usage} [-- ARGS]",
        description=description,
        epilog=examples,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument(
        "file", nargs="?", metavar="FILE", help="what to run; by default the project around this folder"
    )
    parser.add_argument("words", nargs="*", default=[], metavar="ARGS", help="passed to `main`, as are all after --")
    return parser


def parse(parser: argparse.ArgumentParser, argv: list[str]) -> argparse.Namespace:
    """Besides the tool's flags, the result has `file`, `words` and the engine's `options`."""
    add_engine_flags(parser)
    end = argv.index("--") if "--" in argv else len(argv)
    parsed = parser.parse_intermixed_args(argv[:end])
    parsed.options, parsed.words = engine_options(parser, parsed), parsed.words + argv[end + 1 :]
    parsed.file = current_project(parser) if parsed.file is None else parsed.file
    if parsed.output is not None:
        _check_destination(parser, parsed.output, Path(parsed.file))
    return parsed


def _check_destination(parser: argparse.ArgumentParser, output: Path, program: Path) -> None:
    """Before the run, which may be long."""
    if output.suffix == SUFFIX or (output.exists() and program.exists() and output.samefile(program)):
        parser.error(f"argument -o: {output} is Enso source, and would be overwritten")
    if output.is_dir():
        parser.error(f"argument -o: {output} is a folder")
    if not output.parent.is_dir():
        parser.error(f"argument -o: there is no folder {output.parent}")
