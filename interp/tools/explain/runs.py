"""Runs a program under one set of options, and gathers all that there is to report of it."""

from __future__ import annotations

from dataclasses import dataclass
from time import perf_counter
from typing import Any

from interp.api.interactive import Interactive
from interp.framework.options import Options
from interp.modules.errors import LoadError
from interp.modules.files import read_bytes
from interp.session import Session
from interp.tools import run
from interp.tools.explain.findings import Analysis, Finding
from interp.tools.explain.places import Place, place_of
from interp.tools.explain.recording import Deopt, Recorder, Unit
from interp.tools.explain.sampling import Sampler


@dataclass
class Run:
    flags: str
    status: int
    main_file: Place
    seconds: float
    compiled_seconds: float
    interpreted_seconds: float
    stats: dict[str, Any]
    units: list[Unit]
    deopts: list[Deopt]
    splits: list[str]
    findings: list[Finding]
    sources: dict[str, list[str]]

    @property
    def label(self) -> str:
        return self.flags or "default options"

    @property
    def compile_seconds(self) -> float:
        return sum(self.stats[f"{part}_seconds"] for part in ("load", "evaluation", "backend"))

    def lines_of(self, place: Place) -> list[str]:
        if place.path not in self.sources:
            try:
                self.sources[place.path] = _lines(read_bytes(place.path).decode("utf-8-sig", "replace"))
            except LoadError:  # the program may have removed it
                self.sources[place.path] = []
        return self.sources[place.path]

    def line_at(self, place: Place) -> str:
        return "".join(self.lines_of(place)[place.line - 1 : place.line])


def _lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n").split("\n")


def warm_up_compiler(options: Options) -> None:
    """The compiler's first use in a process is slow, which would count against the first of two runs."""
    session = Session(Options(jit_threshold=20, ir_caches=options.ir_caches))
    Interactive(session).evaluate(
        "0.up_to 99 . map (n-> if n % 2 == 0 then [n] else []) . fold 0 (n-> v-> n + v.length)"
    )


def observe(options: Options, path: str, arguments: list[str]) -> Run | int:
    """A program that panics or is interrupted still has a `Run`. One that cannot start has just its exit code."""
    started: list[tuple[Session, str, Recorder]] = []
    sampler, seconds = Sampler(), 0.0

    def program(session: Session) -> int:
        nonlocal seconds
        module, recorder = run.load(session, path), Recorder(session.engine)
        if session.has_main(module):
            started.append((session, module.qualified_name, recorder))
        try:
            with sampler.running():
                return run.call_main(session, module, [*map(run.parse_argument, arguments)])
        finally:
            seconds = perf_counter() - recorder.started

    status = run.execute(options, program)
    if not started:
        return status
    session, name, recorder = started[0]
    main_file = place_of((session.loader.path(name) or name, 1, 1))
    assert main_file is not None
    return Run(
        flags=" ".join(options.as_flags()),
        status=status,
        main_file=main_file,
        seconds=seconds,
        compiled_seconds=sampler.compiled,
        interpreted_seconds=sum(sampler.interpreted.values()),
        stats=session.stats,
        units=list(recorder.units.values()),
        deopts=recorder.deopts,
        splits=recorder.splits,
        findings=Analysis(options, recorder, sampler).findings(),
        sources={main_file.path: _lines(session.loader.source(name))},
    )
