"""URI references, held as their text.

`urllib.parse.urlsplit` accepts anything and cannot tell an empty part from a missing one, so the parts are found
with the expression of RFC 3986.
"""

from __future__ import annotations

import re
from urllib.parse import quote, quote_plus, unquote

from interp.nodes.primitives import builtin
from interp.nodes.world import World
from interp.values.errors import new_warning, with_warnings

_PARTS = re.compile(
    r"(?:(?P<scheme>[^:/?#]*):)?"
    r"(?://(?P<authority>(?:(?P<user_info>[^/?#]*)@)?(?P<host>\[[^/?#\]]*\]|[^:/?#]*)(?::(?P<port>[^/?#]*))?))?"
    r"(?P<path>[^?#]*)(?:\?(?P<query>[^#]*))?(?:#(?P<fragment>.*))?",
    re.DOTALL,
)
_NEVER = r"""[\s\x00-\x1f\x7f-\x9f\ud800-\udfff"<>\\^`{|}#]|%(?![0-9A-Fa-f]{2})"""
_ILLEGAL = {
    "scheme": r"^(?![A-Za-z])|[^A-Za-z0-9+.-]",
    "user_info": _NEVER,
    "host": _NEVER + r"|^\[(?!.*\]$)",
    "port": r"[^0-9]|(?<=[0-9]{9})[0-9]",
    "path": _NEVER + r"|[\[\]]",
    "fragment": _NEVER,
}


def _split(text: str) -> re.Match[str]:
    parts = _PARTS.fullmatch(text)
    assert parts is not None  # every part is optional, and the path takes whatever the others leave
    return parts


def _encoded(text: str) -> str:
    return quote_plus(text, errors="replace")


def _with_query(parts: re.Match[str], query: str | None, path_suffix: str = "") -> str:
    before, fragment = parts.string[: parts.end("path")] + path_suffix, parts["fragment"]
    return before + ("" if query is None else f"?{query}") + ("" if fragment is None else f"#{fragment}")


@builtin
def checked(world: World, text: str) -> object:
    """The text if it is a URI. A query that is not escaped is escaped, with a warning."""
    parts = _split(text)
    for name, illegal in _ILLEGAL.items():
        if parts[name] is not None and (found := re.search(illegal, parts[name])):
            where = f"the {name.replace('_', ' ')} at index {parts.start(name) + found.start()}"
            message = f"Unable to parse URI: illegal character in {where}: {without_user_info(text)}"
            return world.error("Errors.Common.Syntax_Error.Error", message)
    query = parts["query"]
    if query is None or not re.search(_NEVER, query):
        return text
    escaped = "&".join("=".join(map(_encoded, argument.split("=", 1))) for argument in query.split("&"))
    warning = new_warning(world.atom("Network.URI.Invalid_Query_String.Warning", query), ())
    return with_warnings(_with_query(parts, escaped), (warning,))


@builtin
def part(text: str, name: str) -> object:
    """As it is written. Nothing if it is missing."""
    found = _split(text)[name]
    return found if name in ("path", "query", "fragment") else found or None


@builtin
def unescaped(text: str) -> str:
    return unquote(text)


@builtin
def argument(key: str, value: str) -> str:
    return f"{_encoded(key)}={_encoded(value)}"


@builtin
def with_arguments(text: str, arguments: str) -> str:
    parts = _split(text)
    query = f"{parts['query']}&{arguments}" if parts["query"] else arguments
    return _with_query(parts, query, "/" if parts["authority"] and not parts["path"] else "")


@builtin
def without_query(text: str) -> str:
    return _with_query(_split(text), None)


@builtin
def with_segment(text: str, segment: str) -> str:
    parts = _split(text)
    separator = "" if parts["path"].endswith("/") else "/"
    return _with_query(parts, parts["query"], separator + (quote(segment, errors="replace") or "/"))


@builtin
def without_user_info(text: str) -> str:
    """For messages, which must not show a password."""
    parts = _split(text)
    return text if parts["user_info"] is None else text[: parts.start("user_info")] + text[parts.start("host") :]


@builtin
def normalized(text: str) -> str:
    """Equal for URIs that differ only in the case of their scheme, host or escapes."""
    parts = _split(text)
    for name in "scheme", "host":
        if parts[name] and parts[name].isascii():
            text = text[: parts.start(name)] + parts[name].lower() + text[parts.end(name) :]
    return re.sub("%..", lambda escape: escape[0].upper(), text)
