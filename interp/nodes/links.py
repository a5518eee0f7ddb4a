"""The kinds of link: what a site does once it knows the class of its callee."""

from __future__ import annotations

from interp.framework.directives import assume_class, boundary, will_assign
from interp.framework.nodes import BranchProfile, ConditionProfile, InlineCache, Node
from interp.framework.records import Allocator, fields_of
from interp.framework.tuples import pushed
from interp.ir import tree
from interp.nodes.sites import FORCE, STRICT, SUSPENDED, UNUSED, Link, Place, Site, value_site
from interp.nodes.tail_warnings import carry_warnings
from interp.values.errors import Panic
from interp.values.functions import Failed, Held, Ready
from interp.values.types import LazyField

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from interp.nodes.basics import Env
    from interp.nodes.code import Code
    from interp.values.types import Module


def _all(site: Site, mode: int) -> Any:
    return site.plan((mode,) * len(site.arguments))


def _onward(site: Site, names: tuple[str | None, ...], method: str | None = None) -> Site:
    """A site that finishes `site`'s call, given thunks for some arguments."""
    flags = {"tail": site.tail, "marked": site.marked, "hold": site.hold}
    onward = value_site(site.place, names, method=method, suspended=True, **flags)
    onward.is_written = site.is_written
    return onward


