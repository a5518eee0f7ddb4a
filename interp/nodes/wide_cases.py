"""A `case` of many integers, texts or constructors, which finds its branch by binary search.

Such a pattern has a *key*, and can match only values of that key. Other patterns are tried whatever the key.
"""

from __future__ import annotations

from interp.framework.directives import boundary, code_point
from interp.framework.nodes import BranchProfile, ConditionProfile, InlineCache, Node, Uninitialized
from interp.nodes.basics import Env
from interp.nodes.patterns import Branch, Case, Constructed, EqualNumber, EqualText, NoMatch
from interp.values.types import Atom

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from interp.nodes.sites import Place

_KEYS_IN_A_LEAF = 6


class IntegerKeys(Node):
    def of(self, value: Any) -> Any:
        return value if type(value) is int else None

    @boundary
    def of_pattern(self, pattern: Any) -> int | None:
        return self.of(pattern.expected) if type(pattern) is EqualNumber else None


class TextKeys(Node):
    """Beyond ASCII, equal texts may differ in their code points."""

    def of(self, value: Any) -> Any:
        if type(value) is not str or not value.isascii():
            return None
        size = len(value)
        if size == 0:
            return 0
        ends = code_point(value, 0) * 128 + code_point(value, size - 1)
        return (ends * 128 + code_point(value, size // 2)) * 64 + size % 64

    @boundary
    def of_pattern(self, pattern: Any) -> int | None:
        return self.of(pattern.expected) if type(pattern) is EqualText else None


class ConstructorKeys(Node):
    def __init__(self) -> None:
        self.numbers: dict[object, int] = {}
        self.by_class = InlineCache(self._number)

    def of(self, value: Any) -> Any:
        return self.by_class[type(value)]

    @boundary
    def of_pattern(self, pattern: Any) -> int | None:
        return self.numbers.setdefault(pattern.constructor, len(self.numbers)) if type(pattern) is Constructed else None

    @boundary
    def _number(self, cls: Any) -> int | None:
        return self.numbers.get(cls.constructor) if issubclass(cls, Atom) else None


class Halves(Node):
    pivot: int

    def __init__(self, pivot: int, low: Any, high: Any) -> None:
        self.pivot = pivot
        self.low = low
        self.high = high
        self.profile = ConditionProfile()

    def search(self, key: int, value: Any, env: Env) -> Any:
        if self.profile.test(key < self.pivot):
            return self.low.search(key, value, env)
        return self.high.search(key, value, env)


class Leaf(Node):
    branches: tuple[Branch, ...]

    def __init__(self, place: Place, branches: tuple[Branch, ...]) -> None:
        self.branches = branches
        self.fail: Any = Uninitialized(self, "fail", lambda: NoMatch(place))

    def search(self, key: int, value: Any, env: Env) -> Any:
        return Case.first_match(self, self.branches, value, env)  # type: ignore[arg-type]


class WideCase(Case):
    def __init__(self, place: Place, scrutinee: Any, branches: tuple[Branch, ...], build_inner: Callable[[], Any]):
        super().__init__(place, scrutinee, branches, build_inner)
        kinds: tuple[Any, ...] = IntegerKeys(), TextKeys(), ConstructorKeys()
        found = {kind: [kind.of_pattern(branch.pattern) for branch in branches] for kind in kinds}
        self.keys = min(kinds, key=lambda kind: found[kind].count(None))
        self.has_no_key = BranchProfile()
        places: dict[Any, list[int]] = {}
        for index, key in enumerate(found[self.keys]):
            places.setdefault(key if key is None or key.bit_length() < 63 else None, []).append(index)
        unkeyed = places.pop(None, [])

        def tree(keys: list[int]) -> Any:
            if len(keys) > _KEYS_IN_A_LEAF:
                middle = len(keys) // 2
                return Halves(keys[middle], tree(keys[:middle]), tree(keys[middle:]))
            indices = sorted(unkeyed + [index for key in keys for index in places[key]])
            return Leaf(place, tuple([branches[index] for index in indices]))

        self.tree = tree(sorted(places)) if len(unkeyed) < len(places) else Leaf(place, branches)

    def select(self, value: Any, env: Env) -> Any:
        key = self.keys.of(value)
        if type(key) is int:
            return self.tree.search(key, value, env)
        self.has_no_key.enter()
        return Case.select(self, value, env)
