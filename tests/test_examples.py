"""Each script in examples/ that has a file in examples/expected/ prints just that, in every tier."""

from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parent.parent / "examples"
EXPECTED = sorted((EXAMPLES / "expected").glob("*.txt"))


@pytest.mark.parametrize("expected", EXPECTED, ids=lambda path: path.stem)
def test_example(expected, run_file, tier, monkeypatch):
    monkeypatch.chdir(EXAMPLES.parent)
    outcome = run_file(EXAMPLES / f"{expected.stem}.enso", **tier)
    assert outcome == (0, expected.read_text(encoding="utf-8"), "")


def test_examples_are_found():
    assert len(EXPECTED) >= 5
