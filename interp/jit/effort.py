"""How much a compilation may cost, whatever its policy would allow."""

from __future__ import annotations


class TooLarge(Exception):
    """A unit has outgrown what it was to be tried at."""


class Effort:
    def __init__(
        self, is_quick: bool, most_operations: int, keeps_unreached: bool = False, gives_up_at: int | None = None
    ) -> None:
        self.is_quick = is_quick
        """It is hardly optimised, and evaluated just once."""
        self.most_operations = most_operations
        self.keeps_unreached = keeps_unreached
        """What has never run is left to calls of Python, and is no reason to deoptimise."""
        self.gives_up_at = gives_up_at
        """So many operations raise `TooLarge`."""

    def without_trial(self) -> Effort:
        return Effort(self.is_quick, self.most_operations, self.keeps_unreached)

    def fields(self) -> tuple[bool, int, bool, int | None]:
        """For another process."""
        return self.is_quick, self.most_operations, self.keeps_unreached, self.gives_up_at
