"""Values that cross between Enso and Python.

Numbers, texts, booleans and `Nothing` are the same on both sides. Sequences, dictionaries, dates and decimals
are copied. Anything else crosses as a proxy, which turns back into the original if it returns.
"""

from __future__ import annotations

from _functools import partial

from interp.builtins.host.scalars import DECIMAL, NO_SCALAR, scalar_of
from interp.builtins.vectors.reading import to_array
from interp.framework.host import is_guest_overflow
from interp.nodes.primitives import builtin
from interp.nodes.sites import Place
from interp.nodes.world import BASE, World
from interp.values.dictionaries import Dictionary
from interp.values.errors import Panic, Warned
from interp.values.functions import Callable
from interp.values.text import Rope, flatten
from interp.values.types import Atom, MultiValue, Type
from interp.values.vectors import Array, Vector, vector_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections import abc
    from typing import Any

ARROW_STREAM = "__arrow_c_stream__"
"""The method through which tables and columns pass to and from other libraries."""
_SHARED = (bool, int, float, str, type(None))


class HostObject:
    """A Python object in Enso. A call of a method that `Any` lacks reads or calls its attribute."""

    __slots__ = ("_host", "target")
    is_foreign = True

    def __init__(self, world: World, target: Any) -> None:
        self._host = world.engine.host
        self.target = target

    def use(self, place: Place, name: str | None, arguments: list[Any], names: abc.Sequence[str | None] = ()) -> Any:
        """`self.name arguments` or, with no name, `self arguments`."""
        member = self if name is None else get_member(place, self, name)
        if isinstance(member, HostFunction):
            return call_host(place.world, member.target, arguments, names)
        if name is None:
            raise place.panic("Not_Invokable", self)
        return place.world.call(member, *arguments)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, HostObject):
            return False
        return self.target is other.target or self._host.call(lambda: self.target == other.target) is True

    def __hash__(self) -> int:
        try:
            return self._host.call(partial(hash, self.target))
        except TypeError:
            return 0

    def __repr__(self) -> str:
        return self._host.call(partial(repr, self.target))


class HostFunction(HostObject):
    """A Python callable, which takes all its arguments at once."""

    __slots__ = ()
    type_name = Callable.type_name


class ReadOnlyDict(dict):  # type: ignore[type-arg]
    """What a foreign call gets for a `Dictionary`, so that a change that Enso would never see is not silent."""

    def _refuse(self, *_: object, **__: object) -> Any:
        raise TypeError("an Enso Dictionary cannot be changed; copy it with dict()")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


class GuestObject:
    """An Enso value in Python. A field is an attribute, and a method is a callable one."""

    __slots__ = ("_value", "_world")

    def __init__(self, world: World, value: Any) -> None:
        self._world = world
        self._value = value

    def __getattr__(self, name: str) -> Any:
        if name == ARROW_STREAM:
            return getattr(self._value.value if type(self._value) is Warned else self._value, name)
        if name.startswith("_"):  # `copy` and `pickle` ask before the slots are filled
            raise AttributeError(name)
        world, value = self._world, self._value
        if isinstance(value, Atom) and name in value.constructor.field_names:
            return self._send(world.invoke, (value, name), (), {})
        owners = [*([value] if isinstance(value, Type) else []), *world.types_of(type(value))]
        found = (name in owner.constructors or world.find_method(owner, name, owner.module) for owner in owners)
        if not self._enter(any, found):
            raise AttributeError(f"{self!r} has no field or method named {name!r}")
        return lambda *arguments, **named: self._send(world.invoke, (value, name), arguments, named)

    def _send(self, send: abc.Callable[..., Any], callee: Any, arguments: Any, named: dict[str, Any]) -> Any:
        world = self._world

        def run() -> Any:
            given = [to_enso(world, argument) for argument in arguments]
            return to_python(world, send(*callee, *given, **{name: to_enso(world, named[name]) for name in named}))

        return self._enter(run)

    def _enter(self, action: abc.Callable[..., Any], *arguments: Any) -> Any:
        return self._world.engine.host.enter(action, *arguments)

    def __eq__(self, other: object) -> bool:
        from interp.builtins.comparison.equality import equal

        return isinstance(other, GuestObject) and self._enter(equal, self._world, self._value, other._value)

    def __hash__(self) -> int:
        world = self._world
        return self._enter(lambda: world.invoke(world.type(BASE + "Data.Ordering.Ordering"), "hash", self._value))

    def __repr__(self) -> str:
        from interp.builtins.printing.printer import show

        return self._enter(show, self._world, self._value)


class GuestFunction(GuestObject):
    __slots__ = ()

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self._send(self._world.call, (self._value,), arguments, named)


def _proxy(world: World, value: Any) -> GuestObject:
    return (GuestFunction if isinstance(value, Callable) else GuestObject)(world, value)


