"""Hashes: 64-bit integers that agree with `==`. They are put together as the rules of `equality` are."""

from __future__ import annotations

from binascii import crc32

from interp.builtins.callbacks import LibraryCall
from interp.builtins.comparison.key_warnings import KeyWarnings
from interp.builtins.comparison.structure import (
    COLLECTIONS,
    MAX_DEPTH,
    Unwrap,
    field_readers,
    has_comparator,
    is_wrapper,
)
from interp.framework.directives import assume_class, fits_word, inline, pure, wrapping_multiply
from interp.framework.loops import Loop
from interp.framework.nodes import BranchProfile, InlineCache, Node
from interp.nodes.primitives import outlined, specializing
from interp.nodes.sites import Place
from interp.values.errors import Warned
from interp.values.text import is_ordinary
from interp.values.types import Atom
from interp.values.vectors import Vector, element

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Rule = Callable[..., int]
    State = tuple[Any, ...]

GOLDEN = -0x61C8864680B583EB
"""2^64 divided by the golden ratio, as a signed word."""

_CLASSES_LISTED = 24
_WORD_LIMIT = 2.0**63
_FRACTION_SCALE = 2.0**62
_EXACT_IN_FLOAT = 1 << 53
_INFINITY, _MINUS_INFINITY, _NAN = 0x7FF00000, -0x100000, 0x7FF80000


@specializing
def hash_code(place: Place, value: object) -> object:
    return _hash_as_float if value is int else rule_for(place, value)  # type: ignore[arg-type]


@specializing
def default_hash_code(place: Place, value: object) -> object:
    """`hash_code` as if the value had no comparator of its own."""
    return _hash_as_float if value is int else _default_rule(place, value, nested=False)


def rule_for(place: Place, cls: type, nested: bool = False) -> Rule:
    """A function of a value of this class and of its depth."""
    if is_wrapper(cls):
        return Unwrapping(place, cls, nested).hash
    if cls not in _SCALAR_RULES and has_comparator(place.world, cls):
        return ByComparator(place).hash
    return _default_rule(place, cls, nested)


def _default_rule(place: Place, cls: Any, nested: bool) -> Rule:
    if cls is str:
        return Texts().hash
    if cls in _SCALAR_RULES:
        return _SCALAR_RULES[cls]
    if issubclass(cls, Vector) or cls in COLLECTIONS or (issubclass(cls, Atom) and cls.layout):
        kind: Any = COLLECTIONS[cls][1] if cls in COLLECTIONS else Elements if issubclass(cls, Vector) else Fields
        if nested:
            return Descent(outlined(place, "hash", (cls,), lambda inner: kind(inner, cls).hash)).hash
        return kind(place, cls).hash
    return _hash_identity if cls.__eq__ is object.__eq__ else _hash_in_python


class Hasher(Node):
    """One place where values of any class are hashed."""

    def __init__(self, place: Place, nested: bool = False) -> None:
        self.rules = InlineCache(lambda cls: rule_for(place, cls, nested), _CLASSES_LISTED)

    def hash(self, value: Any, depth: int = 0) -> int:
        code = self.rules[type(value)](value, depth)
        assume_class(code, int)
        return code


@inline
def combine(code: int, part: int) -> int:
    code = wrapping_multiply(code ^ part, GOLDEN)
    return code ^ (code >> 32 & 0xFFFFFFFF)


@inline
def _hash_integer(value: int, depth: int = 0) -> int:
    if fits_word(value):
        return value
    return _hash_in_python(value)


@inline
def _hash_as_float(value: int) -> int:
    """`==` rounds an integer that it compares with a float, so the hash that programs see does too."""
    if -_EXACT_IN_FLOAT <= value <= _EXACT_IN_FLOAT:
        return value
    return _hash_rounded(value)


@pure
def _hash_rounded(value: int) -> int:
    try:
        return _hash_float(float(value))
    except OverflowError:
        return _INFINITY if value > 0 else _MINUS_INFINITY


@inline
def _hash_float(value: float, depth: int = 0) -> int:
    if -_WORD_LIMIT <= value < _WORD_LIMIT:
        whole = int(value)
        fraction = value - float(whole)
        if fraction == 0.0:
            return whole
        scaled = int(fraction * _FRACTION_SCALE)
        if scaled != 0:
            return combine(whole, scaled)
    return _hash_extreme(value)


