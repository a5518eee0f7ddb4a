"""Sites that have seen too many classes to list."""

from __future__ import annotations

from interp.framework.calls import IndirectCall, RootNode
from interp.framework.directives import assume_class, boundary, deoptimize, pure
from interp.framework.nodes import InlineCache, Node
from interp.framework.records import Record, record
from interp.nodes.basics import Values
from interp.nodes.sites import Link, Site
from interp.values.errors import DataflowError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from interp.nodes.basics import Env


@record
class Route(Record):
    arguments: object
    entry: object


class GenericCall(Node):
    """How compiled code calls at a site that has seen too many classes to list: natively, through a table."""

    def __init__(self, site: Site) -> None:
        self.site = site
        self.plans: tuple[Values, ...] = ()
        self.routes = InlineCache(self._route, limit=-1)
        self.calls: dict[Values, IndirectCall] = {}

    def call(self, callee: Any, env: Env) -> Any:
        route = self.routes[type(callee)]
        assume_class(route, Route)
        for plan in self.plans:
            if route.arguments is plan:
                return self._call_for(plan).call(route.entry, (callee,) + plan.execute(env))
        deoptimize()
        return self._call_for(route.arguments).call(route.entry, (callee,) + route.arguments.execute(env))

    @boundary
    def take_in(self, links: list[Link]) -> None:
        """Shares each call's signature with its links, so that the lower tiers, which call those, fill it in."""
        self.plans = tuple(self.site.plans.values())
        for link in links:
            link.signature = self._call_for(link.arguments).signature

    @boundary
    def _route(self, cls: type) -> Route:
        link = self.site.links[cls]
        root = LinkRoot(self.site, cls, link)
        root.target.signature = self._call_for(link.arguments).signature
        return Route(link.arguments, root.target.entry)

    @pure
    def _call_for(self, plan: Values) -> IndirectCall:
        if plan not in self.calls:
            self.calls[plan] = IndirectCall(self.site.place.root, None)
        return self.calls[plan]


class LinkRoot(RootNode):
    """One link of a generic site, as a function of the callee and the arguments."""

    def __init__(self, site: Site, cls: type, link: Link) -> None:
        place = site.place
        super().__init__(place.root.engine, f"{place.root.name} <on {cls.__name__}>", place.location, place.root)
        self.generic_site = site
        self.cls = cls
        self.link = link

    def execute(self, arguments: Env) -> Any:
        assume_class(arguments[0], self.cls)
        result = self.link.call(arguments[0], arguments[1:])
        if self.link.locator is not None and type(result) is DataflowError:
            return self.link.locator.locate(result)
        return result
