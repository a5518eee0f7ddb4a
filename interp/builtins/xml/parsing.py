"""Reading XML, without loading anything that the document refers to.

Enso knows an element by the name that is written, and nothing of namespaces. So elements are taken out of a default
namespace, which lets `/feed/entry` find them, and each prefix that a document declares can be used in its XPaths.
"""

from __future__ import annotations

import re

from lxml import etree

from interp.builtins.xml.nodes import Node, document
from interp.nodes.primitives import builtin
from interp.nodes.world import World

# From this version on, libxml2 bounds the expansion of entities even with its limits on size lifted.
_MAY_BE_HUGE = etree.LIBXML_VERSION >= (2, 11)


class _NothingExternal(etree.Resolver):
    """Makes every external resource empty. The parser's options alone are not enough: some switch `load_dtd` on."""

    def resolve(self, url: str, public_id: str, context: object) -> object:
        return self.resolve_string("", context)


@builtin
def parse(world: World, source: str | bytes) -> object:
    """Bytes are in the encoding that they declare. A text has been decoded already, whatever it declares."""
    parser = etree.XMLParser(
        encoding="utf-8" if isinstance(source, str) else None,
        resolve_entities="internal",
        load_dtd=False,
        no_network=True,
        huge_tree=_MAY_BE_HUGE,
    )
    parser.resolvers.add(_NothingExternal())
    try:
        root = etree.fromstring(source.encode("utf-8", "surrogatepass") if isinstance(source, str) else source, parser)
    except etree.XMLSyntaxError as error:
        return world.error("Data.XML.XML_Error.Parse_Error", *error.position, _explained(error))
    prefixes: dict[str, str] = {}
    defaults = set()
    for _, (prefix, uri) in etree.iterwalk(root, events=("start-ns",)):
        if prefix:
            prefixes.setdefault(prefix, uri)
        else:
            defaults.add(uri)
    for element in root.iter(etree.Element) if defaults else ():
        if element.prefix is None:
            element.tag = element.tag.rpartition("}")[2]
    return document(world, Node(root, prefixes, is_document=True))


def _explained(error: etree.XMLSyntaxError) -> str:
    """Without the position, and without libxml2's advice on its own options."""
    message = re.sub(r",? (line \d+, column \d+$|(use|try|see) (XML_|xml)\w+( option)?\.?)", "", error.msg or "")
    message = message.strip().rstrip(".") or "The document is empty"
    return f"{message} (external entities are never loaded)" if re.match("Entity .* not defined", message) else message
