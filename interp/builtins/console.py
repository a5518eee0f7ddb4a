"""Standard input, output and error."""

from __future__ import annotations

import sys

from interp.builtins.showing import Showing
from interp.framework.directives import inline
from interp.nodes.primitives import Raw, builtin

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TextIO


@builtin
@inline
def print_line(showing: Showing, message: Raw) -> None:
    _print(showing.show(message) + "\n")


@builtin
@inline
def print_text(showing: Showing, message: Raw) -> None:
    _print(showing.show(message))


@builtin
def print_error(showing: Showing, message: Raw) -> None:
    line = showing.show(message) + "\n"
    sys.stdout.flush()  # keeps the order when both streams go to one place
    _write(sys.stderr, line)


@builtin
def read_line() -> object:
    sys.stdout.flush()  # shows a prompt
    if sys.stdin is None:
        return None
    source = getattr(sys.stdin, "buffer", None)
    line = sys.stdin.readline() if source is None else source.readline().decode("utf-8-sig", "replace")
    return line.removesuffix("\n").removesuffix("\r") if line else None


@builtin
def exit_process(code: int) -> None:
    raise SystemExit(code & 0xFF)


def _print(text: str) -> None:
    """Compiled code would take `sys.stdout` for a constant."""
    _write(sys.stdout, text)


def _write(stream: TextIO, text: str) -> None:
    try:
        stream.write(text)
    except UnicodeEncodeError as error:
        stream.write(text.encode(error.encoding, "replace").decode(error.encoding))
