"""What `IO.println` writes for a value. A program that prints only texts never loads the printer."""

from __future__ import annotations

from interp.framework.directives import boundary
from interp.framework.nodes import InlineCache
from interp.nodes.primitives import Helper, Raw
from interp.nodes.sites import Place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Showing(Helper):
    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.printers = InlineCache(self._printer_for)

    def show(self, value: Raw) -> str:
        return value if type(value) is str else self.printers[type(value)](value)

    @boundary
    def _printer_for(self, cls: type) -> Any:
        from interp.builtins.printing.printer import printer_for

        return printer_for(self.place.world, cls)
