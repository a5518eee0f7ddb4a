"""Holds off Python's cycle collector while a tree or a long list is built.

Nearly everything allocated then stays alive, so collections find nothing. On a large input they would
take twice as long as the work itself.
"""

import gc


class CollectorPause:
    def __enter__(self) -> None:
        self._was_enabled = gc.isenabled()
        gc.disable()

    def __exit__(self, *_: object) -> None:
        if self._was_enabled:
            gc.enable()
