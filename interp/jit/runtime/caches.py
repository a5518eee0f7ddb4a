"""What the tiers ask of whoever keeps their machine code from run to run. Only the type checker reads this."""

from __future__ import annotations

from typing import Protocol


class Archive(Protocol):
    """Bytes by key. Whatever is damaged reads as absent."""

    def get(self, key: str) -> bytes | None: ...
    def put(self, key: str, data: bytes) -> None: ...


class Caches(Protocol):
    def units(self) -> Archive | None:
        """For the top tier. A key says all that its code depends on."""

    def program(self) -> Archive | None:
        """For whole units. It is this program's under these options, on this processor and this library."""

    def shared(self, variant: str) -> Archive | None:
        """For what every program shares. It is empty again once Python or any of this package's source changes."""
