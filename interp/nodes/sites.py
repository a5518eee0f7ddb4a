"""Call sites. One kind of node serves method calls, applications and the forcing of thunks.

A site caches a `Link` for each class of callee. The link says which arguments to evaluate in place and
which to suspend, since in Enso the callee decides, and then makes the call.
"""

from __future__ import annotations

from interp.framework.calls import CallTarget, DirectCall, RootNode, Signature
from interp.framework.directives import PROFILING, Stable, apart, boundary, deoptimize, inline, known
from interp.framework.loops import DUE, Loop
from interp.framework.nodes import BranchProfile, InlineCache, Node
from interp.framework.records import fields_of
from interp.framework.sharing import hand_over, private_skeleton, taken
from interp.nodes import rare
from interp.nodes.basics import Env, Leaf, MakeReady, ReadLocal, Values, operand, slot_of, values_of
from interp.values.errors import DataflowError, Located
from interp.values.functions import Held, TailCall
from interp.values.types import Atom

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from interp.framework.calls import Location
    from interp.nodes.world import World
    from interp.values.errors import Panic
    from interp.values.types import Module

FORCE = "<force>"
"""In place of a method's name, for a site that forces a thunk."""

STRICT, SUSPENDED, UNUSED = range(3)


class Place(Stable):
    """Where a node is: what it sees, which root it belongs to, and what stack traces say of it."""

    def __init__(self, world: World, module: Module, root: RootNode, location: Location | None = None) -> None:
        self.world = world
        self.module = self.written_in = module
        self.root = root
        self.location = location

    def within(self, root: RootNode) -> Place:
        return Place(self.world, self.module, root, root.location)

    def seen_from(self, module: Module) -> Place:
        place = Place(self.world, module, self.root, self.location)
        place.written_in = self.written_in
        return place

    def locator(self) -> Locator | None:
        """None unless this place is in the user's code."""
        return None if self.location is None or self.written_in.is_library else Locator(self)

    def panic(self, error: str, *fields: Any) -> Panic:
        """A panic with an error of `Errors.Common`, whose trace starts here."""
        panic = self.world.panic(f"Errors.Common.{error}.Error", *fields)
        panic.origin = (self,)
        return panic


class Locator(Node, final=True):
    """Tells an error that comes out of the library where the user's code called it. No stack is walked."""

    def __init__(self, place: Place) -> None:
        self.place = place
        self.saw_error = BranchProfile()
        self.saw_new_error = BranchProfile()

    @apart
    def locate(self, error: DataflowError) -> DataflowError:
        self.saw_error.enter()
        if type(error.origin) is Located:
            return error
        self.saw_new_error.enter()
        return DataflowError(error.payload, Located(error.origin, self.place))


class Argument:
    """An argument at a site. Each of its two forms is built when a callee first asks for it."""

    __slots__ = ("_builder", "_given", "_strict", "_suspended", "name")

    def __init__(self, name: str | None, builder: Any, given: object) -> None:
        """The builder's methods `build` and `suspend` make the forms out of `given`."""
        self.name = name
        self._builder = builder
        self._given = given
        self._strict = self._suspended = None

    def node(self, mode: int) -> Any:
        if mode == STRICT:
            self._strict = self._strict or self._builder.build(self._given)
            return self._strict
        self._suspended = self._suspended or self._builder.suspend(self._given)
        return self._suspended


class Link(Node):
    """What one site does with one class of callee."""

    arguments: Values
    count: int
    first_slot: int
    first_node: Leaf | Any
    later_nodes: tuple[Leaf | Any, ...]
    """What `arguments` holds, where the lower tiers reach it with the fewest loads."""
    may_return_tail_call: bool
    code: Any = None
    loops: bool
    locator: Locator | None = None
    signature: Signature | None = None
    """At a generic site, where the top tier reads what kind of result to expect."""

    def call(self, callee: Any, arguments: Env) -> Any:
        raise NotImplementedError

    @boundary
    def start_looping(self) -> bool:
        self.loops = True
        return True


