"""Compiled code that never ends still answers to signals, other threads and a closed pipe."""

import signal
import time

import pytest

ENDLESS = {
    "tail calls": "spin n = @Tail_Call spin ((n+1).bit_and 255)\nwork n = if n > 0 then spin 0 else 0",
    "a counted loop": "work n = 0.up_to 5000+n*4000000000000000000 . fold 0 (a-> i-> (a * 31 + i).bit_and 65535)",
    "recursion": "fib n = if n < 2 then n else fib n-1 + fib n-2\nwork n = fib 20+n*60",
    "allocation": "work n = 0.up_to 5000+n*4000000000000000000 . fold [] (a-> i-> [i, a.length])",
}
MOSTLY_IN_PYTHON = {
    "unwinding": "sink n = if n%3 == 0 then Panic.throw n else 1 + sink n-1\n"
    "work n = 0.up_to 500+n*4000000000000000000 . each (i-> Panic.catch Integer (sink i) identity)",
    "pure calls": "work n = 0.up_to 500+n*4000000000000000000 . fold 0 (a-> i-> (a + (i/3).to_text.length) % 7)",
}
"""The signal is likely to be served where compiled code does not expect an exception."""


@pytest.mark.parametrize("loop", ENDLESS | MOSTLY_IN_PYTHON)
def test_ctrl_c(start, stats, loop):
    process = start(
        f"import Standard.Base.Runtime.Managed_Resource.Managed_Resource\n"
        f"{(ENDLESS | MOSTLY_IN_PYTHON)[loop]}\n"
        "main =\n"
        "    resource = Managed_Resource.register 'released' IO.println\n"
        "    work 0\n"
        "    IO.print_err 'started'\n"
        "    Panic.with_finalizer (IO.print_err 'stopped') (work 1)\n"
        "    resource",
        "eager",
    )
    assert process.stderr.readline() == "started\n"
    started = process.cpu_times().user
    while process.cpu_times().user < started + 0.3:
        assert process.poll() is None
        time.sleep(0.01)
    process.send_signal(signal.SIGINT)
    signalled = process.cpu_times().user
    assert process.stderr.readline() == "stopped\n"
    assert process.cpu_times().user - signalled < 0.2
    assert (*process.communicate(timeout=30), process.returncode) == ("released\n", "", 130)
    assert stats()["compilations"] > 0


ALARMS = """
import random, signal, sys
import interp

signal.signal(signal.SIGALRM, signal.default_int_handler)
module = interp.Context(jit_threshold=10).load(sys.argv[1])
for seconds in [0.5] + [random.Random(turn).uniform(0.015, 0.025) for turn in range(100)]:
    try:
        signal.setitimer(signal.ITIMER_REAL, seconds)
        module.work(1)
    except KeyboardInterrupt:
        print(end=".")
"""


def test_no_signal_is_lost_to_the_thread_that_times_polls(write_enso, python):
    assert python(ALARMS, write_enso(ENDLESS["tail calls"])) == "." * 101


TICKS = """
import _thread, sys, threading, time
import interp

def tick():
    while context.stats["compilations"] == 0:
        time.sleep(0.01)
    for _ in range(20):
        time.sleep(0.005)
    _thread.interrupt_main()

context = interp.Context(jit_threshold=10)
module = context.load(sys.argv[1])
threading.Thread(target=tick).start()
try:
    module.work(1)
except KeyboardInterrupt:
    print("the other thread ran;", context.eval("1 + 1"))
"""


@pytest.mark.parametrize("loop", ["tail calls", "a counted loop", "recursion"])
def test_other_threads_keep_running(write_enso, python, loop):
    assert python(TICKS, write_enso(ENDLESS[loop])) == "the other thread ran; 2\n"


THREADS = """
import concurrent.futures, sys
import interp

def total(step):
    return interp.Context(jit_threshold=10).load(sys.argv[1]).total(step)

with concurrent.futures.ThreadPoolExecutor(4) as pool:
    print(*pool.map(total, range(4)))
"""


def test_contexts_run_compiled_on_several_threads(write_enso, python):
    path = write_enso("total step = 0.up_to 30000 . fold List.Nil (rest-> _-> List.Cons step rest) . fold 0 (+)")
    assert python(THREADS, path) == "0 30000 60000 90000\n"


def test_a_pipe_closed_on_compiled_code_ends_quietly(start, stats):
    process = start("spin n =\n    IO.println n\n    @Tail_Call spin n+1\nmain = spin 0", "eager")
    assert [process.stdout.readline() for _ in range(1000)][-1] == "999\n"
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == ("", 141)
    assert stats()["compilations"] > 0


WHILE_LOADING = """
import os, signal, sys
import interp

def interrupt_once(event, arguments):
    if event == "import" and arguments[0] == "interp.jit.runtime.shared" and not sent:
        sent.append(os.kill(os.getpid(), signal.SIGINT))

context, sent = interp.Context(), []
total = context.eval("n-> 0.up_to n . fold 0 (+)")
sys.addaudithook(interrupt_once)
try:
    total(10**15)
except KeyboardInterrupt:
    print(total(20_000_000), context.stats["compilations"] > 0)
"""


def test_ctrl_c_while_the_compiler_loads_does_not_turn_it_off(python):
    assert python(WHILE_LOADING) == "199999990000000 True\n"


AT_ANY_MOMENT = """
import gc, random, signal, sys, threading
import interp

class Timeout(Exception):
    pass

def interrupt(number, frame):
    raised.append(number)
    raise random.choice([KeyboardInterrupt, Timeout])

context = interp.Context(jit_threshold=15)
context.eval(\'\'\'
work n =
    counts = 0.up_to n . fold Dictionary.empty (d-> i-> d.insert i%30 (d.get i%30 0)+1)
    texts = 0.up_to n . map (i-> (i * 10^18).to_text) . sort
    [counts.values.fold 0 (+), texts.length, Panic.catch Any (Panic.throw n) .payload].to_text
\'\'\')
work, interrupts, result, raised = context.eval("work"), 0, None, []
random.seed(sys.argv[1])
signal.signal(signal.SIGALRM, interrupt)
sys.unraisablehook = lambda _: None  # Python drops what a destructor raises
while result is None or raised:  # and `compile` may drop it too, so go on until a call was left alone
    raised.clear()
    try:
        try:
            signal.setitimer(signal.ITIMER_REAL, random.uniform(1e-5, 0.002 * 1.06**interrupts))
            result = work(200)
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
    except (KeyboardInterrupt, Timeout):
        interrupts += 1
stats = context.stats
print(result, work(90), interrupts > 5, gc.isenabled(), stats["compilations"] > 0, stats["failed_compilations"])
"""


@pytest.mark.parametrize("seed", [0, 1, *[pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 30)]])
def test_interrupts_while_loading_building_and_compiling_leave_all_as_it_was(python, seed):
    assert python(AT_ANY_MOMENT, str(seed)) == "[200, 200, 200] [90, 90, 90] True True True 0\n"
