"""Runs each program under `tests/enso` in every tier, and compares what it prints with its `# => ` comments.

A file with no such comment is a helper module. Programs run in an empty working directory.
"""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent / "enso"
EXPECTATION = re.compile(r"(?:^|\s)# =>(?: (.*))?$")


def expected_lines(path):
    """Each expected line of output, with the number of the source line that expects it."""
    lines = path.read_text(encoding="utf-8").split("\n")
    return [(number, found[1] or "") for number, line in enumerate(lines, 1) if (found := EXPECTATION.search(line))]


PROGRAMS = [path for path in sorted(ROOT.rglob("*.enso")) if expected_lines(path)]


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.relative_to(ROOT).with_suffix("").as_posix())
def test_program(path, tier, run_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome = run_file(path, **tier)
    printed, expected = outcome.out.removesuffix("\n").split("\n"), expected_lines(path)
    wrong = [
        f"{path}:{number}: expected {wanted!r}, but got {got!r}"
        for (number, wanted), got in zip(expected, printed, strict=False)
        if wanted.rstrip() != got.rstrip()
    ]
    if len(printed) != len(expected):
        wrong.insert(0, f"{path}: expected {len(expected)} lines, but got {len(printed)}")
    if outcome.status != 0:
        wrong.insert(0, f"exit code {outcome.status}\n{outcome.err}")
    if wrong:
        pytest.fail("\n".join(wrong[:12]), pytrace=False)