class Site(Node, final=True):
    """`tail` lets a `TailCall` be returned; `marked` makes one, as `@Tail_Call` asks; `hold` is `...`."""

    callee: Leaf | Any
    callee_slot: int
    links: InlineCache[Link]  # type: ignore[type-arg]
    first_class: Any
    first_link: Link
    """The first entry of `links`, for the lower tiers."""
    trampoline: Trampoline | None
    marked: bool
    link_for: Callable[[Site, type], Link] | None
    """Takes the place of ordinary dispatch."""
    is_written: bool
    """The call is in the program's text, and so is subject to `private`."""

    def __init__(
        self,
        place: Place,
        callee: Any,
        method: str | None,
        arguments: tuple[Argument, ...] = (),
        *,
        tail: bool = False,
        marked: bool = False,
        hold: bool = False,
    ) -> None:
        self.place = place
        self.callee = callee
        self.callee_slot = slot_of(callee)
        self.method = method
        self.arguments = arguments
        self.tail = tail
        self.marked = marked
        self.hold = hold
        self.links = InlineCache(self._link)
        self.plans: dict[tuple[int, ...], Values] = {}
        self.link_for = self.trampoline = self.first_class = None
        self.generic: Any = None
        self.held_site: Any = None
        place.root.size += 1

    def execute(self, env: Env) -> Any:
        if PROFILING:
            callee = operand(self.callee_slot, self.callee, env)
            link = self.first_link if type(callee) is self.first_class else self.links[type(callee)]
        else:
            callee = self.callee.execute(env)
            link = self.links[type(callee)]
        if PROFILING or known(link):
            result = link.call(callee, _values_for(link, env) if PROFILING else link.arguments.execute(env))
            if PROFILING:
                if link.signature is not None:
                    link.signature.note_result(result)
            if link.locator is not None and type(result) is DataflowError:
                return link.locator.locate(result)
            if not link.may_return_tail_call:
                return result
        else:
            result = self.generic.call(callee, env)
        if type(result) is Held:
            return self.run_held(result)
        if PROFILING:
            if not isinstance(result, TailCall):
                return result
        if self.marked or not isinstance(result, TailCall):
            return result
        if self.trampoline is None:
            deoptimize()
            self.own_trampoline()
        trampoline: Any = self.trampoline
        if trampoline.steps[type(result)] is None:
            return result
        if PROFILING:
            if not link.loops and link.code is result.callee:
                link.start_looping()
        request = hand_over(result)  # walking a lazy stream must let go of its head
        callee = result = None
        return trampoline.finish(request)

    @apart
    def run_held(self, held: Held) -> Any:
        """If a call returns a function whose remaining parameters all have defaults, that is called too."""
        if self.hold or self.method is FORCE:
            return held
        if self.held_site is None:
            deoptimize()
            self.held_site = value_site(self.place, ())
        return self.held_site.execute((held.function,))

    @boundary
    def own_trampoline(self) -> Trampoline:
        self.trampoline = self.trampoline or Trampoline(self)
        return self.trampoline

    @boundary
    def source_location(self) -> Location | None:
        return self.place.location

    @boundary
    def plan(self, modes: tuple[int, ...]) -> Values:
        """Evaluates the arguments in these modes. Links that agree share it, so it is compiled once."""
        if modes not in self.plans:
            used = [self.arguments[at].node(mode) for at, mode in enumerate(modes) if mode != UNUSED]
            self.plans[modes] = Values(tuple(used))
        return self.plans[modes]

    @boundary
    def _link(self, cls: type) -> Link:
        link = (self.link_for or self.place.world.link_for)(self, cls)
        # Splitting cannot separate the constructors of one type, so only other mixtures count as pollution.
        if self.links and any(_kinship(other) is not _kinship(cls) for other in self.links):
            self.place.root.report_polymorphism()
        if self.generic is not None or len(self.links) >= self.links.limit:
            self.become_generic([link] if self.generic is not None else [link, *self.links.values()])
        return adopted(self, cls, link)

    @boundary
    def become_generic(self, links: list[Link]) -> Any:
        self.generic = self.generic or rare.GenericCall(self)
        self.generic.take_in(links)
        return self.generic


def adopted(site: Site, cls: type, link: Link) -> Link:
    """Puts a new link in the site's cache. What this assigns is assigned once, so stencils need not count it."""
    nodes = link.arguments.nodes
    link.count, link.first_node, link.later_nodes = len(nodes), nodes[0] if nodes else None, nodes[1:]
    link.first_slot = slot_of(link.first_node)
    link = site.links.setdefault(cls, link)
    if site.first_class is None:
        site.first_link, site.first_class = link, cls
    return link


