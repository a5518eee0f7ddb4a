"""Runs the `main` of a Tally program."""

import argparse
import sys

from interp.framework import unwound_calls
from interp.jit import create_engine

from .nodes import TallyError
from .parser import Parser


def main() -> str | None:
    """Gives the message of an error, if there is one."""
    command = argparse.ArgumentParser("python -m examples.tally", description=__doc__)
    command.add_argument("file")
    command.add_argument("--no-jit", dest="jit", action="store_false", help="stay in Python")
    command.add_argument("--trace", metavar="KINDS", help="such as compilation,inlining,deopt")
    command.add_argument("--stats", metavar="FILE", help="write the engine's counters as JSON")
    options = vars(command.parse_args())
    path = options.pop("file")
    sys.set_int_max_str_digits(0)
    try:
        with open(path, encoding="utf-8") as file, create_engine(**options) as engine:
            start = Parser(engine, file.read(), path).program().get("main")
            if start is None or start.arity:
                return f"{path}: error: there is no function main()"
            engine.run(start)
    except TallyError as error:
        calls = unwound_calls(error)[:10]
        callers = [f"  called from {call.root.name}, line {call.location[1]}" for call in calls if call.location]
        return "\n".join([error.value, *callers])
    except RecursionError:
        return f"{path}: error: the program is nested too deeply"
    except (OSError, ValueError) as error:
        return f"error: {error}"
    return None


sys.exit(main())
