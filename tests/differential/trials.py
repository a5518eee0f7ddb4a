"""Runs programs interpreted and compiled, in a forked process, and judges each pair of runs."""

import contextlib
import faulthandler
import gc
import io
import itertools
import os
import pickle
import signal
import sys
import tempfile
import traceback
from typing import NamedTuple

from interp.builtins.text import graphemes
from interp.framework.host import Host, with_room
from interp.framework.memory import word_at
from interp.framework.options import Options
from interp.jit.runtime.cpython import is_immortal
from interp.jit.tiers import kept, manager, planning
from interp.modules import InvalidModule, Loader
from interp.session import Session
from interp.values.errors import Panic

_REFERENCE_SECONDS = 3
_COMPILED_SECONDS = 30
_SPARE_REFERENCES = 10_000
_OPERATIONS_PER_UNIT = 12
"""What compiling an empty unit costs, in operations."""

_IMMORTALS = [
    (value, word_at(id(value)))
    for value in (None, True, False, "", (), *range(-5, 257), *map(chr, range(256)))
    if is_immortal(value)
]

_names = (f"Program_{number}" for number in itertools.count())


class Case(NamedTuple):
    source: str
    options: dict
    allowance: float = float("inf")
    """After this many operations have been compiled, nothing more is."""


class Verdict(NamedTuple):
    fault: str | None = None
    """What went wrong, in words that stay the same while the program shrinks."""
    detail: str = ""
    skipped: bool = False
    compilations: int = 0
    deoptimizations: int = 0
    kept: int = 0
    """The units that a later run took over."""


class _Shelf(dict):
    """Stands for the file of one program's units."""

    put = dict.__setitem__


def _ration(engine, allowance):
    def charge(kind, event):
        nonlocal allowance
        if kind == "compilation" and not isinstance(event, str):
            allowance -= _OPERATIONS_PER_UNIT + event.residual.counts().total()
            if allowance <= 0:
                engine.consider = lambda target: None

    engine.listeners.append(charge)


def _immortal_drift():
    return sum(abs(word_at(id(value)) - count) for value, count in _IMMORTALS)


def _observe(loader, name, options, allowance=float("inf"), shelf=None):
    """What the program prints, the engine's counters, and how far the counts of `k` and of immortals have moved."""
    key = "".join(["k", "ey"])
    spare = [key] * _SPARE_REFERENCES  # a count that is too low must not free it
    before = sys.getrefcount(key)
    session = Session(Options(**options), loader=loader)
    if options.get("jit_threshold") is None and options.get("jit", True):
        session.engine.warm_after, session.engine.hot_after, session.engine.reports_after = 0, 4, 4
        if not options.get("stress_deopt"):
            session.engine.tiers.kept = kept.Kept(session.engine.load(), shelf)
    _ration(session.engine, allowance)
    with contextlib.redirect_stdout(io.StringIO()) as out:
        session.check(name)
        try:
            session.world.invoke(session.world.module(name), "run", key)
        except Panic:
            print("an uncaught panic")
        session.world.close()
        session.engine.close()
    for field in graphemes._PLAIN.mutable:  # it remembers the last few texts
        setattr(graphemes._PLAIN, field, None)
    stats, collect = session.stats, session.engine.collect_garbage
    if sys.getrefcount(key) != before:
        collect()
    del session, collect
    while sys.getrefcount(key) > before and gc.collect():
        pass
    drift = sys.getrefcount(key) - before or _immortal_drift()
    del spare
    return out.getvalue().splitlines(), stats, drift


