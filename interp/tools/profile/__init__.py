"""`interp profile`: runs a program as `interp run` would, and says which functions and lines took the time."""

from __future__ import annotations

import sys
from pathlib import Path

from interp.framework.options import Options
from interp.session import Session
from interp.tools import run
from interp.tools.profile import request, table
from interp.tools.profile.attribution import Attribution, Profile
from interp.tools.profile.sampler import Sampler

_EXAMPLES = """\
examples:
  interp profile solve.enso input.txt
  interp profile --no-top-tier solve.enso -o profile.json"""


def main(argv: list[str]) -> int:
    description = "Run a file or a project, and report the time taken by each function and line."
    parser = request.new_parser("profile", "[-o FILE.json]", description, _EXAMPLES)
    parser.add_argument("-o", dest="output", type=Path, metavar="FILE.json", help="also write it for speedscope")
    parsed = request.parse(parser, argv)
    status, profile = measure(parsed.options, parsed.file, parsed.words)
    if profile is None:
        return status
    print("", *table.as_lines(profile), sep="\n")
    if profile.running_seconds:
        print("", *[f"{name:<17}{time}" for name, time in table.division(profile).items()], sep="\n")
    if parsed.output is not None:
        from interp.tools.profile.speedscope import as_json

        parsed.output.write_text(as_json(profile, parsed.file), encoding="utf-8")
        sys.stdout.flush()
        print(f"Wrote {parsed.output}.", file=sys.stderr)
    return status


def measure(options: Options, path: str, words: list[str]) -> tuple[int, Profile | None]:
    """The exit code, and a profile unless the program could not start. One that panics or is stopped has its own."""
    sampler, started = Sampler(), list[Session]()

    def program(session: Session) -> int:
        module = run.load(session, path)
        if session.has_main(module):
            started.append(session)
        with sampler.running(session.engine):
            return run.call_main(session, module, words)

    status = run.execute(options, program)
    if not started or (status == run.WRONG_USAGE and started[0].world.watch is None):  # the words do not fit `main`
        return status, None
    return status, Attribution(sampler, started[0].loader).profile()
