"""The default text of an atom, as a function that is compiled once for each layout and adds nothing to its callers."""

from __future__ import annotations

from interp.framework.directives import assume_class
from interp.framework.nodes import InlineCache, Node
from interp.nodes.primitives import outlined

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from interp.nodes.world import World


class AtomText(Node):
    """`field_printer` gives the function that prints a field of some class. Each `depth` has a body of its own."""

    def __init__(self, world: World, cls: Any, depth: int, name: str, field_printer: Callable[[type], Any]) -> None:
        self.name = name
        self.read = cls.fields
        self.fields = tuple([InlineCache(field_printer) for _ in cls.layout])
        self.body = outlined(world.host, "to_text", (cls, depth), lambda _: self._joined)

    def text(self, atom: Any) -> str:
        if len(self.fields) == 0:
            return self.name
        text = self.body.call((atom,))
        assume_class(text, str)
        return text

    def _joined(self, atom: Any) -> str:
        values = self.read(atom)
        text = "(" + self.name
        for index in range(len(values)):
            text = text + " " + self.fields[index][type(values[index])](values[index])
        return text + ")"
