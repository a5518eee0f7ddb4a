"""`interp run`."""

from __future__ import annotations

import os
import sys

from interp.framework.options import Options
from interp.modules import LoadError
from interp.session import Session
from interp.values.errors import DataflowError, Panic


def main(argv: list[str]) -> int:
    if argv and not argv[0].startswith("-") and "INTERP_OPTIONS" not in os.environ:
        return run(Options(), argv[0], argv[1:])  # argparse would take a third of start-up
    import argparse

    from interp.tools.flags import add_engine_flags, engine_options

    parser = argparse.ArgumentParser(prog="interp run", allow_abbrev=False)
    add_engine_flags(parser)
    parser.add_argument("path", metavar="FILE|PROJECT")
    parser.add_argument("arguments", nargs=argparse.REMAINDER, metavar="ARGS")
    parsed = parser.parse_args(argv)
    return run(engine_options(parser, parsed), parsed.path, parsed.arguments)


def run(options: Options, path: str, arguments: list[str]) -> int:
    session = Session(options)
    world = session.world
    try:
        name = session.loader.open(path)
        problems = session.loader.diagnostics(name)
        for problem in problems:
            print(problem.format(), file=sys.stderr)
        if any(problem.is_error for problem in problems):
            return 1
        result = world.invoke(world.module(name), "main", *[int(a) if a.isdecimal() else a for a in arguments])
        if result is not None:
            from interp.builtins.printing import show

            print(show(world, result))
        return int(type(result) is DataflowError)
    except LoadError as error:
        print(error, file=sys.stderr)
        return 1
    except Panic as panic:
        from interp.builtins.printing import display
        from interp.framework.engine import describe
        from interp.framework.stack import unwound_calls

        print(f"Execution finished with an error: {display(world, panic.value)}", file=sys.stderr)
        for call in unwound_calls(panic):
            print(f"        at <enso> {call.root.name}({describe(call.location)})", file=sys.stderr)
        return 1
    finally:
        session.close()
