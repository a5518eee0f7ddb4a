"""The programs in bench/apps/ print what their twins print. No test depends on a timing."""

import json
import shutil
import subprocess
import sys

import pytest

from harness import applications

WRITTEN = applications.applications()


def output(*words):
    return subprocess.run(words, capture_output=True, encoding="utf-8", timeout=600, check=True).stdout


def check(program, command):
    expected = output(sys.executable, program.python, "1")
    assert expected.strip()
    assert command("run", "--no-jit", program.enso, 1) == (0, expected, "")
    if shutil.which("node"):
        assert output("node", program.javascript, "1") == expected


@pytest.mark.parametrize("name", WRITTEN)
def test_an_application_agrees_with_its_twins(name, command):
    check(WRITTEN[name], command)


@pytest.mark.slow
@pytest.mark.parametrize("shape", applications.SHAPES)
def test_a_generated_shape_agrees_with_its_twins(shape, command, tmp_path):
    check(applications.generate(shape, tmp_path), command)


@pytest.mark.slow
def test_the_runner_measures_every_mode(tmp_path):
    flags = ("--sizes", "1", "--runs", "1", "--modes", "all", "--no-jit", "--json", tmp_path / "out.json")
    tables = output(sys.executable, applications.APPS.parent / "applications.py", "inference", *flags)
    figures = json.loads((tmp_path / "out.json").read_text(encoding="utf-8"))["inference"]["1"]
    assert figures.keys() == {"cpython", "first", "later", "empty", "read-only", "api", "memory"}
    assert "Geometric mean" in tables and "failed" not in tables
