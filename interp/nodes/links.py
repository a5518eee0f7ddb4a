"""The kinds of link: what a site does once it knows the class of its callee."""

from __future__ import annotations

from interp.framework.directives import PROFILING, apart, usual
from interp.framework.nodes import Node
from interp.framework.records import Allocator, field_at, place_of
from interp.framework.tuples import around_fields, pushed, unpacked
from interp.ir import tree
from interp.nodes import rare
from interp.nodes.basics import Env
from interp.nodes.sites import STRICT, SUSPENDED, UNUSED, Link, Site, adopted, value_site
from interp.values.functions import Held

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from interp.nodes.code import Code
    from interp.values.types import Module


def all_arguments(site: Site, mode: int) -> Any:
    return site.plan((mode,) * len(site.arguments))


def onward_site(site: Site, names: tuple[str | None, ...], method: str | None = None) -> Site:
    """A site that finishes `site`'s call, given thunks for some arguments."""
    flags = {"tail": site.tail, "marked": site.marked, "hold": site.hold}
    onward = value_site(site.place, names, method=method, suspended=True, **flags)
    onward.is_written = site.is_written
    return onward


class Prefix(Node, final=True):
    """The values that go before a site's arguments: the callee's fields, or those `given` and perhaps the callee."""

    is_itself: bool
    is_empty: bool
    """There is nothing besides itself."""
    given: tuple[Any, ...]

    def __init__(self, *given: object, cls: Any = None, is_itself: bool = False) -> None:
        self.given = given
        self.cls = cls if cls and cls.layout else None
        self.is_itself = is_itself
        self.is_empty = not (given or self.cls)

    def before(self, callee: Any, arguments: Env) -> Env:
        if self.is_empty:
            return (callee,) + arguments if self.is_itself else arguments
        if self.cls is not None:
            return around_fields((), self.cls, callee, arguments)
        return self._given_before(callee, arguments)

    @apart
    def _given_before(self, callee: Any, arguments: Env) -> Env:
        return self.given + ((callee,) + arguments if self.is_itself else arguments)


NOTHING, ITSELF = Prefix(), Prefix(is_itself=True)


class Call(Link, final=True):
    """The usual call: the prefix and the site's arguments are exactly the parameters, in order."""

    prefix: Prefix
    tail_calls: Allocator

    def __init__(self, site: Site, code: Code, prefix: Prefix, cls: type, marked: bool) -> None:
        self.code = code
        self.prefix = prefix
        self.may_return_tail_call = code.may_return_tail_call
        self.tail_calls = code.tail_calls  # type: ignore[assignment]
        self.loops = marked and self.tail_calls is not None
        self.call_node: Any = None if self.loops else code.call_node(site.place, cls if prefix is ITSELF else None)

    @usual
    def call(self, callee: Any, arguments: Env) -> Any:
        # A call that is known to loop starts as a request too, so that the loop's body is compiled only once.
        if self.loops:
            return self.tail_calls.make(self.prefix.before(callee, arguments))
        return self.call_node.call(self.prefix.before(callee, arguments))


class Rearranged(Node, final=True):
    """Puts values in the order of parameters. A negative index picks one of `fillers`."""

    prefix: Prefix
    order: tuple[int, ...]
    fillers: tuple[Any, ...]

    def __init__(self, prefix: Prefix, order: tuple[int, ...], fillers: Env = ()) -> None:
        self.fillers = fillers
        self.prefix = prefix
        self.order = order

    def pick(self, callee: Any, arguments: Env) -> Env:
        given = self.prefix.before(callee, arguments)
        picked: Env = ()
        for index in self.order:
            picked = pushed(picked, given[index] if index >= 0 else self.fillers[len(self.fillers) + index])
        return picked


class RearrangedCall(Link):
    order: Rearranged
    inner: Call

    def __init__(self, order: Rearranged, inner: Call) -> None:
        self.order = order
        self.inner = inner
        self.code = inner.code
        self.may_return_tail_call = inner.may_return_tail_call

    def call(self, callee: Any, arguments: Env) -> Any:
        if self.loops:
            return self.inner.tail_calls.make(self.order.pick(callee, arguments))
        return self.inner.call(callee, self.order.pick(callee, arguments))


class PaddedCall(Link):
    """The arguments are in order, and `fillers` stand for the last parameters."""

    prefix: Prefix
    fillers: tuple[Any, ...]
    inner: Call

    def __init__(self, prefix: Prefix, fillers: Env, inner: Call) -> None:
        self.prefix = prefix
        self.fillers = fillers
        self.inner = inner
        self.code = inner.code
        self.may_return_tail_call = inner.may_return_tail_call

    def call(self, callee: Any, arguments: Env) -> Any:
        if self.loops:
            return self.inner.tail_calls.make(self.prefix.before(callee, arguments) + self.fillers)
        return self.inner.call(callee, self.prefix.before(callee, arguments) + unpacked(self.fillers))


class Partial(Link):
    """Too few arguments: gives a function that remembers those it has."""

    order: Rearranged
    allocator: Allocator

    def __init__(self, order: Rearranged, allocator: Allocator, held: bool) -> None:
        self.order = order
        self.allocator = allocator
        self.held = held

    def call(self, callee: Any, arguments: Env) -> Any:
        function = self.allocator.make(self.order.pick(callee, arguments))
        return Held(function) if self.held else function


