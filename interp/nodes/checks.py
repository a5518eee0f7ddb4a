"""Checked ascriptions, and the defaults and checks of parameters."""

from __future__ import annotations

from interp.framework.directives import PROFILING, apart, boundary, usual
from interp.framework.nodes import InlineCache, Node, Uninitialized
from interp.framework.records import fields_of
from interp.framework.tuples import replaced
from interp.ir import tree
from interp.nodes.basics import Env
from interp.nodes.sites import value_site
from interp.values.errors import DataflowError, Panic, Warned, with_warnings
from interp.values.functions import MISSING, Autoscoped, Callable, TailCall
from interp.values.types import Hole, MultiValue, Type

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections import abc
    from typing import Any

    from interp.nodes.sites import Place


class Check(Node, final=True):
    """Gives the value, or what it converts to. `subject` names it in the message of a `Type_Error`."""

    def __init__(self, place: Place, check: tree.Check, subject: str) -> None:
        self.place = place
        self.check = check
        self.subject = subject
        self.remedies = InlineCache(self._remedy)

    def apply(self, value: Any) -> Any:
        remedy = self.remedies[type(value)]
        if remedy is None:
            return value
        return remedy.apply(value)

    @boundary
    def accepts(self, cls: type) -> bool:
        return not isinstance(self._remedy(cls), Mismatch)

    @boundary
    def _remedy(self, cls: Any) -> Any:
        world = self.place.world
        if cls is DataflowError or cls is Hole or issubclass(cls, TailCall):
            return None
        if cls is Warned:
            return CheckUnwarned(Check(self.place, self.check, self.subject))
        alternatives = list(_alternatives(self.check))
        named = [world.resolve(item.type) for item in alternatives if isinstance(item, tree.IsType)]
        types = [member for member in named if isinstance(member, Type)]
        if issubclass(cls, Autoscoped) and types:
            for member in types:
                if cls.name in member.constructors or (member.name == cls.name and not member.constructors):
                    return Build(self, member, cls)
            if not any(world.is_instance(cls, member) for member in types):
                return Mismatch(self, f"Cannot find constructor ..{cls.name} among {{exp}}")
        if issubclass(cls, MultiValue):
            from interp.nodes.intersections import Extract

            for member in types:
                for index, held in enumerate(cls.types):
                    if member in world.ancestry(held):
                        return Extract(index)
        if any(world.is_instance(cls, member) for member in types):
            return None
        for item in alternatives:
            if isinstance(item, tree.AllOf):
                from interp.nodes.intersections import Intersect

                parts = tuple([Check(self.place, member, self.subject) for member in item.members])
                if all(part.accepts(cls) for part in parts):
                    return Intersect(self.place, parts)
            elif (member := world.resolve(item.type)) in types and self._converts(cls, member):
                return ConvertTo(self.place, member)
        return Mismatch(self, f"expected {self.subject} to be {{exp}}, but got {{got}}")

    def _converts(self, cls: type, target: Type) -> bool:
        """A conversion's own result is not converted: one that returned its argument would recur for ever."""
        conversion = self.place.world.find_conversion(cls, target, self.place.module)
        is_own_result = self.subject == result_of("from") and conversion is getattr(self.place.root, "code", None)
        return conversion is not None and not is_own_result


def result_of(function: str) -> str:
    """The subject of a function's `-> T`."""
    return f"the result of `{function}`"


def _alternatives(check: tree.Check) -> abc.Iterator[Any]:
    """The members of a union: each an `IsType` or an `AllOf`."""
    if isinstance(check, tree.AnyOf):
        for member in check.members:
            yield from _alternatives(member)
    else:
        yield check


def _describe(check: Any) -> str:
    if isinstance(check, tree.IsType):
        return getattr(check.type, "name", None) or check.type.module.rpartition(".")[2]  # type: ignore[attr-defined]
    if isinstance(check, tree.AnyOf):
        return " | ".join(map(_describe, check.members))
    return " & ".join([f"({_describe(m)})" if isinstance(m, tree.AnyOf) else _describe(m) for m in check.members])


