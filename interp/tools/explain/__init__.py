"""`interp explain`: runs a program, and reports what the compiler did with it and why."""

from __future__ import annotations

import argparse
import shlex
import sys
from pathlib import Path

from interp.framework.options import Options
from interp.modules.files import SUFFIX
from interp.tools.explain.runs import Run, observe, warm_up_compiler
from interp.tools.explain.summary import as_text
from interp.tools.flags import add_engine_flags, engine_options
from interp.tools.run import INTERRUPTED

_EXAMPLES = """\
examples:
  interp explain solve.enso input.txt
  interp explain --inlining conservative cascade.enso -o report.html
  interp explain cascade.enso --versus '--inlining conservative' -o report.html"""


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="interp explain",
        usage="%(prog)s [OPTIONS] FILE [ARGS] [-o REPORT.html] [--versus FLAGS] [-- ARGS]",
        description="Run a file or a project, and report what the compiler did and why.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("file", metavar="FILE", help="a file or a project with a `main`, or - for standard input")
    parser.add_argument("words", nargs="*", default=[], metavar="ARGS", help="passed to `main`, as are all after --")
    parser.add_argument("-o", dest="page", type=Path, metavar="REPORT.html", help="write the whole report as one page")
    parser.add_argument("--versus", metavar="FLAGS", help="run it again with these engine options instead, and compare")
    add_engine_flags(parser)
    end = argv.index("--") if "--" in argv else len(argv)
    parsed = parser.parse_intermixed_args(_with_versus_attached(argv[:end]))
    settings = [engine_options(parser, parsed)]
    if parsed.versus is not None:
        if parsed.file == "-":
            parser.error("--versus runs the program twice, so it needs a file")
        settings.append(_other_options(parsed.versus))
    if parsed.page is not None:
        _check_destination(parser, parsed.page, Path(parsed.file))
    if len(settings) > 1:
        warm_up_compiler(settings[0])
    runs: list[Run] = []
    for options in settings:
        run = observe(options, parsed.file, parsed.words + argv[end + 1 :])
        if isinstance(run, int):
            return run
        runs.append(run)
        if run.status == INTERRUPTED:
            break
    _report(runs, parsed.page)
    return max(run.status for run in runs)


def _report(runs: list[Run], page: Path | None) -> None:
    if page is None:
        print(as_text(runs))
        return
    from interp.tools.explain.page import render

    page.write_text(render(runs), encoding="utf-8", errors="replace")
    sys.stdout.flush()
    print(f"Wrote {page}.", file=sys.stderr)


def _with_versus_attached(words: list[str]) -> list[str]:
    """argparse would take the value in `--versus --no-splitting` for a flag."""
    if "--versus" not in words[:-1]:
        return words
    at = words.index("--versus")
    return [*words[:at], f"--versus={words[at + 1]}", *words[at + 2 :]]


def _other_options(flags: str) -> Options:
    parser = argparse.ArgumentParser(
        prog="interp explain --versus", usage="%(prog)s 'ENGINE OPTIONS'", add_help=False, allow_abbrev=False
    )
    add_engine_flags(parser)
    try:
        return engine_options(parser, parser.parse_args(shlex.split(flags)))
    except ValueError as error:
        parser.error(str(error).lower())


def _check_destination(parser: argparse.ArgumentParser, page: Path, program: Path) -> None:
    """Before the run, which may be long."""
    if page.suffix == SUFFIX or (page.exists() and program.exists() and page.samefile(program)):
        parser.error(f"argument -o: {page} is Enso source, and would be overwritten")
    if page.is_dir():
        parser.error(f"argument -o: {page} is a folder")
    if not page.parent.is_dir():
        parser.error(f"argument -o: there is no folder {page.parent}")
