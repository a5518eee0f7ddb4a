"""Throwing and catching errors and panics."""

from __future__ import annotations

from interp.framework.directives import inline
from interp.framework.nodes import BranchProfile
from interp.nodes.primitives import Caller, Forcer, Raw, Suspended, builtin
from interp.values.errors import DataflowError, Panic


@builtin
@inline
def throw_error(payload: Raw) -> object:
    return DataflowError(payload, ())


@builtin
@inline
def error_payload(error: Raw) -> object:
    return error.payload


@builtin
@inline
def throw(payload: Raw) -> object:
    raise Panic(payload)


@builtin
@inline
def catch(forcer: Forcer, caller: Caller, caught: BranchProfile, action: Suspended, handler: Raw) -> object:
    try:
        return forcer.force(action)
    except Panic as panic:
        caught.enter()
        payload = panic.value
    return caller.call(handler, (payload,))
