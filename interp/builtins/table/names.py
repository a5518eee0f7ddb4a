"""The names of columns: which are valid, and how clashes are resolved."""

from __future__ import annotations

from collections.abc import Iterable

from interp.builtins.table.problems import Problem, Problems
from interp.values.text import normalized


def name_key(name: str) -> str:
    """Equal for names that Enso holds equal."""
    return name if name.isascii() else normalized("NFC", name)


def is_valid(name: str | None) -> bool:
    return bool(name) and "\0" not in name  # type: ignore[operator]


def checked(name: str | None) -> str:
    if name is None or not is_valid(name):
        reason = "be Nothing" if name is None else "contain the NUL character" if name else "be empty"
        raise Problem("Invalid_Column_Names.Error", [name], f"Column name cannot {reason}.")
    return name


class UniqueNames:
    """Hands out names that differ from all before them: `A`, `A 1`, `A 2`. An invalid one becomes `Column 1`."""

    def __init__(self, used: Iterable[str] = ()) -> None:
        self.used = set(map(name_key, used))
        self.renamed: list[str] = []
        self.invalid: list[str | None] = []
        self._last_suffix: dict[str, int] = {}

    def is_free(self, name: str) -> bool:
        return name_key(name) not in self.used

    def add(self, name: str | None) -> str:
        if name is None or not is_valid(name):
            self.invalid.append(name)
            return self._numbered("Column")
        if self.is_free(name):
            self.used.add(name_key(name))
            return name
        self.renamed.append(name)
        return self._numbered(name)

    def _numbered(self, stem: str) -> str:
        suffix = self._last_suffix.get(stem, 0) + 1
        while not self.is_free(f"{stem} {suffix}"):
            suffix += 1
        self._last_suffix[stem] = suffix
        return self.add(f"{stem} {suffix}")

    def add_all(self, names: Iterable[str | None]) -> list[str]:
        """Names that need no change are served first, so that a made-up name never takes one of theirs."""
        first = [
            (name, name is not None and is_valid(name) and self.is_free(name) and self.add(name)) for name in names
        ]
        return [kept or self.add(name) for name, kept in first]

    def add_prefixed(self, names: list[str], prefix: str) -> list[str]:
        """The same, but a name that is taken gets the prefix before it gets a number."""
        first = [self.is_free(name) and self.add(name) for name in names]
        return [kept or self.add(prefix + name) for name, kept in zip(names, first, strict=True)]

    def report(self, problems: Problems) -> None:
        if self.invalid:
            problems.report(Problem("Invalid_Column_Names.Error", self.invalid, None))
        if self.renamed:
            problems.report(Problem("Duplicate_Output_Column_Names.Error", self.renamed))
