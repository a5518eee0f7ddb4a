"""Memory that a program shares with its workers: where its time is going while they compile, and who compiles what."""

from __future__ import annotations

import mmap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from interp.framework.calls import CallTarget


class Board:
    """Its rows are those of `given`. The first is no target, and its row stands for all that are not listed."""

    def __init__(self, given: Sequence[Any]) -> None:
        self.given = given
        self.rows = {target: row for row, target in enumerate(given)}
        words = memoryview(mmap.mmap(-1, 16 * len(given))).cast("d")
        self.work, self.claims = words[: len(given)], words[len(given) :]
        self.read = [0.0] * len(given)

    def post(self, target: CallTarget | None, work: float) -> None:
        self.work[self.rows.get(target, 0)] += work

    def news(self) -> dict[CallTarget | None, float]:
        """The work posted since this process last asked."""
        before, self.read = self.read, self.work.tolist()  # type: ignore[assignment]
        rows = enumerate(zip(self.given, before, self.read, strict=True))
        return {target if row else None: new - old for row, (target, old, new) in rows if new > old}

    def claim(self, target: CallTarget) -> bool:
        """False if another worker has. Should two do so at once, both compile it, which is only a waste."""
        was_claimed, self.claims[self.rows[target]] = self.claims[self.rows[target]], 1
        return not was_claimed

    def release(self, target: CallTarget) -> None:
        self.claims[self.rows[target]] = 0
