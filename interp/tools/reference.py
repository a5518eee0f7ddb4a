"""The declarations of a source text with their headings and doc comments, for `interp doc` and editors."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from interp.syntax import tree
from interp.syntax.layout import split_lines


@dataclass(frozen=True)
class Entry:
    kind: str  # type, constructor or method
    name: str  # with its owner, as in `Vector.fold`
    heading: str
    node: tree.Declaration
    members: tuple[Entry, ...] = ()
    written_parameters: tuple[str, ...] = ()

    @property
    def doc(self) -> str:
        first, _, rest = self.node.doc.strip().partition("\n")
        return f"{first}\n{textwrap.dedent(rest)}".strip()

    @property
    def parameters(self) -> list[tree.Parameter]:
        return self.node.parameters if isinstance(self.node, tree.Constructor | tree.Definition) else []

    def markdown(self) -> str:
        return f"```enso\n{self.heading}\n```\n\n{self.doc}".rstrip()


def entries(module: tree.Module, text: str) -> list[Entry]:
    """The top-level declarations, in source order."""
    lines = split_lines(text)
    found = [entry_of(node, [name.text for name in node.owner], lines) for node in module.methods + module.conversions]
    for node in module.types:
        name = node.name.text
        members: list[tree.Constructor | tree.Definition] = [*node.constructors, *node.methods]
        heading = " ".join(["type", name, *(parameter.text for parameter in node.parameters)])
        found.append(Entry("type", name, heading, node, tuple(entry_of(each, [name], lines) for each in members)))
    return sorted(found, key=lambda entry: entry.node.span)


def flattened(found: list[Entry]) -> Iterator[Entry]:
    for entry in found:
        yield entry
        yield from entry.members


def entry_of(node: tree.Constructor | tree.Definition, owner: list[str], lines: list[str]) -> Entry:
    name = ".".join([*owner, node.name.text])
    parameters = tuple(_parameter(parameter, lines) for parameter in node.parameters)
    heading = " ".join([name, *parameters])
    if isinstance(node, tree.Definition) and node.result is not None:
        heading += f" -> {_written(node.result, lines)}"
    if node.signature is not None:
        heading = f"{name} : {node.signature.text}\n{heading}"
    return Entry("constructor" if isinstance(node, tree.Constructor) else "method", name, heading, node, (), parameters)


def _parameter(parameter: tree.Parameter, lines: list[str]) -> str:
    name = "~" * parameter.suspended + parameter.name.text
    default = _written(parameter.default, lines) if parameter.default else ""
    if parameter.type is not None:
        return f"({name} : {_written(parameter.type, lines)}{default and ' = ' + default})"
    if " " in default and not isinstance(parameter.default, tree.Group | tree.Literal | tree.Vector):
        return f"({name} = {default})"
    return f"{name}={default}" if default else name


def _written(node: tree.Node, lines: list[str]) -> str:
    line, first, last_line, last = node.span
    return lines[line - 1][first - 1 : last if line == last_line else None]
