"""Control operators, as functions. Written out at a call site, `if`, `&&` and `||` never get here."""

from __future__ import annotations

from interp.framework.directives import inline
from interp.framework.nodes import ConditionProfile
from interp.nodes.primitives import Caller, Raw, Suspended, TailForcer, builtin


class PassSuspended(Caller):
    suspended = True
    tail = True


@builtin
@inline
def apply(caller: PassSuspended, function: Raw, argument: Suspended) -> object:
    return caller.call(function, (argument,))


@builtin
@inline
def if_then_else(
    profile: ConditionProfile, first: TailForcer, second: TailForcer, condition: bool, yes: Suspended, no: Suspended
) -> object:
    return first.force(yes) if profile.test(condition) else second.force(no)


@builtin
@inline
def negation(condition: bool) -> bool:
    return not condition
