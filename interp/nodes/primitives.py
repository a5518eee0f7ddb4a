"""How builtins are declared, and the nodes that call them.

`@Builtin_Method "meta.identity.type_of"` binds `type_of` of `interp.builtins.meta.identity`, which is imported
only then. The function takes the method's arguments (without the implied `self` of a static method), and its
annotations say what the call site must check:

| Annotation | The function gets |
|---|---|
| classes, such as `int | float` | one of those; anything else is a `Type_Error`; a rope is flattened for `str` |
| `object` | any value; a specializing builtin gets a rope flattened, unless it says `object | Rope` |
| `Raw` | any value, even an error or one with warnings |
| `Suspended` | a thunk, for a `~` parameter |

Except for `Raw` and `Suspended`, an error argument is returned and warnings move to the result.

Before those it may take parameters that each call site supplies: the `World`, its `Place`, a `BranchProfile`
or `ConditionProfile`, or a subclass of `Helper`. A builtin with a helper that calls guest code gets a root,
cloned for each site. Any other runs as a node in its caller's tree.

A builtin marked `@inline` is compiled with its caller. Without the mark it is a boundary call. One whose loop
is as long as an argument says so with `@bulk`, and then runs as machine code even in a program's first calls.
"""

from __future__ import annotations

import sys

from interp.framework.calls import DirectCall, RootNode, run_machine_code
from interp.framework.directives import INTERPRETING, Stable, boundary, deoptimize
from interp.framework.nodes import BranchProfile, ConditionProfile, InlineCache, Node, Uninitialized
from interp.framework.tuples import unpacked
from interp.nodes import rare
from interp.nodes.basics import Env
from interp.nodes.code import Code, prepared
from interp.nodes.sites import FORCE, Place, value_site
from interp.nodes.world import World
from interp.pauses import keeping_all
from interp.values.errors import DataflowError, Warned
from interp.values.text import Rope
from interp.values.types import MultiValue

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    from interp.framework.engine import Engine
    from interp.ir import tree

    F = TypeVar("F", bound=Callable[..., Any])
    Raw = Any
    Suspended = Any
else:
    Raw = Suspended = "unchecked"


def builtin(function: F) -> F:
    function.__dict__["builtin"] = True
    return function


def specializing(function: F) -> F:
    """A builtin given the *classes* of its checked arguments, once per site and combination of them.

    It returns the function to call with the arguments themselves. For a `Raw` or `Suspended` one it gets None.
    """
    function.__dict__["specializes"] = True
    return builtin(function)


def bulk(parameter: str) -> Callable[[F], F]:
    """Says that a builtin's work grows with one parameter: an integer, a text, or anything that has a `length`."""

    def mark(function: F) -> F:
        function.__dict__["work_at"] = function.__code__.co_varnames.index(parameter) - function.__code__.co_argcount
        return function

    return mark


class Helper(Node, mixin=True):
    """Something of which each call site of a builtin has its own."""

    calls_guest_code = False

    def __init__(self, place: Place) -> None:
        self.place = place


class Caller(Helper):
    """Calls Enso functions, always with the same number of arguments. Subclasses vary the class attributes."""

    calls_guest_code = True
    method: str | None = None
    """If set, the callee is a receiver, and this is the method to call."""
    suspended = False
    """The arguments are thunks."""
    tail = False
    """The builtin returns the result untouched, so a tail call may pass through."""
    site: Any = None

    def call(self, callee: Any, arguments: Env) -> Any:
        if self.site is None:
            deoptimize()
            self.site_for(len(arguments))
        return self.site.execute(arguments + (callee,))

    @boundary
    def site_for(self, count: int) -> Any:
        if self.site is None:
            names = (None,) * count
            self.site = value_site(self.place, names, method=self.method, suspended=self.suspended, tail=self.tail)
        return self.site


class Forcer(Caller):
    method = FORCE

    def force(self, thunk: Any) -> Any:
        return self.call(thunk, ())


