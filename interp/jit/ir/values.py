"""What the evaluator's registers hold.

A constant is the Python object itself, and a tuple is a Python tuple of such values, so folding an
operation is just doing it. An `Op` is a value that only run time knows. The three classes here are values
whose structure the evaluator knows although they have not been made.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from types import FunctionType, MethodDescriptorType, MethodType
from typing import Any, TypeAlias, final

from interp.jit.ir.ssa import Block, Dynamic, Existence, Op
from interp.jit.ir.stamps import Keys

Value: TypeAlias = object
"""A constant may be any object, so no type is narrower. What a value is has to be tested before it is used."""


@final
class Virtual(Dynamic):
    """A record or a guest exception that has not been allocated. Assignments to it are kept by each path.

    `identity` says which object it is: None for a new one; or a reference, another virtual object, or a
    choice of those, where a merge has made one virtual object of several.
    """

    __slots__ = ("block", "cls", "exists_if", "fields", "identity")

    def __init__(self, cls: type[Any], fields: tuple[Value, ...], block: Block, identity: Value = None) -> None:
        self.cls = cls
        self.fields = fields
        self.block = block
        self.identity = identity
        self.exists_if: Existence = ()


@final
class Choice(Dynamic):
    """One of several values. The option that applies is the one whose keys hold the subject's key.

    The subject is a selector, or else an object, whose key is its class.
    """

    __slots__ = ("block", "options", "subject")

    def __init__(self, subject: Op, options: list[tuple[Keys, Value]], block: Block) -> None:
        self.subject = subject
        self.options = options
        self.block = block


@final
class Derived(Dynamic):
    """`function(subject)`, put off in the hope that it is never needed: a class, a bound method, a cache entry."""

    __slots__ = ("function", "subject")

    def __init__(self, function: Callable[..., object], subject: Value) -> None:
        self.function = function
        self.subject = subject


@final
class Binder:
    """Binds a method to the subject of a `Derived`."""

    __slots__ = ("method",)

    def __init__(self, method: FunctionType | MethodDescriptorType) -> None:
        self.method = method

    def __call__(self, receiver: Value) -> Value:
        return self.method.__get__(receiver)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Binder) and other.method is self.method

    def __hash__(self) -> int:
        return id(self.method)


def is_constant(value: Value) -> bool:
    if type(value) is tuple:
        return all([is_constant(item) for item in value])
    return not isinstance(value, Dynamic)


def same(a: Value, b: Value) -> bool:
    """Whether two values can stand for each other."""
    if a is b:
        return True
    cls = type(a)
    if cls is not type(b):
        return False
    if cls is float:
        return repr(a) == repr(b)
    return cls in (int, str, range, MethodType) and a == b


def key_of(value: Value) -> Hashable:
    """A hashable form of an operand that tells 1, 1.0 and True apart."""
    cls = type(value)
    if cls is Op or cls is int:
        return value
    return (cls, repr(value) if cls is float else value if cls is MethodType or cls is range else id(value))


def parts_of(value: Value) -> tuple[Value, ...]:
    """Of a tuple, a `Derived`, or a virtual object as it was made. Other values have none."""
    if type(value) is tuple:
        return value
    return value.fields if type(value) is Virtual else (value.subject,) if type(value) is Derived else ()


def within(value: Value) -> list[Op | Virtual]:
    """The ops and virtual objects that a value consists of."""
    if type(value) is Choice:
        return [found for _, option in value.options for found in within(option)]
    inner = [found for part in parts_of(value) for found in within(part)]
    return [value, *inner] if type(value) is Op or type(value) is Virtual else inner


def all_options(value: Value) -> list[Value]:
    if type(value) is Choice:
        return [value] + [leaf for _, option in value.options for leaf in all_options(option)]
    return [value]


def is_mutable(virtual: Virtual) -> bool:
    return getattr(virtual.cls, "may_stay_virtual", False)


NOT_OLD = Block(None)
"""Where a value is said to come from if it has been remade to enter a loop, and so must cross as its parts."""
NOT_OLD.depth = 1 << 30
