"""Runs one program interpreted and compiled, in a process of its own, and judges the two runs."""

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

from interp.framework.options import Options
from interp.modules import InvalidModule
from interp.session import Session

_REFERENCE_SECONDS = 3
_COMPILED_SECONDS = 30
_SPARE_REFERENCES = 10_000


class Verdict(NamedTuple):
    fault: str | None = None
    """What went wrong, in words that stay the same while the program shrinks."""
    detail: str = ""
    skipped: bool = False
    compilations: int = 0
    deoptimizations: int = 0


def observe(source, options):
    """What the program prints, the engine's counters, and how far the count of the text `k` ends from its start."""
    key = "".join(["k", "ey"])
    spare = [key] * _SPARE_REFERENCES  # a count that is too low must not free it
    before = sys.getrefcount(key)
    session = Session(Options(**options))
    with contextlib.redirect_stdout(io.StringIO()) as out:
        name = session.loader.open_source("Main", source)
        session.check(name)
        session.world.invoke(session.world.module(name), "run", key)
        session.close()
    stats = session.stats
    session.engine.collect_garbage()
    del session
    while gc.collect():
        pass
    drift = sys.getrefcount(key) - before
    del spare
    return out.getvalue().splitlines(), stats, drift


def _compare(source, options, announce):
    announce(Verdict(skipped=True, detail="too slow to interpret"))
    signal.setitimer(signal.ITIMER_VIRTUAL, _REFERENCE_SECONDS)
    try:
        expected, _, expected_drift = observe(source, {"jit": False})
    except InvalidModule as error:
        return Verdict("the program is invalid", str(error))
    announce(Verdict("the compiled run does not end"))
    signal.setitimer(signal.ITIMER_VIRTUAL, _COMPILED_SECONDS)
    found, stats, drift = observe(source, options)
    verdict = Verdict(compilations=stats["compilations"], deoptimizations=stats["deoptimizations"])
    for number, (wanted, got) in enumerate(itertools.zip_longest(expected, found), 1):
        if wanted != got:
            return verdict._replace(fault="the output differs", detail=f"line {number}: {got!r:.200}, not {wanted!r:.200}")
    if drift or expected_drift:
        detail = f"off by {drift} compiled and {expected_drift} interpreted"
        return verdict._replace(fault="a reference count is wrong", detail=detail)
    return verdict


def _raised(error):
    last = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{os.path.basename(last.filename)}:{last.name}"
    return Verdict(f"{type(error).__name__} in {place}", f"line {last.lineno}: {error!s:.300}")


def trial(source, options):
    """The child writes down its verdict so far, so that a crash or a hang is a finding like any other."""
    with tempfile.TemporaryFile() as notes, tempfile.TemporaryFile("w+") as errors:

        def announce(verdict):
            os.pwrite(notes.fileno(), pickle.dumps(verdict), 0)

        child = os.fork()
        if child == 0:
            try:
                os.dup2(errors.fileno(), 2)
                faulthandler.enable(2)
                announce(_compare(source, options, announce))
            except Exception as error:
                announce(_raised(error))
            finally:
                os._exit(0)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        errors.seek(0)
        complaint = " | ".join(map(str.strip, errors.read(600).splitlines()))
        if status not in (0, -signal.SIGVTALRM):
            return Verdict(f"the process dies with status {status}", complaint)
        verdict = pickle.load(notes)
        return verdict._replace(fault="Python complains", detail=complaint) if complaint and not verdict.fault else verdict


def warm_up(sources):
    """Does once, before any fork, what every trial would repeat: filling the caches and loading the compiler."""
    for source in sources:
        observe(source, {"jit": False})
    observe(_WARM_UP, {"jit_threshold": 5})
    gc.freeze()


_WARM_UP = """\
from Standard.Base import all
run k = 0.up_to 30 . each i->
    IO.println (Panic.catch Any ([i, 1.5].map (x-> if x < 20 then x * 2 else Pair.new k x)) .payload)
"""