class CheckUnwarned(Node):
    def __init__(self, inner: Check) -> None:
        self.inner = inner

    def apply(self, value: Any) -> Any:
        return with_warnings(self.inner.apply(value.value), value.warnings)


class ConvertTo(Node):
    def __init__(self, place: Place, target: Type) -> None:
        self.target = target
        self.site = value_site(place, (None,), method="from")

    def apply(self, value: Any) -> Any:
        return self.site.execute((value, self.target))


class Build(Node):
    """Turns `..Name` into what it names."""

    def __init__(self, check: Check, owner: Type, cls: Any) -> None:
        self.owner = check.place.world.value_of(owner)
        self.cls = cls
        self.incomplete = Mismatch(check, f"Expected `..{cls.name}` to be {{exp}}, but got {{got}}")
        self.site = None
        if owner.constructors:
            self.site = value_site(check.place, cls.argument_names, method=cls.name, suspended=True)

    def apply(self, value: Any) -> Any:
        if self.site is None:
            return self.owner
        built = self.site.execute(fields_of(self.cls, value) + (self.owner,))
        return self.incomplete.apply(built) if isinstance(built, Callable) else built


class Mismatch(Node):
    def __init__(self, check: Check, comment: str) -> None:
        self.check = check
        self.comment = comment

    def apply(self, value: Any) -> Any:
        raise self._panic(value)

    @boundary
    def _panic(self, value: Any) -> Panic:
        place, check = self.check.place, self.check.check
        expected = place.world.resolve(check.type) if isinstance(check, tree.IsType) else _describe(check)
        return place.panic("Type_Error", expected, value, self.comment)


class Ascribed(Node):
    check: Check

    def __init__(self, value: Any, check: Check) -> None:
        self.value = value
        self.check = check

    def execute(self, env: Env) -> Any:
        return self.check.apply(self.value.execute(env))


class Step(Node):
    """What is done to one parameter before a function's body runs."""

    index: int

    def extend(self, env: Env) -> Env:
        raise NotImplementedError

    def may_change(self, value: Any) -> bool:
        return True


class FillDefault(Step, final=True):
    def __init__(self, index: int, build: abc.Callable[[], Any]) -> None:
        self.index = index
        self.default: Any = Uninitialized(self, "default", build)

    def extend(self, env: Env) -> Env:
        if env[self.index] is MISSING:
            return replaced(env, self.index, self.default.execute(env))
        return env

    @usual
    def may_change(self, value: Any) -> bool:
        return value is MISSING


class CheckParameter(Step, final=True):
    check: Check

    def __init__(self, index: int, check: Check) -> None:
        self.index = index
        self.check = check

    def extend(self, env: Env) -> Env:
        remedy = self.check.remedies[type(env[self.index])]
        return env if remedy is None else replaced(env, self.index, remedy.apply(env[self.index]))

    @usual
    def may_change(self, value: Any) -> bool:
        return self.check.remedies[type(value)] is not None


class Rebind(Step):
    """Replaces a parameter with the value of a node."""

    def __init__(self, index: int, value: Any) -> None:
        self.index = index
        self.value = value

    def extend(self, env: Env) -> Env:
        return replaced(env, self.index, self.value.execute(env))


class Prepared(Node):
    """Takes the steps in the caller's tree, for code that has no tree of its own."""

    steps: tuple[Step, ...]

    def __init__(self, steps: tuple[Step, ...], inner: Any) -> None:
        self.steps = steps
        self.inner = inner

    def call(self, arguments: Env) -> Any:
        if PROFILING:  # the base tier has the arguments in registers until it changes one
            for step in self.steps:
                if step.may_change(arguments[step.index]):
                    return self._call_after_steps(arguments)
            return self.inner.call(arguments)
        return self._call_after_steps(arguments)

    @apart
    def _call_after_steps(self, arguments: Env) -> Any:
        for step in self.steps:
            arguments = step.extend(arguments)
        return self.inner.call(arguments)
