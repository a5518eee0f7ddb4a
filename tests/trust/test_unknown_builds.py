"""Where machine code cannot be trusted, `interp` says so once and interprets."""

import subprocess
import sys

import pytest

from interp.jit.runtime import cpython

TWO_CONTEXTS = """
import interp
from interp.jit.runtime import cpython

{change}
for _ in range(2):
    context = interp.Context(jit_threshold=5)
    print(context.eval("0.up_to 100 . fold 0 (+)"), context.stats["compilations"])
"""


def test_this_build_is_known():
    assert cpython.mismatch() is None


@pytest.mark.parametrize(
    ("change", "reason"),
    [("cpython.TUPLE_ITEMS -= 8", "layout of tuples"), ("cpython._NEWEST = (3, 10)", "newer than 3.10")],
)
def test_an_unknown_build_is_interpreted(change, reason):
    done = subprocess.run([sys.executable, "-c", TWO_CONTEXTS.format(change=change)], capture_output=True, text=True)
    [message] = done.stderr.splitlines()
    assert done.stdout == "4950 0\n" * 2 and reason in message


@pytest.mark.parametrize(
    "change",
    [
        "import sys; sys.modules['llvmlite'] = None",
        "import sys; sys.modules['resource'] = None",
        "import mmap; real = mmap.mmap; mmap.mmap = lambda file, size, *rest, **named: "
        "real(-1, -1 if size >= 1 << 30 else size, *rest, **named) if file < 0 else real(file, size, *rest, **named)",
        "import llvmlite.binding; llvmlite.binding.parse_assembly = lambda *_: 1 / 0",
    ],
    ids=["no LLVM", "a missing module", "no stack", "a failing LLVM"],
)
def test_any_failure_in_setting_up_is_reported_once(change, tmp_path, monkeypatch):
    monkeypatch.setenv("INTERP_CACHE_DIR", str(tmp_path))
    done = subprocess.run([sys.executable, "-c", TWO_CONTEXTS.format(change=change)], capture_output=True, text=True)
    [message] = done.stderr.splitlines()
    assert done.stdout == "4950 0\n" * 2 and "nothing will be compiled" in message
