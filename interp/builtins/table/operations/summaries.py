"""The statistics of a column that Polars computes to the same digit as a vector does."""

from __future__ import annotations

from typing import Any

from interp.builtins.table import guest
from interp.builtins.table.columns import Column, magnitude
from interp.builtins.table.value_types import FLOAT
from interp.nodes.primitives import builtin


@builtin
def quick(column: Column, statistic: object) -> object:
    """`Nothing` where the values must go through a vector."""
    kind = guest.tag(statistic)
    if column.pool is not None or not column.type.is_numeric:
        return None
    numbers: Any = column.series.drop_nulls().drop_nans() if column.type == FLOAT else column.series.drop_nulls()
    if kind in ("Minimum", "Maximum"):
        return numbers.min() if kind == "Minimum" else numbers.max()
    if kind not in ("Sum", "Mean") or len(numbers) == 0:
        return len(numbers) if kind == "Count" else None
    if column.type == FLOAT:
        total = numbers.cum_sum()[-1]  # `sum` does not add from left to right
    elif magnitude(numbers) * len(numbers) < 2**63:
        total = numbers.sum()
    else:
        return None
    return total if kind == "Sum" else float(total) / len(numbers)
