"""The report as one HTML page, which has no script and fetches nothing. The template escapes every value."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from interp.tools.explain import flames, summary
from interp.tools.explain.recording import Unit
from interp.tools.explain.runs import Run
from interp.tools.explain.verdict import Verdict
from interp.tools.highlighting import Pieces, pieces_of_lines
from interp.tools.profile import table
from interp.tools.profile.spots import Spot

_MARKS = ("refused", "deopt", "python", "compiled", "inlined")
"""What can be said of a line, the most telling first."""


class Mark(NamedTuple):
    kind: str
    unit: int
    text: str


class Line(NamedTuple):
    number: int
    pieces: Pieces
    marks: list[list[tuple[Mark, int]]]
    """For each run, the last mark of each kind, and in how many compilations there is one."""
    findings: list[list[int]]
    """For each run, the ranks of those that lead here."""


def render(runs: list[Run], verdict: Verdict | None) -> str:
    environment = Environment(
        loader=PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["duration"] = table.duration
    listings = _listings(runs)
    return environment.get_template("report.html").render(
        runs=runs,
        verdict=verdict,
        listings=listings,
        file_numbers={file: number for number, file in enumerate(listings)},
        summary=summary,
        table=table,
        flames=flames,
        highlighted=lambda line: next(pieces_of_lines([line])),
    )


def _marks(unit: Unit) -> Iterator[tuple[Spot | None, Mark]]:
    yield unit.place, Mark("compiled", unit.number, unit.title)
    if unit.definition != unit.place:
        yield unit.definition, Mark("compiled", unit.number, unit.title)
    for call in unit.calls:
        reasons = "; ".join(refusal.text for refusal in call.refusals)
        if reasons:
            yield call.blamed or unit.place, Mark("refused", unit.number, f"{call.name}: {reasons}")
        else:
            yield call.place, Mark("inlined", unit.number, call.name)
    yield from ((call.place, Mark("python", unit.number, call.name)) for call in unit.boundaries)
    yield from ((deopt.place, Mark("deopt", unit.number, deopt.reason)) for deopt in unit.deopts)


def _listings(runs: list[Run]) -> dict[str, list[Line]]:
    """Each of the user's files that the report has something to say about."""
    files = {runs[0].main_file.file: runs[0].lines_of(runs[0].main_file)}
    marked: defaultdict[tuple[int, str, int], list[Mark]] = defaultdict(list)
    found: defaultdict[tuple[int, str, int], list[int]] = defaultdict(list)
    for side, run in enumerate(runs):
        units = sorted(run.units, key=lambda unit: unit.has_run)  # a mark leads to the last, and so to one that ran
        for place, mark in (each for unit in units for each in _marks(unit)):
            if place is not None and not place.is_library:
                files.setdefault(place.file, run.lines_of(place))
                marked[side, place.file, place.line].append(mark)
        for place in filter(None, [row.frame.place for row in run.profile.functions()]):
            files.setdefault(place.file, run.lines_of(place))
        for rank, finding in enumerate(run.findings, 1):
            if (place := finding.place) is not None and not place.is_library:
                files.setdefault(place.file, run.lines_of(place))
                found[side, place.file, place.line].append(rank)

    def line(file: str, number: int, pieces: Pieces) -> Line:
        keys = [(side, file, number) for side in range(len(runs))]
        return Line(number, pieces, [_condensed(marked[key]) for key in keys], [found[key] for key in keys])

    return {
        file: [line(file, number, pieces) for number, pieces in enumerate(pieces_of_lines(lines), 1)]
        for file, lines in files.items()
    }


def _condensed(marks: list[Mark]) -> list[tuple[Mark, int]]:
    last = {mark.kind: mark for mark in marks}
    units = Counter(kind for kind, _ in {(mark.kind, mark.unit) for mark in marks})
    return [(last[kind], units[kind]) for kind in _MARKS if kind in last]
