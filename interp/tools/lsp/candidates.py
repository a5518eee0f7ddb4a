"""What a name at the cursor could be: a variable, a global name, a member or a part of an import."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from interp.modules import shapes
from interp.modules.navigation.bodies import Mention
from interp.modules.navigation.definitions import supertypes
from interp.modules.projects import BASE, Source
from interp.modules.scopes import ModuleScope
from interp.modules.shapes import Abs, Definition, Unit
from interp.tools.highlighting import KEYWORDS
from interp.tools.lsp.cursor import Cursor
from interp.tools.lsp.skimming import CONSTRUCTOR, HEADER, METHOD, TYPE, Declared, Skim

_IMPORT_PATH = re.compile(r"\s*(?:import|from|export)\s+(?:([\w.]+)\.)?$")
_IMPORT_FROM = re.compile(r"\s*from\s+([\w.]+)\s+(?:import|export)\s")
_MOST_FOLLOWED = 12
"""Following an imported name may parse its module, so a longer list goes without details."""


class Candidate(NamedTuple):
    name: str
    kind: str  # one of `Declared`'s, or variable, function, field, module or keyword
    rank: int
    """The lowest comes first."""
    module: Source | None = None
    declared: Declared | None = None


class Candidates:
    """Those whose names pass `wanted`."""

    def __init__(self, cursor: Cursor, wanted: Callable[[str], bool]) -> None:
        self._cursor = cursor
        self._world = cursor.world
        self._source = cursor.source
        self._catalogue = cursor.snapshot.workspace.catalogue
        self._wanted = wanted
        self._skims = {cursor.source: cursor.skim}

    def skim(self, module: Source) -> Skim:
        if module not in self._skims:
            self._skims[module] = self._cursor.snapshot.skim(module)
        return self._skims[module]

    def at_cursor(self) -> Iterator[Candidate]:
        before = self._cursor.before
        if line := _IMPORT_PATH.match(before):
            return self._importable(line[1])
        if line := _IMPORT_FROM.match(before):
            return chain(self._importable(line[1]), self._keywords(["all", "hiding"]))
        if before.endswith(".."):
            return self.constructors()
        mention = self._world.mention_at(*self._cursor.place)
        if before.rstrip().endswith("."):
            return self.members(mention, is_static=bool(re.search(r"(?<![\w'])[A-Z][\w']*\s*\.\s*$", before)))
        return self.names(mention)

    def names(self, mention: Mention | None) -> Iterator[Candidate]:
        variable = mention.variables if mention else None
        while variable is not None:
            if self._wanted(variable.name) and variable.name != "_":
                yield Candidate(variable.name, "function" if isinstance(variable.shape, Abs) else "variable", 0)
            variable = variable.outer
        own = list(self._top_level(self._source))
        yield from own
        scope, known = ModuleScope(self._world, self._source), {candidate.name for candidate in own}
        imported = [name for name in scope.names() if self._wanted(name) and name not in known]
        yield from self._followed(imported, scope.definitions)
        yield from self._keywords(KEYWORDS - {"self"})

    def _keywords(self, words: Iterable[str]) -> Iterator[Candidate]:
        return (Candidate(word, "keyword", 3) for word in words if self._wanted(word))

    def constructors(self) -> Iterator[Candidate]:
        for module, declared in self._everything():
            if declared.kind == CONSTRUCTOR and self._wanted(declared.name):
                yield Candidate(declared.name, CONSTRUCTOR, module.is_bundled, module, declared)

    def members(self, mention: Mention | None, is_static: bool) -> Iterator[Candidate]:
        """Those of the receiver, or of every type if only run time knows it."""
        receivers = self._world.receivers(mention) if mention else []
        for receiver in receivers or [None]:
            if receiver is None:
                yield from self._of_any_type()
            elif receiver.kind == shapes.MODULE:
                yield from self._of_module(self._world.source(receiver.module))
            else:
                yield from self._of_type(receiver, is_static)

    def _of_any_type(self) -> Iterator[Candidate]:
        for module, declared in self._everything():
            if declared.owner:
                yield from self._of_instance(module, declared, module.is_bundled)

    def _of_type(self, receiver: Definition, is_static: bool) -> Iterator[Candidate]:
        ranks = {name: (rank, module) for rank, (module, name) in enumerate(supertypes(receiver))}
        for module, declared in self._everything(receiver.module):
            rank, home = ranks.get(declared.owner, (0, None))
            if home is None or (declared.parent is not None and module.name != home):
                continue
            if is_static and not rank:
                if self._wanted(declared.name):
                    takes_self = self.skim(module).takes_self(declared)
                    yield Candidate(declared.name, declared.kind, takes_self, module, declared)
            elif declared.kind != CONSTRUCTOR or receiver.path[1:] in ((), (declared.name,)):
                yield from self._of_instance(module, declared, rank + 1)

    def _of_instance(self, module: Source, declared: Declared, rank: int) -> Iterator[Candidate]:
        if declared.kind == CONSTRUCTOR:
            fields = filter(self._wanted, self.skim(module).fields(declared))
            yield from (Candidate(name, "field", rank, module, declared) for name in fields)
        elif self._wanted(declared.name) and self.skim(module).takes_self(declared):
            yield Candidate(declared.name, METHOD, rank, module, declared)

    def _of_module(self, module: Source) -> Iterator[Candidate]:
        yield from self._top_level(module)
        own = {declared.name for declared in self.skim(module).declared if not declared.owner}
        others = [name for name in self._world.names(module) if self._wanted(name) and name not in own]
        yield from self._followed(others, lambda name: self._world.members(module.name, name))

    def _top_level(self, module: Source) -> Iterator[Candidate]:
        for declared in self._usable(module):
            if not declared.owner and self._wanted(declared.name):
                yield Candidate(declared.name, TYPE if declared.kind == TYPE else "function", 1, module, declared)

    def _followed(self, names: list[str], follow: Callable[[str], list[Definition]]) -> Iterator[Candidate]:
        for name in names:
            candidate = Candidate(name, TYPE if name[0].isupper() else "function", 2)
            for found in follow(name)[:1] if len(names) <= _MOST_FOLLOWED else ():
                module = self._world.source(found.module)
                path = ("", *found.path)[-2:]
                declared = next((each for each in self._usable(module) if (each.owner, each.name) == path), None)
                kind = "function" if found.kind == shapes.METHOD else found.kind
                candidate = Candidate(name, kind, 2, module, declared)
            yield candidate

    def _importable(self, written: str | None) -> Iterator[Candidate]:
        libraries = [library.name.split(".") for library in self._catalogue.bundled_libraries()]
        names: Iterable[str] = ()
        if written is None:
            names = {*(namespace for namespace, _ in libraries), *["project"] * bool(self._source.project)}
        elif len(path := self._source.absolute(written.split("."))) == 1:
            names = [name for namespace, name in libraries if namespace == written]
        else:
            if len(path) == 2 and (library := self._catalogue.library(".".join(path))):
                names = {module.name.split(".")[2] for module in library.modules()}
            for found in self._world.definitions(Unit(".".join(path))):
                if found.kind == shapes.MODULE:
                    yield from self._of_module(self._world.source(found.module))
                elif found.kind == shapes.TYPE:
                    yield from (each for each in self._of_type(found, True) if each.kind == CONSTRUCTOR)
        yield from (Candidate(name, shapes.MODULE, 0) for name in names if self._wanted(name))

    def _everything(self, also: str | None = None) -> Iterator[tuple[Source, Declared]]:
        for module in dict.fromkeys([*self._reachable, self._world.source(also) if also else self._source]):
            for declared in self._usable(module):
                yield module, declared

    @cached_property
    def _reachable(self) -> list[Source]:
        """This module, its project's, and the public ones of Base and of the libraries that it imports from."""
        imported = (self._source.absolute([name.text for name in line.path]) for line in self._cursor.tree.imports)
        names = dict.fromkeys([BASE, *(".".join(path[:2]) for path in imported)])
        libraries = dict.fromkeys(filter(None, [self._source.project, *map(self._catalogue.library, names)]))
        return [self._source] + [
            module
            for library in libraries
            for module in library.modules()
            if library is self._source.project or not self.skim(module).is_private
        ]

    def _usable(self, module: Source) -> Iterator[Declared]:
        is_own = module.project is self._source.project
        return (each for each in self.skim(module).declared if each.kind != HEADER and (is_own or not each.private))
