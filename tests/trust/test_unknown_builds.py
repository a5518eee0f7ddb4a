"""Where machine code cannot be trusted, `interp` says so once and interprets."""

import subprocess
import sys

import pytest

from interp.jit import cpython

TWO_CONTEXTS = """
import interp
from interp.jit import cpython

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
