"""A run's figures and findings in words, for the terminal and for the page."""

from __future__ import annotations

from collections.abc import Iterator

from interp.tools.explain.runs import Run

NO_FINDINGS = "Nothing stands out."


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.0f} ms"


def figures(run: Run) -> dict[str, str]:
    return {
        "Elapsed": duration(run.seconds),
        "Machine code": duration(run.compiled_seconds),
        "Interpreter": duration(run.interpreted_seconds),
        "Compiling": duration(run.compile_seconds),
        "Compilations": str(run.stats["compilations"]),
        "Refusals": str(sum(unit.refused for unit in run.units)),
        "Deoptimisations": str(run.stats["deoptimizations"]),
    }


def as_text(runs: list[Run]) -> str:
    return "\n".join([*(line for run in runs for line in _findings(run)), "", *_table(runs)])


def _findings(run: Run) -> Iterator[str]:
    yield from ("", f"Findings with {run.label}:")
    if not run.findings:
        yield from ("", NO_FINDINGS)
    for rank, finding in enumerate(run.findings, 1):
        yield ""
        yield f"{rank}. {f'{finding.place}: ' if finding.place else ''}{finding.title}"
        if finding.place:
            yield f"   {finding.place.line:>4} | {run.line_at(finding.place).strip()}"
        yield from (f"   {detail}" for detail in finding.details)
        if finding.flags:
            yield f"   {finding.advice}: {finding.flags}"


def _table(runs: list[Run]) -> Iterator[str]:
    columns = [{"": run.label, **figures(run)} for run in runs]
    widths = [max(map(len, column.values())) for column in columns]
    for name in columns[0]:
        yield f"{name:<16}" + "   ".join(
            column[name].rjust(width) for column, width in zip(columns, widths, strict=True)
        )
