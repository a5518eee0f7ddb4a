"""Shapes: lambda terms that say where the names of a module come from, and nothing else about it.

    export project.Data.List.List as Seq        Struct {Seq: Unit "ns.Lib.Data.List.List",
    type Pair                                           Pair: Struct {Value: Leaf},
        Value a b                                       zero_of: Leaf}
    zero_of m = m.zero

A module's shape follows from its own text alone: another module is only ever named, by a `Unit`. A leaf
may stand for more, such as `Abs m (Proj m "zero")` for `zero_of`; that is asked for only when the leaf is
applied or projected. `reduction` evaluates these terms.
"""

from __future__ import annotations

from interp.ir.record import LazyMap, Record
from interp.ir.tree import Span

MODULE = "module"
TYPE = "type"
CONSTRUCTOR = "constructor"
METHOD = "method"  # of a module
EXTENSION = "extension"  # all of a module's extension methods of one name, or all its conversions
MEMBER = "member"  # a method of a type
ATOM = "atom"  # an instance of the type at `path`, made by the constructor if `path` names one
LOCAL = "local"  # a variable, parameter or field


class Definition(Record):
    """The place where something is written."""

    kind: str
    module: str
    path: tuple[str, ...]  # within the module: empty for the module itself, `(type, name)` for a constructor
    span: Span

    @property
    def name(self) -> str:
        """Unqualified."""
        return self.path[-1] if self.path else self.module.rpartition(".")[2]


class Shape(Record):
    """A term."""


class Var(Shape):
    """Variables compare by name. Every other term compares by identity, which is cheap however large it is."""

    name: str

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Var) and other.name == self.name

    def __hash__(self) -> int:
        return hash(self.name)


class Parameter(Record):
    name: str
    default: Shape | None


class Abs(Shape):
    """A curried function."""

    definition: Definition | None
    parameters: tuple[Parameter, ...]
    body: Shape


class Argument(Record):
    name: str | None
    shape: Shape


class App(Shape):
    function: Shape
    arguments: tuple[Argument, ...]


class Struct(Shape):
    """A module, a type or an atom."""

    definition: Definition | None
    items: LazyMap[Shape]


class Proj(Shape):
    shape: Shape
    name: str


class Leaf(Shape):
    """A definition whose inside is not given. Without one, it is a value that only run time knows."""

    definition: Definition | None


class Unit(Shape):
    """Whatever a qualified name refers to. Which part of it names a module depends on the files present."""

    name: str


class Choice(Shape):
    """Any of these: several exports of one name, or the arms of a conditional."""

    options: tuple[Shape, ...]


def module_definition(name: str) -> Definition:
    return Definition(MODULE, name, (), (1, 1, 1, 1))


def atom(maker: Definition, fields: dict[str, Shape]) -> Struct:
    """An instance of a type, or one made by a constructor."""
    return Struct(Definition(ATOM, maker.module, maker.path, maker.span), LazyMap(fields))
