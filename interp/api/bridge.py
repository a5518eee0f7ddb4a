"""Calls and values between Python and one world.

A call from Python runs a small root of its own, which converts the arguments, makes the Enso call and converts the
result. It is compiled like any other, so for numbers and text no conversion is left, and the Python wrapper only
picks the `gate` that leads to that machine code.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from threading import get_ident
from time import perf_counter
from weakref import WeakKeyDictionary

from interp.api import errors
from interp.api.failures import FAILURES, explain
from interp.api.lock import ReentrantLock
from interp.framework.calls import CallTarget, RootNode
from interp.framework.directives import boundary
from interp.framework.host import recover_from, with_room
from interp.framework.nodes import InlineCache, Node
from interp.nodes.sites import Place, value_site
from interp.nodes.world import World
from interp.values.types import Module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn, TypeVar

    T = TypeVar("T")

SHARED = frozenset({int, float, bool, str, type(None)})
"""The classes whose instances are the same value in both languages."""

_BRIEF_SECONDS = 300e-6
"""Ten times what `with_room` costs. A function whose last call took less is called without it."""

FIRST_ARGUMENT: Any = object()
"""In place of a callee, for a method whose receiver comes with each call."""


class Bridge:
    """Subclasses say how values convert. `scope` is the module whose imports give the visible extensions."""

    def __init__(self, world: World, scope: Callable[[], Module]) -> None:
        self.world = world
        self.scope = scope
        self._lock = ReentrantLock()
        self._host = world.engine.host
        self._senders: dict[str, Callable[..., Any]] = {}
        self._trees: WeakKeyDictionary[Any, tuple[dict[Any, Any], ...]] = WeakKeyDictionary()
        world.on_generation.append(partial(_forget, self._trees))

    def to_enso(self, value: Any) -> Any:
        raise NotImplementedError

    def to_python(self, value: Any) -> Any:
        raise NotImplementedError

    def export(self, value: Any) -> Any:
        """`to_python`, from outside the lock."""
        return value if type(value) in SHARED else self.run(self.to_python, value)

    def run(self, action: Callable[..., T], *arguments: Any) -> T:
        """Runs any code that touches the world."""
        lock, holder, me = self._lock, self._lock.holder, get_ident()
        holder[0] = holder[0] or me
        if holder[0] != me:
            lock.wait(me)
        holder[1] += 1
        try:
            return self._host.enter(self._explained, action, arguments)
        finally:
            holder[1] -= 1
            holder[0] = holder[1] and me
            if lock.waiting:
                lock.wake()

    def run_long(self, action: Callable[..., T], *arguments: Any) -> T:
        """`run`, for code that may interpret a whole program."""
        return self.run(action, *arguments) if self._lock.holder[1] else self.run(with_room, action, *arguments)

    def _explained(self, action: Callable[..., T], arguments: tuple[Any, ...]) -> T:
        try:
            return action(*arguments)
        except FAILURES as failure:
            self._report(failure)

    def callable(self, callee: Any, method: str | None = None) -> Callable[..., Any]:
        """A Python function that applies `callee`, or calls a method of it.

        A call's form is its number of positional arguments, with the names of any others.
        """
        targets: dict[Any, CallTarget] = {}
        gates: dict[Any, Callable[[tuple[Any, ...]], Any]] = {}
        lock, was_brief = self._lock, False

        def call_under_lock(form: Any, arguments: tuple[Any, ...]) -> Any:
            if form not in targets:
                count, *names = form if isinstance(form, tuple) else (form,)
                targets[form] = _HostCall(self, callee, method, (None,) * count + tuple(names)).target
            target = targets[form]
            if target.compiled is not None and form not in gates:
                from interp.api.gate import gate_to

                gates[form] = gate_to(target.compiled, lock, self._host)
            return (target.compiled or target.call)(arguments)

        def call(*arguments: Any, **named: Any) -> Any:
            nonlocal was_brief
            form: Any = len(arguments)
            if named:
                form, arguments = (form, *named), (*arguments, *named.values())
            if form in gates:
                try:
                    if (result := gates[form](arguments)) is not arguments:
                        return result
                except FAILURES as failure:
                    self.run(self._report, failure)
                except BaseException as error:
                    recover_from(error)
                    raise
                finally:
                    if lock.waiting:
                        lock.wake()
            started = perf_counter()
            result = (self.run if was_brief else self.run_long)(call_under_lock, form, arguments)
            was_brief = perf_counter() - started < _BRIEF_SECONDS
            return result

        self._trees[call] = targets, gates
        call.__name__ = call.__qualname__ = method or "enso_function"
        return call

    def _report(self, failure: BaseException) -> NoReturn:
        self.fail(explain(self.world, failure))

    def sender(self, method: str) -> Callable[..., Any]:
        """A Python function that calls a method of its first argument."""
        return self._senders.get(method) or self._senders.setdefault(method, self.callable(FIRST_ARGUMENT, method))

    def fail(self, error: errors.EnsoError) -> NoReturn:
        """Raises `error`, with its payload as Python sees it. A Python exception that became a panic is its cause."""
        payload = None
        if isinstance(error, errors.ExecutionError):
            payload = error.payload = self.to_python(error.payload)
        if isinstance(payload, errors.EnsoError):  # it came up through a Python callable, and is explained already
            raise payload from payload.__cause__
        raise error from payload if isinstance(payload, BaseException) else None


def _forget(trees: WeakKeyDictionary[Any, tuple[dict[Any, Any], ...]]) -> None:
    for targets, gates in list(trees.values()):
        gates.clear()
        targets.clear()


class _HostCall(RootNode):
    def __init__(self, bridge: Bridge, callee: Any, method: str | None, names: tuple[str | None, ...]) -> None:
        world = bridge.world
        super().__init__(world.engine, world.host.root.name, None)
        self.callee = callee
        self.takes_receiver = callee is FIRST_ARGUMENT
        self.inward = tuple(_Crossing(bridge.to_enso) for _ in names)
        self.outward = _Crossing(bridge.to_python)
        self.site = value_site(Place(world, bridge.scope(), self), names[self.takes_receiver :], method=method)

    def execute(self, arguments: tuple[Any, ...]) -> Any:
        values: tuple[Any, ...] = ()
        for index in range(len(self.inward)):
            values += (self.inward[index].apply(arguments[index]),)
        frame = values[1:] + values[:1] if self.takes_receiver else values + (self.callee,)
        return self.outward.apply(self.site.execute(frame))


class _Unchanged(Node):
    def apply(self, value: Any) -> Any:
        return value


class _Converted(Node):
    def __init__(self, convert: Callable[[Any], Any]) -> None:
        self.convert = convert

    @boundary
    def apply(self, value: Any) -> Any:
        return self.convert(value)


class _Crossing(Node):
    def __init__(self, convert: Callable[[Any], Any]) -> None:
        unchanged, converted = _Unchanged(), _Converted(convert)
        self.steps = InlineCache(lambda cls: unchanged if cls in SHARED else converted)

    def apply(self, value: Any) -> Any:
        return self.steps[type(value)].apply(value)
