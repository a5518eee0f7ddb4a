"""The exceptions that Python code sees when Enso code fails."""

from __future__ import annotations

from collections import namedtuple
from collections.abc import Sequence

from interp.ir.diagnostics import format_abort

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from interp.framework.calls import Location
    from interp.modules import Problem

_FRAMES_SHOWN = 40


class Frame(namedtuple("Frame", "name location")):
    """One line of an Enso stack trace."""

    __slots__ = ()
    name: str
    location: Location | None

    def __str__(self) -> str:
        if self.location is None:
            return f"at <enso> {self.name}(Internal)"
        path, line, column, last_line, last_column = self.location
        span = f"{line}:{column}-{last_column}" if line == last_line else f"{line}-{last_line}"
        return f"at <enso> {self.name}({path}:{span})"


class EnsoError(Exception):
    """Enso code could not be loaded, or failed."""

    def report(self, colour: bool = False) -> str:
        """All that the command line prints for this failure."""
        return str(self)


class CompileError(EnsoError):
    """A file is missing or has errors. `problems` holds its diagnostics."""

    def __init__(self, message: str, problems: Sequence[Problem] = ()) -> None:
        super().__init__(message)
        self.problems = tuple(problems)

    def report(self, colour: bool = False) -> str:
        if not self.problems:
            return str(self)
        shown = [problem.format(colour) for problem in self.problems]
        return "\n".join([*shown, format_abort(problem.diagnostic for problem in self.problems)])


class ExecutionError(EnsoError):
    """A failure at run time, with the Enso value that it carries and its stack trace, innermost first."""

    excerpt = ""
    """For a dataflow error, the lines of the user's code at which it arose."""

    def __init__(self, message: str, payload: Any = None, frames: Sequence[Frame] = ()) -> None:
        super().__init__(message)
        self.payload = payload
        self.frames = tuple(frames)

    def __reduce__(self) -> tuple[Any, ...]:
        """It must be able to leave a worker process. A payload that cannot is replaced by its text."""
        import pickle

        try:
            payload = pickle.loads(pickle.dumps(self.payload))
        except Exception:
            payload = str(self.payload)
        return type(self), self.args, {**vars(self), "payload": payload}

    def report(self, colour: bool = False) -> str:
        heading = "Execution finished with an error:"
        return "\n".join([f"\x1b[1;31m{heading}\x1b[0m {self}" if colour else f"{heading} {self}", *self.trace()])

    def trace(self) -> list[str]:
        """The lines that follow the message."""
        lines = [f"        {frame}" for frame in self.frames[:_FRAMES_SHOWN]]
        lines[1:1] = self.excerpt.split("\n") if self.excerpt else []
        if len(self.frames) > _FRAMES_SHOWN:
            lines.append("        ...")
        return lines


class Panic(ExecutionError):
    """A panic that no Enso code caught."""


class DataflowError(ExecutionError):
    """The result was a dataflow error."""
