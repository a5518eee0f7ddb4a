"""What a module declares, before any name is resolved.

This is all that import resolution needs from a module, so an import cycle never waits on lowering.
Importing this file loads neither the parser nor the lowering code.
"""

from __future__ import annotations

from interp.ir.record import Record
from interp.ir.tree import Span

TYPE_CHECKING = False
if TYPE_CHECKING:
    from interp.syntax import tree as syntax


class Name(Record):
    text: str
    span: Span


class Import(Record):
    """`import path as rename`, `from path import names`, or `from path import all hiding names`."""

    path: tuple[str, ...]  # as written, so it may start with `project`
    rename: str | None
    names: tuple[Name, ...]  # empty unless it is `from path import names`
    everything: bool  # `from path import all`
    hiding: tuple[Name, ...]
    span: Span


class Export(Record):
    """`export path as rename`, or `from path export names`."""

    path: tuple[str, ...]
    rename: str | None
    names: tuple[Name, ...]  # empty unless it is `from path export names`
    span: Span


class PolyglotImport(Record):
    """`polyglot java import a.b.C as D` binds `D` to `HostRef("a.b.C")`."""

    name: str
    host_class: str
    span: Span


class ConstructorOutline(Record):
    name: str
    arity: int
    private: bool
    span: Span  # of the name, as in the three records below


class TypeOutline(Record):
    name: str
    constructors: tuple[ConstructorOutline, ...]
    span: Span


class MethodOutline(Record):
    """A method of the module itself."""

    name: str
    private: bool
    span: Span


class ExtensionOutline(Record):
    """A top-level `Owner.name`. The owner may turn out to be one of this module's own types."""

    name: str
    owner: tuple[str, ...]
    span: Span


class ConversionOutline(Record):
    """`Target.from`. The path is as written, so its last name may be one given by `import ... as`."""

    target: tuple[str, ...]
    span: Span


class Outline(Record):
    """Every list is in source order. A name that is defined twice is listed twice; lowering reports it."""

    private: bool
    imports: tuple[Import, ...]
    exports: tuple[Export, ...]
    polyglot_imports: tuple[PolyglotImport, ...]
    types: tuple[TypeOutline, ...]
    methods: tuple[MethodOutline, ...]
    extensions: tuple[ExtensionOutline, ...]
    conversions: tuple[ConversionOutline, ...]


def outline(syntax_tree: syntax.Module) -> Outline:
    """The declarations that parsed. Syntax errors are reported by `lower`."""
    return Outline(
        syntax_tree.private,
        tuple(map(_import, syntax_tree.imports)),
        tuple(
            Export(_texts(line.path), _text(line.rename), _names(line.names), line.span) for line in syntax_tree.exports
        ),
        tuple(
            PolyglotImport((line.rename or line.path[-1]).text, ".".join(_texts(line.path)), line.span)
            for line in syntax_tree.polyglot_imports
        ),
        tuple(map(_type, syntax_tree.types)),
        tuple(
            MethodOutline(method.name.text, method.private, method.name.span)
            for method in syntax_tree.methods
            if not method.owner
        ),
        tuple(
            ExtensionOutline(method.name.text, _texts(method.owner), method.name.span)
            for method in syntax_tree.methods
            if method.owner
        ),
        tuple(ConversionOutline(_texts(method.owner), method.name.span) for method in syntax_tree.conversions),
    )


def _import(line: syntax.Import) -> Import:
    names, hiding = ((), _names(line.names)) if line.everything else (_names(line.names), ())
    return Import(_texts(line.path), _text(line.rename), names, line.everything, hiding, line.span)


def _type(definition: syntax.TypeDefinition) -> TypeOutline:
    constructors = tuple(
        ConstructorOutline(each.name.text, len(each.parameters), each.private, each.name.span)
        for each in definition.constructors
    )
    return TypeOutline(definition.name.text, constructors, definition.name.span)


def _text(name: syntax.Name | None) -> str | None:
    return None if name is None else name.text


def _texts(names: list[syntax.Name]) -> tuple[str, ...]:
    return tuple(name.text for name in names)


def _names(names: list[syntax.Name]) -> tuple[Name, ...]:
    return tuple(Name(name.text, name.span) for name in names)