def to_enso(world: World, value: Any, sequence: type = Vector) -> Any:
    """A list or tuple becomes a `sequence`: a `Vector`, or the `Array` that foreign methods give."""
    if type(value) in _SHARED:
        return value
    if isinstance(value, GuestObject):
        return value._value
    if isinstance(value, list | tuple):
        vector = vector_of([to_enso(world, item, sequence) for item in value])
        return to_array(vector) if sequence is Array else vector
    if isinstance(value, dict):
        pairs = [(to_enso(world, key, sequence), to_enso(world, item, sequence)) for key, item in value.items()]
        return dictionary_from(world, pairs)
    if (scalar := scalar_of(world, value)) is not NO_SCALAR:
        return scalar
    if hasattr(type(value), ARROW_STREAM):
        from interp.builtins.table.arrow import from_arrow

        return from_arrow(world, value)
    return (HostFunction if callable(value) else HostObject)(world, value)


def to_python(world: World, value: Any, proxy: abc.Callable[[World, Any], Any] = _proxy, mapping: type = dict) -> Any:
    """Warnings are dropped. `proxy` wraps what Python has no value for."""
    value = value.value if type(value) is Warned else value
    if type(value) in _SHARED:
        return value
    if type(value) is Rope:
        return flatten(value)
    if isinstance(value, HostObject):
        return value.target
    if isinstance(value, MultiValue):
        return to_python(world, value.fields()[0], proxy, mapping)
    if isinstance(value, Vector):
        return [to_python(world, item, proxy, mapping) for item in value.values()]
    if isinstance(value, Dictionary):
        keys = as_keys([to_python(world, key, proxy, mapping) for key in value.keys()])
        return mapping(zip(keys, [to_python(world, item, proxy, mapping) for item in value.values()], strict=True))
    owner = world.type_of(type(value))
    if owner is not None and owner.qualified_name == DECIMAL:
        from decimal import Decimal

        from interp.builtins.printing.printer import show

        return Decimal(show(world, value))
    if isinstance(value, Atom) and value.constructor.type.qualified_name.startswith(BASE + "Data.Time."):
        from interp.builtins.time import python

        if (converted := python.to_python(value)) is not value:
            return converted
    return proxy(world, value)


def dictionary_from(world: World, pairs: list[tuple[Any, Any]]) -> Dictionary:
    """The keys were those of a `dict`."""
    from interp.builtins.dictionaries.operations import dictionary_of

    dictionary = dictionary_of(world, pairs)
    if dictionary.size != len(pairs):
        raise ValueError("This dict has keys that are one key in Enso, such as two spellings of one accented letter.")
    return dictionary


def as_keys(keys: abc.Iterable[Any]) -> list[Any]:
    """A dictionary's keys as those of a `dict`, which must not merge any two."""
    seen: dict[Any, Any] = {}
    for key in map(_hashable, keys):
        if key in seen:
            raise ValueError(f"The keys {seen[key]!r} and {key!r} differ in Enso, but are one key in a Python dict.")
        seen[key] = key
    return list(seen)


def _hashable(key: Any) -> Any:
    return tuple([_hashable(item) for item in key]) if type(key) is list else key


def host_panic(world: World, error: BaseException) -> Panic:
    return Panic(HostObject(world, error))


def call_host(world: World, function: Any, arguments: abc.Sequence[Any], names: abc.Sequence[str | None] = ()) -> Any:
    """Calls Python with Enso's values. An exception becomes a panic whose payload is that exception."""
    try:
        values = [to_python(world, item, mapping=ReadOnlyDict) for item in arguments]
        named = {}
        if any(names):
            named = {name: item for name, item in zip(names, values, strict=True) if name}
            values = [item for name, item in zip(names, values, strict=True) if not name]
        call = partial(function, *values, **named)
        return to_enso(world, world.engine.host.call(call), Array)
    except (Panic, BrokenPipeError):
        raise
    except Exception as error:
        if is_guest_overflow(error):
            raise
        raise host_panic(world, error) from None


@builtin
def define(world: World, name: str, parameters: list[str], body: str) -> HostFunction:
    """Compiles a `foreign python` method."""
    import ast

    scope: dict[str, Any] = {"__name__": name.partition(".")[0]}
    try:
        # Parsing the body alone, and not indented, leaves its multi-line strings as they are.
        module: Any = ast.parse(f"def foreign({', '.join(parameters)}): pass")
        module.body[0].body = ast.parse(body, name).body or [ast.Pass()]
        exec(compile(ast.fix_missing_locations(module), name, "exec"), scope)
    except (SyntaxError, ValueError) as error:
        raise host_panic(world, error) from None
    return HostFunction(world, scope["foreign"])


_ABSENT = object()


@builtin
def get_member(place: Place, host: object, name: str) -> object:
    member = call_host(place.world, lambda target: getattr(target, name, _ABSENT), (host,))
    if isinstance(member, HostObject) and member.target is _ABSENT:
        raise place.panic("No_Such_Method", host, place.world.symbol(name, place.module))
    return member


@builtin
def get_members(world: World, host: object) -> object:
    return call_host(world, lambda target: [name for name in dir(target) if not name.startswith("_")], (host,))


@builtin
def execute(world: World, function: object, arguments: Vector) -> object:
    if isinstance(function, HostFunction):
        return call_host(world, function.target, arguments.values())
    return world.call(function, *arguments.values())
