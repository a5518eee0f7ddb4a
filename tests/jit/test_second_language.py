"""The compiler compiles a language that it has never heard of."""

import subprocess
import sys
from operator import add, lt, sub
from pathlib import Path

from tiny_language import Language, Pair

from interp.jit.ssa import ALLOCATIONS


def test_recursion_becomes_native_calls():
    language = Language(jit_threshold=50)
    recurse = (add, ("call", "fib", (sub, "n", 1)), ("call", "fib", (sub, "n", 2)))
    fib = language.define("fib", "n", ("if", (lt, "n", 2), "n", recurse))
    assert fib(25) == 75025
    counts = language.units[-1].residual.counts()
    assert counts["call"] and not counts["call_python"] + counts["call_pure"] + counts["box"]
    assert fib.target.calls < 500


def test_loop_is_entered_midway_with_its_pairs_virtual_and_survives_overflow():
    language = Language(jit_threshold=20)
    language.define("advance", "a b", ("pair", "b", (add, "a", "b")))
    advanced = ("call", "advance", "a", "b")
    updates = ((sub, "n", 1), ("left", advanced), ("right", advanced))
    fib = language.define("fib", "n a b", ("while", (lt, 0, "n"), updates, ("pair", "a", "b")))
    assert fib(90, 0, 1).left == 2880067194370816120
    (loop,) = [unit for unit in language.units if unit.name == "fib <loop>"]
    counts = loop.residual.counts(in_loops=True)
    assert counts and not any(counts[name] for name in (*ALLOCATIONS, "call", "call_python", "call_pure"))

    result = fib(100, 0, 1)
    assert type(result) is Pair and result.left == 354224848179261915075
    assert language.engine.stats["deoptimizations"] > 0


def test_nothing_of_enso_is_loaded():
    script = """
import operator, sys, tiny_language
language = tiny_language.Language(jit_threshold=2)
double = language.define("double", "n", (operator.add, "n", "n"))
assert [double(n) for n in range(9)][-1] == 16 and language.units
print(*sorted({name.split(".")[1] for name in sys.modules if name.startswith("interp.")}))
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parent, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("framework jit pauses\n", "")
