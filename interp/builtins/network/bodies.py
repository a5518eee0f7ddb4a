"""The body of a request, as httpx takes it. Files are streamed."""

from __future__ import annotations

import os
from urllib.parse import urlencode

from interp.builtins.vectors.bulk import plain_values
from interp.values.types import Atom
from interp.values.vectors import Vector

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, MutableMapping
    from contextlib import ExitStack
    from typing import IO, Any

_CHUNK = 1 << 16


class _Upload:
    """Starts again each time that it is read, since a redirect may ask for the body once more."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file

    def __iter__(self) -> Iterator[bytes]:
        self.file.seek(0)
        while chunk := self.file.read(_CHUNK):
            yield chunk


def request_content(body: Any, headers: MutableMapping[str, str], cleanup: ExitStack) -> dict[str, Any]:
    """The arguments of `build_request` for Nothing, raw bytes, a `File`, or a form's names and values in turn."""

    def opened(file: Any) -> IO[bytes]:
        return cleanup.enter_context(open(file.f0, "rb"))

    if isinstance(body, Atom):
        file = opened(body)
        headers["Content-Length"] = str(file.seek(0, os.SEEK_END))
        return {"content": _Upload(file)}
    if not isinstance(body, Vector):
        return {"content": body}
    items = plain_values(body)[0]
    fields = list(zip(items[::2], items[1::2], strict=True))
    content_type = headers.get("Content-Type", "")
    if content_type.lower().startswith("application/x-www-form-urlencoded"):
        pairs = [(name, opened(value).read() if isinstance(value, Atom) else value) for name, value in fields]
        return {"content": urlencode(pairs)}
    if "boundary=" not in content_type:
        headers.pop("Content-Type", None)  # httpx writes one, with the boundary that it chooses
    return {
        "files": [
            (name, (os.path.basename(value.fields()[0]), opened(value)) if isinstance(value, Atom) else (None, value))
            for name, value in fields
        ]
    }
