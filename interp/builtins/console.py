"""Standard input, output and error."""

from __future__ import annotations

import sys

from interp.nodes.primitives import Raw, builtin
from interp.nodes.world import World

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TextIO


@builtin
def print_line(world: World, message: Raw) -> None:
    _write(sys.stdout, _text(world, message) + "\n")


@builtin
def print_text(world: World, message: Raw) -> None:
    _write(sys.stdout, _text(world, message))


@builtin
def print_error(world: World, message: Raw) -> None:
    line = _text(world, message) + "\n"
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


def _text(world: World, value: Raw) -> str:
    if type(value) is str:
        return value
    from interp.builtins.printing import show

    return show(world, value)


def _write(stream: TextIO, text: str) -> None:
    try:
        stream.write(text)
    except UnicodeEncodeError as error:
        stream.write(text.encode(error.encoding, "replace").decode(error.encoding))
