"""Throwing and catching panics."""

from __future__ import annotations

from interp.builtins.errors.helpers import TypeTest
from interp.builtins.errors.traces import origin_frames, panic_frames, resumed, settle_trace
from interp.framework.directives import INTERPRETING, boundary, inline
from interp.framework.nodes import BranchProfile, InlineCache
from interp.framework.records import Allocator
from interp.nodes.primitives import Caller, Forcer, Helper, Raw, Suspended, builtin
from interp.nodes.sites import Place
from interp.nodes.world import BASE, World
from interp.values.errors import DataflowError, Panic

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from interp.values.types import Constructor


def _caught_panic(world: World) -> Constructor:
    return world.type(BASE + "Panic.Caught_Panic").constructors["Panic"]


class Thrower(Helper):
    calls_guest_code = True
    """It calls none, but this gives `throw` a call node, which is the first frame of the trace."""

    def __init__(self, place: Place) -> None:
        super().__init__(place)
        caught = _caught_panic(place.world)
        self.is_caught = InlineCache(lambda cls: getattr(cls, "constructor", None) is caught)


@builtin
@inline
def throw(thrower: Thrower, payload: object) -> object:
    if thrower.is_caught[type(payload)]:
        raise _again(payload)
    raise Panic(payload)


def _again(caught: Any) -> Panic:
    payload, original = caught.fields()
    return resumed(payload, origin_frames(original) if isinstance(original, Panic) else ())


@builtin
@inline
def rethrow(failed: BranchProfile, value: Raw) -> object:
    if type(value) is DataflowError:
        failed.enter()
        raise _from_error(value)
    return value


def _from_error(error: DataflowError) -> Panic:
    return resumed(error.payload, origin_frames(error.origin))


@builtin
@inline
def to_error(payload: Raw, original: Raw) -> object:
    return DataflowError(payload, original)


class Catcher(Helper):
    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.allocator = Allocator(_caught_panic(place.world).family)
        self.panicked = BranchProfile()
        self.overflowed = BranchProfile()

    @boundary
    def overflow(self, error: RecursionError) -> Panic:
        """Keeps the innermost frames, and lets go of the rest."""
        panic = self.place.panic("Stack_Overflow")
        panic.origin = panic_frames(error)
        return panic


@builtin
@inline
def catch(
    catcher: Catcher, test: TypeTest, forcer: Forcer, caller: Caller, panic_type: Raw, action: Suspended, handler: Raw
) -> object:
    try:
        return forcer.force(action)
    except Panic as thrown:
        catcher.panicked.enter()
        panic = thrown
    except RecursionError as error:
        catcher.overflowed.enter()
        panic = catcher.overflow(error)
    payload = panic.value
    if not test.holds(payload, panic_type):
        raise panic
    if INTERPRETING:  # only here does the panic hold Python's frames
        settle_trace(panic)
    return caller.call(handler, (catcher.allocator.make((payload, panic)),))


@builtin
@inline
def with_finalizer(
    failed: BranchProfile, body: Forcer, last: Forcer, unwinding: Forcer, finalizer: Suspended, action: Suspended
) -> object:
    try:
        result = body.force(action)
    except BaseException as error:
        failed.enter()
        unwinding.force(finalizer)
        raise error
    last.force(finalizer)
    return result
