"""A new program is compiled on another core, and runs the same if that fails."""

import json
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has copies")

LONG = "".join(f"f{at} x = x + {at}\n" for at in range(200))
RUN = """
import json, os, sys, interp
from interp import headstart
from interp.modules.workspace import Workspace

headstart.cores = lambda: 2
if sys.argv[2] == "dies":
    headstart._compile = lambda *_: os._exit(1)
compiled, compile = [], Workspace._compile
Workspace._compile = lambda self, source: compiled.append(source.name) or compile(self, source)
with interp.Context() as context:
    try:
        result = context.load(sys.argv[1]).f7(1)
    except interp.CompileError as error:
        result = error.report()
    children = open(f"/proc/self/task/{os.getpid()}/children").read().split()
print(json.dumps([result, "Main" in compiled, children, context.stats["modules_compiled"] - len(compiled)]))
"""
PREPARE = """
import sys, interp
from interp import headstart

with interp.Context(base_threshold=1, top_tier=False) as context:
    list(headstart._preparations(context._session.engine))
    from interp.jit.runtime.shared import _installed
    print(sum(len(runtime.base.stencils) for runtime in _installed), context.eval("[1, 2].at 1"))
"""


@pytest.fixture
def run(python):
    """Gives the result, whether the process compiled the script itself, its children, and what the copy compiled."""
    return lambda path, copy="works": json.loads(python(RUN, str(path), copy))


def test_the_copy_compiles_and_the_cache_keeps_its_work(run, write_enso):
    path = write_enso(LONG)
    assert run(path) == [8, False, [], 1]
    assert run(path) == [8, False, [], 0]
    write_enso(LONG.replace("x + 7\n", "x + 8\n"))
    assert run(path) == [9, False, [], 1]


def test_a_program_outlives_the_copy(run, write_enso):
    assert run(write_enso(LONG), "dies") == [8, True, [], 0]


def test_a_short_script_needs_no_copy(run, write_enso):
    assert run(write_enso("f7 x = x + 7")) == [8, True, [], 0]


def test_errors_are_reported_as_ever(run, write_enso):
    report, *rest = run(write_enso(LONG + "g = missing"))
    assert "Main.enso:202:5" in report and "`missing` could not be found" in report
    assert rest == [False, [], 1]


def test_the_process_loads_the_stencils_that_are_cached(python, tmp_path, monkeypatch):
    monkeypatch.setenv("INTERP_CACHE_DIR", str(tmp_path))
    assert python(PREPARE).split() == ["0", "2"]
    loaded, result = python(PREPARE).split()
    assert int(loaded) > 3 and result == "2"
