"""Semantic tokens: the highlighter's pieces, with each name classed by what it means."""

from __future__ import annotations

from collections.abc import Iterator

from interp.modules import Loader, shapes
from interp.modules.navigation.definitions import World
from interp.syntax import tree
from interp.tools.highlighting import pieces_of_lines
from interp.tools.lsp.cursor import descendants
from interp.tools.lsp.documents import Positions

_BY_ROLE = {role: role for role in ("keyword", "number", "comment", "operator", "type")}
_BY_ROLE |= {"text": "string", "annotation": "decorator", "name": "variable"}
_BY_KIND = {
    shapes.MODULE: "namespace",
    shapes.TYPE: "type",
    shapes.CONSTRUCTOR: "enumMember",
    shapes.METHOD: "function",
    shapes.EXTENSION: "method",
    shapes.MEMBER: "method",
    shapes.LOCAL: "variable",
}
LEGEND = list(dict.fromkeys([*_BY_ROLE.values(), *_BY_KIND.values(), "parameter"]))


def semantic_tokens(loader: Loader, module: str, positions: Positions) -> list[int]:
    """Five numbers a token, each placed relative to the one before."""
    meanings = dict(_meanings(loader, module))
    data, last_line, last_start = [], 0, 0
    for line, pieces in enumerate(pieces_of_lines(positions.lines), 1):
        done = 0
        for role, text in pieces:
            first, done = done + len(text) - len(text.lstrip()), done + len(text)
            if role and first < done:
                start, end = (positions.position(line, at).character for at in (first, done))
                kind = "enumMember" if text.startswith("..") and role == "type" else _BY_ROLE[role]
                kind = meanings.get((line, first + 1), kind) if role in ("name", "type") else kind
                step = start - last_start if line - 1 == last_line else start
                data += [line - 1 - last_line, step, end - start, LEGEND.index(kind), 0]
                last_line, last_start = line - 1, start
    return data


def _meanings(loader: Loader, module: str) -> Iterator[tuple[tuple[int, int], str]]:
    source = loader.find(module)
    world, nodes = World(loader, source), descendants(loader.workspace.syntax(source))
    parameters = {node.name.span for node in nodes if isinstance(node, tree.Parameter)}
    for mention in world.mentions:
        name = mention.name
        if (mention.local.span if mention.local else name.span) in parameters:
            yield name.span[:2], "parameter"
        elif mention.is_member and not name.text[0].isupper():
            yield name.span[:2], "method"
        elif not mention.local:
            for found in world.follow(mention)[0][:1]:
                yield name.span[:2], _BY_KIND.get(found.kind, "variable")
