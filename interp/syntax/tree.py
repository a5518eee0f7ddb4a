"""The syntax tree: operators are resolved, names are not.

Patterns, types and the left side of `->` are parsed as expressions, and lowering reads them for what they are.
"""

from __future__ import annotations

from interp.syntax.problems import Problem, Span


class Node:
    span: Span


class Expr(Node):
    """Anything that can stand in an expression, a pattern or a type."""


class Invalid(Expr):
    """Stands for code whose syntax error has been reported."""

    def __init__(self, span: Span) -> None:
        self.span = span


class Name(Expr):
    def __init__(self, text: str, span: Span) -> None:
        self.text = text
        self.span = span


class Wildcard(Expr):
    """`_`."""

    def __init__(self, span: Span) -> None:
        self.span = span


class Ellipsis(Expr):
    """`...`."""

    def __init__(self, span: Span) -> None:
        self.span = span


class Literal(Expr):
    def __init__(self, value: int | float | str, span: Span) -> None:
        self.value = value
        self.span = span


class Symbol(Expr):
    """`.name`."""

    def __init__(self, name: str, span: Span) -> None:
        self.name = name
        self.span = span


class Autoscope(Expr):
    """`..Name`."""

    def __init__(self, name: str, span: Span) -> None:
        self.name = name
        self.span = span


class Suspended(Expr):
    """`~name`, which only an `Arrow` can use."""

    def __init__(self, name: Name, span: Span) -> None:
        self.name = name
        self.span = span


class Group(Expr):
    """Parentheses."""

    def __init__(self, inner: Expr, span: Span) -> None:
        self.inner = inner
        self.span = span


class Vector(Expr):
    def __init__(self, items: list[Expr], span: Span) -> None:
        self.items = items
        self.span = span


class Access(Expr):
    """`receiver.name`."""

    def __init__(self, receiver: Expr, name: Name, span: Span) -> None:
        self.receiver = receiver
        self.name = name
        self.span = span


class Call(Expr):
    """A whole application chain, `function a b`."""

    def __init__(self, function: Expr, arguments: list[Expr], span: Span) -> None:
        self.function = function
        self.arguments = arguments
        self.span = span


class Named(Expr):
    """`name=value`, or the inside of `(name = value)`."""

    def __init__(self, name: Name, value: Expr, span: Span) -> None:
        self.name = name
        self.value = value
        self.span = span


class Operation(Expr):
    """A binary operator. With an operand missing, it is a section."""

    def __init__(self, operator: Name, left: Expr | None, right: Expr | None, span: Span) -> None:
        self.operator = operator
        self.left = left
        self.right = right
        self.span = span


class Negation(Expr):
    def __init__(self, operand: Expr, span: Span) -> None:
        self.operand = operand
        self.span = span


class Annotated(Expr):
    """`@Name operand`."""

    def __init__(self, name: str, operand: Expr, span: Span) -> None:
        self.name = name
        self.operand = operand
        self.span = span


class Arrow(Expr):
    """`left -> right`: a lambda or a function type."""

    def __init__(self, left: Expr, right: Expr, span: Span) -> None:
        self.left = left
        self.right = right
        self.span = span


class Ascription(Expr):
    def __init__(self, value: Expr, type: Expr, span: Span) -> None:
        self.value = value
        self.type = type
        self.span = span


class Parameter(Node):
    """Of a function or constructor. The name may be `_`."""

    def __init__(self, name: Name, suspended: bool, type: Expr | None, default: Expr | None, span: Span) -> None:
        self.name = name
        self.suspended = suspended
        self.type = type
        self.default = default
        self.span = span


class Lambda(Expr):
    """`\\a b -> body`."""

    def __init__(self, parameters: list[Parameter], body: Expr, span: Span) -> None:
        self.parameters = parameters
        self.body = body
        self.span = span


class If(Expr):
    """It has one arm or two."""

    def __init__(self, condition: Expr, arms: list[Expr], span: Span) -> None:
        self.condition = condition
        self.arms = arms
        self.span = span


class Branch(Node):
    def __init__(self, pattern: Expr, body: Expr, span: Span) -> None:
        self.pattern = pattern
        self.body = body
        self.span = span


class Case(Expr):
    def __init__(self, scrutinee: Expr, branches: list[Branch], span: Span) -> None:
        self.scrutinee = scrutinee
        self.branches = branches
        self.span = span


class Block(Expr):
    def __init__(self, lines: list[Expr | Definition], span: Span) -> None:
        self.lines = lines
        self.span = span


class Foreign(Expr):
    """The body of a `foreign` definition."""

    def __init__(self, language: str, code: str, span: Span) -> None:
        self.language = language
        self.code = code
        self.span = span


class Signature(Node):
    """`name : type`. The text is that of the type."""

    def __init__(self, path: list[Name], type: Expr, text: str, span: Span) -> None:
        self.path = path
        self.type = type
        self.text = text
        self.span = span


class Annotation(Node):
    """`@name value` on a line of its own."""

    def __init__(self, name: str, value: Expr | None, span: Span) -> None:
        self.name = name
        self.value = value
        self.span = span


class Declaration(Node):
    """What `private` and the lines above it can say more about."""

    name: Name
    private = False
    doc = ""
    signature: Signature | None = None
    annotations: tuple[Annotation, ...] = ()


class Definition(Declaration):
    """`Owner.name parameters -> result = body`: a method, a conversion or a local binding."""

    def __init__(
        self, owner: list[Name], name: Name, parameters: list[Parameter], result: Expr | None, body: Expr, span: Span
    ) -> None:
        self.owner = owner
        self.name = name
        self.parameters = parameters
        self.result = result
        self.body = body
        self.span = span


class Constructor(Declaration):
    def __init__(self, name: Name, parameters: list[Parameter], span: Span) -> None:
        self.name = name
        self.parameters = parameters
        self.span = span


class TypeDefinition(Declaration):
    def __init__(
        self, name: Name, parameters: list[Name], constructors: list[Constructor], methods: list[Definition], span: Span
    ) -> None:
        self.name = name
        self.parameters = parameters
        self.constructors = constructors
        self.methods = methods
        self.span = span


class Import(Node):
    """With `everything`, the names are those after `hiding`."""

    def __init__(self, path: list[Name], rename: Name | None, names: list[Name], everything: bool, span: Span) -> None:
        self.path = path
        self.rename = rename
        self.names = names
        self.everything = everything
        self.span = span


class Export(Node):
    def __init__(self, path: list[Name], rename: Name | None, names: list[Name], span: Span) -> None:
        self.path = path
        self.rename = rename
        self.names = names
        self.span = span


class PolyglotImport(Node):
    def __init__(self, path: list[Name], rename: Name | None, span: Span) -> None:
        self.path = path
        self.rename = rename
        self.span = span


class Module:
    """The declarations that parsed, each list in source order."""

    def __init__(self) -> None:
        self.private = False
        self.imports: list[Import] = []
        self.exports: list[Export] = []
        self.polyglot_imports: list[PolyglotImport] = []
        self.types: list[TypeDefinition] = []
        self.methods: list[Definition] = []
        self.conversions: list[Definition] = []
        self.problems: list[Problem] = []


def is_operator(name: str) -> bool:
    return name[0] in "!$%&*+-./:;<=>?@^|~"
