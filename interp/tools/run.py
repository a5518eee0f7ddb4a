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

    from interp.nodes.sites import Place
    from interp.values.types import Module

WRONG_USAGE, INTERRUPTED, ERROR_DROPPED = 2, 130, 173


class Watch:
    """Hears of what `main` drops. Each line is reported once, and its further errors are counted."""

    def __init__(self, code: Any) -> None:
        self.code = code
        self.errors: dict[Any, int] = {}
        self.warned: set[Any] = set()
        """The lines and the warnings that have been reported."""

    def dropped(self, value: Any, place: Place, variable: str | None) -> None:
        from interp.tools import dropped

        if type(value) is DataflowError:
            self.errors[place.location] = self.errors.get(place.location, 0) + 1
            if self.errors[place.location] == 1:
                dropped.report_error(value, place, variable)
        elif place.location not in self.warned:
            self.warned.add(place.location)
            dropped.report_warnings(place.world, value, place, self.warned)

    def finish(self) -> int:
        for (path, line, column, _, _), count in self.errors.items():
            if count > 1:
                complain(f"{path}:{line}:{column}: {count} errors were dropped here in all.")
        if not self.errors:
            return 0
        complain("Handle a dropped error with `catch`, or discard it on purpose with `_ = ...`.")
        return ERROR_DROPPED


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
    parser.add_argument("--debug", action="store_true", help="at an uncaught panic, open the REPL where it arose")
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
        return execute(options, lambda session: _evaluate(session, parsed.expression), parsed.debug)
    if not words:
        words = [current_project(parser)]
    return run(options, words[0], words[1:], parsed.debug)


def run(options: Options, path: str, words: list[str], debug: bool = False) -> int:
    return execute(options, lambda session: call_main(session, load(session, path), words), debug)


def execute(options: Options, program: Callable[[Session], int], debug: bool = False) -> int:
    """Runs `program` in a session of its own. Whatever goes wrong becomes a message and an exit code."""
    session = new_session(options)
    session.loader.workspace.debug = debug
    try:
        status = _attempt(session, lambda: with_room(program, session))
    finally:
        closing = close(session)
    dropped = session.world.watch.finish() if session.world.watch else 0
    return status or closing or dropped


def new_session(options: Options) -> Session:
    """One in which a breakpoint opens the REPL."""
    session = Session(options)
    session.world.debugger = lambda place, scope: _debugger(session).stop("Breakpoint", place, scope)
    return session


def _debugger(session: Session) -> Any:
    from interp.tools.repl.debugger import Debugger

    return session.world.shared(Debugger, lambda: Debugger(session))


def close(session: Session) -> int:
    return _attempt(session, session.close)


def _attempt(session: Session, action: Callable[[], int | None]) -> int:
    try:
        return session.engine.host.enter(action) or 0
    except SystemExit as request:
        return request.code if isinstance(request.code, int) else int(request.code is not None)
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as failure:
        from interp.api.failures import FAILURES, explain

        if not isinstance(failure, FAILURES):
            raise
        status = complain(explain(session.world, failure).report(wants_colour(sys.stderr)))
        if scope := getattr(failure, "scope", ()):
            return _attempt(session, lambda: _debugger(session).stop("Panic", *scope)) or status
        return status


def load(session: Session, path: str) -> Module:
    """The module at a path, or on standard input for `-`. Prints its warnings."""
    if path == "-":
        name = session.loader.open_source("Main", "")
        session.loader.find(name).data = sys.stdin.buffer.read()  # the parser reports bytes that are not UTF-8
    else:
        name = session.open(path)
    for warning in session.check(name):
        print(warning.format(wants_colour(sys.stderr)), file=sys.stderr)
    return session.world.module(name)


def call_main(session: Session, module: Module, words: list[str]) -> int:
    """Runs `main` on the words of a command line, and watches what it drops."""
    world = session.world
    world.arguments = tuple([os.fsencode(word).decode("utf-8", "replace") for word in words])
    main, arguments = world.find_method(module, "main", module), []
    if main is not None and (words or main.parameters[1:]):
        from interp.tools.arguments import WrongUsage, arguments_for

        try:
            arguments = arguments_for(session, main, world.arguments)
        except WrongUsage as usage:
            complain(str(usage))
            return WRONG_USAGE
    world.watch = main and Watch(main)
    return invoke_main(session, module, arguments)


def invoke_main(session: Session, module: Module, arguments: list[Any]) -> int:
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
        from interp.tools.dropped import report_warnings

        report_warnings(session.world, result, None, getattr(session.world.watch, "warned", set()))
        result = result.value
    if type(result) is DataflowError:
        from interp.api.failures import explain_result

        return complain(explain_result(session.world, result).report(wants_colour(sys.stderr)))
    if result is not None:
        from interp.builtins.printing.printer import pretty, show
        from interp.values.text import Rope

        print((show if isinstance(result, str | Rope | Atom) else pretty)(session.world, result))
    return 0


def _with_expression_attached(argv: list[str]) -> list[str]:
    """argparse would take the expression in `-e -x.abs` for a flag."""
    at = argv.index("-e") if "-e" in argv[:-1] else None
    if at is None or not argv[at + 1].startswith("-") or any(map(os.path.exists, argv[:at])):
        return argv
    return [*argv[:at], "-e", " " + argv[at + 1], *argv[at + 2 :]]
