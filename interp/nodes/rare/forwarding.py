"""Links that pass a call on, to another callee or with other arguments."""

from __future__ import annotations

from interp.framework.nodes import InlineCache
from interp.framework.records import Allocator, fields_of
from interp.nodes.links import Rearranged, all_arguments, argument_names, onward_site
from interp.nodes.sites import STRICT, SUSPENDED, Link, Site
from interp.nodes.tail_warnings import carry_warnings
from interp.values.functions import Ready

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from interp.nodes.basics import Env
    from interp.values.types import Module


class Forward(Link):
    """Makes the same call on something that the callee holds."""

    may_return_tail_call = True

    def __init__(self, site: Site, read: Callable[[Any], Any]) -> None:
        self.read = read
        self.arguments = all_arguments(site, SUSPENDED)
        self.onward = onward_site(site, argument_names(site), site.method)

    def call(self, callee: Any, arguments: Env) -> Any:
        return self.onward.execute(arguments + (self.read(callee),))


class Unwarn(Link):
    """Takes the warnings off a callee, and puts them on the result."""

    may_return_tail_call = True

    def __init__(self, site: Site) -> None:
        self.arguments = all_arguments(site, SUSPENDED)
        self.onward = onward_site(site, argument_names(site), site.method)

    def call(self, callee: Any, arguments: Env) -> Any:
        return carry_warnings(self.onward.execute(arguments + (callee.value,)), callee.warnings)


class SeeWarnings(Link):
    """Calls a method of `Any` with the warnings still on, unless the value's own type has one of that name."""

    may_return_tail_call = True

    def __init__(self, site: Site, has_own: Callable[[type], bool], on_any: Callable[[Site, type], Link]) -> None:
        self.arguments = all_arguments(site, SUSPENDED)
        self.has_own = InlineCache(has_own)
        self.unwarn = Unwarn(site)
        self.onward = onward_site(site, argument_names(site), site.method)
        self.onward.link_for = on_any

    def call(self, callee: Any, arguments: Env) -> Any:
        if self.has_own[type(callee.value)]:
            return self.unwarn.call(callee, arguments)
        return self.onward.execute(arguments + (callee,))


class ConvertWith(Link):
    """`value.to Target extra`: the extra arguments must reach the conversion before its defaults do."""

    may_return_tail_call = True

    def __init__(self, site: Site, seen_from: Module) -> None:
        self.arguments = site.plan((STRICT,) + (SUSPENDED,) * (len(site.arguments) - 1))
        self.onward = onward_site(site, argument_names(site), "from")
        self.onward.place = site.place.seen_from(seen_from)

    def call(self, callee: Any, arguments: Env) -> Any:
        return self.onward.execute((Ready(callee),) + arguments[1:] + arguments[:1])


class Pipe(Link):
    """`f <| x` or `x |> f` under `@Tail_Call`, which is meant for the call of `f`."""

    may_return_tail_call = True

    def __init__(self, site: Site) -> None:
        self.is_backward = site.method == "<|"
        self.arguments = all_arguments(site, SUSPENDED if self.is_backward else STRICT)
        self.onward = onward_site(site, (None,))

    def call(self, callee: Any, arguments: Env) -> Any:
        return self.onward.execute(arguments + (callee,) if self.is_backward else (Ready(callee),) + arguments)


class Oversaturated(Link):
    """Too many arguments: calls with those that fit, and applies the result to the rest."""

    may_return_tail_call = True

    def __init__(self, taken: Rearranged, first: Site, rest: Rearranged, second: Site) -> None:
        self.taken = taken
        self.first = first
        self.rest = rest
        self.second = second

    def call(self, callee: Any, arguments: Env) -> Any:
        function = self.first.execute(self.taken.pick(callee, arguments) + (None,))
        return self.second.execute(self.rest.pick(callee, arguments) + (function,))


class Collect(Link):
    """`..Name` applied: keeps the arguments, unevaluated."""

    def __init__(self, site: Site, cls: Any) -> None:
        self.cls = cls
        self.arguments = all_arguments(site, SUSPENDED)
        self.allocator = Allocator(site.place.world.autoscoped(cls.name, cls.argument_names + argument_names(site)))

    def call(self, callee: Any, arguments: Env) -> Any:
        return self.allocator.make(fields_of(self.cls, callee) + arguments)
