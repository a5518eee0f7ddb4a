"""Reports the errors and warnings that `main` lets go of, at the moment that it does."""

from __future__ import annotations

import sys
from collections import Counter
from typing import Any

from interp.api.failures import describe, explain_result, problem_at
from interp.ir.diagnostics import ERROR, WARNING, format_heading, wants_colour
from interp.nodes.sites import Place
from interp.nodes.world import World
from interp.tools.run import complain
from interp.values.errors import DataflowError, Warned


def report_error(error: DataflowError, place: Place, variable: str | None) -> None:
    explained = explain_result(place.world, error)
    holder = f"in `{variable}`, which it never reads" if variable else "of this line"
    problem = problem_at(place.world, place, ERROR, f"`main` drops the error {holder}: {explained}")
    heading = format_heading(problem.diagnostic, problem.path, wants_colour(sys.stderr))
    complain("\n".join([heading, *explained.trace()]))


def report_warnings(world: World, value: Warned, place: Place | None, reported: set[Any]) -> None:
    """Oldest first, and those that read alike once. One that has been `reported` from another value is left out."""
    new = [warning for warning in value.warnings[::-1] if warning.serial not in reported]
    reported.update(warning.serial for warning in new)
    counts = Counter([describe(world, warning.value) for warning in new])
    lines = [f"  ! {text}" + f" ({count} times)" * (count > 1) for text, count in counts.items()]
    if lines and place is not None:
        lines.insert(
            0, problem_at(world, place, WARNING, "`main` drops a value with warnings.").format(wants_colour(sys.stderr))
        )
    if lines:
        complain("\n".join(lines))
