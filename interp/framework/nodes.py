"""Nodes, and the profiles by which they specialise."""

from __future__ import annotations

from interp.framework.directives import INTERPRETING, Stable, assume_class, boundary, deoptimize

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_Function = type(lambda: None)


class Node(Stable):
    """A part of a tree. The evaluator reads every method of a node that is not marked as a boundary."""

    def __init_subclass__(cls) -> None:
        for name, member in vars(cls).items():
            if type(member) is _Function and not name.startswith("__"):
                member.__dict__.setdefault("directive", "inline")

    @boundary
    def source_location(self) -> Any:
        """Where in the guest program this node is, if it knows: for the compiler's reports."""
        return getattr(self, "location", None)


class Uninitialized(Node):
    """Stands in `parent.name` until it first runs, then rewrites itself to the node that `build` gives.

    So code that never runs is never built, and compiles to a deoptimisation.
    """

    def __init__(self, parent: object, name: str, build: Callable[[], Any]) -> None:
        self.parent = parent
        self.name = name
        self.build = build

    def execute(self, frame: Any) -> Any:
        deoptimize()
        return self.replace().execute(frame)

    @boundary
    def replace(self) -> Any:
        # A frame rebuilt by a deoptimisation may still hold this node after it has been replaced.
        if getattr(self.parent, self.name) is self:
            setattr(self.parent, self.name, self.build())
        return getattr(self.parent, self.name)


class InlineCache(dict):  # type: ignore[type-arg]
    """What to do for each class seen at one site: `cache[type(value)]`, filled on demand by `specialize`.

    Compiled code compares the class with each one seen, and goes on with that entry as a constant. Past
    `limit` classes the site is generic: it looks the entry up in a hash table, and `known(entry)` is false
    unless few entries are distinct. Where the compiler knows the class, it needs no check in either state.
    """

    __slots__ = ("limit", "specialize")

    def __init__(self, specialize: Callable[[type], Any], limit: int = 8) -> None:
        self.specialize = specialize
        self.limit = limit

    def __missing__(self, cls: type) -> Any:
        return self.setdefault(cls, self.specialize(cls))

    @property
    def state(self) -> str:
        if len(self) > self.limit:
            return "generic"
        return ("uninitialised", "monomorphic", "polymorphic")[min(len(self), 2)]


class ClassProfile(Node):
    """After `note`, compiled code knows the class of a value: it is one of those seen here."""

    def __init__(self) -> None:
        self.seen = InlineCache(lambda cls: cls)

    def note(self, value: object) -> None:
        assume_class(value, self.seen[type(value)])


class BranchProfile(Stable):
    """A path that is compiled only once it has been taken."""

    taken = False

    def enter(self) -> None:
        self.taken = True


class ConditionProfile(Stable):
    """Counts the outcomes of a condition. One that never occurred is not compiled."""

    def __init__(self) -> None:
        self.counts = [0, 0]

    def test(self, condition: bool) -> bool:
        self.counts[condition] += 1
        return condition


class Memo(Node):
    """A pure function of texts and integers, whose results for the first few arguments compiled code has as constants.

    The classes of the arguments are known where it is called. `on_grown` is told when it has more than one entry.
    """

    def __init__(self, function: Callable[..., Any], limit: int, on_grown: Callable[[], None] | None = None) -> None:
        self.function = function
        self.limit = limit
        self.on_grown = on_grown
        self.entries: tuple[tuple[tuple[Any, ...], Any], ...] = ()
        self.is_generic = False

    def get(self, arguments: tuple[Any, ...]) -> Any:
        for listed, result in self.entries:
            if self._match(listed, arguments):
                return result
        if not self.is_generic:
            deoptimize()
            return self._add(arguments)
        return self.function(*arguments)

    def _match(self, listed: tuple[Any, ...], arguments: tuple[Any, ...]) -> bool:
        if INTERPRETING:
            return listed == arguments
        for index in range(len(listed)):
            if arguments[index] != listed[index]:
                return False
        return True

    @boundary
    def _add(self, arguments: tuple[Any, ...]) -> Any:
        if self.entries and self.on_grown is not None:
            self.on_grown()
        result = self.function(*arguments)
        self.is_generic = self.is_generic or len(self.entries) >= self.limit
        self.entries = () if self.is_generic else (*self.entries, (arguments, result))
        return result
