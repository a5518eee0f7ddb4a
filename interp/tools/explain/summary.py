"""A run's figures and findings in words, for the terminal and for the page."""

from __future__ import annotations

from collections.abc import Iterator
from statistics import median

from interp.tools.explain.findings import Finding
from interp.tools.explain.runs import Run
from interp.tools.explain.verdict import LEAST_RUNS, Verdict
from interp.tools.profile import table
from interp.tools.profile.table import duration

SIDES = "AB"
NO_FINDINGS = "Nothing stands out."


def cost(run: Run, finding: Finding) -> str:
    return f"{duration(finding.seconds)}, {finding.seconds / (run.profile.seconds or 1):.0%} of the run"


def figures(run: Run) -> dict[str, str]:
    return {
        "Elapsed": duration(run.seconds),
        **{activity.value: duration(seconds) for activity, seconds in run.profile.activities.items()},
        "Compilations": str(run.stats["compilations"]),
        "Refusals": str(sum(unit.refused for unit in run.units)),
        "Deoptimisations": str(run.stats["deoptimizations"]),
    }


def conclusion(verdict: Verdict | None) -> list[str]:
    """Of a comparison: who won, and then each side's times."""
    if verdict is None:
        return ["No winner: the runs were not timed, as one failed or was stopped."]
    rounds, winner = len(verdict.times[0]), verdict.winner
    if winner is not None:
        first = f"{SIDES[winner]} wins: {SIDES[1 - winner]} takes {verdict.margin:.2f} times as long."
    elif rounds < LEAST_RUNS:
        first = f"No winner: the medians differ by {verdict.margin - 1:.0%}, but it takes {LEAST_RUNS} runs to tell."
    else:
        first = f"No winner: the medians differ by {verdict.margin - 1:.0%}, which is within the noise."
    return [first] + [
        f"{side}: {duration(median(times))} of processor time, the median of {rounds}, "
        f"from {duration(min(times))} to {duration(max(times))}"
        for side, times in zip(SIDES, verdict.times, strict=True)
    ]


def as_text(runs: list[Run], verdict: Verdict | None) -> str:
    if len(runs) == 1:
        return "\n".join([*_findings(runs[0], runs[0].label), "", *_table(runs, [runs[0].label])])
    names = [f"{side} ({run.label})" for side, run in zip(SIDES, runs, strict=True)]
    findings = [line for run, name in zip(runs, names, strict=True) for line in _findings(run, name)]
    first, *times = conclusion(verdict)
    labelled = [f"{line}, with {run.label}" for line, run in zip(times, runs, strict=False)]
    return "\n".join([*findings, "", *_table(runs, list(SIDES)), "", first, *labelled])


def _findings(run: Run, name: str) -> Iterator[str]:
    yield from ("", *table.as_lines(run.profile), "", f"Findings with {name}:")
    if not run.findings:
        yield from ("", NO_FINDINGS)
    for rank, finding in enumerate(run.findings, 1):
        yield ""
        yield f"{rank}. {f'{finding.place}: ' if finding.place else ''}{finding.title}"
        if finding.place:
            yield f"   {finding.place.line:>4} | {run.line_at(finding.place).strip()}"
        tier = f", with a {finding.unit.tier} unit" if finding.unit and finding.kind != "compiling" else ""
        yield f"   Measured: {cost(run, finding)}{tier}."
        yield from (f"   {detail}" for detail in finding.details)
        if finding.flags:
            yield f"   {finding.advice}: {finding.flags}"


def _table(runs: list[Run], names: list[str]) -> Iterator[str]:
    columns = [{"": name, **figures(run)} for name, run in zip(names, runs, strict=True)]
    widths = [max(map(len, column.values())) for column in columns]
    for name in columns[0]:
        yield f"{name:<17}" + "   ".join(
            column[name].rjust(width) for column, width in zip(columns, widths, strict=True)
        )
