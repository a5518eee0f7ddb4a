"""Runs a program under one set of options, and gathers all that there is to report of it."""

from __future__ import annotations

import re
import sys
from collections import deque
from contextlib import redirect_stderr
from dataclasses import dataclass
from time import perf_counter
from typing import Any, TextIO

from interp.framework.options import Options, name_of_policy
from interp.modules.errors import LoadError
from interp.modules.files import read_bytes
from interp.session import Session
from interp.tools import run
from interp.tools.explain.findings import Analysis, Finding
from interp.tools.explain.measures import Measures
from interp.tools.explain.recording import Deopt, Recorder, Unit
from interp.tools.profile.attribution import Attribution, Profile, lines_in
from interp.tools.profile.sampler import Sampler
from interp.tools.profile.spots import Spot, spot_of

_WRITES_KEPT, _CHARACTERS_KEPT = 10, 20_000
_COLOUR = re.compile(r"\x1b\[[\d;]*m")


@dataclass
class Run:
    options: Options
    status: int
    complaint: str
    """The end of its standard error, if it failed."""
    main_file: Spot
    seconds: float
    profile: Profile
    stats: dict[str, Any]
    units: list[Unit]
    deopts: list[Deopt]
    splits: list[str]
    findings: list[Finding]
    sources: dict[str, list[str]]

    @property
    def label(self) -> str:
        """The policy is named even where it is the default, as it is what most comparisons are about."""
        others = self.options.changed({"inlining": None}).as_flags()
        return " ".join(["--inlining", name_of_policy(self.options.inlining), *others])

    def lines_of(self, place: Spot) -> list[str]:
        if place.path not in self.sources:
            try:
                self.sources[place.path] = lines_in(read_bytes(place.path).decode("utf-8-sig", "replace"))
            except LoadError:  # the program may have removed it
                self.sources[place.path] = []
        return self.sources[place.path]

    def line_at(self, place: Spot) -> str:
        return "".join(self.lines_of(place)[place.line - 1 : place.line])


class _Tail:
    """Stands in for standard error, and keeps the last things written to it, as those say why a run failed."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._written: deque[str] = deque(maxlen=_WRITES_KEPT)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        self._written.append(text[:_CHARACTERS_KEPT])
        return self._stream.write(text)

    def text(self) -> str:
        return _COLOUR.sub("", "".join(self._written)).strip("\n")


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
            with sampler.running(session.engine):
                return run.call_main(session, module, arguments)
        finally:
            seconds = perf_counter() - recorder.started

    errors: Any = _Tail(sys.stderr)
    with redirect_stderr(errors):
        status = run.execute(options, program)
    if not started:
        return status
    session, name, recorder = started[0]
    main_file = spot_of((session.loader.path(name) or name, 1, 1))
    assert main_file is not None
    attribution = Attribution(sampler, session.loader)
    return Run(
        options=options,
        status=status,
        complaint=errors.text() if status else "",
        main_file=main_file,
        seconds=seconds,
        profile=attribution.profile(),
        stats=session.stats,
        units=list(recorder.units.values()),
        deopts=recorder.deopts,
        splits=recorder.splits,
        findings=Analysis(options, recorder, Measures(attribution)).findings(),
        sources={main_file.path: lines_in(session.loader.source(name))},
    )
