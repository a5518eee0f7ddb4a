"""The order of texts in which runs of digits count as numbers."""

from __future__ import annotations

import re
from unicodedata import normalize

from interp.nodes.primitives import builtin

_TOKENS = re.compile("([0-9]+)|(.)", re.DOTALL)


@builtin
def sign(left: str, right: str) -> int:
    first, second = natural_key(left), natural_key(right)
    return (first > second) - (first < second)


def natural_key(text: str) -> list[tuple[object, ...]]:
    """Numbers are compared by their digits, so that one of any length takes linear time."""
    key: list[tuple[object, ...]] = []
    for digits, character in _TOKENS.findall(normalize("NFD", text)):
        if digits:
            significant = digits.lstrip("0")
            key.append((0, len(significant), significant, digits))
        else:
            key.append((1, character.encode("utf-16-be", "surrogatepass")))
    return key
