"""Which library reads or writes a given piece of JSON. All give the same results.

The standard `json` is the reference. msgspec is two to six times as fast, but takes longer to load than a small
document takes to read. Both recurse on the C stack, which may be a small one, so deep data goes through Python
code, whose frames are on the heap.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

DEEPEST_IN_C = 64


def fast_codec(is_large: bool) -> Any:
    """`msgspec.json`, if it is loaded already or the data is large enough to pay for that. Otherwise None."""
    if not is_large and "msgspec.json" not in sys.modules:
        return None
    import msgspec.json

    return msgspec.json
