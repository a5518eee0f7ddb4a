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
    raise NotImplementedError
