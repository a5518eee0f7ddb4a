"""Memory that a program shares with its workers: where its time is going while they compile, and who compiles what."""

from __future__ import annotations

import mmap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from interp.framework.calls import CallTarget


class Tally:
    """Seconds for each target. The first row stands for all that are not listed."""

    def __init__(self, rows: dict[Any, int]) -> None:
        self.rows, self.read = rows, [0.0] * len(rows)
        self.seconds = _shared_numbers(len(rows))

    def post(self, target: CallTarget | None, seconds: float) -> None:
        self.seconds[self.rows.get(target, 0)] += seconds

    def news(self) -> dict[Any, float]:
        """What has been posted since this process last asked."""
        before, self.read = self.read, self.seconds.tolist()
        rows = enumerate(zip(self.rows, before, self.read, strict=True))
        return {target if row else None: new - old for row, (target, old, new) in rows if new > old}


class Board:
    """Its rows are those of `given`, the first of which is no target."""

    def __init__(self, given: Sequence[Any]) -> None:
        self.given = given
        self.rows = {target: row for row, target in enumerate(given)}
        self.in_base_tier, self.in_units = Tally(self.rows), Tally(self.rows)
        self.claims = _shared_numbers(len(given))
        self.is_assembling = _shared_numbers(1)
        """Its one number is not zero while a worker is waiting for the assembler."""

    def claim(self, target: CallTarget, reach: int) -> bool:
        """False if another worker has, for a unit as large. Should two do so at once, that is only a waste."""
        if is_free := self.claims[self.rows[target]] < reach:
            self.claims[self.rows[target]] = reach
        return is_free

    def release(self, target: CallTarget) -> None:
        self.claims[self.rows[target]] = 0


def _shared_numbers(count: int) -> Any:
    return memoryview(mmap.mmap(-1, 8 * count)).cast("d")