class TailForcer(Forcer):
    tail = True


class Outlined(Helper):
    """A function that is compiled once, on its own, rather than with each caller.

    A subclass defines `execute(self, arguments)`. One instance of it, the body, serves the whole world; it may
    make helpers in `prepare`, which lets it call itself.
    """

    def __init__(self, place: Place) -> None:
        super().__init__(place)
        root = place.world.shared(type(self), lambda: _OutlinedRoot(place.world, type(self)))
        self.call_node = DirectCall(place.root, None, root.target)

    def call(self, arguments: Env) -> Any:
        return self.call_node.call(arguments)

    @boundary
    def prepare(self) -> None:
        """Runs on the body, before its first call."""

    def execute(self, arguments: Env) -> Any:
        raise NotImplementedError


class _OutlinedRoot(RootNode):
    is_builtin = True
    may_inline = False

    def __init__(self, world: World, cls: type[Outlined]) -> None:
        super().__init__(world.engine, cls.__name__, None)
        self.function = cls.__new__(cls)
        self.function.place = world.host.within(self)
        self.body = Uninitialized(self, "body", self._prepared)

    @boundary
    def _prepared(self) -> Outlined:
        self.function.prepare()
        return self.function

    def execute(self, arguments: Env) -> Any:
        return self.body.execute(arguments)


class _Shared(Outlined):
    build: Any

    @boundary
    def prepare(self) -> None:
        self.function = type(self).build(self.place)

    def execute(self, arguments: tuple[Any, ...]) -> Any:
        if INTERPRETING:
            return spreader(0, 0, len(arguments))(self.function, (), arguments)
        return self.function(*arguments)


def outlined(place: Place, name: str, key: tuple[Any, ...], build: Callable[[Place], Any]) -> Outlined:
    """A call of the function that `build` gives, which the world has once for each name and key."""
    return place.world.shared((name, *key), lambda: type(name, (_Shared,), {"build": build}))(place)


class BuiltinCode(Code):
    is_builtin = True

    def __init__(self, place: Place, name: str, function: tree.Lambda, is_static: bool) -> None:
        super().__init__(name, place.module, function.parameters, place.location)
        self.function = find_builtin(place.world, function.body.key)  # type: ignore[attr-defined]
        declared = getattr(self.function, "__wrapped__", self.function)
        code, scope = declared.__code__, declared.__globals__
        annotations = [self.function.__annotations__[name] for name in code.co_varnames[: code.co_argcount]]
        wanted = [scope.get(annotation) or _evaluated(annotation, scope) for annotation in annotations]
        self.skipped = int(is_static)
        supplied = len(wanted) - len(self.parameters) + self.skipped
        self.supplied: list[Any] = wanted[:supplied]
        self.accepted: list[Any] = [Raw] * self.skipped + wanted[supplied:]
        self.has_root = any(getattr(helper, "calls_guest_code", False) for helper in self.supplied)
        self.may_return_tail_call = any(getattr(helper, "tail", False) for helper in self.supplied)

    def call_node(self, place: Place, receiver: type | None = None) -> Any:
        if not self.has_root:
            return prepared(self, place, self.checks(place, receiver))
        world = place.world
        if world.engine.options.clone_builtins:
            world.engine.stats["clones"] += 1
            root = BuiltinRoot(self, place, place.root)
        else:
            root = world.shared(self, lambda: BuiltinRoot(self, Place(world, self.module, world.host.root), None))
        return prepared(self, place, DirectCall(place.root, place.location, root.target))

    def checks(self, place: Place, receiver: type | None) -> Any:
        use = Use(self, place)
        return use.after(()) if receiver is None or self.accepted[0] is Raw else use.route((), receiver)


