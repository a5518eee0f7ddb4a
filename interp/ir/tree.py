"""The IR: a module with its sugar removed and every name resolved.

Operators, `if`, sections and `_` are gone: what is left is method calls, applications and lambdas.
A variable is a number, unique within its top-level definition. Parts of a module that a run may not
need sit behind `Lazy` and `LazyMap`.
"""

from __future__ import annotations

from interp.ir.record import Lazy, LazyMap, Record

Span = tuple[int, int, int, int]
"""First line, first column, last line, last column; 1-based and inclusive."""


class Expr(Record):
    """Anything that has a value."""


class Literal(Expr):
    value: int | float | str


class Local(Expr):
    """Reads a variable. If it was bound suspended, reading forces it."""

    variable: int


class Global(Expr):
    """A module, type, constructor or host class that a name resolved to."""


class ModuleRef(Global):
    module: str


class TypeRef(Global):
    module: str
    name: str


class ConstructorRef(Global):
    module: str
    type: str
    name: str


class HostRef(Global):
    """The class named by a `polyglot java import`, or a name from a library that interp does not have."""

    name: str


class Symbol(Expr):
    """`.name`."""

    name: str


class Autoscope(Expr):
    """`..Name`. Its arguments, if any, are those of the `Apply` around it."""

    name: str


class VectorLiteral(Expr):
    items: tuple[Expr, ...]


class Argument(Record):
    name: str | None
    value: Expr


class Apply(Expr):
    """`function a b`. With no arguments it is `function ...`, or a name that needs a span or `@Tail_Call`."""

    function: Expr
    arguments: tuple[Argument, ...]
    hold_defaults: bool  # `...` is among the arguments
    tail: bool  # marked `@Tail_Call`, and in tail position
    span: Span


class Invoke(Expr):
    """`receiver.name a b`. Operators, `if` and the bare name of a module method are this too."""

    name: str
    receiver: Expr
    arguments: tuple[Argument, ...]
    hold_defaults: bool
    tail: bool
    span: Span


class Check(Record):
    """What an ascription accepts. Where it accepts everything, there is no `Check`."""


class IsType(Check):
    type: Global


class AnyOf(Check):
    members: tuple[Check, ...]


class AllOf(Check):
    members: tuple[Check, ...]


class Ascribe(Expr):
    value: Expr
    check: Check
    result_of: str | None  # the function, where this is its `-> T`
    span: Span


class Parameter(Record):
    variable: int
    name: str
    suspended: bool
    default: Expr | None
    check: Check | None


class Lambda(Expr):
    """A function, with directly nested lambdas merged into it."""

    name: str | None  # the local name that it is bound to
    parameters: tuple[Parameter, ...]
    body: Expr
    span: Span


class Bind(Expr):
    """A line `name = value`; its own value is `Nothing`."""

    variable: int
    name: str
    value: Expr
    suspended: bool  # the value is a block, run at each use
    recursive: bool  # the value mentions the variable
    is_dropped: bool  # it has a name, and yet no later line reads it
    span: Span


class Block(Expr):
    lines: tuple[Expr, ...]  # never empty


class Inspectable(Expr):
    """Code compiled for `--debug`. If `body` panics, the panic takes the value of `scope` along."""

    body: Expr
    scope: Expr
    span: Span


class Pattern(Record):
    """The left side of a `case` branch."""


class AnyPattern(Pattern):
    variable: int | None


class LiteralPattern(Pattern):
    value: int | float | str


class ConstructorPattern(Pattern):
    constructor: ConstructorRef
    parts: tuple[Pattern, ...]


class TypePattern(Pattern):
    """`name : Type`."""

    variable: int | None
    type: Global


class IdentityPattern(Pattern):
    """A type, module or host name, which matches that object itself."""

    target: Global


class Branch(Record):
    pattern: Pattern
    body: Expr


class Case(Expr):
    scrutinee: Expr
    branches: tuple[Branch, ...]
    span: Span


class BuiltinBody(Expr):
    """`@Builtin_Method "key"`, only ever the whole body of a method."""

    key: str


class ForeignBody(Expr):
    """The code of a `foreign` method, only ever its whole body."""

    language: str
    code: str


class Annotation(Record):
    """`@name value`. The value is a lambda whose one parameter is `self`."""

    name: str
    value: Lambda


class Metadata(Record):
    """What tools and `Meta` ask about a definition, and a call never does."""

    signature: str
    doc: str
    annotations: tuple[Annotation, ...]


class Method(Record):
    """A method of a type or, with no owner, of the module.

    The code's first parameter is always `self`: for a static method it is implied, and receives the
    type or module.
    """

    name: str
    owner: TypeRef | ModuleRef | None
    static: bool
    private: bool
    code: Lazy[Lambda]
    metadata: Lazy[Metadata]
    span: Span


class Conversion(Record):
    """`target.from (that : source)`. The code's parameters are the implied `self`, `that`, then the rest."""

    target: Global
    source: Global
    code: Lazy[Lambda]
    span: Span


class Constructor(Record):
    name: str
    field_names: tuple[str, ...]
    private: bool
    parameters: Lazy[tuple[Parameter, ...]]
    metadata: Lazy[Metadata]
    span: Span


class TypeDef(Record):
    name: str
    constructors: tuple[Constructor, ...]
    builtin: bool  # marked `@Builtin_Type`
    metadata: Lazy[Metadata]
    span: Span


class Module(Record):
    name: str  # qualified, as in `Standard.Base.Data.Vector`
    types: LazyMap[TypeDef]
    methods: LazyMap[tuple[Method, ...]]  # by name, whatever the owner
    conversions: LazyMap[tuple[Conversion, ...]]  # by the unqualified name of the target
