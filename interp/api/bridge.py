"""Calls and values between Python and one world.

A call from Python runs a small root of its own, which converts the arguments, makes the Enso call and converts the
result. It is compiled like any other, so for numbers and text no conversion is left, and the Python wrapper only
takes the lock, makes room on the stack and enters machine code.
"""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

from interp.api import errors
from interp.api.failures import FAILURES, explain
from interp.api.recursion import ThisThread
from interp.framework.calls import CallTarget, RootNode
from interp.framework.directives import boundary
from interp.framework.nodes import InlineCache, Node
from interp.nodes.sites import Place, value_site
from interp.nodes.world import World
from interp.session import PYTHON_FRAMES
from interp.values.types import Module

T = TypeVar("T")

SHARED = frozenset({int, float, bool, str, type(None)})
"""The classes whose instances are the same value in both languages."""

FIRST_ARGUMENT: Any = object()
"""In place of a callee, for a method whose receiver comes with each call."""


class Bridge:
    """Subclasses say how values convert. `scope` is the module whose imports give the visible extensions."""

    def __init__(self, world: World, scope: Callable[[], Module]) -> None:
        self.world = world
        self.scope = scope
        self.lock = threading.RLock()
        self.thread = ThisThread()
        self._senders: dict[str, Callable[..., Any]] = {}

    def to_enso(self, value: Any) -> Any:
        raise NotImplementedError

    def to_python(self, value: Any) -> Any:
        raise NotImplementedError

    def export(self, value: Any) -> Any:
        """`to_python`, from outside the lock."""
        return value if type(value) in SHARED else self.run(lambda: self.to_python(value))

    def run(self, action: Callable[[], T]) -> T:
        """Runs any code that touches the world, as `callable`'s wrappers do."""
        with self.lock:
            frames_left = self.thread.frames_left
            before, frames_left[0] = frames_left[0], PYTHON_FRAMES
            try:
                return action()
            except FAILURES as failure:
                self.fail(explain(self.world, failure))
            finally:
                frames_left[0] = before

    def callable(self, callee: Any, method: str | None = None) -> Callable[..., Any]:
        """A Python function that applies `callee`, or calls a method of it."""
        targets, thread = _Targets(self, callee, method), self.thread
        acquire, release = self.lock.acquire, self.lock.release

        def call(*arguments: Any, **named: Any) -> Any:
            acquire()
            frames_left = thread.frames_left
            before = frames_left[0]
            try:
                frames_left[0] = PYTHON_FRAMES
                if named:
                    return targets[len(arguments), *named].call((*arguments, *named.values()))
                target = targets[len(arguments)]
                return (target.compiled or target.call)(arguments)
            except FAILURES as failure:
                self.fail(explain(self.world, failure))
            finally:
                frames_left[0] = before
                release()

        call.__name__ = call.__qualname__ = method or "enso_function"
        return call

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


class _Targets(dict[Any, CallTarget]):
    """By the number of positional arguments, or a tuple of that and the names of the others."""

    def __init__(self, bridge: Bridge, callee: Any, method: str | None) -> None:
        self.bridge = bridge
        self.callee = callee
        self.method = method

    def __missing__(self, shape: Any) -> CallTarget:
        count, *names = shape if isinstance(shape, tuple) else (shape,)
        root = _HostCall(self.bridge, self.callee, self.method, (None,) * count + tuple(names))
        return self.setdefault(shape, root.target)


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
