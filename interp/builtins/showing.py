"""What `IO.println` writes for a value. A program that prints only texts never loads the printer."""

from __future__ import annotations

from interp.framework.directives import boundary
from interp.framework.nodes import InlineCache
from interp.nodes.primitives import Helper, Raw
from interp.nodes.sites import Place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Shower(Helper):
    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.showers = InlineCache(self._shower_for)

    def show(self, value: Raw) -> str:
        return value if type(value) is str else self.showers[type(value)](value)

    @boundary
    def _shower_for(self, cls: type) -> Any:
        from interp.builtins.printing import shower_for

        return shower_for(self.place.world, cls)
