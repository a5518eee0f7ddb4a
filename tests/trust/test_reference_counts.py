"""Every way out of compiled code leaves the counts as it found them.

Each program drags the text `k` through one kind of exit. Its count must be back at the start once the session is gone.
"""

import os
import subprocess
import sys
import textwrap

import pytest

from tests.differential.trials import Case, compare

PRELUDE = """\
from Standard.Base import all
import Standard.Base.Runtime.Ref.Ref

type Box
    Of a b
    Later ~v

foreign python refuse x = '''
    raise ValueError("no")

run k = 0.up_to 60 . each (i-> IO.println (Panic.catch Any (step k i) (_-> "caught")))
"""

RETURNS = {
    "an argument": "step k _ = k",
    "a new record": "step k i = Box.Of k (Box.Of i k)",
    "a field of a dying record": "step k i = ([Box.Of k i, Box.Of i k].at i%2).a",
    "a closure": "step k i = [x-> Box.Of k x, identity].at i%2 <| k",
    "one of two records": "step k i = if i%3 == 0 then Box.Of k i else Box.Of (Box.Of k k) 0.5",
    "a value that has been overwritten": """
        step k i =
            cell = Ref.new (Box.Of k i)
            old = cell.get
            [cell].each (_.put i)
            old.a
    """,
    "a tail call": """
        step k i = swap i%5 (Box.Of k i) k
        swap n a b = if n == 0 then a else @Tail_Call swap n-1 b a
    """,
    "recursion": "step k i = if i%6 == 0 then k else Box.Of k (step k i-1)",
    "a lazy field": "step k i = (Box.Later (Box.Of k i)).v",
    "an error": "step k i = Box.Of k (if i%2 == 0 then Error.throw k else k)",
    "a warning": "step k i = Box.Of (Warning.attach k i) k",
}
PANICS = {
    "a panic": "step k i = Box.Of (Box.Of k i) (if i%2 == 0 then Panic.throw (Box.Of k k) else k)",
    "a panic through frames": "step k i = if i%6 == 0 then Panic.throw k else Box.Of [k, i] (step k i-1)",
    "a panic from Python": "step k i = Box.Of [k, i] (if i%2 == 0 then refuse k else k)",
    "a finalizer": "step k i = Panic.with_finalizer (IO.println [k]) (if i%2 == 0 then Panic.throw [k] else [k])",
    "a panic in a lazy field": "step k i = Box.Of [k] (Box.Later (if i%2 == 0 then Panic.throw k else k)).v",
}
DEOPTIMISATIONS = {
    "an overflow": "step k i = Box.Of (Box.Of k k) (i * 200000000000000000)",
    "a new class": "step k i = Box.Of [k] (if i < 50 then [k] else k).length",
    "a first panic": "step k i = Box.Of [k] (if i == 50 then Panic.throw [k] else k)",
    "a virtual closure": """
        step k i =
            box = Box.Of k i
            read x = Box.Of box.a x
            if i < 50 then (read i).a else [read, read].map (f-> f box)
    """,
}
LOOPS = {
    "the end of a loop": "0.up_to 300 . fold (Box.Of k k) (box-> j-> Box.Of j box.b)",
    "a panic in a loop": "0.up_to 300 . fold (Box.Of k k) (box-> j-> if j == 250 then Panic.throw box else Box.Of j k)",
    "a new class in a loop": "0.up_to 300 . fold (Box.Of 0 k) (box-> j-> Box.Of box.a+(if j < 250 then 1 else 0.5) k)",
}
CASES = RETURNS | PANICS | DEOPTIMISATIONS
CASES |= {name: f"step k i = if i == 0 then {loop} else k" for name, loop in LOOPS.items()}

SETTINGS = {
    "inlined": {},
    "called": {"inlining": "off"},
    "allocated": {"escape_analysis": False},
    "stressed": {"stress_deopt": 5},
}


@pytest.mark.parametrize(
    "setting", [pytest.param(name, marks=[] if name == "inlined" else [pytest.mark.slow]) for name in SETTINGS]
)
@pytest.mark.parametrize("case", CASES)
def test_counts_balance(case, setting):
    source = PRELUDE + textwrap.dedent(CASES[case])
    verdict, printed = compare(Case(source, {"jit_threshold": 20, "verify": True, **SETTINGS[setting]}))
    assert verdict.fault is None, verdict
    assert verdict.compilations > 0
    assert ("caught" in printed) == ("panic" in case or case in PANICS)
    assert verdict.deoptimizations > 0 or case not in DEOPTIMISATIONS


def test_a_cycle_through_the_frames_of_a_caught_panic_is_collected():
    """The interpreter catches the panic, and compiled code makes the record that a caller's frame then holds."""
    source = PRELUDE + textwrap.dedent("""
        wrap caught = Box.Of caught caught
        step k i =
            0.up_to 30 . each (j-> wrap [j])
            box = wrap (Panic.catch Any (Panic.throw k) identity)
            [box.a.payload, i]
    """)
    verdict, printed = compare(Case(source, {"jit_threshold": 20, "inlining": "off", "splitting": False}))
    assert verdict.fault is None and verdict.compilations > 0 and printed[-1] == "[key, 59]"


SHARED_OBJECTS = """
import sys
import interp

context = interp.Context(jit_threshold=20)
context.eval("import Standard.Base.Runtime.Ref.Ref")
work = context.eval('''n->
    last = Ref.new Nothing
    0.up_to n . each i->
        small = i.bit_shift_r 40 + 77
        last.put [small, "q,~".split ",", Vector.new 3 (_-> Nothing), i < 0, Pair.new small i>=0, "~q".at i%2]
''')
shared = [None, True, False, 77, "q", "~"]
work(5000)
before = list(map(sys.getrefcount, shared))
work(500_000)
print(context.stats["compilations"] > 0, max(abs(a - b) for a, b in zip(before, map(sys.getrefcount, shared))))
"""


def test_the_counts_of_the_objects_that_python_shares_do_not_drift(python):
    """From 3.12 they are immortal. Before that, a few references come and go with Python's caches."""
    is_compiled, drift = python(SHARED_OBJECTS).split()
    assert is_compiled == "True" and int(drift) <= (0 if sys.version_info >= (3, 12) else 5000)


@pytest.mark.parametrize("selection", ["not slow", pytest.param("slow", marks=pytest.mark.slow)])
def test_under_the_debug_allocator(selection):
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-m", selection, f"{__file__}::test_counts_balance"],
        env={**os.environ, "PYTHONMALLOC": "debug"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
