"""Hints to the partial evaluator. In plain Python they do nothing.

`docs/subset.md` says what compiled functions may contain.
"""

from __future__ import annotations

from time import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    F = TypeVar("F", bound=Callable[..., Any])

LOADED_AT = time()
"""Source files that are older than this match the code that was loaded from them."""

INTERPRETING = True
"""False in machine code of either tier. A block under it is left out there, and may use all of Python."""

PROFILING = True
"""False in the top tier, so that a block under it, such as a counter, is left out."""


class Stable:
    """An object whose attributes compiled code reads once, when it is compiled.

    An attribute may still change, provided that code acting on the old value stays right: a cache may
    gain an entry, since the code that lacks it deoptimises.
    """

    __slots__ = ()


def _marker(directive: str) -> Callable[[F], F]:
    def mark(function: F) -> F:
        function.__dict__["directive"] = directive
        return function

    return mark


def inline(function: F) -> F:
    """The evaluator reads this function's source. Methods of nodes are like this unless marked otherwise."""
    return _marker("inline")(function)


def boundary(function: F) -> F:
    """Compiled code calls this function as Python. So it does every function that has no mark."""
    return _marker("boundary")(function)


def pure(function: F) -> F:
    """A boundary with no side effect: calls with constant arguments are made while compiling."""
    return _marker("pure")(function)


def repeatable(method: F) -> F:
    """Promises that any node's call of this method gives the same as another's, if no side effect comes between.

    So compiled code makes the first call alone.
    """
    return _marker("repeatable")(method)


def profiler(function: F) -> F:
    """The base tier compiles this function's source. The top tier has an intrinsic for it, or never meets it."""
    return _marker("profiler")(function)


def apart(method: F) -> F:
    """The base tier calls this method rather than inline it, so that its frame is no part of its caller's.

    A plain function that is marked so is called, as a stencil, by the top tier too. It may recurse.
    """
    method.__dict__["is_apart"] = True
    return method


def usual(method: F) -> F:
    """A stencil that calls this method on an instance of a base class tests for this class, and inlines the method.

    The class is final, and a direct subclass of one that the receiver's annotation names.
    """
    method.__dict__["is_usual"] = True
    return method


def deoptimize() -> None:
    """Leaves the top tier. What follows must change the tree, so that the next compilation does not get here."""


def known(value: object) -> bool:
    """Whether the compiler knows `value` to be a constant, or one of a few."""
    return True


def assume_class(value: object, cls: type) -> None:
    """Promises that `type(value) is cls`. Compiled code does not check."""


def assume_unlike(value: object, classes: tuple[type, ...]) -> None:
    """Promises that `isinstance(value, classes)` is false."""


def allocated(record: Any) -> Any:
    """The record as a real object, of whose fields the compiler remembers nothing."""
    return record


def amend(record: object, name: str, value: object) -> None:
    """Assigns an immutable field of a record that is still being built.

    Promises that the record is known only as the result of `allocated`, and that the field has not been read.
    """
    setattr(record, name, value)


def will_assign(record: object, name: str) -> None:
    """Promises that this function neither reads the field nor passes the record on, until it assigns the field.

    If nothing else could read it meanwhile, or after an exception, compiled code lets go of what it holds.
    """


def expect_changes(state: tuple[Any, ...], counters: tuple[int, ...], others: tuple[int, ...]) -> None:
    """Says which items of its state the next loop will change, or count up. A right guess saves a pass."""


def allocation_clock() -> int:
    """Advances as compiled code allocates, by one for each page of records."""
    return 0


def fits_word(number: int) -> bool:
    """Whether an integer fits 64 bits. Where it does, compiled code holds it in a register from here on."""
    return -0x8000000000000000 <= number <= 0x7FFFFFFFFFFFFFFF


def is_big(value: Any) -> bool:
    """For profiling, so the base tier does not speculate that it is false."""
    return type(value) is int and not fits_word(value)


def wrapping_add(left: int, right: int) -> int:
    """The low 64 bits of a sum, signed."""
    return (left + right + 0x8000000000000000 & 0xFFFFFFFFFFFFFFFF) - 0x8000000000000000


def wrapping_multiply(left: int, right: int) -> int:
    """The low 64 bits of a product, signed."""
    return (left * right + 0x8000000000000000 & 0xFFFFFFFFFFFFFFFF) - 0x8000000000000000


def trailing_zeros(word: int) -> int:
    """The position of the lowest set bit of 64. `word` is not zero."""
    return (word & -word).bit_length() - 1


def truncated_remainder(left: int, right: int) -> int:
    """The remainder with the sign of `left`, as a processor gives it. `right` is not zero."""
    remainder = abs(left) % abs(right)
    return -remainder if left < 0 else remainder


def truncated_quotient(left: int, right: int) -> int:
    """The quotient rounded toward zero. `right` is not zero."""
    quotient = abs(left) // abs(right)
    return quotient if (left < 0) == (right < 0) else -quotient


@inline
def order_of(left: int, right: int) -> int:
    return 1 if left > right else -1 if left < right else 0


def ieee_divide(left: float, right: float) -> float:
    """Division that gives an infinity or NaN where Python's raises."""
    if right:
        return left / right
    return left * float("-inf" if str(right)[0] == "-" else "inf")


def ieee_root(number: float) -> float:
    """The square root, which is NaN where Python's raises."""
    if number < 0.0:
        return float("nan")
    from math import sqrt

    return sqrt(number)


def code_point(text: str, index: int) -> int:
    """`ord(text[index])`, for an index from 0 that is in range. Compiled code does not check."""
    return ord(text[index])


ASCII = tuple(map(chr, range(128)))
"""Compiled code takes its characters from here."""


def all_marked(text: str, marks: bytes) -> bool:
    """Whether each code point is the index of a byte that is not zero. There are 256 bytes or more."""
    if text.isascii():
        return 0 not in text.encode().translate(marks[:256])
    return ord(max(text)) < len(marks) and all(map(marks.__getitem__, map(ord, text)))


TOP_BITS = 0x8080808080808080 - (1 << 64)


def packed(text: str) -> int:
    """A word that no other text gives, for 1 to 8 characters of ASCII. Otherwise 0."""
    if len(text) > 8 or not text.isascii():
        return 0
    word = int.from_bytes(text.encode(), "little") | TOP_BITS
    return wrapping_multiply(word, 1 << 64 - 8 * len(text))