def _evaluated(annotation: str, scope: dict[str, Any]) -> Any:
    """Nearly all are names or unions of names, for which `eval` would take most of the time of finding a builtin."""
    first, _, rest = annotation.partition(" | ")
    named = scope.get(first) or scope["__builtins__"].get(first)
    if named is None:
        return eval(annotation, scope)
    return named | _evaluated(rest, scope) if rest else named


def find_builtin(world: World, key: str) -> Any:
    module, _, name = f"interp.builtins.{key}".rpartition(".")
    try:
        if module in sys.modules:
            __import__(module)  # another thread may be in the middle of it
        else:
            keeping_all(__import__, module)
    except ModuleNotFoundError as error:
        if not module.startswith(error.name or "?"):
            raise
    function = getattr(sys.modules.get(module), name, None)
    if not getattr(function, "builtin", False):
        raise world.panic("Errors.Common.Compile_Error.Error", f"There is no builtin named {key}")
    return function


class BuiltinRoot(RootNode):
    is_builtin = True

    def __init__(self, code: BuiltinCode, place: Place, owner: RootNode | None) -> None:
        super().__init__(place.world.engine, code.name, None, owner)
        self.checks = code.checks(place.within(self), None)

    def execute(self, arguments: Env) -> Any:
        return self.checks.call(unpacked(arguments))


class Use(Stable):
    """One site's use of a builtin. It grows a tree of checks, one level for each argument."""

    def __init__(self, code: BuiltinCode, place: Place) -> None:
        self.code = code
        self.place = place
        self.supplied = tuple([self._supply(wanted) for wanted in code.supplied])
        self.specializes = hasattr(code.function, "specializes")
        self.leaf = None if self.specializes else self._run(code.function, self.supplied)

    def _supply(self, wanted: Any) -> Any:
        if wanted is World or wanted is Place:
            return self.place.world if wanted is World else self.place
        return wanted() if wanted is BranchProfile or wanted is ConditionProfile else wanted(self.place)

    def _run(self, function: Callable[..., Any], supplied: Env) -> Run:
        code = self.code
        if hasattr(function, "work_at"):
            return RunBulk(function, supplied, code.skipped, self.place.world.engine)
        if all(wanted is BranchProfile or wanted is ConditionProfile for wanted in code.supplied):
            return Run(function, supplied, code.skipped)
        return RunReentrant(function, supplied, code.skipped, len(code.parameters))

    def after(self, classes: tuple[type | None, ...]) -> Any:
        """The node that goes on once the first arguments are known to have these classes."""
        if len(classes) == len(self.code.accepted):
            return self.leaf or self._run(self.code.function(*self.supplied, *classes[self.code.skipped :]), ())
        accepted = self.code.accepted[len(classes)]
        if accepted is Raw:
            return self.after((*classes, None))
        return Screen(self, classes) if accepted is object and not self.specializes else Switch(self, classes)

    def route(self, classes: tuple[type | None, ...], cls: type) -> Any:
        accepted = self.code.accepted[len(classes)]
        if cls is DataflowError:
            return rare.ReturnArgument(len(classes))
        if cls is Warned:
            return rare.StripWarnings(len(classes), self.after(classes))
        if issubclass(cls, MultiValue) and (member := self._member(cls, accepted)) is not None:
            return rare.TakeMember(len(classes), member, Switch(self, classes))
        if cls is Rope and issubclass(str, accepted) and Rope not in getattr(accepted, "__args__", ()):
            return rare.FlattenRope(len(classes), self.after((*classes, str)))
        if issubclass(cls, accepted) and (
            cls is not bool or {bool, object} & {*getattr(accepted, "__args__", [accepted])}
        ):
            return self.after((*classes, cls))
        reject = rare.Reject(self, len(classes))
        if len(classes) == 1 and (name := self.code.operator()) is not None:
            from interp.nodes.mirroring import Mirror

            return Mirror(self.place, name, cls, reject.call)
        return reject

    def _member(self, cls: Any, accepted: Any) -> int | None:
        """Which member of a multi-value the builtin gets."""
        if issubclass(object, accepted):
            return 0 if self.specializes else None
        wanted = [
            kin for option in getattr(accepted, "__args__", (accepted,)) for kin in self.place.world.types_of(option)
        ]
        return next((index for index, member in enumerate(cls.types) if member in wanted), None)


