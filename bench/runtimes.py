"""The implementations that bench/peers.py compares, and the running of one workload on one of them.

A driver given a workload and a size prints the result. Given also the seconds to warm up and to measure for, it
prints `warm RESULT SECONDS` or `timed RESULT SECONDS` for each repetition. Ours then prints `stats JSON`.
"""

from __future__ import annotations

import json
import os
import platform
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
from dataclasses import dataclass, field
from pathlib import Path
from time import perf_counter
from typing import Any

from interp.tools.bench.timings import seconds_before_peak

HERE = Path(__file__).resolve().parent
WORKLOADS, DRIVERS = HERE / "workloads", HERE / "drivers"
OURS, AGAIN = "interp", "interp, run again"
PEERS = {
    "node": ("node", "js"),
    "pypy": ("pypy3", "py"),
    "luajit": ("luajit", "lua"),
    "graalpy": ("graalpy", "py"),
    "cpython": (sys.executable, "py"),
    "c": ("gcc", "c"),
}
"""The program to look for, and the extension of its sources."""


class Failed(Exception):
    pass


@dataclass
class Measurement:
    seconds: list[float]
    peak_bytes: int
    warm_up: list[float] = field(default_factory=list)
    stats: dict[str, Any] = field(default_factory=dict)

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)

    @property
    def time_to_peak(self) -> float:
        return seconds_before_peak(self.warm_up, self.seconds)

    @property
    def compile_seconds(self) -> float:
        return sum(self.stats[f"{phase}_seconds"] for phase in ("load", "evaluation", "backend"))


def run_process(command: list[str], timeout: float) -> tuple[str, float, int]:
    """The output of a command, its elapsed seconds and its peak resident bytes."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        start = perf_counter()
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=out, stderr=errors)
        timer = threading.Timer(timeout, process.kill)
        timer.start()
        try:
            _, status, usage = os.wait4(process.pid, 0)
            seconds = perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
        finally:
            timer.cancel()
            process.kill()
        out.seek(0)
        errors.seek(0)
        if process.returncode:
            reason = f"exit code {process.returncode}: {errors.read().strip()[-500:]}"
            raise Failed(f"no result in {timeout:g} s" if seconds >= timeout else reason)
        return out.read(), seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def _check(result: str, expected: int) -> None:
    if result.strip() != str(expected):
        raise Failed(f"the result is {result.strip()[:80]}, but {expected} is right")


class Runtime:
    def __init__(self, name: str, program: str, extension: str, scratch: Path, timeout: float) -> None:
        self.name = name
        self.program = program
        self.extension = extension
        self.scratch = scratch
        self.timeout = timeout

    def source(self, workload: str) -> Path:
        return WORKLOADS / f"{workload}.{self.extension}"

    def version(self) -> str:
        output = run_process([self.program, "-v" if self.name == "luajit" else "--version"], self.timeout)[0]
        return " ".join(output.partition("Copyright")[0].split()).removesuffix(" --")

    def command(self, workload: str, repeated: bool) -> list[str]:
        """What comes before the size."""
        return [self.program, str(DRIVERS / f"driver.{self.extension}"), str(self.source(workload))]

    def stats(self) -> dict[str, Any]:
        """The counters of the last whole process."""
        return {}

    def whole_process(self, workload: str, size: int, expected: int, runs: int) -> Measurement:
        command, seconds, peak = [*self.command(workload, repeated=False), str(size)], [], 0
        for _ in range(runs):
            output, taken, resident = run_process(command, self.timeout)
            _check(output, expected)
            seconds.append(taken)
            peak = max(peak, resident)
        return Measurement(seconds, peak, stats=self.stats())

    def steady_state(self, workload: str, size: int, expected: int, warm: float, timed: float) -> Measurement:
        command = [*self.command(workload, repeated=True), str(size), str(warm), str(timed)]
        output, _, peak = run_process(command, self.timeout)
        measurement = Measurement([], peak)
        for line in output.splitlines():
            kind, _, rest = line.partition(" ")
            if kind == "stats":
                measurement.stats = json.loads(rest)
            else:
                result, _, seconds = rest.rpartition(" ")
                _check(result, expected)
                (measurement.seconds if kind == "timed" else measurement.warm_up).append(float(seconds))
        return measurement


class Compiled(Runtime):
    def command(self, workload: str, repeated: bool) -> list[str]:
        binary = self.scratch / workload
        if not binary.exists():
            sources = [str(DRIVERS / "driver.c"), str(self.source(workload))]
            run_process([self.program, "-O2", "-ffp-contract=off", "-o", str(binary), *sources, "-lm"], self.timeout)
        return [str(binary)]


class Interp(Runtime):
    def __init__(self, flags: list[str], scratch: Path, timeout: float, name: str = OURS) -> None:
        super().__init__(name, sys.executable, "enso", scratch, timeout)
        self.flags = flags if name == AGAIN else [*flags, "--no-code-cache"]
        self.stats_file = scratch / "stats.json"

    def version(self) -> str:
        output = run_process([self.program, "-m", "interp", "--version"], self.timeout)[0]
        return " ".join([*output.split(), *self.flags])

    def command(self, workload: str, repeated: bool) -> list[str]:
        start = [str(DRIVERS / "enso.py")] if repeated else ["-m", "interp", "run", "--stats", str(self.stats_file)]
        return [self.program, *start, *self.flags, str(self.source(workload))]

    def stats(self) -> dict[str, Any]:
        return json.loads(self.stats_file.read_text(encoding="utf-8"))


def find_peer(name: str, scratch: Path, timeout: float) -> Runtime | None:
    program, extension = PEERS[name]
    path = shutil.which(program)
    return (Compiled if extension == "c" else Runtime)(name, path, extension, scratch, timeout) if path else None


def hardware() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text(encoding="utf-8").splitlines() if info.exists() else []
    model = next((line.partition(":")[2].strip() for line in lines if line.startswith("model name")), None)
    return f"{model or platform.processor() or platform.machine()}, {os.cpu_count()} CPUs, {platform.system()}"
