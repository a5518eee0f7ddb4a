"""Values as text."""

from __future__ import annotations

from interp.builtins.printing.atoms import AtomText
from interp.builtins.printing.quoting import literal, quoted
from interp.framework.directives import inline
from interp.nodes.primitives import Raw, builtin, specializing
from interp.nodes.world import ANY, World
from interp.values.errors import DataflowError, Panic, Warned
from interp.values.functions import Autoscoped, Callable, Function, Held, Ready, Symbol
from interp.values.text import Rope, flatten
from interp.values.types import Atom, Hole, LazyField, MultiValue, Type, Unavailable
from interp.values.vectors import Vector

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PREFIXED = ("Value", "Error", "Warning")
_DEEPEST_COMPILED, _WIDEST_COMPILED = 1, 16
_DEEPEST_ASKED = 16
"""A vector prints itself faster than it is walked here, but recurses to do so."""
_LITERAL, _ELEMENT, _FIELD, _CLOSE = range(4)
_DEEPEST_FORCED, _MOST_FORCED = 1000, 20_000
"""How deep, and for how many atoms in all, printing one lazy value computes fields. It may have no end."""


def show(world: World, value: Raw) -> str:
    """What `IO.println` writes for a value."""
    return value if type(value) is str else _printer(world).show(value)


def printer_for(world: World, cls: type) -> Any:
    """`show` for the values of one class, in a form that compiles."""
    printer = _printer(world)
    if issubclass(cls, Atom) and not printer.has_own(cls, "to_text"):
        return printer.default_for(cls)
    return _scalar_printer(cls) or printer.show


def display(world: World, value: Raw) -> str:
    """The short form that error messages use."""
    return _printer(world).ask(value, "to_display_text")


def pretty(world: World, value: Raw) -> str:
    """The value as it reads in the field of an atom: texts are quoted, and an atom uses its own `to_text`."""
    return _printer(world).field(value)


def _printer(world: World) -> Printer:
    return world.shared(Printer, lambda: Printer(world))


def _plain(value: Any) -> Any:
    value = value.value if type(value) is Warned else value
    return flatten(value) if type(value) is Rope else value


