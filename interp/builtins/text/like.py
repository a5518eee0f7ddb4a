"""SQL's LIKE, for `Filter_Condition.Like`."""

from __future__ import annotations

import re
from functools import lru_cache

from interp.nodes.primitives import builtin


@builtin
def matches(text: str, pattern: str) -> bool:
    return _compile(pattern).fullmatch(text) is not None


@lru_cache(maxsize=64)
def _compile(pattern: str) -> re.Pattern[str]:
    """Each part between two `%` keeps its first match, so no pattern takes exponential time."""
    first, *rest = [".".join(map(re.escape, part.split("_"))) for part in pattern.split("%")]
    middle = "".join([f"(?>.*?{part})" for part in rest[:-1]])
    return re.compile(first + middle + (f".*{rest[-1]}" if rest else ""), re.DOTALL)
