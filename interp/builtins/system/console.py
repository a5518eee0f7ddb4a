"""Standard input, output and error."""

from __future__ import annotations

import sys
from io import TextIOWrapper

from interp.builtins.printing.showing import Showing
from interp.framework.arrays import NO_OBJECTS, ObjectArray
from interp.framework.directives import inline
from interp.framework.host import Host
from interp.framework.records import Count, Record, record
from interp.nodes.primitives import Helper, Raw, builtin
from interp.nodes.sites import Place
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


@record
class _ReadAhead(Record):
    """Lines of standard input that have been read and not yet asked for."""

    lines: ObjectArray
    taken: Count
    stream: object

    mutable = ("lines", "taken", "stream")


_AHEAD = _ReadAhead(NO_OBJECTS, 0, None)


class Input(Helper):
    def __init__(self, place: Place) -> None:
        super().__init__(place)
        if _AHEAD.stream is not sys.stdin:
            _AHEAD.lines, _AHEAD.taken, _AHEAD.stream = NO_OBJECTS, 0, sys.stdin


@builtin
@inline
def read_line(source: Input) -> object:
    taken = _AHEAD.taken
    if taken >= len(_AHEAD.lines):
        return _next_line(source.place.world)
    _AHEAD.taken = taken + 1
    return _AHEAD.lines[taken]


def _next_line(world: World) -> object:
    """Waits for a line, and takes with it the whole lines that have arrived already."""
    sys.stdout.flush()  # shows a prompt
    source: Any = getattr(sys.stdin, "buffer", sys.stdin)
    arrived = source.peek().rfind(b"\n") + 1 if hasattr(source, "peek") and not source.isatty() else 0
    data = source.read(arrived) if arrived else source and source.readline()
    if not data:
        return None
    lines: list[Any]
    try:
        lines = _lines_in(data if type(data) is str else data.decode())
    except UnicodeDecodeError:
        from interp.builtins.text.encodings import decode_as, warned

        decoded = [decode_as(line, "UTF-8") for line in data.removesuffix(b"\n").split(b"\n")]
        lines = [warned(world, _lines_in(text)[0], problem) for text, problem in decoded]
    _AHEAD.lines, _AHEAD.taken = lines, 1
    return lines[0]


def _lines_in(text: str) -> list[str]:
    lines = text.removesuffix("\n").split("\n")
    if "\r" in text or "\ufeff" in text:
        return [line.removeprefix("\ufeff").removesuffix("\r") for line in lines]
    return lines


@builtin
def exit_process(code: int) -> None:
    raise SystemExit(code & 0xFF)


def _print(text: str) -> None:
    """Compiled code would take `sys.stdout` for a constant."""
    if type(stream := sys.stdout) is TextIOWrapper and text.isascii():
        stream.write(text)
    else:
        _write(stream, text)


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