class Run(Node):
    supplied: tuple[Any, ...]
    skipped: int

    def __init__(self, function: Callable[..., Any], supplied: Env, skipped: int) -> None:
        self.function = function
        self.supplied = supplied
        self.skipped = skipped

    def call(self, arguments: Env) -> Any:
        return self.function(*(unpacked(self.supplied) + arguments[self.skipped :]))


class RunReentrant(Run):
    """For a builtin that could call guest code. CPython makes a `*` call on the C stack, which recursion exhausts."""

    def __init__(self, function: Callable[..., Any], supplied: Env, skipped: int, count: int) -> None:
        super().__init__(function, supplied, skipped)
        self.spread = spreader(len(supplied), skipped, count)

    def call(self, arguments: Env) -> Any:
        if INTERPRETING:
            return self.spread(self.function, self.supplied, arguments)
        return self.function(*(unpacked(self.supplied) + arguments[self.skipped :]))


class RunBulk(Run):
    """Counts a long input as many calls, so that Python hands the builtin to the base tier. It calls no guest code."""

    def __init__(self, function: Callable[..., Any], supplied: Env, skipped: int, engine: Engine) -> None:
        super().__init__(function, supplied, skipped)
        self.engine = engine
        self.run_at_once = Run(function, supplied, skipped).call

    def call(self, arguments: Env) -> Any:
        if INTERPRETING:
            work = arguments[self.function.work_at]  # type: ignore[attr-defined]
            size = work if type(work) is int else len(work) if type(work) is str else work.length
            if size > _SHORT_BULK and (base := self.engine.base_tier(0, min(size, _LONG_BULK))) is not None:
                return run_machine_code(base, None, (self.run_at_once, arguments))
        return Run.call(self, arguments)


_SHORT_BULK, _LONG_BULK = 256, 1 << 20
"""Shorter inputs stay in Python. Longer ones count no more, so that one call cannot make an empty cache be filled."""

_spreaders: dict[tuple[int, int, int], Any] = {}


def spreader(supplied: int, skipped: int, count: int) -> Any:
    """Gives a function that calls `f(*s, *a[skipped:])` without using the C stack."""
    if (supplied, skipped, count) not in _spreaders:
        items = [f"s[{at}]" for at in range(supplied)] + [f"a[{at}]" for at in range(skipped, count)]
        _spreaders[supplied, skipped, count] = eval(f"lambda f, s, a: f({', '.join(items)})")
    return _spreaders[supplied, skipped, count]


class Switch(Node):
    """Goes on by the class of one argument."""

    index: int

    def __init__(self, use: Use, classes: tuple[type | None, ...]) -> None:
        self.use = use
        self.classes = classes
        self.index = len(classes)
        self.routes = InlineCache(self._route)

    def call(self, arguments: Env) -> Any:
        return self.routes[type(arguments[self.index])].call(arguments)

    @boundary
    def _route(self, cls: type) -> Any:
        if self.routes:
            self.use.place.root.report_polymorphism()
        return self.use.route(self.classes, cls)


class Screen(Switch):
    """For an argument of any class: looks only for errors and warnings, so that no mixture slows it."""

    def __init__(self, use: Use, classes: tuple[type | None, ...]) -> None:
        super().__init__(use, classes)
        self.usual = use.after((*classes, None))

    def call(self, arguments: Env) -> Any:
        value = arguments[self.index]
        if type(value) is DataflowError:
            return self.routes[DataflowError].call(arguments)
        if type(value) is Warned:
            return self.routes[Warned].call(arguments)
        return self.usual.call(arguments)
