"""The base tier's cache and the worker, as a whole process uses them."""

import contextlib
import json
import os
import random
import signal
import sys
import time
from pathlib import Path

import psutil
import pytest

import interp
from interp.jit import busy
from interp.jit.forks import Fork
from interp.jit.tiers import compiler, planning
from interp.modules.cache.archives import Archive

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a worker")

FIB = "fib n = if n < 2 then n else fib n-1 + fib n-2\n"
FOREVER = FIB + "spin n = if fib 15 > 0 then @Tail_Call spin n+1\nmain = spin 0"

RUN = """
import json, sys, interp
context = interp.Context(**json.loads(sys.argv[2]))
module = context.load(sys.argv[1])
results = {module.fib(18)}
while context.options.top_tier and not context.stats["compilations"]:
    results.add(module.fib(18))
results.add(module.fib(18))
context.close()
print(json.dumps([sorted(results), "llvmlite" in sys.modules, context.stats]))
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return tmp_path_factory.mktemp("built")


@pytest.fixture
def fib(python, write_enso, built, monkeypatch):
    """`fib(**options)` gives whether the process imported LLVM, and its counters. The stencils are cached."""
    monkeypatch.setenv("INTERP_CACHE_DIR", str(built))

    def fib(**options):
        results, has_llvm, stats = json.loads(python(RUN, str(write_enso(FIB)), json.dumps(options)))
        assert results == [2584] and stats["failed_compilations"] == 0
        return has_llvm, stats

    if not any(built.iterdir()):
        assert fib(base_threshold=1, top_tier=False)[1]["stencils_compiled"] > 5
    return fib


def test_a_later_run_only_loads_its_stencils(fib):
    has_llvm, stats = fib(top_tier=False)
    assert stats["stencils_compiled"] == stats["compilations"] == 0 < stats["stencils_loaded"]
    assert not has_llvm or (sys.platform, os.uname().machine) != ("linux", "x86_64")


@pytest.mark.parametrize("place", [0.0, 0.6])
def test_damaged_stencils_are_made_again(fib, built, place):
    (archive,) = built.glob("ir/base-*")
    data = bytearray(archive.read_bytes())
    for at in random.Random(1).sample(range(int(place * len(data)), len(data)), 30) if place else [20]:
        data[at] ^= 0x55
    archive.write_bytes(data)
    assert fib(base_threshold=1, top_tier=False)[1]["stencils_compiled"] > 0
    assert fib(base_threshold=1, top_tier=False)[1]["stencils_compiled"] == 0


@on_linux
def test_the_worker_compiles_and_its_parent_does_not(fib):
    has_llvm, stats = fib()
    assert stats["compilations"] > 0
    assert not has_llvm or os.uname().machine != "x86_64" or stats["stencils_compiled"] or stats["deoptimizations"]


@on_linux
def test_a_trace_of_the_cache_does_not_stop_the_worker(fib, command, write_enso, tmp_path):
    program = write_enso(FIB + "main = 0.up_to 100 . map (_-> fib 24) . distinct")
    assert command("--trace", "cache", "--stats", "stats.json", program).out == "[46368]\n"
    stats = json.loads((tmp_path / "stats.json").read_text())
    assert stats["failed_compilations"] == 0 < stats["compilations"]


def test_without_a_worker_the_program_compiles_for_itself(fib):
    has_llvm, stats = fib(background=False)
    assert has_llvm and stats["compilations"] > 0


ASSEMBLER, WORKER = 2, 4
"""How many files each has open: a worker has the assembler's pipes as well as its own."""
either_child = pytest.mark.parametrize("files", [ASSEMBLER, WORKER], ids=["assembler", "worker"])


def child_of(process, files):
    """Once it has let go of the program's files."""
    while True:
        assert process.poll() is None
        for child in process.children():
            with contextlib.suppress(psutil.NoSuchProcess):
                if child.num_fds() == files:
                    return child
        time.sleep(0.002)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@on_linux
@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
@either_child
def test_a_worker_never_outlives_its_parent(fib, start, ending, files):
    process = start(FOREVER)
    (worker := child_of(process, files)).suspend()
    process.send_signal(ending)
    process.communicate(timeout=30)
    deadline = time.monotonic() + 10
    while not is_gone(worker) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert is_gone(worker)


@on_linux
@either_child
def test_a_program_outlives_its_worker(fib, start, stats, files):
    process = start(FIB + "main = 0.up_to 300 . map (_-> fib 22) . distinct")
    child_of(process, files).kill()
    assert process.communicate() == ("[17711]\n", "") and stats()["compilations"] > 0


IN_PHASES = """
import sys, interp
from interp.jit.tiers import assembler
assembler._IDLE_SECONDS, assemblers, workers = 600, set(), set()
with interp.Context(code_cache=False) as context:
    module, engine = context.load(sys.argv[1]), context._session.engine
    for phase, function in enumerate((module.fib, module.fob, module.fub), 1):
        while context.stats["compilations"] < phase or engine.tiers.worker:
            assert function(18) == 2584
            if engine.tiers and engine.tiers.worker:
                assemblers.add(engine.tiers.assembler), workers.add(engine.tiers.worker)
print(len(workers) >= 3, len(assemblers - {None}), "llvmlite" in sys.modules)
"""


@on_linux
@pytest.mark.skipif(os.uname().machine != "x86_64", reason="elsewhere the program loads LLVM, and workers inherit it")
def test_one_assembler_serves_the_workers_of_each_phase(fib, python, write_enso):
    program = str(write_enso(FIB + FIB.replace("fib", "fob") + FIB.replace("fib", "fub")))
    assert python(IN_PHASES, program).split() == ["True", "1", "False"]


