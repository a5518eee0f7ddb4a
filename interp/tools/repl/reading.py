"""Feeds a shell from the terminal or from a pipe."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from interp.api.interactive import statements
from interp.builtins.system.console import Input, read_line
from interp.tools.repl.shell import Shell
from interp.tools.usage import report_exception
from interp.values.errors import Warned


def is_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def converse(shell: Shell, greeting: str) -> bool:
    """Runs inputs until they end or one quits. Tells whether all succeeded, as on a terminal they count as having."""
    succeeded = True
    if not is_terminal():
        for text in _piped(shell):
            succeeded &= shell.enter(text)
            if shell.has_quit:
                break
        return succeeded
    from interp.tools.repl.terminal import inputs

    print(greeting)
    for text in inputs(shell):
        try:
            shell.enter(text)
        except KeyboardInterrupt:
            print("\nInterrupted.", file=sys.stderr)
        except Exception as error:
            report_exception(error)
        if shell.has_quit:
            break
    return True


def _piped(shell: Shell) -> Iterator[str]:
    """Nothing is read past a command that leaves, since the rest is for the program or for the next breakpoint."""
    last = []

    def goes_on(line: str) -> bool:
        word = line.rstrip()
        if len(word) > 1 and any(command.startswith(word) for command in Shell.LEAVING):
            last.append(word)
        return not last

    source = Input(shell.session.world.host)
    lines: Iterator[Any] = iter(lambda: read_line(source), None)  # shares its buffer with `IO.readln`
    yield from statements(takewhile(goes_on, (str(line.value) if type(line) is Warned else line for line in lines)))
    yield from last
