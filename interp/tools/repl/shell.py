"""What the REPL does with one input, wherever it came from."""

from __future__ import annotations

import difflib
import sys
from collections.abc import Callable
from time import perf_counter
from typing import Any

from interp.api.failures import FAILURES, explain, explain_result
from interp.api.interactive import Interactive
from interp.builtins.printing import printer
from interp.framework.options import DECLARED, Options
from interp.ir.diagnostics import wants_colour
from interp.session import Session
from interp.tools import doc, run
from interp.values.errors import DataflowError, Warned
from interp.values.types import Atom

HELP = """\
Enter an expression, `name = value`, a method, a type or an import.
A line that ends in `=`, `->`, `of`, `then`, `else` or an operator opens a block, and an empty line ends it.
Alt-Enter starts a new line anywhere. Tab completes. Ctrl-C cancels a computation. Ctrl-D quits.

  :time EXPR          evaluate, and say how long it took
  :list               the variables and definitions so far
  :doc NAME           the library's documentation, as in `:doc Vector.fold`
  :set                the engine options
  :set NAME VALUE     change one, as in `:set inlining conservative`, `:set jit off` or `:set trace deopt`
  :help               this text
  :quit               leave; at a breakpoint the program goes on, and `:continue` does the same"""

_SWITCHES = {"on": True, "true": True, "off": False, "false": False}
_LISTED_WIDTH = 100


class Shell:
    LEAVING = (":continue", ":quit")

    def __init__(self, interactive: Interactive) -> None:
        self.interactive = interactive
        self.has_quit = False
        self.commands: dict[str, Callable[[str], object]] = {
            ":doc": lambda name: doc.main(["--", name] if name else []),
            ":help": lambda _: print(HELP),
            ":list": lambda _: self._list(),
            **dict.fromkeys(self.LEAVING[interactive.enclosing is None :], self._quit),
            ":set": self._set,
            ":time": self._time,
        }

    @property
    def session(self) -> Session:
        return self.interactive.session

    def enter(self, text: str) -> bool:
        """Runs one input, and tells whether it succeeded."""
        try:
            if text.lstrip().startswith(":"):
                return not self._command(*text.split(None, 1))
            self._print(self.interactive.evaluate(text))
            return True
        except FAILURES as failure:
            run.complain(explain(self.session.world, failure).report(wants_colour(sys.stderr)))
            return False
        finally:
            sys.stdout.flush()

    def close(self) -> None:
        run.close(self.session)

    def _quit(self, _: str) -> None:
        self.has_quit = True

    def _command(self, word: str, rest: str = "") -> object:
        """Gives something true if it failed."""
        matching = [name for name in self.commands if name.startswith(word)]
        if len(matching) != 1:
            return run.complain(f"There is no command {word}. `:help` lists them.")
        return self.commands[matching[0]](rest.rstrip())

    def _print(self, value: Any) -> None:
        if value is not None:
            print(self._text(value))
        if type(value) is DataflowError and (explained := explain_result(self.session.world, value)).frames:
            run.complain("\n".join(explained.trace()))  # it arose elsewhere than in this input
        for warning in value.warnings[::-1] if type(value) is Warned else ():
            print(f"  ! {printer.display(self.session.world, warning.value)}")

    def _text(self, value: Any) -> str:
        value = value.value if type(value) is Warned else value
        write = printer.show if isinstance(value, Atom | DataflowError) else printer.pretty
        return write(self.session.world, value)

    def _time(self, source: str) -> None:
        before, start = self.session.stats["compilations"], perf_counter()
        value = self.interactive.evaluate(source)
        seconds = perf_counter() - start
        self._print(value)
        print(f"{seconds * 1000:.1f} ms, {self.session.stats['compilations'] - before} compilations")

    def _list(self) -> None:
        for line in self.interactive.imports[1:]:
            print(line)
        values, definitions = self.interactive.variables, self.interactive.definitions
        for key in (*self.interactive.cells.keys() - definitions.keys(), *definitions):
            if key in self.interactive.cells:
                line = f"{key} = {self._text(values[key]) if key in values else '<suspended>'}"
                print(line if len(line) <= _LISTED_WIDTH else line[: _LISTED_WIDTH - 2] + " …")
            else:
                print(definitions[key].text)

    def _set(self, words: str) -> int:
        current = vars(self.session.options)
        if not words:
            for name, value in current.items():
                print(f"{name.replace('_', '-')} {_written(value)}")
            return 0
        name, _, text = words.removeprefix("--").partition(" ")
        name, text = name.replace("-", "_"), text.strip()
        if name not in DECLARED:
            close = "".join(f" Did you mean `{each}`?" for each in difflib.get_close_matches(name, DECLARED, n=1))
            return run.complain(f"There is no option {name}.{close.replace('_', '-')}")
        value = text if DECLARED[name][2] else _SWITCHES.get(text.lower(), text)
        try:
            options = Options(**{**current, name: None if text == "default" else value})
        except ValueError as error:
            return run.complain(str(error))
        if name == "trace":
            self.session.options.trace = options.trace
        elif self.interactive.enclosing is not None:
            return run.complain("Only `trace` can be set while a program is running.")
        else:
            self._restart(options)
        return 0

    def _restart(self, options: Options) -> None:
        """Trees and values belong to their engine, so a new one must build its own."""
        history = self.interactive.history
        self.close()
        self.interactive = Interactive(run.new_session(options))
        if history:
            print("The engine starts afresh, and runs the definitions and bindings again.")
        for text in history:
            self.enter(text)


def _written(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    text = ",".join(value) if isinstance(value, tuple) else "" if value is None else str(value)
    return text or "default"
