"""Messages for Python's `logging`, so that a host decides where they go."""

from __future__ import annotations

import logging

from interp.nodes.primitives import builtin


@builtin
def is_enabled(name: str, level: int) -> bool:
    return logging.getLogger(name).isEnabledFor(level)


@builtin
def log(name: str, level: int, message: str) -> None:
    logging.getLogger(name).log(level, message)
