"""Nodes, and the profiles by which they specialise."""

from __future__ import annotations

from interp.framework import memory
from interp.framework.directives import INTERPRETING, assume_class, boundary, deoptimize, profiler
from interp.framework.layout import Slotted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_Function = type(lambda: None)


class Node(Slotted):
    """A part of a tree. The evaluator reads every method of a node that is not marked as a boundary."""

    replaced: Any
    """The children that have given way to others. The base tier holds no reference to a node that it is running."""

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

    def __init__(self, parent: Node, name: str, build: Callable[[], Any]) -> None:
        self.parent = parent
        self.name = name
        self.build = build

    def execute(self, frame: Any) -> Any:
        deoptimize()
        return self.replace().execute(frame)

    @boundary
    def replace(self) -> Any:
        # A frame rebuilt by a deoptimisation may still hold this node after it has been replaced.
        parent = self.parent
        if getattr(parent, self.name) is self:
            node = self.build()
            parent.replaced = (self, node, getattr(parent, "replaced", None))  # another thread may build one too
            setattr(parent, self.name, node)
        return getattr(parent, self.name)


QUICK_CLASSES = 9
_QUICK_SLOTS = tuple([f"quick_{at}_{part}" for at in range(QUICK_CLASSES + 1) for part in ("class", "entry")][:-1])
"""Where the base tier notes the addresses of the first classes that it looks up, and of their entries.

Python lays slots out in the order of their names, and so each class beside its entry.
"""


class InlineCache(dict):  # type: ignore[type-arg]
    """What to do for each class seen at one site: `cache[type(value)]`, filled on demand by `specialize`.

    Compiled code compares the class with each one seen, and goes on with that entry as a constant. Past
    `limit` classes the site is generic: it looks the entry up in a hash table, and `known(entry)` is false
    unless few entries are distinct. Where the compiler knows the class, it needs no check in either state.
    A site that has seen none, as on the way back from a first recursion, is compiled for its `guess`.
    """

    __slots__ = ("guess", "limit", "specialize", *_QUICK_SLOTS)

    def __init__(self, specialize: Callable[[type], Any], limit: int = 8, guess: type | None = None) -> None:
        self.guess = guess
        self.specialize = specialize
        self.limit = limit

    def __missing__(self, cls: type) -> Any:
        return self.setdefault(cls, self.specialize(cls))

    @property
    def state(self) -> str:
        if len(self) > self.limit:
            return "generic"
        return ("uninitialised", "monomorphic", "polymorphic")[min(len(self), 2)]


if memory.KNOWN_BUILD:
    for _name in _QUICK_SLOTS:
        memory.move_slot(InlineCache, _name, int, memory.slot_offset(InlineCache, _name))


class ClassProfile(Node):
    """After `note`, compiled code knows the class of a value: it is one of those seen here."""

    def __init__(self) -> None:
        self.seen = InlineCache(lambda cls: cls)

    def note(self, value: object) -> None:
        assume_class(value, self.seen[type(value)])


class BranchProfile(Slotted, final=True):
    """A path that is compiled only once it has been taken."""

    taken: bool

    @profiler
    def enter(self) -> None:
        self.taken = True


class ConditionProfile(Slotted, final=True):
    """Counts the outcomes of a condition. One that never occurred is not compiled."""

    falses: int
    trues: int

    @profiler
    def test(self, condition: bool) -> bool:
        if condition:
            self.trues += 1
            return True
        self.falses += 1
        return False


class Memo(Node):
    """A pure function of texts and integers, whose results for the first few arguments compiled code has as constants.

    The classes of the arguments are known where it is called. `on_grown` is told when it has more than one entry.
    """

    entries: tuple[tuple[tuple[Any, ...], Any], ...]
    is_generic: bool

    def __init__(self, function: Callable[..., Any], limit: int, on_grown: Callable[[], None] | None = None) -> None:
        self.function = function
        self.limit = limit
        self.on_grown = on_grown
        self.entries = ()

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