class Printer:
    """Nested atoms and vectors are walked with a list, so that any depth prints, in linear time."""

    caches_dispatch = True

    def __init__(self, world: World) -> None:
        self.world = world
        self.defaults: dict[type, Any] = {}
        self.overrides: dict[tuple[type, str], bool] = {}
        self.open: dict[int, int] = {}
        """The lazy atoms that are being printed, by identity, each with how many of them had to be computed."""
        self.forced = 0
        self.nesting = 0

    def ask(self, value: Any, method: str) -> str:
        value = _plain(value)
        if isinstance(value, Type):
            return value.name
        if method == "to_text" and isinstance(value, Atom) and not self.has_own(type(value), method):
            return self.to_text(value)
        if method == "to_text" and isinstance(value, Vector) and self.nesting > _DEEPEST_ASKED:
            return self.to_text(value)
        self.nesting += 1
        try:
            text = _plain(self.world.invoke(value, method))
        finally:
            self.nesting -= 1
        return text if type(text) is str else self.to_text(text)

    def has_own(self, cls: type, method: str) -> bool:
        if (cls, method) not in self.overrides:
            world = self.world
            owners = [owner for owner in world.types_of(cls) if owner.qualified_name != ANY]
            self.overrides[cls, method] = any(world.find_method(owner, method, owner.module) for owner in owners)
        return self.overrides[cls, method]

    def to_text(self, value: Any) -> str:
        """The text of a value as if its type did not define one."""
        return self.default_for(type(value))(value)

    def default_for(self, cls: Any) -> Any:
        """What `to_text` does with the values of a class."""
        if cls not in self.defaults:
            self.defaults[cls] = _scalar_printer(cls) or self._atom_printer(cls, 0) or self._by_parts
        return self.defaults[cls]

    def _atom_printer(self, cls: Any, depth: int) -> Any:
        """None unless the class is that of a small atom with no lazy field, near the top of what is printed."""
        if not issubclass(cls, Atom) or cls.hole >= 0 or len(cls.layout) > _WIDEST_COMPILED:
            return None
        parameters = self.world.constructor_code(cls.constructor).parameters if cls.layout else ()
        if depth > _DEEPEST_COMPILED or any(parameter.suspended for parameter in parameters):
            return None
        name = _constructor_name(cls.constructor)
        return AtomText(self.world, cls, depth, name, lambda field: self._field_printer(field, depth + 1)).text

    def _field_printer(self, cls: type, depth: int) -> Any:
        if issubclass(cls, Atom) and not self.has_own(cls, "to_text"):
            return self._atom_printer(cls, depth) or self.field
        return literal if cls is str else _scalar_printer(cls) or self.field

    def _by_parts(self, value: Any) -> str:
        return self.write(value, _ELEMENT, True)

    def field(self, value: Any) -> str:
        return self.write(value, _FIELD, False)

    def show(self, value: Any) -> str:
        return self.ask(value, "to_text")

    def pretty(self, value: Any) -> str:
        if isinstance(value, Atom | Vector):
            return self.write(value, _FIELD, True)
        return self.field(value)

    def display(self, value: Any) -> str:
        if isinstance(value, Atom):
            return _constructor_name(value.constructor)
        if isinstance(value, Function) and hasattr(value.code, "constructor") and not value.bound:
            return _constructor_name(value.code.constructor)
        return (
            "Function"
            if isinstance(value, Callable) and not isinstance(value, Autoscoped)
            else self.ask(value, "to_text")
        )

    def write(self, value: Any, mode: int, ignores_own_text: bool) -> str:
        outer = len(self.open)
        try:
            return self._write(self._parts(value, mode)[::-1] if ignores_own_text else [(mode, value)])
        finally:
            while len(self.open) > outer:
                self.open.popitem()

    def _write(self, pending: list[tuple[int, Any]]) -> str:
        pieces = []
        while pending:
            mode, value = pending.pop()
            if mode == _LITERAL:
                pieces.append(value)
                continue
            if mode == _CLOSE:
                self.open.popitem()
                continue
            value = _plain(value)
            cls = type(value)
            if cls is str:
                pieces.append(quoted(value) if mode == _FIELD else value)
            elif cls is int or cls is float:
                pieces.append(number_printer(cls)(value))
            elif isinstance(value, (Vector, Type)) or not self.has_own(cls, "to_text"):
                pending += reversed(self._parts(value, mode))
            else:
                quotes = mode == _FIELD and not isinstance(value, Atom) and cls is not DataflowError
                pieces.append(self.ask(value, "pretty" if quotes and self.has_own(cls, "pretty") else "to_text"))
        return "".join(pieces)

    def _parts(self, value: Any, mode: int) -> list[tuple[int, Any]]:
        parts: list[tuple[int, Any]] = []
        if isinstance(value, Vector):
            for item in value.values():
                parts += (_LITERAL, ", "), (mode, item)
            return [(_LITERAL, "["), *parts[1:], (_LITERAL, "]")]
        if isinstance(value, Atom):
            lazy = [field for field in value.fields() if type(field) is LazyField]
            if lazy and not self._enter(value, any(field.thunk is not None for field in lazy)):
                return [(_LITERAL, "…")]
            for field in fields_of(self.world, value):
                parts += (_LITERAL, " "), (_FIELD, field)
            name = _constructor_name(value.constructor)
            parts = [(_LITERAL, "(" + name), *parts, (_LITERAL, ")")] if parts else [(_LITERAL, name)]
            return [*parts, (_CLOSE, value)] if lazy else parts
        if type(value) is DataflowError:
            return [(_LITERAL, "(Error: "), (_FIELD, value.payload), (_LITERAL, ")")]
        if isinstance(value, Function):
            return _function_parts(value)
        if type(value) is Held:
            return [(mode, value.function)]
        if isinstance(value, MultiValue):
            return [(mode, value.fields()[0])]
        return [(_LITERAL, self._leaf(value))]

    def _enter(self, atom: Atom, must_compute: bool) -> bool:
        """Whether to print an atom that has lazy fields. Not if it lies within itself, or too much was computed."""
        depth = next(reversed(self.open.values()), 0) + must_compute
        self.forced = (self.forced if self.open else 0) + must_compute
        if id(atom) in self.open or (must_compute and (depth > _DEEPEST_FORCED or self.forced > _MOST_FORCED)):
            return False
        self.open[id(atom)] = depth
        return True

    def _leaf(self, value: Any) -> str:
        if type(value) is int or type(value) is float:
            return number_printer(type(value))(value)
        if value is None:
            return "Nothing"
        if isinstance(value, Symbol):
            return "UnresolvedConversion" if value.name == "from" else f"UnresolvedSymbol<{value.name}>"
        if isinstance(value, Autoscoped):
            return f"..{value.name}"
        if isinstance(value, Type | Unavailable):
            return value.name
        if isinstance(value, Panic):
            return "<exception>"
        if isinstance(value, Hole):
            return "Meta.atom_with_hole"
        owner = self.world.type_of(type(value))
        return str(value) if owner is None or type(value) in (str, bool) else owner.name


