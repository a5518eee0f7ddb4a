"""Stamps: what the evaluator knows of a value that it does not know.

A stamp is the product of a set of classes (or of a few that are ruled out), an integer range, the values that
the integer is known to be below, and, for an array, the stamp of its elements. A known function is a set of one
closure class, and a constant is a range of one number or a class with one instance. Stamps are interned, so `is`
compares them.

As in HotSpot, `meet` gives what holds of either of two values, and `join` what holds of both.
"""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from interp.jit.ir.ssa import Op

Keys = frozenset[Any]
"""The classes that an object may be of, or the numbers that a selector may hold."""

Bounds = frozenset["Op"]

MIN, MAX = -(1 << 63), (1 << 63) - 1
NO_BOUNDS: frozenset[Any] = frozenset()


class Stamp:
    __slots__ = ("below", "classes", "element", "excluded", "high", "low")

    def __init__(
        self,
        classes: Keys | None,
        low: int,
        high: int,
        below: Bounds,
        element: Stamp | None,
        excluded: frozenset[type] = NO_BOUNDS,
    ) -> None:
        self.excluded = excluded
        """Where `classes` is None: classes that the value is known not to be an instance of."""
        self.classes = classes
        """None for any. For a selector, its possible keys."""
        self.low = low
        self.high = high
        self.below = below
        self.element = element

    def excludes(self, cls: type) -> bool:
        return cls in self.excluded if self.classes is None else not any(issubclass(one, cls) for one in self.classes)

    def __str__(self) -> str:
        parts = ["|".join(sorted(getattr(cls, "__name__", str(cls)) for cls in self.classes))] if self.classes else []
        if (self.low, self.high) != (MIN, MAX):
            parts.append(f"[{'' if self.low == MIN else self.low}..{'' if self.high == MAX else self.high}]")
        parts += sorted(f"<{bound}" for bound in self.below)
        return " ".join(parts + ([f"of ({self.element})"] if self.element else []))


ANYTHING = Stamp(None, MIN, MAX, NO_BOUNDS, None)


class LatticeError(AssertionError):
    pass


class Lattice:
    """The stamps of one compilation. With `verify`, every meet is checked against the laws of a lattice."""

    def __init__(self, verify: bool = False, cache_checks: bool = True) -> None:
        self.verify = verify
        self.cache_checks = cache_checks
        self.meets = 0
        self._interned: dict[Hashable, Stamp] = {}
        self._checked: dict[tuple[Stamp, Stamp], Stamp] = {}
        self._depth = 0
        self.empty = Stamp(NO_BOUNDS, MAX, MIN, NO_BOUNDS, None)
        self.anything = self._interned[None, MIN, MAX, NO_BOUNDS, None, NO_BOUNDS] = ANYTHING
        self._ints = frozenset((int,))
        self.int, self.float, self.bool = self.exactly(int), self.exactly(float), self.exactly(bool)

    def make(
        self,
        classes: Keys | None,
        low: int = MIN,
        high: int = MAX,
        below: Bounds = NO_BOUNDS,
        element: Stamp | None = None,
        excluded: frozenset[type] = NO_BOUNDS,
    ) -> Stamp:
        if classes is not None and excluded:
            classes, excluded = frozenset([cls for cls in classes if not issubclass(cls, tuple(excluded))]), NO_BOUNDS
        if low > high or (classes is not None and not classes):
            return self.empty
        key = (classes, low, high, below, None if element is None or element is self.anything else element, excluded)
        return self._interned.get(key) or self._interned.setdefault(key, Stamp(*key))

    def exactly(self, cls: type) -> Stamp:
        return self.make(frozenset((cls,)))

    def integer(self, low: int, high: int, below: Bounds = NO_BOUNDS) -> Stamp:
        return self.make(self._ints, max(low, MIN), min(high, MAX), below)

    def array(self, cls: type, element: Stamp) -> Stamp:
        return self.make(frozenset((cls,)), element=element)

    def meet(self, a: Stamp, b: Stamp) -> Stamp:
        if not self.verify:
            return a if a is b else self._meet(a, b)
        # Checking a meet takes several more, and each meets the elements again. Without a cache that is
        # exponential in the depth of an array; the cache is dropped when the outermost meet returns.
        if (a, b) in self._checked:
            return self._checked[a, b]
        self._depth += 1
        try:
            result = self._meet(a, b)
            self._check(a, b, result)
        finally:
            self._depth -= 1
            if not self._depth:
                self._checked.clear()
        if self._depth and self.cache_checks:
            self._checked[a, b] = result
        return result

    def _check(self, a: Stamp, b: Stamp, result: Stamp) -> None:
        if self._meet(b, a) is not result:
            raise LatticeError(f"meet is not commutative on ({a}) and ({b})")
        if self.join(result, a) is not a or self.join(result, b) is not b:
            raise LatticeError(f"({result}) does not cover both ({a}) and ({b})")
        if self._meet(a, self.join(a, b)) is not a:
            raise LatticeError(f"meet and join are not dual on ({a}) and ({b})")

    def _meet(self, a: Stamp, b: Stamp) -> Stamp:
        self.meets += 1
        if a is self.empty or b is self.empty:
            return b if a is self.empty else a
        classes = None if a.classes is None or b.classes is None else a.classes | b.classes
        element = a.element and b.element and self.meet(a.element, b.element)
        excluded = (
            NO_BOUNDS if classes else frozenset([c for c in a.excluded | b.excluded if a.excludes(c) and b.excludes(c)])
        )
        return self.make(classes, min(a.low, b.low), max(a.high, b.high), a.below & b.below, element, excluded)

    def join(self, a: Stamp, b: Stamp) -> Stamp:
        if a is b:
            return a
        classes = b.classes if a.classes is None else a.classes if b.classes is None else a.classes & b.classes
        element = self.join(a.element, b.element) if a.element and b.element else a.element or b.element
        low, high = max(a.low, b.low), min(a.high, b.high)
        return self.make(classes, low, high, a.below | b.below, element, a.excluded | b.excluded)

    def widen(self, old: Stamp, new: Stamp) -> Stamp:
        """A meet that moves a bound far enough for a loop's header to settle in a pass or two."""
        met = self.meet(old, new)
        low = old.low if met.low == old.low else 0 if met.low >= 0 else MIN
        return self.make(
            met.classes, low, old.high if met.high == old.high else MAX, met.below, met.element, met.excluded
        )
