"""Finding every mention of a definition."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from interp.ir.tree import Span
from interp.modules import shapes
from interp.modules.errors import LoadError
from interp.modules.loader import Loader
from interp.modules.navigation.bodies import Mention
from interp.modules.navigation.definitions import World
from interp.modules.projects import Source
from interp.modules.shapes import Definition


class Reference(NamedTuple):
    source: Source
    span: Span
    is_definition: bool


def references(loader: Loader, module: str, line: int, column: int, others: Iterable[str]) -> list[Reference]:
    """To what is named at a position, from that module, from the defining one and from `others`.

    Those to a method or field include each use of its name on a receiver whose type only run time knows.
    """
    world = World(loader, loader.find(module))
    asked = world.mention_at(line, column)
    if asked is None:
        return []
    targets, is_doubtful = _meaning(world, asked)
    names = {asked.name.text, *(target.name for target in targets)}
    is_dispatched = is_doubtful or any(_is_dispatched(world, target) for target in targets)
    is_variable = not is_dispatched and all(target.kind == shapes.LOCAL for target in targets)
    searched = [module] if is_variable else [module, *(target.module for target in targets), *others]
    sources = list(dict.fromkeys(map(loader.find, searched)))
    while renames := {new for source in _mentioning(loader, sources, names) for new in _renames(loader, source, names)}:
        names |= renames
    wanted, found = set(map(_identity, targets)), {}
    for source in _mentioning(loader, sources, names):
        world = World(loader, source)
        for mention in (mention for mention in world.mentions if mention.name.text in names):
            meant, may_be_more = _meaning(world, mention)
            is_namesake = may_be_more or (is_doubtful and any(_is_dispatched(world, each) for each in meant))
            if not wanted.isdisjoint(map(_identity, meant)) or (is_dispatched and is_namesake):
                span = mention.name.span
                is_definition = any((each.module, each.span) == (source.name, span) for each in meant)
                found[source.name, span] = Reference(source, span, is_definition)
    return [found[key] for key in sorted(found)]


def _meaning(world: World, mention: Mention) -> tuple[list[Definition], bool]:
    """A variable is itself here, and not what it holds."""
    if mention.local:
        return [mention.local], False
    definitions, doubts = world.follow(mention)
    return definitions, bool(doubts) and mention.is_member


def _identity(definition: Definition) -> tuple[object, ...]:
    return definition.module, None if definition.kind == shapes.MODULE else definition.span


def _is_dispatched(world: World, definition: Definition) -> bool:
    """Whether it is a type's method or a field."""
    if definition.kind != shapes.LOCAL:
        return definition.kind in (shapes.MEMBER, shapes.EXTENSION)
    types = world.workspace.syntax(world.source(definition.module)).types
    return any(field.name.span == definition.span for t in types for c in t.constructors for field in c.parameters)


def _mentioning(loader: Loader, sources: list[Source], names: set[str]) -> Iterator[Source]:
    """No other needs parsing."""
    for source in sources:
        try:
            text = loader.source(source.name)
        except LoadError:
            continue
        if any(name in text for name in names):
            yield source


def _renames(loader: Loader, source: Source, names: set[str]) -> set[str]:
    """The further names that `as` gives to any of these."""
    header = loader.workspace.interface(source).header.load()
    pairs = [(line.path[-1], line.rename) for lines in (header.imports, header.exports) for line in lines]
    return {new for old, new in pairs if new and old in names} - names
