"""Method bodies as shapes, which is how a function that takes and returns modules becomes a functor.

A body's shape keeps calls, members, variables and branches. Anything else is a leaf that only run time
knows. Running a program needs none of this, so it is derived when `where` asks, and is not cached.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import singledispatchmethod

from interp.ir import tree
from interp.modules import shapes
from interp.modules.projects import BASE
from interp.modules.resolution import Resolver
from interp.modules.scopes import ModuleScope
from interp.modules.shapes import Abs, App, Argument, Choice, Definition, Leaf, Parameter, Proj, Shape, Unit, Var
from interp.syntax import tree as syntax

UNKNOWN = Leaf(None)
INSTANCE = "an instance"  # the member of a type that stands for any value of that type
_INSTANCES = {
    kind: Proj(Unit(f"{BASE}.Data.{path}"), INSTANCE)
    for kind, path in {int: "Numbers.Integer", float: "Numbers.Float", str: "Text.Text", list: "Vector.Vector"}.items()
}


@dataclass(frozen=True)
class Variable:
    """A local name, linked to those that were in scope where it was bound."""

    name: str
    definition: Definition
    shape: Shape  # what is known of it there, without looking at any caller
    outer: Variable | None
    is_open: bool = False  # this is its own right-hand side


@dataclass(frozen=True)
class Mention:
    """One name in the text."""

    name: syntax.Name
    shape: Shape
    variables: Variable | None
    local: Definition | None = None  # where it is bound, if it is a variable

    @property
    def is_member(self) -> bool:
        return isinstance(self.shape, Proj) and not self.local


class Translator:
    """Translates the declarations of one module, and tells `notice` of each name that it passes."""

    def __init__(self, resolver: Resolver, scope: ModuleScope, module: str, notice: Callable[[Mention], None]) -> None:
        self._resolver = resolver
        self._scope = scope
        self._module = module
        self._notice = notice
        self._owner: Shape = UNKNOWN

    def path(self, names: Sequence[syntax.Name], variables: Variable | None = None) -> Shape:
        """`a.b.c`, where `a` is a name in scope or the start of a qualified one."""
        shape, length = self._name(names[0], variables), 1
        if shape is UNKNOWN and (found := self._scope.qualified([name.text for name in names])):
            module, length = found
            shape = self._resolver.leaf(module.module) if isinstance(module, tree.ModuleRef) else UNKNOWN
            for name in names[:length]:
                self._notice(Mention(name, shape, None))
        for name in names[length:]:
            shape = self._member(shape, name, variables)
        return shape

    def method(self, node: syntax.Definition, definition: Definition, owner: Shape | None) -> Shape:
        """`owner` is the type that the method is written in, if it is."""
        self._owner = owner or (self.path(node.owner) if node.owner else self._resolver.leaf(self._module))
        self._notice(Mention(node.name, Leaf(definition), None))
        return self._definition(node, definition, None)

    def constructor(self, node: syntax.Constructor, definition: Definition, owner: Shape) -> Shape:
        self._owner = owner
        self._notice(Mention(node.name, Leaf(definition), None))
        self._decorations(node, None)
        parameters, _ = self._parameters(node.parameters, None)
        atom = shapes.atom(definition, {parameter.name: Var(parameter.name) for parameter in parameters})
        return Abs(definition, parameters, atom) if parameters else atom

    def _definition(self, node: syntax.Definition, definition: Definition, variables: Variable | None) -> Shape:
        if node.signature is not None:
            self._notice(Mention(node.signature.path[-1], Leaf(definition), None))
        self._decorations(node, variables)
        self._visit([node.result], variables)
        return self._function(definition, node.parameters, node.body, variables)

    def _decorations(self, node: syntax.Declaration, variables: Variable | None) -> None:
        self._visit(
            [node.signature.type if node.signature else None, *(note.value for note in node.annotations)], variables
        )

    def _function(
        self,
        definition: Definition | None,
        nodes: Sequence[syntax.Parameter],
        body: syntax.Expr,
        variables: Variable | None,
    ) -> Shape:
        parameters, variables = self._parameters(nodes, variables)
        result = self._shape(body, variables)
        return Abs(definition, parameters, result) if parameters else result

    def _parameters(
        self, nodes: Sequence[syntax.Parameter], variables: Variable | None
    ) -> tuple[tuple[Parameter, ...], Variable | None]:
        parameters = []
        for node in nodes:
            parameters.append(Parameter(node.name.text, self._shape(node.default, variables) if node.default else None))
            kind = self._shape(node.type, variables) if node.type else self._owner if node.name.text == "self" else None
            variables = self._bind(node.name, Proj(kind, INSTANCE) if kind else None, variables)
        return tuple(parameters), variables

    def _local(self, name: syntax.Name) -> Definition:
        return Definition(shapes.LOCAL, self._module, (name.text,), name.span)

    def _bind(self, name: syntax.Name, shape: Shape | None, variables: Variable | None) -> Variable:
        definition = self._local(name)
        self._notice(Mention(name, Leaf(definition), None))
        return Variable(name.text, definition, shape or Leaf(definition), variables)

    def _member(self, subject: Shape, name: syntax.Name, variables: Variable | None) -> Shape:
        shape = Proj(subject, name.text)
        self._notice(Mention(name, shape, variables))
        return shape

    def _name(self, name: syntax.Name, variables: Variable | None) -> Shape:
        variable = variables
        while variable is not None and variable.name != name.text:
            variable = variable.outer
        shape: Shape
        if variable is not None:
            shape = variable.shape if variable.is_open else Var(name.text)
        elif name.text == "Self":
            shape = self._owner
        else:
            options = tuple(map(self._resolver.shape_of, self._scope.definitions(name.text)))
            shape = Choice(options) if options else UNKNOWN
        self._notice(Mention(name, shape, variables, variable.definition if variable else None))
        return shape

    def _visit(self, nodes: Sequence[syntax.Expr | None], variables: Variable | None) -> Shape:
        """For the names in them."""
        for node in filter(None, nodes):
            self._shape(node, variables)
        return UNKNOWN

    def _pattern(self, node: syntax.Expr, matched: Shape | None, variables: Variable | None) -> Variable | None:
        match node:
            case syntax.Name(text=text) if not text[0].isupper():
                return self._bind(node, matched, variables)
            case syntax.Group(inner=inner):
                return self._pattern(inner, matched, variables)
            case syntax.Ascription(value=value, type=kind):
                return self._pattern(value, Proj(self._shape(kind, variables), INSTANCE), variables)
            case syntax.Call(function=constructor, arguments=parts):
                self._shape(constructor, variables)
                for part in parts:
                    variables = self._pattern(part, None, variables)
                return variables
        self._shape(node, variables)
        return variables

    @singledispatchmethod
    def _shape(self, node: syntax.Expr, variables: Variable | None) -> Shape:
        parts = [part for value in vars(node).values() for part in (value if isinstance(value, list) else [value])]
        return self._visit([part for part in parts if isinstance(part, syntax.Expr)], variables)

    @_shape.register
    def _bare_name(self, node: syntax.Name, variables: Variable | None) -> Shape:
        return self.path([node], variables)

    @_shape.register
    def _access(self, node: syntax.Access, variables: Variable | None) -> Shape:
        names, root = [node.name], node.receiver
        while isinstance(root, syntax.Access):
            names.append(root.name)
            root = root.receiver
        if isinstance(root, syntax.Name):
            return self.path([root, *reversed(names)], variables)
        shape = self._shape(root, variables)
        for name in reversed(names):
            shape = self._member(shape, name, variables)
        return shape

    @_shape.register
    def _literal(self, node: syntax.Literal, variables: Variable | None) -> Shape:
        return _INSTANCES[type(node.value)]

    @_shape.register
    def _vector(self, node: syntax.Vector, variables: Variable | None) -> Shape:
        self._visit(node.items, variables)
        return UNKNOWN if any(isinstance(item, syntax.Wildcard) for item in node.items) else _INSTANCES[list]

    @_shape.register
    def _symbol(self, node: syntax.Symbol, variables: Variable | None) -> Shape:
        line, last = node.span[2:]
        self._member(UNKNOWN, syntax.Name(node.name, (line, last - len(node.name) + 1, line, last)), variables)
        return UNKNOWN

    @_shape.register
    def _group(self, node: syntax.Group, variables: Variable | None) -> Shape:
        return self._shape(node.inner, variables)

    @_shape.register
    def _annotated(self, node: syntax.Annotated, variables: Variable | None) -> Shape:
        return self._shape(node.operand, variables)

    @_shape.register
    def _ascription(self, node: syntax.Ascription, variables: Variable | None) -> Shape:
        self._shape(node.value, variables)
        return Proj(self._shape(node.type, variables), INSTANCE)  # it may have been converted

    @_shape.register
    def _named(self, node: syntax.Named, variables: Variable | None) -> Shape:
        return self._shape(node.value, variables)

    @_shape.register
    def _call(self, node: syntax.Call, variables: Variable | None) -> Shape:
        function, arguments = self._shape(node.function, variables), []
        for argument in node.arguments:
            inner = argument.inner if isinstance(argument, syntax.Group) else argument
            name = inner.name.text if isinstance(inner, syntax.Named) else None
            arguments.append(Argument(name, self._shape(argument, variables)))
        values = [argument.value if isinstance(argument, syntax.Named) else argument for argument in node.arguments]
        is_plain = not any(isinstance(value, (syntax.Wildcard, syntax.Ellipsis)) for value in values)
        return App(function, tuple(arguments)) if is_plain else UNKNOWN

    @_shape.register
    def _operation(self, node: syntax.Operation, variables: Variable | None) -> Shape:
        left, right = (self._shape(side, variables) if side else UNKNOWN for side in (node.left, node.right))
        method = self._member(left, node.operator, variables)
        if any(side is None or isinstance(side, syntax.Wildcard) for side in (node.left, node.right)):
            return UNKNOWN
        function, argument = {"<|": (left, right), "|>": (right, left)}.get(node.operator.text, (method, right))
        return App(function, (Argument(None, argument),))

    @_shape.register
    def _lambda(self, node: syntax.Lambda, variables: Variable | None) -> Shape:
        return self._function(None, node.parameters, node.body, variables)

    @_shape.register
    def _arrow(self, node: syntax.Arrow, variables: Variable | None) -> Shape:
        left, default = node.left.inner if isinstance(node.left, syntax.Group) else node.left, None
        if isinstance(left, syntax.Named):
            default, left = left.value, left.name
        elif isinstance(left, syntax.Suspended):
            left = left.name
        elif isinstance(left, syntax.Wildcard):
            left = syntax.Name("_", left.span)
        if not isinstance(left, syntax.Name) or left.text[0].isupper():  # a function type
            return self._visit([node.left, node.right], variables)
        return self._function(None, [syntax.Parameter(left, False, None, default, left.span)], node.right, variables)

    @_shape.register
    def _if(self, node: syntax.If, variables: Variable | None) -> Shape:
        self._shape(node.condition, variables)
        arms = [self._shape(arm, variables) for arm in node.arms]
        return Choice((*arms, UNKNOWN) if len(arms) == 1 else tuple(arms))

    @_shape.register
    def _case(self, node: syntax.Case, variables: Variable | None) -> Shape:
        scrutinee, options = self._shape(node.scrutinee, variables), []
        for branch in node.branches:
            inner = self._pattern(branch.pattern, scrutinee, variables)
            options.append(_let(inner, variables, self._shape(branch.body, inner)))
        return Choice(tuple(options))

    @_shape.register
    def _block(self, node: syntax.Block, variables: Variable | None) -> Shape:
        inner = variables
        result: Shape = UNKNOWN
        for line in node.lines:
            if isinstance(line, syntax.Definition):
                definition = self._local(line.name)
                itself = Variable(line.name.text, definition, Leaf(definition), inner, is_open=True)
                inner, result = self._bind(line.name, self._definition(line, definition, itself), inner), UNKNOWN
            else:
                result = self._shape(line, inner)
        return _let(inner, variables, result)


def _let(inner: Variable | None, outer: Variable | None, body: Shape) -> Shape:
    """`body` under the bindings that `inner` adds to `outer`."""
    while inner is not None and inner is not outer:
        body = App(Abs(None, (Parameter(inner.name, None),), body), (Argument(None, inner.shape),))
        inner = inner.outer
    return body
