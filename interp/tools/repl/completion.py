"""What could follow the text typed so far. No method of the user's is run to find out."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from interp.api import reflection
from interp.api.failures import FAILURES
from interp.api.interactive import Interactive
from interp.framework.options import DECLARED
from interp.tools.highlighting import KEYWORDS
from interp.tools.repl.shell import Shell
from interp.values.vectors import vector_of

_LAST_WORD = re.compile(r"(?:(?<![\w'])[^\W\d][\w']*)?$")
_IMPORT_PATH = re.compile(r"\s*(?:import|from)\s+(?:([\w.]+)\.)?$")
_IMPORT_FROM = re.compile(r"\s*from\s+([\w.]+)\s+import\s.*$")
_RECEIVER = re.compile(r"""(?:(?<![\w.])(?P<name>[A-Z]\w*(?:\.[A-Z]\w*)*|[a-z_][\w']*|[\d.]*\d)|["'\]])\s*\.\s*$""")


def complete(shell: Shell, line: str) -> tuple[str, list[str]]:
    """The word being typed, and the words that it may become."""
    if command := re.fullmatch(r"(:set\s+)([\w-]*)|(:\w*)", line):
        word = command[3] or command[2]
        names: Iterable[str] = shell.commands if command[3] else [name.replace("_", "-") for name in DECLARED]
    else:
        word = found[0] if (found := _LAST_WORD.search(line)) else ""
        try:
            names = _candidates(shell.interactive, line.removesuffix(word), word)
        except FAILURES:
            names = ()
    return word, sorted({name for name in names if name.startswith(word) and not name.startswith("_")})


def _candidates(interactive: Interactive, before: str, word: str) -> Iterable[str]:
    loader, world = interactive.session.loader, interactive.session.world
    if imported := _IMPORT_PATH.match(before) or _IMPORT_FROM.match(before):
        return _importable(interactive, imported[1])
    if not before.rstrip().endswith("."):
        names = {*KEYWORDS, *(each.name for each in interactive.definitions.values() if not each.is_extension)}
        for line in interactive.imports:
            if everything := re.match(r"from\s+(\S+)\s+import\s+all\b", line):
                names.update(loader.names(everything[1]))
            else:
                names.update(re.findall(r"\w+(?=,|\s*$)", line))
        return names
    scope = interactive.scope()
    return [
        name
        for value in _receiver(interactive, before)
        for name in reflection.possible_members(world, value, scope)
        if name.startswith(word) and name[0].isalpha() and reflection.has_member(world, value, name, scope)
    ]


def _importable(interactive: Interactive, path: str | None) -> Iterable[str]:
    loader = interactive.session.loader
    libraries = [library.name.partition(".") for library in loader.workspace.catalogue.bundled_libraries()]
    if path is None:
        return [namespace for namespace, _, _ in libraries]
    if "." not in path:
        return [name for namespace, _, name in libraries if namespace == path]
    library = loader.workspace.catalogue.library(path) if path.count(".") == 1 else None
    modules = [source.name.split(".")[2] for source in library.modules()] if library else []
    return [*loader.names(path), *modules]


def _receiver(interactive: Interactive, before: str) -> list[Any]:
    """The value before the dot, or one like it, if that is a variable, a literal, a type or a module."""
    found = _RECEIVER.search(before)
    if found is None:
        return []
    name = found["name"]
    if name is None:
        return [vector_of([]) if found[0][0] == "]" else ""]
    if name in interactive.variables:
        return [interactive.variables[name]]
    return [] if name[0].islower() or name[0] == "_" else [interactive.evaluate(name)]
