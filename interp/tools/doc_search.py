"""Finds declarations by the words in their names and descriptions."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator

from interp.ir.names import path_of
from interp.tools.reference import Entry

_MOST_FOUND = 20
_MOST_USES = 4
_WIDTH = 110


def described(pages: dict[str, list[Entry]], query: str, shown: list[Entry]) -> Iterator[str]:
    """Lines on the entries that have every word of the query, best first, apart from those that are `shown`."""
    words = re.findall(r"[^\W_]+", query)
    patterns = [re.compile(rf"(?<![^\W_]){word}(?:e?[sd]|ing)?(?![^\W_])", re.IGNORECASE) for word in words]
    everything = [(module, entry) for module, page in pages.items() for entry in page]
    found = [
        (module, entry)
        for module, entry in everything
        if patterns and entry not in shown and all(p.search(f"{entry.node.name.text} {entry.doc}") for p in patterns)
    ]
    found.sort(key=lambda pair: -sum(bool(pattern.search(pair[1].node.name.text)) for pattern in patterns))
    for module, entry in found[:_MOST_FOUND]:
        name = entry.name if "." in entry.name or entry.kind == "type" else f"{module.rpartition('.')[2]}.{entry.name}"
        yield f"  {name}"
        if entry.doc:
            yield "      " + textwrap.shorten(entry.doc.partition("\n\n")[0], _WIDTH, placeholder=" ...")
        if entry.kind == "constructor" and (uses := _uses(entry, [other for _, other in everything])):
            yield f"      As in: {', '.join(uses[:_MOST_USES])}"
    if len(found) > _MOST_FOUND:
        yield f"  and {len(found) - _MOST_FOUND} more"


def _uses(constructor: Entry, entries: list[Entry]) -> list[str]:
    """A constructor such as `Statistic.Sum` does nothing until it is given to a method that asks for its type."""
    owner, _, name = constructor.name.rpartition(".")
    uses = []
    for entry in entries:
        if entry.kind == "method" and not entry.name.startswith(f"{owner}."):
            parameters = [parameter for parameter in entry.parameters if parameter.name.text != "self"]
            for index, parameter in enumerate(parameters):
                if parameter.type and (path := path_of(parameter.type)) and path[-1].text == owner:
                    uses.append(f"{entry.name} {f'{parameter.name.text}=' if index else ''}..{name}")
    return uses
