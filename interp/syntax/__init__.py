"""Source text to syntax tree."""

from __future__ import annotations

from interp.syntax import tree


def parse(source: str | bytes) -> tree.Module:
    """The syntax tree of any input. What does not parse, or is not UTF-8, is in its `problems`."""
    raise NotImplementedError
