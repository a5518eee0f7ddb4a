"""`interp repl`."""

from __future__ import annotations

import argparse

import interp
from interp.api.interactive import Interactive
from interp.framework.options import Options
from interp.tools.flags import add_engine_flags, engine_options
from interp.tools.repl.reading import converse
from interp.tools.repl.shell import Shell
from interp.tools.run import new_session


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="interp repl", description="Read, evaluate and print Enso. `:help` lists the commands.", allow_abbrev=False
    )
    add_engine_flags(parser)
    return start(engine_options(parser, parser.parse_args(argv)))


def start(options: Options) -> int:
    """With piped input there are no prompts, and the exit code is 1 if any statement failed."""
    shell = Shell(Interactive(new_session(options)))
    try:
        return int(not converse(shell, f"interp {interp.__version__}. `:help` explains, Ctrl-D quits."))
    except SystemExit as request:
        return request.code if isinstance(request.code, int) else 0
    finally:
        shell.close()
