"""XML as text."""

from __future__ import annotations

from lxml import etree

from interp.builtins.text.encodings import name_of
from interp.builtins.xml.nodes import Node
from interp.nodes.primitives import builtin
from interp.values.types import Atom


@builtin
def outer(node: Node) -> str:
    return etree.tostring(node.element, encoding="unicode", with_tail=False)


@builtin
def inner(node: Node) -> str:
    """The text between the tags. A `>` in an attribute is written as `&gt;`, so the first one ends the start tag."""
    whole = outer(node)
    return whole if node.is_document else whole[whole.index(">") + 1 : whole.rindex("<")]


@builtin
def file_text(node: Node, encoding: Atom, with_declaration: bool) -> str:
    """Indented, and with references in place of the characters that the encoding lacks."""
    name = name_of(encoding) or "UTF-8"
    tree = node.element.getroottree() if node.is_document else node.element
    text = etree.tostring(tree, encoding="unicode", with_tail=False, pretty_print=True)
    escaped = text.encode(name, "xmlcharrefreplace").decode(name)
    if escaped != text and _is_well_formed(escaped):  # a name cannot hold a reference, and then the write reports it
        text = escaped
    return f'<?xml version="1.0" encoding="{name}"?>\n{text}' if with_declaration else text


def _is_well_formed(text: str) -> bool:
    try:
        etree.fromstring(text, etree.XMLParser(resolve_entities=False, huge_tree=True))
    except etree.XMLSyntaxError:
        return False
    return True