def bind(
    site: Site,
    cls: type,
    code: Code,
    prefix: Prefix,
    bound: tuple[int, ...] = (),
    left_over: tuple[str | None, ...] = (),
) -> Link:
    """Matches a site's arguments with parameters.

    `prefix` gives what `code` captured, values for the parameters in `bound`, and thunks for `left_over`.
    """
    if (refusal := refuse_private(site, code.definition, code.module, code.name)) is not None:
        return refusal
    parameters, captured = code.parameters, code.captured
    order = [*range(captured), *[-1] * len(parameters)]  # where the value for each comes from
    for index, at in enumerate(bound, captured):
        order[captured + at] = index
    unfilled = [at for at in range(len(parameters)) if at not in bound]
    spare_at, spare_names = tuple(range(captured + len(bound), captured + len(bound) + len(left_over))), left_over
    modes = []
    for index, argument in enumerate(site.arguments, captured + len(bound) + len(left_over)):
        for at in unfilled:
            if argument.name is None or argument.name == parameters[at].name:
                unfilled.remove(at)
                order[captured + at] = index
                modes.append(SUSPENDED if parameters[at].suspended else STRICT)
                break
        else:
            spare_at, spare_names = (*spare_at, index), (*spare_names, argument.name)
            modes.append(SUSPENDED)
    lacking, complete = [], True
    for filler, at in enumerate(unfilled, -len(unfilled)):
        order[captured + at] = filler
        lacking.append(parameters[at])
        complete = complete and parameters[at].default is not None
    link: Link
    if not complete or (lacking and site.hold):
        filled = tuple([at for at in range(len(parameters)) if at not in unfilled])
        kept = Rearranged(prefix, (*[index for index in order if index >= 0], *spare_at))
        link = Partial(kept, Allocator(code.functions(filled, spare_names)), complete)
    elif spare_at:
        first = value_site(site.place, (None,) * len(order), hold=True)
        direct = Call(first, code, NOTHING, cls, False)
        direct.arguments = all_arguments(first, STRICT)
        adopted(first, type(None), direct)
        link = rare.Oversaturated(
            Rearranged(prefix, tuple(order), _fillers(site, lacking)),
            first,
            Rearranged(prefix, spare_at),
            onward_site(site, spare_names),
        )
    elif order == [*range(len(order))]:
        link = Call(site, code, prefix, cls, site.marked)
    elif order == [*range(len(order) - len(lacking)), *range(-len(lacking), 0)]:
        link = PaddedCall(prefix, _fillers(site, lacking), Call(site, code, NOTHING, cls, site.marked))
    else:
        link = RearrangedCall(
            Rearranged(prefix, tuple(order), _fillers(site, lacking)), Call(site, code, NOTHING, cls, site.marked)
        )
    link.arguments = site.plan(tuple(modes))
    if code.is_builtin or code.module.is_library:
        link.locator = site.place.locator()
    return link


def _fillers(site: Site, lacking: list[tree.Parameter]) -> Env:
    return tuple([site.place.world.constant_default(parameter) for parameter in lacking])


class Read(Link):
    """Gives something that the callee holds. Any arguments are applied to that."""

    def __init__(self, site: Site, read: Callable[[Any], Any]) -> None:
        self.read = read
        self.arguments = all_arguments(site, SUSPENDED)
        self.onward = onward_site(site, argument_names(site)) if site.arguments else None
        self.may_return_tail_call = self.onward is not None

    def call(self, callee: Any, arguments: Env) -> Any:
        if self.onward is None:
            return self.read(callee)
        return self.onward.execute(arguments + (self.read(callee),))


class Field(Link, final=True):
    """Gives an attribute of the callee, at a site with no arguments."""

    place: int

    def __init__(self, site: Site, cls: type, name: str) -> None:
        self.name = name
        self.place = place_of(cls, name)
        self.arguments = site.plan(())

    @usual
    def call(self, callee: Any, arguments: Env) -> Any:
        if PROFILING:
            return field_at(callee, self.name, self.place)
        return getattr(callee, self.name)


def reading(site: Site, cls: type, read: Any) -> Link:
    is_plain = type(read.__self__) is Attribute and not site.arguments
    return Field(site, cls, read.__self__.name) if is_plain else Read(site, read)


class Attribute(Node):
    def __init__(self, name: str) -> None:
        self.name = name

    def read(self, callee: Any) -> Any:
        return getattr(callee, self.name)


class Fixed(Node):
    def __init__(self, value: object) -> None:
        self.value = value

    def read(self, callee: Any) -> Any:
        return self.value


class Send(Link):
    """`.name` applied: the first argument is the receiver."""

    may_return_tail_call = True

    def __init__(self, site: Site, symbol: Any) -> None:
        names = argument_names(site)
        self.receiver = names.index("self") if "self" in names else 0
        self.arguments = site.plan(tuple([STRICT if at == self.receiver else SUSPENDED for at in range(len(names))]))
        self.onward = onward_site(site, names[: self.receiver] + names[self.receiver + 1 :], symbol.name)
        self.onward.place = site.place.seen_from(symbol.module)

    def call(self, callee: Any, arguments: Env) -> Any:
        at = self.receiver
        return self.onward.execute(arguments[:at] + arguments[at + 1 :] + (arguments[at],))


class Propagate(Link):
    """The callee is the result, and no argument is evaluated."""

    def __init__(self, site: Site) -> None:
        self.arguments = all_arguments(site, UNUSED)

    def call(self, callee: Any, arguments: Env) -> Any:
        return callee


def refuse_private(site: Site, definition: Any, home: Module, name: str) -> Link | None:
    """Base may call anything, since it reaches a private function only by being handed it."""
    if not site.is_written or not getattr(definition, "private", False):
        return None
    projects = [site.place.world.modules.project(module.qualified_name) for module in (site.place.module, home)]
    caller, owner = [project and project[0] for project in projects]
    if caller in (owner, "Standard.Base"):
        return None
    return rare.Refuse(site, "Private_Access", caller, owner, name.rpartition(".")[2])


def argument_names(site: Site) -> tuple[str | None, ...]:
    return tuple([argument.name for argument in site.arguments])
