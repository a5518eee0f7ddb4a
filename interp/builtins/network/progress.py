"""The progress of a long transfer, shown while standard error is a terminal."""

from __future__ import annotations

import sys
from contextlib import contextmanager

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

QUIET_SECONDS = 1.0


@contextmanager
def shown(name: str, total: int | None) -> Iterator[Callable[[int], object]]:
    """Gives a function to call with the number of bytes so far. The bar is wiped at the end."""
    if sys.stderr is None or not sys.stderr.isatty():
        yield lambda _: None
        return
    from tqdm import tqdm

    class Bar(tqdm):
        monitor_interval = 0  # or tqdm would leave a thread running

    label = "".join(filter(str.isprintable, name))[:40]  # a redirect lets the server choose it
    with Bar(desc=label, total=total, unit="B", unit_scale=True, delay=QUIET_SECONDS, leave=False, miniters=1) as bar:
        yield lambda done: bar.update(done - bar.n)
