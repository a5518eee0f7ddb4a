"""Fixtures for watching a whole `interp` process."""

import json
import resource
import subprocess
import sys
import threading
import time
from typing import NamedTuple

import psutil
import pytest

MODES = {
    "default": [],
    "interpreted": ["--no-jit"],
    "eager": ["--jit-threshold", "10", "--verify"],
    "stressed": ["--jit-threshold", "10", "--verify", "--stress-deopt", "10007"],
}

PATIENCE = 90
"""Seconds after which a process is taken to hang."""

RESIDENT = """
foreign python megabytes = '''
    import psutil
    return psutil.Process().memory_info().rss >> 20
"""


class Watched(NamedTuple):
    status: int
    lines: list[str]
    err: str
    megabytes: int
    """The most that was resident."""
    seconds: float
    """Of the processor, so that a busy machine does not count."""
    stats: dict


@pytest.fixture
def start(write_enso, tmp_path):
    """`start(source, mode)` gives the running process. The program can call `megabytes` for its resident size."""
    processes, watchdogs = [], []

    def start(source, mode="default", address_space=None):
        def prepare():
            if address_space is not None:
                resource.setrlimit(resource.RLIMIT_AS, (address_space, address_space))

        path = write_enso(source)
        path.write_text(path.read_text() + RESIDENT)
        words = [sys.executable, "-m", "interp", *MODES[mode], "--stats", tmp_path / "stats.json", path]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        processes.append(psutil.Popen(words, **pipes, encoding="utf-8", preexec_fn=prepare))
        watchdogs.append(threading.Timer(PATIENCE, processes[-1].kill))
        watchdogs[-1].start()
        return processes[-1]

    yield start
    for process, watchdog in zip(processes, watchdogs, strict=True):
        watchdog.cancel()
        with process:
            if process.poll() is None:
                process.kill()


@pytest.fixture
def stats(tmp_path):
    """`stats()` gives the counters of the process that ended last."""
    path = tmp_path / "stats.json"
    return lambda: json.loads(path.read_text()) if path.exists() else {}


@pytest.fixture
def watch(start, stats):
    """`watch(source, mode)` runs a program that prints little to its end."""

    def watch(*arguments, **keywords):
        process, peak, seconds = start(*arguments, **keywords), 0, 0
        while process.status() != psutil.STATUS_ZOMBIE:
            peak, seconds = max(peak, process.memory_info().rss), sum(process.cpu_times()[:2])
            assert peak < 6 << 30, "the program has run away"
            time.sleep(0.01)
        out, err = process.communicate()
        return Watched(process.returncode, out.splitlines(), err, peak >> 20, seconds, stats())

    return watch


@pytest.fixture
def python():
    """`python(script, *arguments)` gives what a script prints in a process of its own, which must end well."""

    def python(script, *arguments):
        done = subprocess.run(
            [sys.executable, "-c", script, *arguments], capture_output=True, text=True, timeout=PATIENCE
        )
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    return python
