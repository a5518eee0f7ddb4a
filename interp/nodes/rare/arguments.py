"""What a builtin's site does with an argument that the builtin cannot take as it is."""

from __future__ import annotations

from interp.framework.directives import assume_class, boundary
from interp.framework.nodes import Node
from interp.framework.tuples import replaced
from interp.nodes.world import NUMBER
from interp.values.errors import Panic, with_warnings
from interp.values.text import flatten

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from interp.nodes.basics import Env
    from interp.nodes.primitives import Use


class ReturnArgument(Node):
    def __init__(self, index: int) -> None:
        self.index = index

    def call(self, arguments: Env) -> Any:
        return arguments[self.index]


class StripWarnings(Node):
    index: int

    def __init__(self, index: int, inner: Any) -> None:
        self.index = index
        self.inner = inner

    def call(self, arguments: Env) -> Any:
        at = self.index
        warned = arguments[at]
        return with_warnings(self.inner.call(replaced(arguments, at, warned.value)), warned.warnings)


class FlattenRope(StripWarnings):
    def call(self, arguments: Env) -> Any:
        at = self.index
        text = flatten(arguments[at])
        assume_class(text, str)
        return self.inner.call(replaced(arguments, at, text))


class TakeMember(StripWarnings):
    def __init__(self, index: int, member: int, inner: Any) -> None:
        super().__init__(index, inner)
        self.name = f"f{member}"

    def call(self, arguments: Env) -> Any:
        at = self.index
        return self.inner.call(replaced(arguments, at, getattr(arguments[at], self.name)))


class Reject(Node):
    def __init__(self, use: Use, index: int) -> None:
        self.use = use
        self.index = index

    def call(self, arguments: Env) -> Any:
        raise self._panic(arguments[self.index])

    @boundary
    def _panic(self, value: Any) -> Panic:
        world, accepted = self.use.place.world, self.use.code.accepted[self.index]
        options = getattr(accepted, "__args__", (accepted,))
        expected = world.type(NUMBER) if options == (int, float) else world.type_of(options[0])
        comment = f"Expected `{self.use.code.parameters[self.index].name}` to be {{exp}}, but got {{got}}"
        return self.use.place.panic("Type_Error", expected, value, comment)
