"""`interp explain`: runs a program, and reports what the compiler did with it and why."""

from __future__ import annotations

import argparse
import shlex
import sys
from pathlib import Path

from interp.framework.options import Options
from interp.tools.explain import versus
from interp.tools.explain.runs import Run, observe
from interp.tools.explain.summary import as_text
from interp.tools.explain.verdict import Verdict
from interp.tools.flags import add_engine_flags, engine_options, positive
from interp.tools.profile import request

_USUAL_RUNS = 5
_EXAMPLES = """\
examples:
  interp explain solve.enso input.txt
  interp explain --inlining conservative cascade.enso -o report.html
  interp explain cascade.enso --versus '--inlining conservative' -o report.html"""


def main(argv: list[str]) -> int:
    if argv[:1] == ["--worker"]:
        return versus.work(argv[1])
    description = "Run a file or a project, and report where the time went, and what the compiler did and why."
    parser = request.new_parser("explain", "[-o REPORT.html] [--versus FLAGS [--runs N]]", description, _EXAMPLES)
    parser.add_argument(
        "-o", dest="output", type=Path, metavar="REPORT.html", help="write the whole report as one page"
    )
    parser.add_argument("--versus", metavar="FLAGS", help="compare with these engine options instead")
    parser.add_argument("--runs", type=positive, metavar="N", help=f"timed runs a side (default {_USUAL_RUNS})")
    parsed = request.parse(parser, _with_versus_attached(argv))
    if parsed.versus is None and parsed.runs is not None:
        parser.error("argument --runs: it counts the runs of --versus")
    if parsed.versus is not None and parsed.file == "-":
        parser.error("--versus runs the program several times, so it needs a file")
    options, arguments, verdict = parsed.options, parsed.words, None
    if parsed.versus is None:
        run = observe(options, parsed.file, arguments)
        runs = run if isinstance(run, int) else [run]
    else:
        contest = versus.Contest((options, _other_options(parsed.versus)), parsed.file, arguments)
        runs = contest.observed()
        if not isinstance(runs, int) and not any(run.status for run in runs):
            verdict = contest.timed(parsed.runs or _USUAL_RUNS)
    if isinstance(runs, int):
        return runs
    _report(runs, verdict, parsed.output)
    return max(run.status for run in runs)


def _report(runs: list[Run], verdict: Verdict | None, page: Path | None) -> None:
    if page is None:
        print(as_text(runs, verdict))
        return
    from interp.tools.explain.page import render

    page.write_text(render(runs, verdict), encoding="utf-8", errors="replace")
    sys.stdout.flush()
    print(f"Wrote {page}.", file=sys.stderr)


def _with_versus_attached(words: list[str]) -> list[str]:
    """argparse would take the value in `--versus --no-splitting` for a flag."""
    if "--versus" not in words[: words.index("--") if "--" in words else None][:-1]:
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