@on_linux
def test_the_answer_to_a_question_that_was_given_up_is_passed_over():
    fork = Fork(lambda channel: channel.answer(str.upper, 60), [])
    fork.hand_over()
    fork.send(("given up", "first"))
    assert fork.ask("second") == "SECOND"
    os.kill(fork.pid, signal.SIGKILL)
    assert fork.ask("x" * 1_000_000) is None
    fork.stop()


DROPPED = """
import os, sys, time, interp
from interp.jit.tiers import assembler, manager
assembler._IDLE_SECONDS, manager._LONGEST_WAIT = 1, 600
def children():
    return open(f"/proc/self/task/{os.getpid()}/children").read().split()
with interp.Context(top_tier=False) as other:
    spin, context = other.load(sys.argv[1]).fib, interp.Context(code_cache=False)
    fib, engine = context.load(sys.argv[1]).fib, context._session.engine
    while engine.work < manager._EVIDENCE // 2 + 2000:
        fib(12)
    print(engine.tiers.batches, len(children()))
    del fib, engine, context
    deadline = time.monotonic() + 20
    while children() and time.monotonic() < deadline:
        spin(20)
    print(len(children()))
"""


@on_linux
@pytest.mark.skipif(os.uname().machine != "x86_64" or (psutil.cpu_count() or 1) < 2, reason="no assembler starts early")
def test_an_assembler_that_no_batch_follows_is_reaped(fib, python, write_enso):
    assert python(DROPPED, str(write_enso(FIB))).split() == ["0", "1", "0"]


def test_closing_waits_for_a_poll_that_is_reaping(write_enso):
    context = interp.Context(base_threshold=1)
    assert context.load(str(write_enso(FIB))).fib(5) == 5
    manager, held = context._session.engine.tiers, []

    class Dying:
        def stop(self, waits):
            held.append(busy._is_owned())
            if waits:
                manager.forks.remove(self)

    manager.forks.append(Dying())
    context.close()
    assert held == [True, True]


UNTIL_REAPED = """
import sys, time, interp
with interp.Context(base_threshold=1, code_cache=False) as context:
    module, engine = context.load(sys.argv[1]), context._session.engine
    while not context.stats["compilations"]:
        module.fib(18)
    deadline = time.monotonic() + 20
    while engine.tiers.forks and time.monotonic() < deadline:
        module.fib(25)
    print(len(engine.tiers.forks))
"""


@on_linux
def test_a_worker_that_has_finished_is_reaped_while_the_program_runs(python, write_enso):
    assert python(UNTIL_REAPED, str(write_enso(FIB))).split() == ["0"]


ON_FOUR_CORES = """
import os, sys, interp
from interp.jit.tiers import worker
os.sched_getaffinity, worker._TARGETS_PER_COPY = lambda _: range(4), 1
results, most = set(), 0
with interp.Context(base_threshold=1, code_cache=False) as context:
    module, engine = context.load(sys.argv[1]), context._session.engine
    while context.stats["compilations"] < 30:
        results.add(module.run(300))
        most = max(most, len(engine.tiers.worker.forks) if engine.tiers.worker else 0)
    results.add(module.run(300))
print(most, len(engine.tiers.forks), context.stats["failed_compilations"], *results)
"""


@on_linux
def test_with_more_cores_several_copies_share_a_batch(python, write_enso):
    functions = "".join(f"f{at} n = n * {at} + n % 3 + n % 5\n" for at in range(40))
    run = "run count = 0.up_to count . fold 0 sum-> i-> sum" + "".join(f" + f{at} i" for at in range(40))
    expected = sum(n * at + n % 3 + n % 5 for n in range(300) for at in range(40))
    assert python(ON_FOUR_CORES, str(write_enso(functions + run))).split() == ["3", "0", "0", str(expected)]


def test_writers_of_an_archive_keep_each_others_entries(tmp_path):
    path = str(tmp_path / "ir" / "base.o")
    first, second = Archive(path, lambda _: None), Archive(path, lambda _: None)
    first.put("a", b"1" * 50)
    second.put("b", b"2" * 70)
    assert first.save() == second.save() == []
    assert [Archive(path, lambda _: None).get(key) for key in "abc"] == [b"1" * 50, b"2" * 70, None]
    renamed = Path(path).rename(tmp_path / "ir" / "other.o")
    assert Archive(str(renamed), lambda _: None).get("a") is None


@pytest.mark.slow
def test_every_stencil_can_be_made(command, tmp_path):
    outcome = command("cache", "build", env={"INTERP_CACHE_DIR": str(tmp_path / "cache")})
    assert (outcome.status, outcome.err) == (0, "") and "stencils of the base tier" in outcome.out


def test_a_better_unit_that_cannot_be_compiled_is_tried_once(write_enso, monkeypatch):
    quick, compile_unit = [], compiler.compile_unit

    def only_quickly(unit, *rest):
        if not unit.is_quick:
            raise ValueError("planted")
        quick.append(unit)
        return compile_unit(unit, *rest)

    monkeypatch.setattr(compiler, "compile_unit", only_quickly)
    monkeypatch.setattr(planning, "_KERNEL_NODES", 0)
    with interp.Context(background=False, base_threshold=1) as context:
        module = context.load(str(write_enso(FIB)))
        while not quick:
            module.fib(18)
        for _ in range(3):
            quick[0].manager.rests_until = 0.0
            quick[0].note_time(100.0)
        assert (context.stats["failed_compilations"], module.fib(18)) == (1, 2584)
