"""The monotonic clock."""

from __future__ import annotations

from time import perf_counter_ns

from interp.nodes.primitives import builtin


@builtin
def nano_time() -> int:
    return perf_counter_ns()
