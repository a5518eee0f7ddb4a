"""Enso leaves the Python program around it as it found it: its recursion limit, its stack and its forks."""

import pytest

TIERS = pytest.mark.parametrize("options", ["jit=False", "jit_threshold=5"])

RUNAWAYS = """
import json, sys, threading
import interp

class Account:
    @property
    def balance(self):
        return self.balance
    def __hash__(self):
        return hash(self)

def sort(_):
    return sorted([1, 2], key=sort)

def frames_left(_):
    try:
        return 1 + frames_left(0)
    except RecursionError:
        return 0

def check():
    limit, room = sys.getrecursionlimit(), frames_left(0)
    context = interp.Context({options})
    apply = context.eval("f-> f 1")
    for _ in range(50):
        apply(abs)
    assert abs(apply(frames_left) - room) < 20
    for runaway in lambda _: Account().balance, sort, lambda _: json.loads("[" * 10**6):
        try:
            apply(runaway)
        except interp.Panic as panic:
            print(type(panic.__cause__).__name__)
    try:
        context.eval("key-> Dictionary.singleton key 1")(Account())
    except interp.Panic:
        print("panic")
    assert (sys.getrecursionlimit(), frames_left(0)) == (limit, room)
    apply(lambda _: sys.setrecursionlimit(limit + 100))
    assert frames_left(0) == room + 100 and apply(frames_left) > room + 50

check()
threading.Thread(target=check).start()
"""


@TIERS
def test_python_that_enso_calls_has_the_hosts_limit(python, options):
    assert python(RUNAWAYS.format(options=options)).split() == (["RecursionError"] * 3 + ["panic"]) * 2


@pytest.mark.parametrize("mode", ["interpreted", "eager"])
def test_foreign_python_has_pythons_usual_limit(watch, mode):
    run = watch(
        """
        foreign python sort n = '''
            import sys
            def again(_):
                return sorted([1, 2], key=again)
            return again(0) if n == 99 else sys.getrecursionlimit()

        main = 0.up_to 100 . each (n-> if sort n != 1000 then IO.println n)
        """,
        mode,
    )
    assert (run.status, run.lines) == (1, []) and "RecursionError" in run.err


BACK_AND_FORTH = """
import sys
import interp

sys.setrecursionlimit({limit})
apply = interp.Context({options}).eval("f-> n-> 1 + f n")
def down(n):
    return n and apply(down, n - 1)
print(down(150))
try:
    down(-1)
except interp.Panic as panic:
    print(panic)
"""


@TIERS
@pytest.mark.parametrize("limit", [1000, 10**6])
def test_endless_calls_back_and_forth_are_a_panic(python, options, limit):
    assert python(BACK_AND_FORTH.format(options=options, limit=limit)) == "150\nStack overflow\n"


GREENLETS = """
import threading
import greenlet
import interp

context = interp.Context({options})
context.eval("sum f n = if n == 0 then 0 else (sum f n-1) + f n")
total, hub, results = context.eval("sum"), greenlet.getcurrent(), []
trace = context.eval("_-> Runtime.get_stack_trace.length")

def work(length):
    depths = set()
    def pause(n):
        hub.switch()
        if n == 1 and length < 25:
            depths.add(trace(0) >= length)
        return n
    results.append(total(pause, length) == length * (length + 1) // 2 and False not in depths)

workers = [greenlet.greenlet(lambda n=n: work(n % 30 + 1)) for n in range(600)]
abandoned = greenlet.greenlet(lambda: work(100))
abandoned.switch()
while workers := [worker for worker in workers if not worker.dead]:
    for worker in workers:
        worker.switch()
del abandoned
other = threading.Thread(target=lambda: results.append(total(abs, 3) == 6))
other.start()
other.join()
print(results.count(True), context.stats["compilations"] > 0)
"""


@TIERS
def test_greenlets_switch_inside_callbacks_and_finish_in_any_order(python, options):
    assert python(GREENLETS.format(options=options)) == f"601 {options != 'jit=False'}\n"


STREAMS = """
import contextlib, greenlet
import interp

class Yielding:
    def write(self, text):
        hub.switch()

class Runaway:
    def write(self, text):
        print(text)

count, hub = interp.Context(jit_threshold=5).eval("n-> 0.up_to n . each IO.println"), greenlet.getcurrent()
with contextlib.redirect_stdout(Yielding()):
    worker, switches = greenlet.greenlet(lambda: count(200)), -1
    while not worker.dead:
        worker.switch()
        switches += 1
try:
    with contextlib.redirect_stdout(Runaway()):
        count(1)
except interp.Panic as panic:
    print(switches, panic)
"""


def test_a_stream_that_the_host_has_replaced_is_the_hosts_code(python):
    assert python(STREAMS) == "200 Stack overflow\n"


FORKS = """
import gc, os, threading, warnings
import interp
from interp.pauses import without_collector

warnings.simplefilter("ignore", DeprecationWarning)
held, idle = interp.Context(jit_threshold=5), interp.Context(jit_threshold=5)
inside, finish, wait = threading.Event(), threading.Event(), held.eval("f-> f 0")

def hold():
    without_collector(wait, lambda _: inside.set() or finish.wait())

def compile_all_the_time():
    while not finish.is_set():
        interp.Context(jit_threshold=5, code_cache=False).eval("0.up_to 50 . fold 0 (+)")

threading.Thread(target=hold).start()
inside.wait()
threading.Thread(target=compile_all_the_time).start()
idle.eval("0.up_to 50 . fold 0 (+)")
for _ in range(3):
    if os.fork() == 0:
        try:
            held.eval("1")
        except interp.EnsoError as error:
            before = idle.stats["compilations"]
            total = idle.eval("0.up_to 100 . fold 0 (+)")
            print("forked" in str(error), total, idle.stats["compilations"] > before, gc.isenabled(), flush=True)
        os._exit(0)
    os.wait()
finish.set()
print(held.eval("1"))
"""


def test_a_fork_beside_busy_threads(python):
    assert python(FORKS) == "True 4950 True True\n" * 3 + "1\n"


PAGE_FAULTS = """
import resource
import interp

context = interp.Context(jit=False)
context.eval("fib n = if n < 2 then n else fib n-1 + fib n-2")
context.eval("from_depth n = if n == 0 then fib 11 else 0 + from_depth n-1")
sweep = context.eval("_-> 0.up_to 40 . each from_depth")
sweep(0)
before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
sweep(0)
print(resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before)
"""


def test_interpreting_does_not_map_and_unmap_blocks_of_frames(python):
    assert int(python(PAGE_FAULTS)) < 300
