"""What becomes of a language's function that is outside the subset: it is reported, and from then on is a boundary."""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar

from interp.framework.directives import boundary
from interp.jit.frontend.instructions import is_inline

T = TypeVar("T")


def culprit_of(error: Exception) -> FunctionType | None:
    """The function to demote, if there is one. This package's own are in the subset, and the tiers rely on that."""
    function = getattr(error, "culprit", None)
    return function if function and is_inline(function) and not function.__module__.startswith("interp.") else None


def demoting(compile: Callable[..., T], *arguments: Any) -> T:
    """Compiles again after each demotion. Not for a worker, as its parent would not learn of the demotion."""
    while True:
        try:
            return compile(*arguments)
        except Exception as error:
            if (function := culprit_of(error)) is None:
                raise
            boundary(function)
            print(f"interp: {error}; it will run in Python.", file=sys.stderr)