@pure
def _hash_extreme(value: float) -> int:
    if value != value:
        return _NAN
    if abs(value) == float("inf"):
        return _INFINITY if value > 0 else _MINUS_INFINITY
    return hash(value)


class Texts(Node):
    def __init__(self) -> None:
        self.beyond_ascii = BranchProfile()

    def hash(self, value: str, depth: int = 0) -> int:
        if value.isascii():
            return hash(value)
        self.beyond_ascii.enter()
        return hash(value) if is_ordinary(value) else _hash_composed(value)


@pure
def _hash_composed(value: str, depth: int = 0) -> int:
    from unicodedata import normalize

    return hash(normalize("NFC", value))


@inline
def _hash_boolean(value: bool, depth: int = 0) -> int:
    return 1231 if value else 1237


@inline
def _hash_nothing(value: None, depth: int = 0) -> int:
    return 0


@inline
def _hash_identity(value: object, depth: int = 0) -> int:
    return id(value) >> 4


def _hash_in_python(value: object, depth: int = 0) -> int:
    try:
        return hash(value)
    except TypeError:
        return id(type(value)) >> 4


_SCALAR_RULES: dict[type, Rule] = {
    int: _hash_integer,
    float: _hash_float,
    str: _hash_composed,
    bool: _hash_boolean,
    type(None): _hash_nothing,
}


class Unwrapping(Node):
    def __init__(self, place: Place, cls: type, nested: bool) -> None:
        self.wrapper = Unwrap(cls)
        self.contents = Hasher(place, nested)

    def hash(self, value: Any, depth: int = 0) -> int:
        return self.contents.hash(self.wrapper.read(value), depth)


class ByComparator(Node):
    """What a comparator gives is hashed in turn, which leaves a 64-bit integer as it is."""

    def __init__(self, place: Place) -> None:
        self.helper = LibraryCall(place)
        self.warned = BranchProfile()
        self.key_warnings = KeyWarnings(place)
        self.result = InlineCache(lambda cls: _SCALAR_RULES.get(cls, _hash_nothing))

    def hash(self, value: Any, depth: int = 0) -> int:
        result = self.helper.call("Internal.Ordering_Helpers.hash_by_comparator", (value,))
        if type(result) is Warned:
            self.warned.enter()
            self.key_warnings.keep(result)
            result = result.value
        return self.result[type(result)](result, depth)


class Descent(Node):
    """Calls an outlined rule. What lies deeper than `MAX_DEPTH` adds nothing to a hash."""

    def __init__(self, rule: Any) -> None:
        self.rule = rule

    def hash(self, value: Any, depth: int = 0) -> int:
        if depth >= MAX_DEPTH:
            return 0
        code = self.rule.call((value, depth + 1))
        assume_class(code, int)
        return code


class Fields(Node):
    def __init__(self, place: Place, cls: type[Atom]) -> None:
        self.cls = cls
        self.seed = crc32(f"{cls.constructor.type.qualified_name}.{cls.constructor.name}".encode())
        self.fields = tuple([(reader, Hasher(place, nested=True)) for reader in field_readers(place, cls)])

    def hash(self, atom: Any, depth: int = 0) -> int:
        assume_class(atom, self.cls)
        code = combine(self.seed, 0)
        for reader, hasher in self.fields:
            code = combine(code, hasher.hash(reader(atom), depth))
        return code


class Elements(Loop):
    def __init__(self, place: Place, cls: type) -> None:
        super().__init__(place.root, place.location)
        self.cls = cls
        self.elements = Hasher(place, nested=True)

    def hash(self, vector: Any, depth: int = 0) -> int:
        assume_class(vector, self.cls)
        return self.run((vector, depth, 0, GOLDEN))[3] if vector.length > 0 else GOLDEN

    def step(self, state: State) -> tuple[bool, State]:
        vector, depth, index, code = state
        assume_class(vector, self.cls)
        code = combine(code, self.elements.hash(element(vector, index), depth))
        return index + 1 < vector.length, (vector, depth, index + 1, code)
