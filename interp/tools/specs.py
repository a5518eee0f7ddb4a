"""Runs a file of specs in a process of its own, and collects what became of each spec."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from interp.builtins.system.testing import RESULTS_VARIABLE
from interp.framework.options import Options
from interp.session import Session
from interp.tools import run


@dataclass(frozen=True)
class Result:
    group: str
    spec: str
    location: str  # of the `specify`
    outcome: str  # passed, failed, skipped, or "group skipped"
    reason: str


@dataclass(frozen=True)
class FileRun:
    results: list[Result]
    trouble: str | None  # why the file did not run to its end

    def count(self, outcome: str) -> int:
        return sum(result.outcome == outcome for result in self.results)


def run_file(
    path: Path,
    options: Options,
    pattern: str | None = None,
    timeout: float | None = None,
    output: IO[bytes] | None = None,
    cwd: Path | None = None,
) -> FileRun:
    request = json.dumps({"path": str(path), "pattern": pattern, "options": vars(options)})
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "results")
        log.touch()
        try:
            status = subprocess.run(
                [sys.executable, "-m", "interp", "test", "--worker", request],
                env={**os.environ, RESULTS_VARIABLE: str(log)},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd=cwd,
                timeout=timeout,
            ).returncode
        except subprocess.TimeoutExpired:
            status = None
        records = [json.loads(line) for line in log.read_text(encoding="utf-8").split("\n")[:-1]]
    results = [Result(**record) for record in records if record["outcome"] != "finished"]
    if status is None:
        return FileRun(results, f"it took longer than {timeout:g} s")
    expected = int(any(result.outcome == "failed" for result in results))
    if status != expected or len(results) == len(records):
        return FileRun(results, f"it stopped with exit code {status}" if status else "it ran no suite to its end")
    return FileRun(results, None)


def work(request: str) -> int:
    """The other side of `run_file`."""
    given = json.loads(request)
    return run.execute(Options(**given["options"]), lambda session: _run(session, given["path"], given["pattern"]))


def _run(session: Session, path: str, pattern: str | None) -> int:
    world, module = session.world, run.load(session, path)
    filters = [] if pattern is None else [pattern]
    main = world.find_method(module, "main", module)
    takes_filter = main is not None and len(main.parameters) > len(filters)
    if takes_filter or world.find_method(module, "add_specs", module) is None:
        return run.invoke_main(session, module, filters if takes_filter else [])
    suite = world.invoke(world.type("Standard.Test.Test.Test"), "build", world.invoke(module, "add_specs"))
    world.invoke(suite, "run_with_filter", *filters)
    return 0
