"""What the evaluator's registers hold.

A constant is the Python object itself, and a tuple is a Python tuple of such values, so folding an
operation is just doing it. An `Op` is a value that only run time knows. The three classes here are values
whose structure the evaluator knows although they have not been made.
"""

from __future__ import annotations

from typing import Any

from interp.jit.ir.ssa import Block, Conditions, Dynamic, Op


class Virtual(Dynamic):
    """A record or a guest exception that has not been allocated. Assignments to it are kept by each path.

    `identity` says which object it is: None for a new one; or a reference, another virtual object, or a
    choice of those, where a merge has made one virtual object of several.
    """

    __slots__ = ("block", "cls", "exists_if", "fields", "identity")

    def __init__(self, cls: Any, fields: tuple[Any, ...], block: Block, identity: Any = None) -> None:
        self.cls = cls
        self.fields = fields
        self.block = block
        self.identity = identity
        self.exists_if: Conditions = ()


class Choice(Dynamic):
    """One of several values. The option that applies is the one whose keys hold the subject's key.

    The subject is a selector, or else an object, whose key is its class.
    """

    __slots__ = ("block", "options", "subject")

    def __init__(self, subject: Op, options: list[tuple[frozenset[Any], Any]], block: Block) -> None:
        self.subject = subject
        self.options = options
        self.block = block


class Derived(Dynamic):
    """`function(subject)`, put off in the hope that it is never needed: a class, a bound method, a cache entry."""

    __slots__ = ("function", "subject")

    def __init__(self, function: Any, subject: Any) -> None:
        self.function = function
        self.subject = subject


class Binder:
    """Binds a method to the subject of a `Derived`."""

    __slots__ = ("method",)

    def __init__(self, method: Any) -> None:
        self.method = method

    def __call__(self, receiver: Any) -> Any:
        return self.method.__get__(receiver)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Binder) and other.method is self.method

    def __hash__(self) -> int:
        return id(self.method)


def is_constant(value: Any) -> bool:
    if type(value) is tuple:
        return all([is_constant(item) for item in value])
    return not isinstance(value, Dynamic)


def same(a: Any, b: Any) -> bool:
    """Whether two values can stand for each other."""
    if a is b:
        return True
    cls = type(a)
    if cls is not type(b):
        return False
    if cls is float:
        return repr(a) == repr(b)
    return cls in (int, str, range, _Method) and a == b


def key_of(value: Any) -> Any:
    """A hashable form of an operand that tells 1, 1.0 and True apart."""
    cls = type(value)
    if cls is Op or cls is int:
        return value
    return (cls, repr(value) if cls is float else value if cls is _Method or cls is range else id(value))


_Method = type(Binder(None).__call__)


def parts_of(value: Any) -> tuple[Any, ...]:
    return value if type(value) is tuple else value.fields if type(value) is Virtual else (value.subject,)


def within(value: Any) -> list[Any]:
    """The ops and virtual objects that a value consists of."""
    cls = type(value)
    if cls is Choice:
        return [found for _, option in value.options for found in within(option)]
    parts = parts_of(value) if cls in (tuple, Virtual, Derived) else ()
    return [value] * (cls is Op or cls is Virtual) + [found for part in parts for found in within(part)]


def all_options(value: Any) -> list[Any]:
    if type(value) is Choice:
        return [value] + [leaf for _, option in value.options for leaf in all_options(option)]
    return [value]


def is_mutable(value: Any) -> bool:
    return type(value) is Virtual and getattr(value.cls, "may_stay_virtual", False)


NOT_OLD = Block(None)
"""Where a value is said to come from if it has been remade to enter a loop, and so must cross as its parts."""
NOT_OLD.depth = 1 << 30
