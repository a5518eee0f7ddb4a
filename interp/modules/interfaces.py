"""A module's outline to its interface, and so to its shape."""

from __future__ import annotations

from interp.ir.outline import Outline, TypeOutline
from interp.ir.record import Lazy, LazyMap
from interp.modules import shapes
from interp.modules.cache.entries import Header, Interface
from interp.modules.projects import Source
from interp.modules.shapes import Choice, Definition, Leaf, Proj, Shape, Struct, Unit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from interp.ir.outline import Export, Import
    from interp.ir.tree import Span

EMPTY_OUTLINE = Outline(False, (), (), (), (), (), (), ())


def interface_of(source: Source, outline: Outline, revision: str, digest: str) -> Interface:
    types = {declared.name: declared for declared in reversed(outline.types)}  # the first of a name counts

    def is_foreign(path: tuple[str, ...]) -> bool:
        return len(path) > 1 or path[0] not in types

    return Interface(
        revision,
        digest,
        outline.private,
        bool(outline.exports),
        _shape(source, outline),
        Lazy(Header(outline.imports, outline.exports, outline.polyglot_imports)),
        LazyMap(types),
        LazyMap({method.name: True for method in outline.extensions if is_foreign(method.owner)}),
        LazyMap({".".join(method.target): True for method in outline.conversions if is_foreign(method.target)}),
    )


def bindings(source: Source, line: Import | Export) -> Iterator[tuple[str, Shape, Span]]:
    """Each name that an import or export line spells out, what it stands for, and where it is written."""
    path = source.absolute(line.path)
    unit = Unit(".".join(path))
    for name in line.names:
        yield name.text, Proj(unit, name.text), name.span
    if not line.names and not getattr(line, "everything", False):
        yield line.rename or path[-1], unit, line.span


def _shape(source: Source, outline: Outline) -> Struct:
    items: dict[str, Shape] = {}
    for declared in outline.types:
        items.setdefault(declared.name, _type_shape(source.name, declared))
    for method in outline.methods:
        items.setdefault(method.name, Leaf(Definition(shapes.METHOD, source.name, (method.name,), method.span)))

    # Extensions have a place in the shape so that they can be imported and exported by name.
    extensions = [(method.name, method.span) for method in outline.extensions]
    extensions += [("from", conversion.span) for conversion in outline.conversions]
    passed_on: dict[str, list[Shape]] = {}
    for name, span in extensions:
        passed_on.setdefault(name, [Leaf(Definition(shapes.EXTENSION, source.name, (name,), span))])
    for export in outline.exports:
        for name, shape, _ in bindings(source, export):
            passed_on.setdefault(name, []).append(shape)
    for name, options in passed_on.items():
        items.setdefault(name, options[0] if len(options) == 1 else Choice(tuple(options)))
    return Struct(shapes.module_definition(source.name), LazyMap(items))


def _type_shape(module: str, declared: TypeOutline) -> Struct:
    constructors: dict[str, Shape] = {
        constructor.name: Leaf(
            Definition(shapes.CONSTRUCTOR, module, (declared.name, constructor.name), constructor.span)
        )
        for constructor in declared.constructors
    }
    return Struct(Definition(shapes.TYPE, module, (declared.name,), declared.span), LazyMap(constructors))
