"""What the headers of a response say about its content."""

from __future__ import annotations

import posixpath
import re
from email.message import Message
from http import HTTPStatus

from interp.builtins.text.encodings import canonical_name
from interp.nodes.primitives import builtin
from interp.values.vectors import vector_of

_EXTENSIONS = {
    "application/csv": ".csv",
    "application/json": ".json",
    "application/jsonl": ".jsonl",
    "application/vnd.apache.parquet": ".parquet",
    "application/vnd.ms-excel": ".xls",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": ".xlsx",
    "application/x-ndjson": ".jsonl",
    "application/xml": ".xml",
    "text/csv": ".csv",
    "text/json": ".json",
    "text/tab-separated-values": ".tsv",
    "text/xml": ".xml",
}
_VAGUE = ("", "text/plain", "application/octet-stream", "binary/octet-stream", "application/vnd.ms-excel")
"""Servers give these for whatever they do not know, and the last for CSV as well."""


def _header(name: str, value: str) -> Message:
    message = Message()
    message[name] = value
    return message


def _extension(path: str) -> str | None:
    """It will end the name of a temporary file, so nothing but letters and digits passes."""
    extension = posixpath.splitext(path)[1].lower()
    return extension if re.fullmatch(r"\.[a-z0-9]{1,10}", extension) else None


@builtin
def extensions(content_type: str, disposition: str, path: str) -> object:
    """Those that a file with this content might have, the likeliest first."""
    media = content_type.partition(";")[0].strip().lower()
    _, plus, syntax = media.rpartition("+")
    by_type = _EXTENSIONS.get(f"application/{syntax}" if plus else media)
    found = [
        _extension(_header("Content-Disposition", disposition).get_filename("")),
        _extension(path) if media in _VAGUE else None,
        by_type,
        ".txt" if media.startswith("text/") and by_type is None else None,
        _extension(path),
    ]
    return vector_of(list(dict.fromkeys(filter(None, found))))


@builtin
def character_set(content_type: str) -> object:
    """Nothing if it names none that is known."""
    name = _header("Content-Type", content_type).get_content_charset()
    return canonical_name(name) if name else None


@builtin
def is_empty(data: bytes) -> bool:
    return not data


@builtin
def status_phrase(code: int) -> object:
    try:
        return HTTPStatus(code).phrase
    except ValueError:
        return None
