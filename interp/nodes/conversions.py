"""`Target.from value`: a call dispatched on its first argument."""

from __future__ import annotations

from interp.framework.directives import boundary
from interp.nodes import links, rare
from interp.nodes.sites import STRICT, SUSPENDED, Link, Site, value_site
from interp.values.errors import DataflowError, Panic, Warned
from interp.values.types import MultiValue

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from interp.nodes.basics import Env
    from interp.values.types import Type


class Convert(Link):
    may_return_tail_call = True

    def __init__(self, site: Site, target: Type) -> None:
        self.target = target
        names = tuple([argument.name for argument in site.arguments])
        self.that = names.index("that") if "that" in names else names.index(None) if None in names else -1
        self.arguments = site.plan(tuple([STRICT if at == self.that else SUSPENDED for at in range(len(names))]))
        self.place = site.place
        self.world = site.place.world
        self.by_source = self._site(site, names[: self.that] + names[self.that + 1 :])

    def call(self, callee: Any, arguments: Env) -> Any:
        at = self.that
        if at < 0:
            raise self.place.panic("No_Conversion_Currying", True, False, "from")
        return self.by_source.execute(arguments[:at] + arguments[at + 1 :] + (arguments[at],))

    @boundary
    def _site(self, outer: Site, names: tuple[str | None, ...]) -> Site:
        site = value_site(outer.place, names, suspended=True, tail=outer.tail, marked=outer.marked, hold=outer.hold)
        site.link_for = self._link
        return site

    @boundary
    def _link(self, site: Site, cls: type) -> Link:
        if cls is Warned:
            unwarn = rare.Unwarn(site)
            unwarn.onward.link_for = self._link
            return unwarn
        if issubclass(cls, MultiValue) and self.target in cls.types:
            return links.Read(site, links.Attribute(f"f{cls.types.index(self.target)}").read)
        if self.world.type_of(cls) is self.target:
            return links.Propagate(site)
        code = self.world.find_conversion(cls, self.target, site.place.module)
        if code is not None:
            return links.bind(site, cls, code, links.Prefix(self.target, is_itself=True), (0, 1))
        return links.Propagate(site) if cls is DataflowError else NoConversion(site, self.target)


class NoConversion(rare.Fail):
    def __init__(self, site: Site, target: Type) -> None:
        super().__init__(site, "No_Such_Conversion")
        self.target = target

    @boundary
    def panic(self, callee: Any) -> Panic:
        return self.place.panic(self.error, self.target, callee, "from")
