"""Runs a program under two sets of options, each time in a fresh process.

Each side first runs once unseen, which fills the caches for it. Then each is observed for the report. The runs that
are timed come last and record nothing, and the sides take turns at going first, so that a drift hits both alike.
"""

from __future__ import annotations

import contextlib
import os
import pickle
import stat
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from interp.framework.options import Options
from interp.tools.explain.runs import Run, observe
from interp.tools.explain.verdict import Verdict
from interp.tools.run import complain


@dataclass(frozen=True)
class Contest:
    sides: tuple[Options, Options]
    path: str
    arguments: list[str]

    def observed(self) -> list[Run] | int:
        """The exit code alone, if the program could not start."""
        for options in self.sides:
            self._time(options)
        runs = []
        for options in self.sides:
            run = self._observe(options)
            if isinstance(run, int):
                return run
            runs.append(run)
        return runs

    def timed(self, rounds: int) -> Verdict | None:
        """Ctrl-C, or a run that fails, leaves the rounds that were finished."""
        times: tuple[list[float], list[float]] = [], []
        with contextlib.suppress(KeyboardInterrupt):
            for number in range(rounds):
                taken = {side: self._time(self.sides[side]) for side in (number % 2, 1 - number % 2)}
                if taken[0] is None or taken[1] is None:
                    complain(f"A run of round {number + 1} failed, so no more were timed.")
                    break
                times[0].append(taken[0])
                times[1].append(taken[1])
        return Verdict(times) if times[0] else None

    def _time(self, options: Options) -> float | None:
        import resource

        flags = options.changed({"stats": None, "dump": None}).as_flags()
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        words = ["run", *flags, os.path.abspath(self.path), *self.arguments]
        status = _interp(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return None if status else after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    def _observe(self, options: Options) -> Run | int:
        with tempfile.TemporaryDirectory() as folder:
            request, answer = Path(folder, "request"), Path(folder, "answer")
            request.write_bytes(pickle.dumps((options, self.path, self.arguments, answer)))
            status = _interp(["explain", "--worker", str(request)])
            if status < 0:
                return complain(f"The run was ended by signal {-status}.")
            return pickle.loads(answer.read_bytes()) if answer.exists() else status


def work(request: str) -> int:
    """The other side of `Contest._observe`."""
    options, path, arguments, answer = pickle.loads(Path(request).read_bytes())
    run = observe(options, path, arguments)
    if isinstance(run, int):
        return run
    for unit in run.units:
        unit.detach()
    answer.write_bytes(pickle.dumps(run))
    return 0


def _interp(words: list[str], **streams: Any) -> int:
    """The options of INTERP_OPTIONS are among the words already. Only a file gives every run the same input."""
    is_replayed = stat.S_ISREG(os.fstat(0).st_mode)
    start = os.lseek(0, 0, os.SEEK_CUR) if is_replayed else 0
    try:
        return subprocess.run(
            [sys.executable, "-m", "interp", *words],
            env={**os.environ, "INTERP_OPTIONS": ""},
            stdin=None if is_replayed else subprocess.DEVNULL,
            **streams,
        ).returncode
    finally:
        if is_replayed:
            os.lseek(0, start, os.SEEK_SET)
