"""Passing between `bytes`, which files and streams hold, and Enso's texts and vectors."""

from __future__ import annotations

from array import array

from interp.builtins.text import encodings
from interp.builtins.text.units import integers
from interp.nodes.primitives import builtin
from interp.nodes.world import World
from interp.values.types import Atom
from interp.values.vectors import Vector


@builtin
def to_vector(data: bytes) -> object:
    return integers(array("b", data))


@builtin
def from_vector(world: World, values: Vector) -> object:
    return encodings.raw_bytes(world, values)


@builtin
def decode(world: World, data: bytes, encoding: Atom, on_problems: Atom) -> object:
    return encodings.reported(world, *encodings.decode(data, encoding), on_problems)


@builtin
def encode(world: World, text: str, encoding: Atom, on_problems: Atom) -> object:
    return encodings.reported(world, *encodings.encode(text, encoding), on_problems)