class Fields(Node):
    def __init__(self, cls: type) -> None:
        self.cls = cls

    def read(self, record: Any) -> Env:
        return fields_of(self.cls, record)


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
        if self.is_itself:
            arguments = (callee,) + arguments
        if self.is_empty:
            return arguments
        return (self.given if self.cls is None else fields_of(self.cls, callee)) + arguments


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
    source = {parameter: captured + index for index, parameter in enumerate(bound)}
    spare = [(captured + len(bound) + index, name) for index, name in enumerate(left_over)]
    modes = []
    for index, argument in enumerate(site.arguments, captured + len(bound) + len(left_over)):
        unfilled = (at for at, p in enumerate(parameters) if at not in source and argument.name in (None, p.name))
        if (at := next(unfilled, None)) is None:
            spare.append((index, argument.name))
        else:
            source[at] = index
        modes.append(SUSPENDED if at is None or parameters[at].suspended else STRICT)
    lacking = [parameter for at, parameter in enumerate(parameters) if at not in source]
    complete = all(parameter.default is not None for parameter in lacking)
    spare_at, spare_names = tuple([at for at, _ in spare]), tuple([name for _, name in spare])
    unfilled_at = iter(range(-len(lacking), 0))
    order = (*range(captured), *[source[at] if at in source else next(unfilled_at) for at in range(len(parameters))])
    link: Link
    if not complete or (lacking and site.hold):
        filled = tuple(sorted(source))
        kept = Rearranged(prefix, (*range(captured), *[source[at] for at in filled], *spare_at))
        link = Partial(kept, Allocator(code.functions(filled, spare_names)), complete)
    elif spare:
        first = value_site(site.place, (None,) * len(order), hold=True)
        first.links[type(None)] = direct = Call(first, code, NOTHING, cls, False)
        direct.arguments = _all(first, STRICT)
        link = Oversaturated(
            Rearranged(prefix, order, _fillers(site, lacking)),
            first,
            Rearranged(prefix, spare_at),
            _onward(site, spare_names),
        )
    elif order == tuple(range(len(order))):
        link = Call(site, code, prefix, cls, site.marked)
    else:
        link = RearrangedCall(
            Rearranged(prefix, order, _fillers(site, lacking)), Call(site, code, NOTHING, cls, site.marked)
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
        self.arguments = _all(site, SUSPENDED)
        self.onward = _onward(site, _names(site)) if site.arguments else None
        self.may_return_tail_call = self.onward is not None

    def call(self, callee: Any, arguments: Env) -> Any:
        if self.onward is None:
            return self.read(callee)
        return self.onward.execute(arguments + (self.read(callee),))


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


class ForceField(Node):
    """Reads a `~` field: forces it the first time, and remembers the value or the panic."""

    def __init__(self, place: Place, name: str) -> None:
        self.name = name
        self.force = value_site(place, (), method=FORCE)
        self.pending = ConditionProfile()
        self.failed = BranchProfile()

    def read(self, atom: Any) -> Any:
        field = getattr(atom, self.name)
        assume_class(field, LazyField)
        thunk = field.thunk
        if self.pending.test(thunk is None):
            return field.value
        will_assign(field, "thunk")
        try:
            value = self.force.execute((thunk,))
        except Panic as panic:
            self.failed.enter()
            field.thunk = Failed(panic.value)
            raise panic
        field.value = value
        field.thunk = None
        return value


class Rethrow(Link):
    """Forces a thunk that panicked before."""

    def __init__(self, site: Site) -> None:
        self.arguments = _all(site, UNUSED)

    def call(self, callee: Any, arguments: Env) -> Any:
        raise Panic(callee.payload)


class Forward(Link):
    """Makes the same call on something that the callee holds."""

    may_return_tail_call = True

    def __init__(self, site: Site, read: Callable[[Any], Any]) -> None:
        self.read = read
        self.arguments = _all(site, SUSPENDED)
        self.onward = _onward(site, _names(site), site.method)

    def call(self, callee: Any, arguments: Env) -> Any:
        return self.onward.execute(arguments + (self.read(callee),))


class Unwarn(Link):
    """Takes the warnings off a callee, and puts them on the result."""

    may_return_tail_call = True

    def __init__(self, site: Site) -> None:
        self.arguments = _all(site, SUSPENDED)
        self.onward = _onward(site, _names(site), site.method)

    def call(self, callee: Any, arguments: Env) -> Any:
        return carry_warnings(self.onward.execute(arguments + (callee.value,)), callee.warnings)


class SeeWarnings(Link):
    """Calls a method of `Any` with the warnings still on, unless the value's own type has one of that name."""

    may_return_tail_call = True

    def __init__(self, site: Site, has_own: Callable[[type], bool], on_any: Callable[[Site, type], Link]) -> None:
        self.arguments = _all(site, SUSPENDED)
        self.has_own = InlineCache(has_own)
        self.unwarn = Unwarn(site)
        self.onward = _onward(site, _names(site), site.method)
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
        self.onward = _onward(site, _names(site), "from")
        self.onward.place = site.place.seen_from(seen_from)

    def call(self, callee: Any, arguments: Env) -> Any:
        return self.onward.execute((Ready(callee),) + arguments[1:] + arguments[:1])


class Pipe(Link):
    """`f <| x` or `x |> f` under `@Tail_Call`, which is meant for the call of `f`."""

    may_return_tail_call = True

    def __init__(self, site: Site) -> None:
        self.is_backward = site.method == "<|"
        self.arguments = _all(site, SUSPENDED if self.is_backward else STRICT)
        self.onward = _onward(site, (None,))

    def call(self, callee: Any, arguments: Env) -> Any:
        return self.onward.execute(arguments + (callee,) if self.is_backward else (Ready(callee),) + arguments)


class Send(Link):
    """`.name` applied: the first argument is the receiver."""

    may_return_tail_call = True

    def __init__(self, site: Site, symbol: Any) -> None:
        names = _names(site)
        self.receiver = names.index("self") if "self" in names else 0
        self.arguments = site.plan(tuple([STRICT if at == self.receiver else SUSPENDED for at in range(len(names))]))
        self.onward = _onward(site, names[: self.receiver] + names[self.receiver + 1 :], symbol.name)
        self.onward.place = site.place.seen_from(symbol.module)

    def call(self, callee: Any, arguments: Env) -> Any:
        at = self.receiver
        return self.onward.execute(arguments[:at] + arguments[at + 1 :] + (arguments[at],))


class Collect(Link):
    """`..Name` applied: keeps the arguments, unevaluated."""

    def __init__(self, site: Site, cls: Any) -> None:
        self.cls = cls
        self.arguments = _all(site, SUSPENDED)
        self.allocator = Allocator(site.place.world.autoscoped(cls.name, cls.argument_names + _names(site)))

    def call(self, callee: Any, arguments: Env) -> Any:
        return self.allocator.make(fields_of(self.cls, callee) + arguments)


class Propagate(Link):
    """The callee is the result, and no argument is evaluated."""

    def __init__(self, site: Site) -> None:
        self.arguments = _all(site, UNUSED)

    def call(self, callee: Any, arguments: Env) -> Any:
        return callee


class Fail(Link):
    """Panics with an error of `Errors.Common` whose first field is the callee."""

    def __init__(self, site: Site, error: str, *details: object) -> None:
        self.arguments = _all(site, UNUSED)
        self.place = site.place
        self.error = error
        self.details = details

    def call(self, callee: Any, arguments: Env) -> Any:
        raise self.panic(callee)

    @boundary
    def panic(self, callee: Any) -> Panic:
        return self.place.panic(self.error, callee, *self.details)


class NotInvokable(Fail):
    """Arguments are applied to what is no function. If one has a name, that is the likely mistake."""

    def __init__(self, site: Site) -> None:
        super().__init__(site, "Not_Invokable")
        self.named = next((argument.name for argument in site.arguments if argument.name), None)

    @boundary
    def panic(self, callee: Any) -> Panic:
        panic = super().panic(callee)
        if self.named:
            panic.hint = f"No parameter was left for the argument named `{self.named}`."
        return panic


class Refuse(Fail):
    """The error's fields do not include the callee."""

    @boundary
    def panic(self, callee: Any) -> Panic:
        return self.place.panic(self.error, *self.details)


def refuse_private(site: Site, definition: Any, home: Module, name: str) -> Link | None:
    """Base may call anything, since it reaches a private function only by being handed it."""
    if not site.is_written or not getattr(definition, "private", False):
        return None
    projects = [site.place.world.modules.project(module.qualified_name) for module in (site.place.module, home)]
    caller, owner = [project and project[0] for project in projects]
    if caller in (owner, "Standard.Base"):
        return None
    return Refuse(site, "Private_Access", caller, owner, name.rpartition(".")[2])


def _names(site: Site) -> tuple[str | None, ...]:
    return tuple([argument.name for argument in site.arguments])
