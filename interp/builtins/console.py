"""Standard input, output and error."""

from __future__ import annotations

import sys
from io import TextIOWrapper

from interp.builtins.showing import Showing
from interp.framework.directives import inline
from interp.framework.host import Host
from interp.nodes.primitives import Raw, builtin
from interp.nodes.world import World

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TextIO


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


class _Input:
    ready = 0
    """How many whole lines are known to be in the buffer of standard input, and can be read without waiting."""


@builtin
def read_line(world: World) -> object:
    source = getattr(sys.stdin, "buffer", sys.stdin)
    if source is None:
        return None
    if _Input.ready <= 0:
        sys.stdout.flush()  # shows a prompt
        _Input.ready = source.peek().count(b"\n") if hasattr(source, "peek") and not source.isatty() else 0
    _Input.ready -= 1
    line: Any = source.readline()
    if not line:
        return None
    try:
        return _bare_line(line if type(line) is str else line.decode())
    except UnicodeDecodeError:
        from interp.builtins.text.encodings import decode_as, warned

        text, problem = decode_as(line, "UTF-8")
        return warned(world, _bare_line(text), problem)


def _bare_line(line: str) -> str:
    return line.removeprefix("\ufeff").removesuffix("\n").removesuffix("\r")


@builtin
def exit_process(code: int) -> None:
    raise SystemExit(code & 0xFF)


def _print(text: str) -> None:
    """Compiled code would take `sys.stdout` for a constant."""
    _write(sys.stdout, text)


def _write(stream: TextIO, text: str) -> None:
    try:
        _send(stream, text)
    except UnicodeEncodeError as error:
        _send(stream, text.encode(error.encoding, "replace").decode(error.encoding))


def _send(stream: TextIO, text: str) -> None:
    if type(stream) is TextIOWrapper:
        stream.write(text)
    else:  # the host has put an object of its own there
        Host().call(lambda: stream.write(text))
