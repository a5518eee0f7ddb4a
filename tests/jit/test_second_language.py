"""The compiler compiles a language that it has never heard of: Tally, from examples/."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from examples.tally import nodes
from examples.tally.parser import Parser
from interp.framework import boundary
from interp.jit import create_engine
from interp.jit.ir.kinds import ALLOCATIONS

ROOT = Path(__file__).parents[2]
NUMBERS = (ROOT / "examples" / "tally" / "numbers.tally").read_text(encoding="utf-8")
INTO_PYTHON = ("call_python", "call_pure", "call_c")

EVERYTHING = """
fn factorial(n) {
    let product = 1
    while n > 1 { product = product * n  n = n - 1 }
    return product
}
fn is_prime(n) {
    let d = 2
    while d * d <= n {
        if n % d == 0 { return false }
        d = d + 1
    }
    return n >= 2
}
fn sign(n) { if n < 0 { return -1 } else if n > 0 { return 1 } }
fn main() {
    let n = -3
    let total = 0
    while n < 100 {
        let total_before = total
        if is_prime(n) and n != 2 or n == 0 { let n = n * 2  total = total + n }
        total = total + sign(n) * (-7 / 2) + -7 % 2 + total_before - total_before
        n = n + 1
    }
    print total
    print factorial(25)
    print is_prime(7919)
    while true { n = n - 1  total = total / n }
}
"""


def functions_of(source, engine):
    return Parser(engine, source, "t").program()


def compiled(**options):
    """An engine, and the list that its compilations go to."""
    engine, units = create_engine(verify=True, **options), []
    engine.listeners.append(lambda kind, event: kind == "compilation" and units.append(event))
    return engine, units


def python(*words):
    return subprocess.run([sys.executable, *words], cwd=ROOT, capture_output=True, text=True, timeout=120)


def test_every_tier_means_the_same(tier, capsys):
    with create_engine(**tier) as engine, pytest.raises(nodes.TallyError, match="^t:28:45: error: division by zero"):
        engine.run(functions_of(EVERYTHING, engine)["main"])
    odd_primes = [n for n in range(3, 100) if all(n % d for d in range(2, n))]
    total = 2 * sum(odd_primes) + (99 - 3) * -3 - 103
    assert capsys.readouterr() == (f"{total}\n15511210043330985984000000\ntrue\n", "")
    assert not engine.stats["failed_compilations"]


def test_recursion_has_no_call_into_python():
    engine, units = compiled(base_threshold=1)
    assert engine.run(functions_of(NUMBERS, engine)["fib"], 25) == 75025
    counts = units[-1].residual.counts()
    assert counts["call"] and not any(counts[name] for name in (*INTO_PYTHON, *ALLOCATIONS))


def test_a_loop_over_variables_has_no_call_and_no_frame():
    engine, units = compiled(base_threshold=1)
    assert engine.run(functions_of(NUMBERS, engine)["count"], 100_000) == 2333316668
    (loop,) = units
    assert not any(loop.residual.counts()[name] for name in (*INTO_PYTHON, "call"))
    in_loop = loop.residual.counts(in_loops=True)
    assert in_loop["remainder"] and not any(in_loop[name] for name in ALLOCATIONS)


def test_default_options_reach_the_top_tier_and_load_nothing_of_enso(tmp_path):
    script = """
import runpy, sys
try:
    runpy.run_module("examples.tally", run_name="__main__")
finally:
    print(*sorted({name.split(".")[1] for name in sys.modules if name.startswith("interp.")}))
