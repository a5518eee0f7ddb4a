"""Standard input, output and error."""

from __future__ import annotations

import sys

from interp.nodes.primitives import builtin


@builtin
def write(text: str) -> None:
    sys.stdout.write(text)
