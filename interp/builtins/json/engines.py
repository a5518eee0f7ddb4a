"""Which library reads or writes a given piece of JSON. All give the same results.

The standard `json` is the reference. msgspec is two to six times as fast, but takes longer to load than a small
document takes to read. Both recurse on the C stack, which may be a small one, so deep data goes through Python
code, whose frames are on the heap.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

DEEPEST_IN_C = 64

_MANY_DOCUMENTS = 5000

_codec: Any = None
_documents = 0


def fast_codec(is_large: bool) -> Any:
    """`msgspec.json`, once there has been enough data to pay for loading it. Until then None."""
    global _codec, _documents
    if _codec is None:
        _documents += 1
        if is_large or _documents > _MANY_DOCUMENTS:
            from msgspec import json as _codec
    return _codec
