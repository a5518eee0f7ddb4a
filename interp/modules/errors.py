"""What can go wrong between a path and a module's IR."""

from __future__ import annotations

from interp.ir.diagnostics import ERROR, Diagnostic, format_diagnostic
from interp.ir.record import Record


class Problem(Record):
    """A diagnostic, with all that is needed to show it."""

    module: str
    path: str  # the module's name, if it has no file
    source: str
    diagnostic: Diagnostic

    @property
    def is_error(self) -> bool:
        return self.diagnostic.severity == ERROR

    def format(self, colour: bool = False) -> str:
        return format_diagnostic(self.diagnostic, self.path, self.source, colour)


class LoadError(Exception):
    """A file or project cannot be used. The message is written for the user."""


class NoSuchModule(LoadError):
    def __init__(self, name: str) -> None:
        super().__init__(f"The module {name} does not exist.")
        self.name = name


class InvalidModule(LoadError):
    """The module has compile errors. `problems` holds them and its warnings."""

    def __init__(self, name: str, problems: list[Problem]) -> None:
        super().__init__("\n".join(problem.format() for problem in problems if problem.is_error))
        self.name = name
        self.problems = problems
