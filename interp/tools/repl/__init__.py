"""`interp repl`."""

from __future__ import annotations

import argparse
import sys

from interp.api.interactive import statements
from interp.framework.options import Options
from interp.tools.flags import add_engine_flags, engine_options
from interp.tools.repl.shell import Shell
from interp.tools.usage import report_bug


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="interp repl", description="Read, evaluate and print Enso. `:help` lists the commands.", allow_abbrev=False
    )
    add_engine_flags(parser)
    return start(engine_options(parser, parser.parse_args(argv)))


def start(options: Options) -> int:
    """With piped input there are no prompts, and the exit code is 1 if any statement failed."""
    shell = Shell(options)
    try:
        if sys.stdin.isatty() and sys.stdout.isatty():
            from interp.tools.repl.terminal import inputs

            for text in inputs(shell):
                try:
                    shell.enter(text)
                except KeyboardInterrupt:
                    print("\nInterrupted.", file=sys.stderr)
                except Exception as error:
                    report_bug(error)
            return 0
        return int(not all([shell.enter(text) for text in statements(line.rstrip("\r\n") for line in sys.stdin)]))
    except SystemExit as request:
        return request.code if isinstance(request.code, int) else 0
    finally:
        shell.close()
