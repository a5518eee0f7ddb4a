"""Throwing and catching dataflow errors."""

from __future__ import annotations

from interp.builtins.callbacks import LibraryCall
from interp.builtins.errors.helpers import Origin, TypeTest
from interp.framework.directives import assume_class, inline
from interp.framework.nodes import InlineCache
from interp.nodes.primitives import Caller, Helper, Raw, builtin
from interp.nodes.sites import Place
from interp.nodes.world import BASE, World
from interp.values.errors import DataflowError
from interp.values.functions import MISSING

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_WRAPPED_ERROR = BASE + "Errors.Wrapped_Error.Wrapped_Error"


@builtin
@inline
def throw(origin: Origin, payload: object) -> object:
    return DataflowError(payload, origin.frames())


@builtin
@inline
def is_error(value: Raw) -> bool:
    return type(value) is DataflowError


@builtin
@inline
def payload(error: Raw) -> object:
    return error.payload


@builtin
@inline
def with_payload(error: Raw, payload: object) -> object:
    assume_class(error, DataflowError)
    return DataflowError(payload, error.origin)


def _wraps(world: World, cls: type) -> bool:
    return world.find_conversion(cls, world.type(_WRAPPED_ERROR), world.host.module) is not None


class Unwrapper(Helper):
    """Looks inside payloads that convert to `Wrapped_Error`."""

    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.wraps = InlineCache(lambda cls: _wraps(place.world, cls))
        self.opener = LibraryCall(place)
        self.test = TypeTest(place)

    def inner(self, wrapper: Any) -> Any:
        return self.opener.call("Internal.Error_Helpers.inner_error", (wrapper,))

    def find(self, payload: Any, expected: Any) -> Any:
        if self.wraps[type(payload)]:  # so that the usual site has no loop
            while self.wraps[type(payload)]:
                payload = self.inner(payload)
                if self.test.holds(payload, expected):
                    return payload
        return MISSING


@builtin
@inline
def unwrap(unwrapper: Unwrapper, error_value: object) -> object:
    while unwrapper.wraps[type(error_value)]:
        error_value = unwrapper.inner(error_value)
    return error_value


@builtin
@inline
def catch(test: TypeTest, unwrapper: Unwrapper, caller: Caller, error: Raw, error_type: Raw, handler: Raw) -> object:
    assume_class(error, DataflowError)
    found = error.payload
    if not test.holds(found, error_type):
        found = unwrapper.find(found, error_type)
        if found is MISSING:
            return error
    return caller.call(handler, (found,))


@builtin
@inline
def nothing_to_catch(value: Raw, error_type: Raw, handler: Raw) -> object:
    return value