@inline
def _values_for(link: Link, env: Env) -> Env:
    if link.count == 0:
        return ()
    first = operand(link.first_slot, link.first_node, env)
    return (first,) if link.count == 1 else (first,) + values_of(link.later_nodes, env)


def _kinship(cls: Any) -> object:
    return cls.constructor.type if issubclass(cls, Atom) else cls


class Trampoline(Loop, final=True):
    """Runs tail calls until one gives a value.

    At a site that is itself in tail position it runs only calls of that site's own callee, and leaves the
    rest to a site further up: so a function's loop stays inside that function, and the stack still never grows.
    """

    steps: InlineCache[Resume | None]  # type: ignore[type-arg]
    locator: Locator | None

    def __init__(self, site: Site) -> None:
        super().__init__(site.place.root, site.place.location)
        self.site = site
        self.locator = site.place.locator()
        self.steps = InlineCache(self._step_for, limit=32)
        self.call_nodes: dict[Any, DirectCall] = {}
        self.looks = 0
        self.owns_stream = False

    @apart
    def finish(self, request: Any) -> Any:
        state = (taken(request),)
        while True:
            again, state = self.turn(state)
            if not again:
                result = state[0]
                if self.locator is not None and type(result) is DataflowError:
                    return self.locator.locate(result)
                return self.site.run_held(result) if type(result) is Held else result

    @boundary
    def compiled_for(self, state: Env) -> CallTarget | None:
        if not self.owns_stream:
            self.looks += 1
            if self.looks & (self.looks - 1) == 0:
                self._look_for_stream(state[0])
        # Self-recursion is compiled as a loop anyway, but its caller keeps the first arguments alive.
        if not self.owns_stream and len(self.call_nodes) == 1 and type(state[0]) in self.steps:
            self.heat = 0 if self.root.engine.is_eager else -self.root.engine.hot_after
            return None
        return super().compiled_for(state)

    @boundary
    def _look_for_stream(self, request: TailCall) -> None:
        if private_skeleton(request) is not None:
            self.owns_stream = True
            if any(type(node) is DirectCall and node.target.compiled for node in self.call_nodes.values()):
                self.heat = DUE  # it will see few of the callee's turns

    @boundary
    def skeletons_of(self, state: Env) -> tuple[Any, ...]:
        """A tail call is run only once, so the loop may copy any records that nothing else refers to."""
        return (private_skeleton(state[0]) if self.owns_stream else None,)

    def step(self, state: Env) -> tuple[bool, Env]:
        request = state[0]
        result = self.steps[type(request)].call(request)
        if isinstance(result, TailCall) and self.steps[type(result)] is not None:
            return True, (result,)
        return False, (result,)

    @boundary
    def _step_for(self, cls: Any) -> Resume | None:
        code = cls.callee
        if self.site.tail and not any(link.code is code for link in self.site.links.values()):
            return None
        if code not in self.call_nodes:
            self.call_nodes[code] = code.call_node(self.site.place)
        return Resume(cls, self.call_nodes[code])


class Resume(Node, final=True):
    def __init__(self, cls: Any, call_node: DirectCall) -> None:
        self.cls = cls
        self.call_node = call_node

    def call(self, request: TailCall) -> Any:
        return self.call_node.call(fields_of(self.cls, request))


class _Frame:
    """Builds arguments that are in the frame already, as values or else as thunks."""

    def __init__(self, place: Place, has_thunks: bool) -> None:
        self.place = place
        self.has_thunks = has_thunks

    def build(self, index: int) -> Any:
        return Site(self.place, ReadLocal(index), FORCE) if self.has_thunks else ReadLocal(index)

    def suspend(self, index: int) -> Any:
        return ReadLocal(index) if self.has_thunks else MakeReady(ReadLocal(index))


def value_site(
    place: Place,
    names: tuple[str | None, ...],
    *,
    method: str | None = None,
    suspended: bool = False,
    **flags: bool,
) -> Site:
    """A site whose frame is its arguments, already computed or else all thunks, and then its callee."""
    frame = _Frame(place, suspended)
    arguments = tuple([Argument(name, frame, index) for index, name in enumerate(names)])
    return Site(place, ReadLocal(len(names)), method, arguments, **flags)