def compare(case, loader=None, announce=lambda verdict, seconds: None):
    """The verdict, and what was printed. `announce` is told what to conclude if the next step outlasts its time."""
    loader = loader or Loader()
    name = loader.open_source(next(_names), case.source)
    announce(Verdict(skipped=True, detail="too slow to interpret"), _REFERENCE_SECONDS)
    try:
        expected, _, expected_drift = _observe(loader, name, {"jit": False})
    except InvalidModule as error:
        return Verdict("the program is invalid", str(error)), []
    announce(Verdict("the compiled run does not end"), _COMPILED_SECONDS)
    shelf = _Shelf()
    found, stats, drift = _observe(loader, name, case.options, case.allowance, shelf)
    verdict = Verdict(
        *_judge(expected, found, drift, expected_drift), False, stats["compilations"], stats["deoptimizations"]
    )
    if shelf and not verdict.fault:
        announce(Verdict("the later run does not end"), _COMPILED_SECONDS)
        found, stats, drift = _observe(loader, name, case.options, 1, shelf)
        fault, detail = _judge(expected, found, drift, expected_drift)
        verdict = verdict._replace(
            fault=fault and f"{fault} in a later run", detail=detail, kept=stats["kept_compilations"]
        )
    return verdict, found


def _judge(expected, found, drift, expected_drift):
    for number, (wanted, got) in enumerate(itertools.zip_longest(expected, found), 1):
        if wanted != got:
            return "the output differs", f"line {number}: {got!r:.200}, not {wanted!r:.200}"
    if drift or expected_drift:
        return "a reference count is wrong", f"off by {drift} compiled and {expected_drift} interpreted"
    return None, ""


def _raised(error):
    last = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{os.path.basename(last.filename)}:{last.name}"
    return Verdict(f"{type(error).__name__} in {place}", f"line {last.lineno}: {error!s:.300}")


def _judge_in_turn(cases, notes):
    """Writes down the verdicts so far, so that a crash or a hang is a finding like any other. Stops at a fault."""
    loader, verdicts = Loader(), []
    loader.fingerprint = str  # no name is used for two texts
    manager._EVIDENCE, manager._SHORTEST_BATCH, planning._KERNEL_NODES = 16, 1e9, -1  # this process is a fork

    def announce(verdict, seconds):
        os.pwrite(notes.fileno(), pickle.dumps([*verdicts, verdict]), 0)
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)

    for case in cases:
        try:
            verdict, _ = Host().enter(with_room, compare, case, loader, announce)
            gc.collect()
        except Exception as error:
            verdict = _raised(error)
        announce(verdict, 0)
        if verdict.fault or os.fstat(2).st_size:
            break
        verdicts.append(verdict)
        gc.freeze()  # what is left is caches, which the next collections need not walk
    loader.close()


def _in_one_process(cases):
    """The verdicts of the first case, and of as many more as the process lives to give."""
    with tempfile.TemporaryFile() as notes, tempfile.TemporaryFile("w+") as errors:
        child = os.fork()
        if child == 0:
            try:
                os.dup2(errors.fileno(), 2)
                faulthandler.enable(2)
                _judge_in_turn(cases, notes)
            finally:
                os._exit(0)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        errors.seek(0)
        complaint = " | ".join(map(str.strip, errors.read(400).splitlines()))
        *verdicts, last = pickle.load(notes)
    if status not in (0, -signal.SIGVTALRM):
        last = Verdict(f"the process dies with status {status}", complaint)
    elif complaint and not last.fault:
        last = last._replace(fault="Python complains", detail=complaint)
    return [*verdicts, last]


def trials(cases):
    """A verdict for each case."""
    verdicts = []
    while len(verdicts) < len(cases):
        verdicts += _in_one_process(cases[len(verdicts) :])
    return verdicts


def warm_up():
    """Does once, before any fork, what every process would repeat: filling the caches and loading the compiler."""
    loader = Loader()
    compare(Case(_WARM_UP, {"jit_threshold": 5}), loader)
    loader.close()
    gc.collect()
    gc.freeze()


_WARM_UP = """\
from Standard.Base import all
run k = 0.up_to 30 . each i->
    IO.println (Panic.catch Any ([i, 1.5].map (x-> if x < 20 then x * 2 else Pair.new k x)) .payload)
"""
