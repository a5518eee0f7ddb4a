"""Checked ascriptions, and the defaults and checks of parameters."""

from __future__ import annotations

from interp.framework.directives import boundary
from interp.framework.nodes import InlineCache, Node, Uninitialized
from interp.ir import tree
from interp.nodes.sites import value_site
from interp.values.errors import DataflowError, Panic, Warned, with_warnings
from interp.values.functions import MISSING, Autoscoped, Callable, TailCall
from interp.values.types import Type

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections import abc
    from typing import Any

    from interp.nodes.basics import Env
    from interp.nodes.sites import Place


class Check(Node):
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
    def _remedy(self, cls: Any) -> Any:
        world = self.place.world
        if cls is DataflowError or issubclass(cls, TailCall):
            return None
        if cls is Warned:
            return CheckUnwarned(Check(self.place, self.check, self.subject))
        members = [world.resolve(reference) for reference in _alternatives(self.check)]
        types = [member for member in members if isinstance(member, Type)]
        if issubclass(cls, Autoscoped):
            for member in types:
                if cls.name in member.constructors or (member.name == cls.name and not member.constructors):
                    return Build(self, member, cls)
            return Mismatch(self, f"Cannot find constructor ..{cls.name} among {{exp}}")
        if any(world.is_instance(cls, member) for member in types):
            return None
        for member in types:
            if world.find_conversion(cls, member, self.place.module) is not None:
                return ConvertTo(self.place, member)
        return Mismatch(self, f"expected {self.subject} to be {{exp}}, but got {{got}}")


def _alternatives(check: tree.Check) -> abc.Iterator[tree.Global]:
    if isinstance(check, tree.IsType):
        yield check.type
    else:
        for member in check.members:  # type: ignore[attr-defined]
            yield from _alternatives(member)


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
        self.read = cls.fields
        self.incomplete = Mismatch(check, f"expected {check.subject} to be {{exp}}, but got {{got}}")
        self.site = None
        if owner.constructors:
            self.site = value_site(check.place, cls.argument_names, method=cls.name, suspended=True)

    def apply(self, value: Any) -> Any:
        if self.site is None:
            return self.owner
        built = self.site.execute(self.read(value) + (self.owner,))
        return self.incomplete.apply(built) if isinstance(built, Callable) else built


class Mismatch(Node):
    def __init__(self, check: Check, comment: str) -> None:
        self.check = check
        self.comment = comment

    def apply(self, value: Any) -> Any:
        raise Panic(self._payload(value))

    @boundary
    def _payload(self, value: Any) -> Any:
        world = self.check.place.world
        members = [world.resolve(reference) for reference in _alternatives(self.check.check)]
        expected = members[0] if len(members) == 1 else " | ".join(member.name for member in members)
        return world.atom("Errors.Common.Type_Error.Error", expected, value, self.comment)


class Ascribed(Node):
    def __init__(self, value: Any, check: Check) -> None:
        self.value = value
        self.check = check

    def execute(self, env: Env) -> Any:
        return self.check.apply(self.value.execute(env))


class FillDefault(Node):
    def __init__(self, index: int, build: abc.Callable[[], Any]) -> None:
        self.index = index
        self.default: Any = Uninitialized(self, "default", build)

    def extend(self, env: Env) -> Env:
        at = self.index
        if env[at] is MISSING:
            return env[:at] + (self.default.execute(env),) + env[at + 1 :]
        return env


class Rebind(Node):
    """Replaces a parameter with the value of a node."""

    def __init__(self, index: int, value: Any) -> None:
        self.index = index
        self.value = value

    def extend(self, env: Env) -> Env:
        return env[: self.index] + (self.value.execute(env),) + env[self.index + 1 :]
