"""The quick set of generated programs, and proof that it notices a faulty compiler."""

import pathlib
import re
import subprocess
import sys

import pytest

ROOT = pathlib.Path(__file__).parents[2]
QUICK = 120


def campaign(module, *words):
    return subprocess.run([sys.executable, "-m", module, *map(str, words)], capture_output=True, text=True, cwd=ROOT)


def test_quick_set():
    done = campaign("tests.differential", "--count", QUICK, "--keep", 0)
    assert done.returncode == 0, done.stdout + done.stderr
    counts = {word: int(number) for number, word in re.findall(r"(\d+) (\w+)", done.stdout)}
    assert counts["programs"] == QUICK and counts["skipped"] <= 1 and counts["kept"] >= 10
    assert counts["compiled"] >= 0.9 * counts["programs"] and counts["deoptimised"] >= 0.5 * counts["programs"]


@pytest.mark.parametrize(
    ("plant", "finding"),
    [
        ("wrong_guard", "the output differs|the process dies|Error in"),
        ("missing_retain", "a reference count is wrong|the process dies"),
        ("missing_release", "a reference count is wrong"),
    ],
)
def test_a_planted_fault_fails_the_quick_set(plant, finding):
    done = campaign("tests.differential.plants", plant, "--count", QUICK, "--batch", 5, "--stop", "--keep", 0)
    assert done.returncode == 1 and re.search(finding, done.stdout), done.stdout + done.stderr


@pytest.mark.slow
def test_a_failure_is_shrunk_and_saved(tmp_path):
    campaign("tests.differential.plants", "missing_release", "--batch", 1, "--stop", "--out", tmp_path)
    [saved] = tmp_path.iterdir()
    whole = campaign("tests.differential", "--show", "--first", saved.stem.removeprefix("seed_")).stdout
    _, remark, source = saved.read_text(encoding="utf-8").split("\n", 2)
    assert "a reference count is wrong" in remark and len(source) < 0.9 * len(whole)
    assert campaign("tests.differential.plants", "missing_release", "--replay", saved).returncode == 1
    assert campaign("tests.differential", "--replay", saved).returncode == 0
