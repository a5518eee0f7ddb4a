"""Links that panic."""

from __future__ import annotations

from interp.framework.directives import boundary
from interp.nodes.links import all_arguments
from interp.nodes.sites import UNUSED, Link, Site
from interp.values.errors import Panic

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from interp.nodes.basics import Env


class Fail(Link):
    """Panics with an error of `Errors.Common` whose first field is the callee."""

    def __init__(self, site: Site, error: str, *details: object) -> None:
        self.arguments = all_arguments(site, UNUSED)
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
        elif self.place.root.is_library:
            panic.hint = "If that is the result of a call, add `...` to the call to hold back its defaults."
        return panic


class Refuse(Fail):
    """The error's fields do not include the callee."""

    @boundary
    def panic(self, callee: Any) -> Panic:
        return self.place.panic(self.error, *self.details)
