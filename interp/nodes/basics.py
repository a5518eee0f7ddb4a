"""Constants, variables, blocks and the making of closures."""

from __future__ import annotations

from interp.framework.directives import apart, boundary, inline, usual
from interp.framework.nodes import BranchProfile, Node, Uninitialized
from interp.framework.records import Allocator
from interp.framework.tuples import pushed, roomy, unpacked
from interp.values.errors import DataflowError
from interp.values.functions import MISSING, Cell, Held, Ready

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from interp.nodes.sites import Place

    Env = tuple[Any, ...]
else:
    Env = tuple[object, ...]


class Leaf(Node):
    """An expression that is cheaper than a call of it."""

    def execute(self, env: Env) -> Any:
        raise NotImplementedError


class Variable(Leaf, final=True):
    """Reads a variable. If that is a function whose remaining parameters all have defaults, it is called."""

    index: int

    def __init__(self, index: int, build_call: Callable[[], Any]) -> None:
        self.index = index
        self.call_held: Any = Uninitialized(self, "call_held", build_call)

    @usual
    def execute(self, env: Env) -> Any:
        value = env[self.index]
        if type(value) is Held:
            return self._call(value)
        return value

    @apart
    def _call(self, held: Held) -> Any:
        return self.call_held.execute((held.function,))


class ReadLocal(Leaf, final=True):
    """Whatever the frame holds at an index."""

    index: int

    def __init__(self, index: int) -> None:
        self.index = index

    @usual
    def execute(self, env: Env) -> Any:
        return env[self.index]


class Constant(Leaf, final=True):
    def __init__(self, value: object) -> None:
        self.value = value

    @usual
    def execute(self, env: Env) -> Any:
        return self.value


def slot_of(node: object) -> int:
    """Where in the frame a node finds its value, or -1 if it has more to do."""
    return node.index if type(node) is Variable or type(node) is ReadLocal else -1


@inline
def operand(slot: int, node: Any, env: Env) -> Any:
    """The value of a node with this `slot_of`. In a large program, looking at the node would miss the cache."""
    if slot >= 0:
        value = env[slot]
        if type(value) is not Held:
            return value
    return node.execute(env)


class SuspendVariable(Node):
    """Passes a `Variable` lazily. Its value is wrapped as it is, unless reading it would call a function."""

    index: int

    def __init__(self, index: int, build_thunk: Callable[[], Any]) -> None:
        self.index = index
        self.thunk: Any = Uninitialized(self, "thunk", build_thunk)

    def execute(self, env: Env) -> Any:
        value = env[self.index]
        if type(value) is Held:
            return self.thunk.execute(env)
        return Ready(value)


class ReadCell(Node):
    def __init__(self, place: Place, index: int) -> None:
        self.place = place
        self.index = index
        self.unset = BranchProfile()

    def execute(self, env: Env) -> Any:
        value = env[self.index].value
        if value is MISSING:
            self.unset.enter()
            return self._uninitialized()
        return value

    @boundary
    def _uninitialized(self) -> Any:
        return DataflowError(self.place.world.atom("Errors.Common.Uninitialized_Value.Error"), (self.place,))


class Values(Node, final=True):
    """Several expressions, left to right."""

    nodes: tuple[Leaf | Any, ...]

    def __init__(self, nodes: tuple[Any, ...]) -> None:
        self.nodes = nodes

    def execute(self, env: Env) -> Any:
        return values_of(self.nodes, env)


@inline
def values_of(nodes: tuple[Any, ...], env: Env) -> Env:
    values: Env = ()
    for node in unpacked(nodes):
        values = pushed(values, node.execute(env))
    return values


class MakeRecord(Node):
    """A closure or thunk over the values that it uses."""

    allocator: Allocator
    fields: Values

    def __init__(self, allocator: Allocator, fields: Values) -> None:
        self.allocator = allocator
        self.fields = fields

    def execute(self, env: Env) -> Any:
        return self.allocator.make(self.fields.execute(env))


class RemakeClosure(Node):
    """A local function's reference to itself. It is rebuilt from the captured values, to avoid a cycle."""

    allocator: Allocator
    captured: int

    def __init__(self, allocator: Allocator) -> None:
        self.allocator = allocator
        self.captured = allocator.family.size

    def execute(self, env: Env) -> Any:
        return self.allocator.make(env[: self.captured])


class MakeReady(Node):
    def __init__(self, value: Any) -> None:
        self.value = value

    def execute(self, env: Env) -> Any:
        return Ready(self.value.execute(env))


class Hold(Node):
    def __init__(self, function: Any) -> None:
        self.function = function

    def execute(self, env: Env) -> Any:
        return Held(self.function.execute(env))


class Block(Node):
    """`room` is how many variables its lines bind."""

    lines: tuple[Any, ...]
    room: int

    def __init__(self, lines: tuple[Any, ...], result: Any) -> None:
        self.lines = lines
        self.result = result
        self.room = sum([isinstance(line, (Bind, BindCell)) for line in lines])

    def execute(self, env: Env) -> Any:
        env = roomy(env, self.room)
        for line in self.lines:
            env = line.extend(env)
        return self.result.execute(env)


class Statement(Node):
    """A line run for its effects."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def extend(self, env: Env) -> Env:
        self.value.execute(env)
        return env


class Bind(Statement):
    def extend(self, env: Env) -> Env:
        return pushed(env, self.value.execute(env))


class BindCell(Statement):
    def extend(self, env: Env) -> Env:
        cell = Cell(MISSING)
        env = pushed(env, cell)
        cell.value = self.value.execute(env)
        return env
