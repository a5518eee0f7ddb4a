"""What vectors and ranges have in common, so that one builtin serves both. A range is an atom of `Range.Between`."""

from __future__ import annotations

from interp.builtins.callbacks import LibraryCall
from interp.framework.directives import inline, truncated_quotient
from interp.nodes.primitives import builtin
from interp.values.types import Atom
from interp.values.vectors import Vector

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


@inline
def is_valid(sequence: Any) -> bool:
    """False for a range whose step is 0, or that `Meta.atom_with_hole` has left without a bound."""
    if isinstance(sequence, Vector):
        return True
    return type(sequence.f0) is int and type(sequence.f1) is int and type(sequence.f2) is int and sequence.f2 != 0


@inline
def invalid_range(library: LibraryCall) -> Any:
    return library.call("Data.Range.bad_step", (0,))


@inline
def bounds_of(sequence: Any) -> tuple[int, int, int, Vector | None]:
    """The start, end and step of a loop over a valid sequence, and the vector that it indexes, if any."""
    if isinstance(sequence, Vector):
        return 0, sequence.length, 1, sequence
    return sequence.f0, sequence.f1, sequence.f2, None


@inline
def length_of(sequence: Any) -> int:
    """Of a valid sequence."""
    if isinstance(sequence, Vector):
        return sequence.length
    distance, step = sequence.f1 - sequence.f0, sequence.f2
    if step == 1:
        return max(distance, 0)
    if step > 0:
        return truncated_quotient(distance - 1, step) + 1 if distance > 0 else 0
    return truncated_quotient(distance + 1, step) + 1 if distance < 0 else 0


@builtin
@inline
def length(library: LibraryCall, sequence: Atom) -> object:
    return length_of(sequence) if is_valid(sequence) else invalid_range(library)