def fields_of(world: World, atom: Any) -> list[Any]:
    """The fields of an atom, with the lazy ones forced."""
    fields = list(atom.fields())
    for index, field in enumerate(fields):
        if type(field) is LazyField:
            fields[index] = world.invoke(atom, atom.constructor.field_names[index])
    return fields


def _constructor_name(constructor: Any) -> str:
    return repr(constructor) if constructor.name in _PREFIXED else constructor.name


def _function_parts(function: Function) -> list[tuple[int, Any]]:
    code = function.code
    head = code.name
    if hasattr(code, "constructor") and not function.bound:
        head = f"Constructor<{code.constructor.name}>"
    elif code.location is not None:
        head += code.span_text()
    given = dict(zip(function.bound, function.fields()[code.captured :], strict=False))
    parts: list[tuple[int, Any]] = [(_LITERAL, head)]
    for index, parameter in enumerate(code.parameters):
        if index not in given:
            if parameter.default is None or not given:
                parts.append((_LITERAL, f" {parameter.name}=_"))
        elif parameter.suspended:
            parts.append((_LITERAL, f" {parameter.name}=<suspended>"))
        else:
            parts += (_LITERAL, f" {parameter.name}="), (_FIELD, given[index])
    for name, thunk in zip(function.left_over, function.fields()[code.captured + len(given) :], strict=True):
        known = (_FIELD, thunk.value) if type(thunk) is Ready else (_LITERAL, "<suspended>")
        parts += (_LITERAL, f" +{name or ''}="), known
    return parts


_NUMBER_PRINTERS: dict[type, Any] = {}


def number_printer(cls: type) -> Any:
    if cls not in _NUMBER_PRINTERS:
        if cls is int:
            from interp.builtins.printing.integers import integer_text as write
        else:
            from interp.builtins.printing.floats import float_text as write  # type: ignore[assignment]
        _NUMBER_PRINTERS[cls] = write
    return _NUMBER_PRINTERS[cls]


@inline
def _itself(text: str) -> str:
    return text


@inline
def _boolean_text(value: bool) -> str:
    return "True" if value else "False"


def _scalar_printer(cls: Any) -> Any:
    """How to print values of a class that have no parts and need no quotes, if it is one."""
    if cls is int or cls is float:
        return number_printer(cls)
    return _boolean_text if cls is bool else None


@specializing
def to_text(world: World, value: object) -> object:
    return _itself if value is str else _printer(world).default_for(value)


@builtin
def error_to_text(world: World, error: Raw) -> str:
    return _printer(world).to_text(_plain(error))


@specializing
def to_pretty(world: World, value: object) -> object:
    if issubclass(value, Atom):  # type: ignore[arg-type]
        return _printer(world).default_for(value)
    return _scalar_printer(value) or _printer(world).pretty


@specializing
def to_display_text(world: World, value: object) -> object:
    return _scalar_printer(value) or _printer(world).display


@builtin
def displayed(world: World, value: Raw) -> str:
    """`display` for the library's messages, which must cope with whatever `to_display_text` gives."""
    return display(world, value)


@builtin
def describe_target(world: World, value: Raw) -> str:
    """How `No_Such_Method` names a receiver."""
    return show(world, value) if isinstance(value, Callable) else "type " + _type_name(world, value)


@builtin
def type_error_comment(world: World, comment: str, expected: Raw, actual: Raw) -> str:
    got = _type_name(world, actual)
    if isinstance(actual, Callable):
        got = show(world, actual)
    if isinstance(actual, Function):
        code = actual.code
        if hasattr(code, "constructor") and not actual.bound:
            got = code.name + code.span_text() + got[got.index(">") + 1 :]
        lacking = [p.name for at, p in enumerate(code.parameters) if at not in actual.bound and p.default is None]
        if lacking:
            got += f". Try to apply {', '.join(lacking)} argument{'s' * (len(lacking) > 1)}"
    return comment.replace("{exp}", show(world, expected)).replace("{got}", got)


def _type_name(world: World, value: Any) -> str:
    from interp.builtins.printing.type_names import simple_type_name

    return simple_type_name(world, value)
