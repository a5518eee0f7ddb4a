"""Runs the fenced blocks of the README and of `docs/`. docs/testing.md gives the convention."""

import doctest
import functools
import os
import pathlib
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from harness.loopback import confined

ROOT = pathlib.Path(__file__).parents[2]
PAGES = ["README.md", *(f"docs/{path.name}" for path in sorted(ROOT.glob("docs/*.md")))]
BLOCK = re.compile(r"^```(\w*) *(\S*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
OWN_COMMAND = re.compile(r"interp(?: [a-z]+(?= |$))?|python (?:bench/\w+\.py|-m tests\.[\w.]+)")
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def shell(command, folder):
    tools = f'interp() {{ python -m interp "$@"; }}; python() {{ {shlex.quote(sys.executable)} "$@"; }}; '
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    environment = {**os.environ, "PYTHONUNBUFFERED": "1"}
    done = subprocess.run(tools + command, shell=True, cwd=folder, env=environment, encoding="utf-8", **pipes)
    return done.returncode, done.stdout


@functools.cache
def help_of(command):
    status, text = shell(f"{command} --help", ROOT)
    assert status == 0, text
    return text + (help_of("interp run") if command == "interp" else "")


class Reader:
    """Does what one page says, in a folder that starts with the examples. A method is named after a kind of block."""

    def __init__(self, folder):
        self.folder = folder
        self.variables = {}
        shutil.copytree(ROOT / "examples", folder / "examples")

    def enso(self, text, name):
        path = self.folder / (name or "Example.enso")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        if not name and re.search("^main ", text, re.MULTILINE):
            self.console(f"$ interp run {path.name}\n", "")

    tally = enso

    def console(self, text, _):
        for command, expected in COMMAND.findall(text):
            status, printed = shell(command, self.folder)
            if expected.strip():
                assert doctest.OutputChecker().check_output(expected, printed, LOOSELY), f"{command}\n{printed}"
            else:
                assert status == 0, f"{command}\n{printed}"

    def python(self, text, name):
        if name:
            return self.enso(text, name)
        session, report = doctest.DocTestParser().get_doctest(text, self.variables, "page", None, 0), []
        failed, _ = doctest.DocTestRunner(False, optionflags=LOOSELY).run(session, out=report.append, clear_globs=False)
        assert not failed, "".join(report)
        self.variables = session.globs
        return None

    def sh(self, text, _):
        for line in text.splitlines():
            if command := OWN_COMMAND.match(line):
                for flag in re.findall(r" (--[\w-]+)", line.partition(" #")[0]):
                    assert re.search(rf"{flag}(?![\w-])", help_of(command[0])), line


def follow(text, folder):
    reader = Reader(folder)
    for kind, name, block in BLOCK.findall(text):
        if kind in ("enso", "tally", "console", "python", "sh"):
            getattr(reader, kind)(block, name)


@pytest.mark.parametrize("page", PAGES)
def test_page(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with confined():
        follow((ROOT / page).read_text(encoding="utf-8"), tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        "```enso Two.enso\nmain = 2\n```\n```console\n$ interp Two.enso\n3\n```",
        "```console\n$ interp Missing.enso\n```",
        "```enso\nmain = missing\n```",
        "```python\n>>> 1 + 1\n3\n```",
        "```sh\ninterp run --no-such-flag Main.enso\n```",
    ],
)
def test_a_wrong_example_is_noticed(text, tmp_path):
    with pytest.raises(AssertionError):
        follow(text, tmp_path)