"""
    done = python("-c", script, "examples/tally/numbers.tally", "--stats", str(tmp_path / "stats.json"))
    assert (done.stdout, done.stderr) == ("9227465\n2333333316666668\nframework jit pauses\n", "")
    stats = json.loads((tmp_path / "stats.json").read_text(encoding="utf-8"))
    assert stats["compilations"] and not stats["failed_compilations"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("fn main() { x = 1 }", "1:13: error: there is no variable x"),
        ("fn main() { if true { let x = 1 } print x }", "1:41: error: there is no variable x"),
        ("fn main() { print f(1) }", "1:19: error: there is no function f"),
        ("fn main() { print main(1) }", "1:19: error: main takes 0 arguments, but is given 1"),
        ("fn main() {}\nfn main() {}", "2:4: error: main is defined twice"),
        ("fn f(a, a) {}", "1:9: error: a is defined twice"),
        ("fn main() { print 1 + }", "1:23: error: expected an expression, but found '}'"),
        ("fn main() { print 1", "1:20: error: expected '}', but found the end"),
        ("fn main() { $ }", "1:13: error: expected a statement, but found '$'"),
        ("fn main() { while 1 {} }", "1:19: error: expected true or false, but got 1"),
        ("fn main() { print 1 < 2 < 3 }", "1:19: error: expected an integer, but got true"),
    ],
)
def test_errors_say_where_and_what(source, message):
    engine = create_engine(jit=False)
    with pytest.raises(nodes.TallyError) as raised:
        engine.run(functions_of(source, engine)["main"])
    assert raised.value.value == f"t:{message}"


# Outside the subset. A function is demoted for good, so each has one test.


class Comprehension(nodes.Division):
    def execute(self, frame):
        return self.operation(*[operand.execute(frame) for operand in (self.left, self.right)])


class Assertion(nodes.Division):
    def execute(self, frame):
        assert frame
        return self.operation(self.left.execute(frame), self.right.execute(frame))


class Counting(nodes.Division):
    def execute(self, frame):
        count = 0
        for _ in range(self.left.execute(frame) % self.right.execute(frame)):
            count += 1
        return count


class Recursion(nodes.Division):
    def execute(self, frame):
        return self.reduce(self.left.execute(frame), self.right.execute(frame))

    def reduce(self, left, right):
        return left if self.is_less(left, right) else self.reduce(left % right, right)

    @boundary
    def is_less(self, left, right):
        return left < right


@pytest.mark.parametrize(
    ("function", "offset", "message", "options"),
    [
        (Comprehension.execute, 1, "ListComp is not allowed", {"jit_threshold": 20}),
        (Assertion.execute, 1, "Assert is not allowed", {"base_threshold": 1, "top_tier": False}),
        (Counting.execute, 0, "it has a `for` over something that is not constant", {"jit_threshold": 20}),
        (Recursion.reduce, 0, "it calls itself", {"jit_threshold": 20}),
    ],
    ids=["top tier", "base tier", "for", "recursion"],
)
def test_a_slip_is_reported_once_and_the_rest_is_compiled(function, offset, message, options, monkeypatch, capsys):
    monkeypatch.setattr(nodes, "Division", globals()[function.__qualname__.partition(".")[0]])
    for _ in range(2):
        with create_engine(verify=True, **options) as engine:
            assert engine.run(functions_of(NUMBERS, engine)["count"], 1000) == 233168
        assert engine.stats["compilations"] if "jit_threshold" in options else engine.base is not None
    where = f"{__file__}:{function.__code__.co_firstlineno + offset}: in {function.__qualname__}"
    assert capsys.readouterr().err == f"interp: {where}: {message}; it will run in Python.\n"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a worker")
def test_a_slip_that_only_the_worker_meets_is_reported():
    """A stencil may have a `for` over anything."""
    script = """
import sys
sys.path.append("tests/jit")
from test_second_language import *
nodes.Division = Counting
with create_engine() as engine:
    count, had_worker = functions_of(NUMBERS, engine)["count"], False
    while not engine.stats["compilations"]:
        assert engine.run(count, 1000) == 233168
        had_worker = had_worker or bool(engine.tiers and engine.tiers.worker)
    print(had_worker, engine.run(count, 1000), engine.stats["failed_compilations"])
"""
    done = python("-c", script)
    assert done.stdout == "True 233168 0\n", done.stderr
    (report,) = done.stderr.splitlines()
    assert f"test_second_language.py:{Counting.execute.__code__.co_firstlineno}: in Counting.execute: " in report
