"""A document made of rows of texts, for `Table.to_xml`."""

from __future__ import annotations

import re

from lxml import etree

from interp.builtins.vectors.bulk import plain_values
from interp.builtins.xml.nodes import Node, document
from interp.nodes.primitives import builtin
from interp.nodes.world import World
from interp.values.vectors import Vector

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# As XML 1.0 has them, but for the colon, which would start a namespace.
_NAME_START = (
    "A-Z_a-z\xc0-\xd6\xd8-\xf6\xf8-\u02ff\u0370-\u037d\u037f-\u1fff\u200c\u200d\u2070-\u218f\u2c00-\u2fef"
    "\u3001-\ud7ff\uf900-\ufdcf\ufdf0-\ufffd\U00010000-\U000effff"
)
_NAME_REST = "0-9.\xb7\u0300-\u036f\u203f\u2040-"


def _legal_name(name: str) -> str:
    name = re.sub(f"[^{_NAME_START}{_NAME_REST}]", "_", name)
    return name if re.match(f"[{_NAME_START}]", name) else f"_{name}"


def _by_legal_name(columns: Vector, taken: tuple[str, ...] = ()) -> dict[str, Any]:
    """Names that become the same are numbered, so that no column is lost."""
    cells: dict[str, Any] = {}
    for column in plain_values(columns)[0]:
        given, texts = plain_values(column)[0]
        name = stem = _legal_name(given)
        copies = 0
        while name in cells or name in taken:
            copies += 1
            name = f"{stem}_{copies}"
        cells[name] = plain_values(texts)[0]
    return cells


@builtin
def from_rows(
    world: World, root_name: str, row_name: str, values: Vector, attributes: Vector, elements: Vector
) -> object:
    """`values` has the text of each row. The others are pairs of a name and such a vector. Nothing is left out."""
    root, tag = etree.Element(_legal_name(root_name)), _legal_name(row_name)
    attribute_cells = sorted(_by_legal_name(attributes, taken=("xmlns",)).items())
    element_cells = _by_legal_name(elements).items()
    for index, value in enumerate(plain_values(values)[0]):
        try:
            given = {name: cells[index] for name, cells in attribute_cells if cells[index] is not None}
            row = etree.SubElement(root, tag, given)
            row.text = value or None
            for name, cells in element_cells:
                if cells[index] is not None:
                    etree.SubElement(row, name).text = cells[index] or None
        except ValueError:
            return world.illegal_argument(f"The row at index {index} has a control character, which XML cannot hold.")
    return document(world, Node(root, {}, is_document=True))
