"""`case`. A pattern's `match` gives the frame with its variables added, or None."""

from __future__ import annotations

from interp.framework.directives import PROFILING, assume_class, boundary, usual
from interp.framework.nodes import ConditionProfile, InlineCache, Node, Uninitialized
from interp.framework.tuples import around_fields
from interp.nodes.basics import Env, operand, slot_of
from interp.nodes.linker import field_reader
from interp.nodes.tail_warnings import carry_warnings
from interp.values.errors import DataflowError, Warned
from interp.values.text import Rope, flatten, may_be_same, same_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from interp.nodes.sites import Place
    from interp.values.types import Constructor

_CLASSES_LISTED = 16


class Case(Node):
    scrutinee: Any
    slot: int
    branches: tuple[Branch, ...]
    from_class: InlineCache[tuple[Branch, ...]]  # type: ignore[type-arg]

    def __init__(self, place: Place, scrutinee: Any, branches: tuple[Branch, ...], build_inner: Callable[[], Any]):
        self.place = place
        self.scrutinee, self.slot = scrutinee, slot_of(scrutinee)
        self.branches = branches
        self.is_plain = InlineCache(lambda cls: cls not in (DataflowError, Warned), _CLASSES_LISTED)
        self.from_class = InlineCache(self._from_class)
        self.unwarned: Any = Uninitialized(self, "unwarned", build_inner)
        self.fail: Any = Uninitialized(self, "fail", lambda: NoMatch(place))
        place.root.size += len(branches)

    def execute(self, env: Env) -> Any:
        value = operand(self.slot, self.scrutinee, env) if PROFILING else self.scrutinee.execute(env)
        if not self.is_plain[type(value)]:
            if type(value) is DataflowError:
                return value
            return carry_warnings(self.unwarned.execute(env + (value.value,)), value.warnings)
        return self.select(value, env)

    def select(self, value: Any, env: Env) -> Any:
        return self.first_match(self.from_class[type(value)] if PROFILING else self.branches, value, env)

    @boundary
    def _from_class(self, cls: type) -> tuple[Branch, ...]:
        """The branches from the first that a value of this class may match. The top tier finds that out itself."""
        skipped = next((at for at, branch in enumerate(self.branches) if branch.pattern.may_match(cls)), None)
        return () if skipped is None else self.branches[skipped:]

    def first_match(self, branches: tuple[Branch, ...], value: Any, env: Env) -> Any:
        for branch in branches:
            bound = branch.pattern.match(value, env)
            if bound is not None:
                return branch.body.execute(bound)
        return self.fail.execute((value,))


class Pattern(Node):
    def match(self, value: Any, env: Env) -> Env | None:
        raise NotImplementedError

    @boundary
    def may_match(self, cls: type) -> bool:
        """Fills in what `match` would have, had it been tried."""
        return True


class Branch(Node, final=True):
    pattern: Pattern

    def __init__(self, pattern: Any, body: Callable[[], Any]) -> None:
        self.pattern = pattern
        self.body: Any = Uninitialized(self, "body", body)


class NoMatch(Node):
    def __init__(self, place: Place) -> None:
        self.place = place

    def execute(self, env: Env) -> Any:
        raise self.place.panic("Inexhaustive_Pattern_Match", env[0])


class Anything(Pattern, final=True):
    @usual
    def match(self, value: Any, env: Env) -> Env | None:
        return env


class Named(Pattern):
    """A pattern that also binds the whole value."""

    def __init__(self, inner: Any) -> None:
        self.inner = inner

    def match(self, value: Any, env: Env) -> Env | None:
        return self.inner.match(value, env + (value,))

    @boundary
    def may_match(self, cls: type) -> bool:
        return self.inner.may_match(cls)


class Identical(Pattern, final=True):
    def __init__(self, expected: object) -> None:
        self.expected = expected

    @usual
    def match(self, value: Any, env: Env) -> Env | None:
        return env if value is self.expected else None

    @boundary
    def may_match(self, cls: type) -> bool:
        return cls is type(self.expected)


class EqualNumber(Pattern):
    def __init__(self, expected: float) -> None:
        self.expected = expected
        self.profile = ConditionProfile()

    def match(self, value: Any, env: Env) -> Env | None:
        if type(value) is type(self.expected) and self.profile.test(value == self.expected):
            return env
        return None


class EqualText(Pattern):
    def __init__(self, expected: str) -> None:
        self.expected = expected
        self.kinds = InlineCache(lambda cls: cls if cls is str or cls is Rope else None)

    def match(self, value: Any, env: Env) -> Env | None:
        kind = self.kinds[type(value)]
        if kind is Rope and not may_be_same(value, self.expected):
            return None
        if kind is not None and same_text(flatten(value) if kind is Rope else value, self.expected):
            return env
        return None

    @boundary
    def may_match(self, cls: type) -> bool:
        return self.kinds[cls] is not None


class OfType(Pattern):
    def __init__(self, place: Place, expected: object) -> None:
        self.matches = InlineCache(lambda cls: place.world.is_instance(cls, expected), _CLASSES_LISTED)

    def match(self, value: Any, env: Env) -> Env | None:
        return env if self.matches[type(value)] else None

    @boundary
    def may_match(self, cls: type) -> bool:
        return self.matches[cls]


class Constructed(Pattern):
    """Adds every field to the frame, then tries `parts`: patterns paired with the index of their field there."""

    parts: tuple[tuple[int, Any], ...]

    def __init__(self, place: Place, constructor: Constructor, parts: tuple[tuple[int, Any], ...]) -> None:
        self.place = place
        self.constructor = constructor
        self.parts = parts
        self.readers = InlineCache(self._reader, _CLASSES_LISTED)

    def match(self, value: Any, env: Env) -> Env | None:
        reader = self.readers[type(value)]
        if reader is None:
            return None
        bound: Any = reader.after(env, value)
        for index, part in self.parts:
            bound = part.match(bound[index], bound)
            if bound is None:
                return None
        return bound

    @boundary
    def may_match(self, cls: type) -> bool:
        return self.readers[cls] is not None

    @boundary
    def _reader(self, cls: Any) -> Any:
        if getattr(cls, "constructor", None) is not self.constructor:
            return None
        if cls.hole >= 0 or any(
            field.suspended for field in self.place.world.constructor_code(self.constructor).parameters
        ):
            return ForceFields(self.place, cls)
        return Fields(cls)


class Fields(Node):
    def __init__(self, cls: type) -> None:
        self.cls = cls

    def after(self, env: Env, record: Any) -> Env:
        return around_fields(env, self.cls, record, ())


class ForceFields(Node):
    def __init__(self, place: Place, cls: Any) -> None:
        self.cls = cls
        self.readers = tuple([field_reader(place, cls.constructor, index, cls) for index in range(len(cls.layout))])

    def after(self, env: Env, atom: Any) -> Env:
        assume_class(atom, self.cls)
        fields: Env = ()
        for read in self.readers:
            fields += (read(atom),)
        return env + fields
