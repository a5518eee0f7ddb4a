"""Stencils are made on every core, and nothing depends on the copies that make them."""

import os
import sys

import pytest

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has copies")

ANSWERS = """
import os
from interp.jit.base.makers import Makers

makers = Makers(lambda key: os._exit(1) if key == "fatal" else (key * 50_000, os.getpid()), 2)
assert [makers.ask(key) for key in "abc"] == [True, True, False]
answers = {}
while makers.asked:
    answers.update(makers.answers(wait=True))
assert {key: text for key, (text, _) in answers.items()} == {key: key * 50_000 for key in "ab"}
print(len({pid for _, pid in answers.values()} - {os.getpid()}))
makers.ask("fatal")
print(list(makers.answers(wait=True)), len(makers.forks))
makers.stop()
print(open(f"/proc/self/task/{os.getpid()}/children").read().split())
"""

REBUILD = """
import sys
from interp.jit import create_engine
from interp.jit.base import catalogue
from interp.jit.machine import codegen
from interp.modules.cache.archives import Archive

create_engine().load()
catalogue.Catalogue.first = lambda self: self.answering(catalogue.Selector("test", 2, -1))
first, second = [Archive(sys.argv[1], lambda _: None) for _ in range(2)]
count = catalogue.build_all(("interp.framework",), first, None, print)
codegen._optimised = None
assert catalogue.build_all(("interp.framework",), second, first, print) == count
print(count > 0, catalogue.count_if_complete(second) == count)
"""

ON_DEMAND = """
import os, sys, interp
from interp.jit.base import demand

demand.cores = lambda: 2
demand._WORTH_A_WAIT = demand._WORTH_THE_COMPILER = 0  # or how many are made depends on the speed of the machine
if sys.argv[1] == "die":
    demand._make_in_copy = lambda key: os._exit(1)
made, make = [], demand.Demand._make
demand.Demand._make = lambda *given: made.append(given) or make(*given)
with interp.Context(top_tier=False) as context:
    print(context.eval("fib n = if n < 2 then n else fib n-1 + fib n-2\\nfib 24"))
print(len(made), context.stats["stencils_compiled"], len(open(f"/proc/self/task/{os.getpid()}/children").read()))
"""

LEFT_IDLE = """
import time, interp
from interp.jit.base import demand, makers

demand.cores, demand._WORTH_THE_COMPILER, makers._IDLE_SECONDS = lambda: 2, 0, 1
with interp.Context(top_tier=False) as context:
    fib = context.eval("fib n = if n < 2 then n else fib n-1 + fib n-2\\nfib")
    fib(24)
    tier, deadline = context._session.engine.tiers.runtime.base, time.monotonic() + 60
    had_copies = bool(tier.demand.makers.forks)
    while tier.demand.makers.forks and time.monotonic() < deadline:
        fib(20)
    print(had_copies, len(tier.demand.makers.forks))
"""


@on_linux
def test_copies_that_have_gone_idle_are_reaped_while_the_program_runs(python, tmp_path, monkeypatch):
    monkeypatch.setenv("INTERP_CACHE_DIR", str(tmp_path))
    assert python(LEFT_IDLE).split() == ["True", "0"]


@on_linux
def test_copies_answer_and_one_that_dies_gives_its_keys_back(python):
    assert python(ANSWERS).splitlines() == ["2", "[('fatal', None)] 1", "[]"]


def test_a_second_build_assembles_nothing_that_the_first_did(python, tmp_path):
    assert python(REBUILD, os.fspath(tmp_path / "absent.o")).split() == ["True", "True"]


@on_linux
@pytest.mark.parametrize("copies", ["work", "die"])
def test_a_program_gets_the_stencils_that_it_lacks(python, tmp_path, monkeypatch, copies):
    monkeypatch.setenv("INTERP_CACHE_DIR", str(tmp_path))
    result, by_itself, in_all, children = python(ON_DEMAND, copies).split()
    assert (result, children) == ("46368", "0") and int(in_all) > 5
    assert int(by_itself) == int(in_all) if copies == "die" else int(by_itself) < int(in_all)
