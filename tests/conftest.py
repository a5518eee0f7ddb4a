"""Fixtures for running Enso, in this process and through the `interp` command."""

import contextlib
import io
import os
import signal
import subprocess
import sys
import textwrap
from typing import NamedTuple

import pytest

TIERS = {
    "interpreted": {"jit": False},
    "base": {"base_threshold": 1, "top_tier": False, "verify": True},
    "compiled": {"jit_threshold": 2, "verify": True},
    "deoptimised": {"base_threshold": 20, "jit_threshold": 4, "stress_deopt": 7, "verify": True},
}
PRELUDE = "from Standard.Base import all\n"


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def lines(self):
        return self.out.splitlines()


def pytest_configure():
    """A shell starts a background job with Ctrl-C ignored, and each process that a test starts would inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.setrecursionlimit(20_000)  # for the tests that drive a `World` directly, without `Host.enter`


@pytest.fixture(scope="session", autouse=True)
def private_environment(tmp_path_factory):
    """Keeps the tests out of the user's cache, and the user's settings out of the tests."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("INTERP_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        for name in "INTERP_OPTIONS", "INTERP_TEST_RESULTS", "REPORT_ALL_TESTS", "ENSO_LIBRARY_PATH", "NO_COLOR":
            patch.delenv(name, raising=False)
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # or each process would compile the package anew
        yield


@pytest.fixture(params=TIERS)
def tier(request):
    """The engine options of each tier in turn."""
    return TIERS[request.param]


@pytest.fixture
def write_enso(tmp_path):
    """`write_enso(source, name)` writes a file, with the prelude on its first line unless it imports Base itself."""

    def write(source, name="Main.enso"):
        text = textwrap.dedent(source).strip("\n") + "\n"
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text if "from Standard.Base import" in text else PRELUDE + text, encoding="utf-8")
        return path

    return write


@pytest.fixture
def run_file():
    """`run_file(path, *arguments, **options)` does what `interp run` does, in this process."""
    from interp.framework.options import Options
    from interp.tools.run import run

    def run_file(path, *arguments, **options):
        with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(io.StringIO()) as err:
            status = run(Options(**options), str(path), list(arguments))
        return Outcome(status, out.getvalue(), err.getvalue())

    return run_file


@pytest.fixture
def run_enso(write_enso, run_file):
    """`run_enso(source, *arguments, **options)` runs a program's `main` in this process."""
    return lambda source, *arguments, **options: run_file(write_enso(source), *arguments, **options)


@pytest.fixture
def command(tmp_path):
    """`command(*words, stdin=, env=)` runs the `interp` command in a process of its own, from `tmp_path`."""

    def command(*words, stdin="", env=None, **popen):
        done = subprocess.run(
            [sys.executable, "-m", "interp", *map(str, words)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env={**os.environ, **(env or {})},
            cwd=tmp_path,
            timeout=300,
            **popen,
        )
        assert "Traceback (most recent call last)" not in done.stderr, done.stderr
        return Outcome(done.returncode, done.stdout, done.stderr)

    return command
