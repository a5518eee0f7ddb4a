"""`interp run`, and the spellings of it that need no command."""

from __future__ import annotations

import os
import sys

from interp.framework.host import with_room
from interp.framework.options import Options
from interp.ir.diagnostics import wants_colour
from interp.session import Session
from interp.values.errors import DataflowError, Warned
from interp.values.types import Atom

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from interp.values.types import Module

INTERRUPTED = 130


def main(argv: list[str]) -> int:
    words = argv[1:] if argv[:1] == ["--run"] else argv
    if words and not words[0].startswith("-") and not os.environ.get("INTERP_OPTIONS"):
        return run(Options(), words[0], words[1:])  # argparse would take a third of start-up
    import argparse

    from interp.tools.flags import add_engine_flags, current_project, engine_options

    parser = argparse.ArgumentParser(
        prog="interp run",
        usage="%(prog)s [OPTIONS] [FILE | PROJECT | - | -e EXPR] [ARGS]",
        description="Run the `main` method of a file, of a project's src/Main.enso, or of standard input.",
        allow_abbrev=False,
    )
    parser.add_argument("-e", dest="expression", metavar="EXPR", help="print the value of an expression instead")
    parser.add_argument("--run", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("--repl", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("words", nargs=argparse.REMAINDER, metavar="ARGS", help="passed to `main`, as integers or text")
    add_engine_flags(parser)
    parsed = parser.parse_args(_with_expression_attached(argv))
    options, words = engine_options(parser, parsed), parsed.words[parsed.words[:1] == ["--"] :]
    if words and (parsed.repl or parsed.expression is not None):
        parser.error(f"unexpected argument {words[0]}")
    if parsed.repl:
        from interp.tools.repl import start

        return start(options)
    if parsed.expression is not None:
        return execute(options, lambda session: _evaluate(session, parsed.expression))
    if not words:
        words = [current_project(parser)]
    return run(options, words[0], words[1:])


def run(options: Options, path: str, arguments: list[str]) -> int:
    return execute(options, lambda session: call_main(session, load(session, path), [*map(parse_argument, arguments)]))


def execute(options: Options, program: Callable[[Session], int]) -> int:
    """Runs `program` in a session of its own. Whatever goes wrong becomes a message and an exit code."""
    session = Session(options)
    try:
        status = _attempt(session, lambda: program(session))
    finally:
        closing = close(session)
    return status or closing


def close(session: Session) -> int:
    return _attempt(session, session.close)


def _attempt(session: Session, action: Callable[[], int | None]) -> int:
    try:
        return session.engine.host.enter(with_room, action) or 0
    except SystemExit as request:
        return request.code if isinstance(request.code, int) else int(request.code is not None)
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as failure:
        from interp.api.failures import FAILURES, explain

        if not isinstance(failure, FAILURES):
            raise
        return complain(explain(session.world, failure).report(wants_colour(sys.stderr)))


def load(session: Session, path: str) -> Module:
    """The module at a path, or on standard input for `-`. Prints its warnings."""
    if path == "-":
        name = session.loader.open_source("Main", "")
        session.loader.find(name).data = sys.stdin.buffer.read()  # the parser reports bytes that are not UTF-8
    else:
        name = session.loader.open(path)
    for warning in session.check(name):
        print(warning.format(wants_colour(sys.stderr)), file=sys.stderr)
    return session.world.module(name)


def call_main(session: Session, module: Module, arguments: list[Any]) -> int:
    if not session.has_main(module):
        return complain(f"The module {module.qualified_name} does not contain a `main` function. It could not be run.")
    return _finish(session, session.world.invoke(module, "main", *arguments))


def complain(message: str) -> int:
    sys.stdout.flush()  # keeps the order when both streams go to one place
    print(message, file=sys.stderr)
    return 1


def _evaluate(session: Session, source: str) -> int:
    from interp.api.interactive import Interactive

    return _finish(session, Interactive(session).evaluate(source))


def _finish(session: Session, result: Any) -> int:
    if type(result) is Warned:
        result = result.value
    if type(result) is DataflowError:
        from interp.api.failures import explain_result

        return complain(explain_result(session.world, result).report(wants_colour(sys.stderr)))
    if result is not None:
        from interp.builtins.printing import pretty, show
        from interp.values.text import Rope

        print((show if isinstance(result, str | Rope | Atom) else pretty)(session.world, result))
    return 0


def parse_argument(word: str) -> int | str:
    """As in Enso, a word is an integer only if it fits 32 bits."""
    digits = word[1:] if word.startswith(("-", "+")) else word
    is_integer = digits.isascii() and digits.isdecimal() and len(digits) < 20 and -(2**31) <= int(word) < 2**31
    return int(word) if is_integer else os.fsencode(word).decode("utf-8", "replace")


def _with_expression_attached(argv: list[str]) -> list[str]:
    """argparse would take the expression in `-e -x.abs` for a flag."""
    at = argv.index("-e") if "-e" in argv[:-1] else None
    if at is None or not argv[at + 1].startswith("-") or any(map(os.path.exists, argv[:at])):
        return argv
    return [*argv[:at], "-e", " " + argv[at + 1], *argv[at + 2 :]]
