"""What an `XML_Document` or `XML_Element` holds, and the ways to look into it. No tree changes once it is made."""

from __future__ import annotations

import re

from lxml import etree

from interp.nodes.primitives import builtin
from interp.nodes.world import World
from interp.values.vectors import vector_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_XML_NAMESPACE = {"xml": "http://www.w3.org/XML/1998/namespace"}
_RELATIVE_PATH = re.compile(r"\s*(?:[*@]|\.(?!\d)|[^\W\d][\w.:-]*+(?!\s*\())")


class Node:
    """An element, or the document whose root it is. `prefixes` are all those that the document declares."""

    __slots__ = ("children", "element", "is_document", "prefixes")

    def __init__(self, element: Any, prefixes: dict[str, str], is_document: bool = False) -> None:
        self.element = element
        self.prefixes = prefixes
        self.is_document = is_document
        self.children: Any = None  # kept, so that a loop over their indexes takes linear time

    def value(self, world: World, item: Any) -> Any:
        """For something in this document: an `XML_Element` for an element, and the text of any other node."""
        if not etree.iselement(item):
            return item[1] if type(item) is tuple else item
        if not _is_element(item):
            return item.text or ""
        return world.atom("Data.XML.XML_Element.Value", Node(item, self.prefixes))


def document(world: World, node: Node) -> Any:
    return world.atom("Data.XML.XML_Document.Value", node)


def _is_element(item: Any) -> bool:
    """To lxml, comments and processing instructions are elements too."""
    return type(item.tag) is str


def _name(element: Any) -> str:
    tag = element.tag
    return f"{element.prefix}:{tag.rpartition('}')[2]}" if tag[0] == "{" else tag


def content(element: Any) -> list[Any]:
    """The child elements and the texts between them that are not blank."""
    items = [element.text or ""]
    for child in element:
        if _is_element(child):
            items += child, ""
        items[-1] += child.tail or ""
    return [item for item in items if type(item) is not str or item.strip(" \t\r\n")]


@builtin
def root(world: World, node: Node) -> object:
    return node.value(world, node.element)


@builtin
def name(node: Node) -> str:
    return _name(node.element)


@builtin
def text(node: Node) -> str:
    return etree.tostring(node.element, method="text", encoding="unicode", with_tail=False)


@builtin
def children(world: World, node: Node) -> object:
    if node.children is None:
        items = [node.element] if node.is_document else content(node.element)
        node.children = vector_of([node.value(world, item) for item in items])
    return node.children


def attributes_of(element: Any) -> dict[str, str]:
    """By the names that are written. Declarations of namespaces count, as they do in Enso."""
    scope = element.nsmap
    if not scope and not any(key[0] == "{" for key in element.keys()):
        return dict(element.items())
    inherited = {} if (parent := element.getparent()) is None else parent.nsmap
    found = {
        f"xmlns:{prefix}" if prefix else "xmlns": uri for prefix, uri in scope.items() if inherited.get(prefix) != uri
    }
    prefix_of = {uri: prefix for prefix, uri in (scope | _XML_NAMESPACE).items() if prefix}
    for key, value in element.items():
        uri, _, local = key.rpartition("}")
        found[f"{prefix_of[uri[1:]]}:{local}" if uri else local] = value
    return found


@builtin
def attribute(node: Node, key: str) -> object:
    return attributes_of(node.element).get(key)


@builtin
def attributes(node: Node) -> object:
    """As pairs, in order of name."""
    return vector_of([vector_of(pair) for pair in sorted(attributes_of(node.element).items())])


@builtin
def named(world: World, node: Node, tag: str, is_deep: bool) -> object:
    """The children, or all the descendants, with a name. `*` stands for any."""
    element = node.element
    if node.is_document:
        candidates = element.iter(etree.Element) if is_deep else [element]
    else:
        candidates = (element.iterdescendants if is_deep else element.iterchildren)(etree.Element)
    return vector_of([node.value(world, found) for found in candidates if tag == "*" or _name(found) == tag])


@builtin
def is_name(key: str) -> bool:
    return re.fullmatch(r"[^\W\d][\w.-]*(:[\w.-]+)?", key) is not None


@builtin
def select(world: World, node: Node, path: str) -> object:
    """What an XPath finds. A result that is no set of nodes, such as a count, is the only element."""
    # lxml starts a relative path from the root element even for a document.
    rooted = f"/{path}" if node.is_document and _RELATIVE_PATH.match(path) else path
    prefixes = node.prefixes and node.prefixes | {key: uri for key, uri in node.element.nsmap.items() if key}
    try:
        found = node.element.xpath(rooted, namespaces=prefixes, smart_strings=False)
    except (etree.XPathError, ValueError) as error:
        return world.error("Data.XML.XML_Error.Other", f"The XPath {path} cannot be evaluated: {error}.")
    return vector_of([node.value(world, item) for item in (found if type(found) is list else [found])])
