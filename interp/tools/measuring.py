"""Timing Enso programs, alone or under pyperf."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Callable, Sequence
from time import perf_counter
from typing import Any

from interp.api.failures import FAILURES, explain, explain_result
from interp.framework.host import Host
from interp.framework.options import Options
from interp.session import Session
from interp.tools.flags import add_engine_flags, engine_options
from interp.values.errors import DataflowError

CELLS: dict[str, dict[str, Any]] = {
    "aggressive": {"inlining": "aggressive", "clone_builtins": True},
    "aggressive, no cloning": {"inlining": "aggressive", "clone_builtins": False},
    "conservative": {"inlining": "conservative", "clone_builtins": True},
    "conservative, no cloning": {"inlining": "conservative", "clone_builtins": False},
}
"""Each inlining policy, with and without a root of each builtin for each call site."""

_QUIET_SECONDS = 0.2
_QUIET_RUNS = 2
_IMPROVABLE_SHARE = 0.4
_LONGEST_WARM_UP = 30.0
_WHAT_A_BENCHMARK_IS = "A benchmark defines `setup` and `run input`, or imports `Bench` from `Standard.Test`."
_RETAKES = 3
_INHERITED = ("INTERP_", "ENSO_", "XDG_CACHE_HOME")


class BenchmarkFailed(Exception):
    """The program could not be measured. The message is for the user."""


class Subject:
    """One file in a session of its own, and a call to time in it. If `expected` is given, every run must give it."""

    call: tuple[Any, str, Any]
    """The receiver, the method's name and the argument."""

    def __init__(self, options: Options, path: str, expected: object = None) -> None:
        self.session = Session(options)
        self.expected = expected
        self.result: Any = None
        name = self._guarded(self.session.loader.open, path)
        self.warnings = self._guarded(self.session.check, name)
        self.module = self.session.world.module(name)

    def method(self, name: str) -> Any:
        return self.session.world.find_method(self.module, name, self.module)

    def invoke(self, receiver: Any, method: str, *arguments: Any) -> Any:
        value = self._guarded(self.session.world.invoke, receiver, method, *arguments)
        self._check(value)
        return value

    def time(self, runs: int = 1) -> float:
        """The seconds that this many runs take."""
        return self._guarded(self._time, runs)

    def _time(self, runs: int) -> float:
        invoke, (receiver, method, argument) = self.session.world.invoke, self.call
        taken = 0.0
        for _ in range(runs):
            start = perf_counter()
            self.result = invoke(receiver, method, argument)
            taken += perf_counter() - start
            self._check(self.result)
            if self.expected is not None and self.result != self.expected:
                raise BenchmarkFailed(f"`run` gave {self.result}, but {self.expected} is right.")
        return taken

    def _check(self, value: Any) -> None:
        if type(value) is DataflowError:
            raise BenchmarkFailed(explain_result(self.session.world, value).report(False))

    def _guarded(self, action: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return action(*arguments)
        except FAILURES as failure:
            raise BenchmarkFailed(explain(self.session.world, failure).report(False)) from None

    @property
    def compiler_events(self) -> int:
        stats = self.session.engine.stats
        return stats["compilations"] + stats["failed_compilations"] + stats["deoptimizations"]

    def warm_up(self, at_least: float = 0.0) -> list[float]:
        """Runs until the compiler has been idle for a while and has little to improve. Gives the time of each run."""
        times: list[float] = []
        spent, quiet_seconds, quiet_runs = 0.0, 0.0, 0
        start, engine = perf_counter(), self.session.engine
        while True:
            events = self.compiler_events
            if not quiet_runs:
                improvable = engine.improvable_seconds
            times.append(self.time())
            spent += times[-1]
            quiet = self.compiler_events == events
            quiet &= engine.improvable_seconds - improvable <= _IMPROVABLE_SHARE * max(
                quiet_seconds + times[-1], _QUIET_SECONDS
            )
            quiet_seconds, quiet_runs = (quiet_seconds + times[-1], quiet_runs + 1) if quiet else (0.0, 0)
            settled = not self.session.options.jit or (quiet_seconds >= _QUIET_SECONDS and quiet_runs >= _QUIET_RUNS)
            if (settled and spent >= at_least) or perf_counter() - start > _LONGEST_WARM_UP:
                return times

    def time_when_settled(self, runs: int) -> float:
        """`time`, taken again if the compiler worked meanwhile. If it keeps working, that is part of the time."""
        for _ in range(_RETAKES):
            events, taken = self.compiler_events, self.time(runs)
            if self.compiler_events == events:
                break
        return taken


class Program(Subject):
    """A file that defines `setup` and `run input`."""

    def __init__(self, options: Options, path: str, expected: object = None) -> None:
        super().__init__(options, path, expected)
        self.input: Any = None
        for method, count in ("setup", 0), ("run", 1):
            code = self.method(method)
            if code is None:
                raise BenchmarkFailed(f"{path} has no `{method}`. {_WHAT_A_BENCHMARK_IS}")
            parameters = code.parameters[1:]
            if len(parameters) < count or any(parameter.default is None for parameter in parameters[count:]):
                wanted = "one argument" if count else "no argument"
                raise BenchmarkFailed(f"{path}: `{method}` must be callable with {wanted}.")

    def set_up(self, *arguments: Any) -> None:
        self.input = self.invoke(self.module, "setup", *arguments)
        self.call = self.module, "run", self.input


def new_parser(**settings: Any) -> argparse.ArgumentParser:
    """For a `Harness`. pyperf takes over `--stats` and `--dump`, which leaves the engine's to INTERP_OPTIONS."""
    parser = argparse.ArgumentParser(allow_abbrev=False, conflict_handler="resolve", **settings)
    add_engine_flags(parser)
    return parser


class Harness:
    """pyperf's runner, whose workers get this command's own words, its engine options and its settings.

    `own_words` gives the words besides pyperf's and the engine's that a worker needs.
    """

    def __init__(
        self,
        parser: argparse.ArgumentParser,
        argv: Sequence[str],
        own_words: Callable[[argparse.Namespace], list[str]],
        **defaults: Any,
    ) -> None:
        import pyperf

        def add_words(words: list[str], parsed: argparse.Namespace) -> None:
            words += self.options.changed({"stats": None, "dump": None}).as_flags() + own_words(parsed)

        command, description = ("-m", "interp", "bench"), parser.description
        self.runner = pyperf.Runner(program_args=command, add_cmdline_args=add_words, _argparser=parser, **defaults)
        parser.description = description
        self.parsed = parsed = self.runner.parse_args(list(argv))
        self.options = engine_options(parser, argparse.Namespace(**{**vars(parsed), "stats": None, "dump": None}))
        parsed.inherit_environ = [*(parsed.inherit_environ or ()), *(n for n in os.environ if n.startswith(_INHERITED))]

    def measure(self, name: str, options: Options, prepare: Callable[[Options], Subject]) -> Any:
        """Times the program that `prepare` sets up in each worker. In the manager, gives pyperf's `Benchmark`."""
        programs: list[Subject] = []

        def time(runs: int) -> float:
            if not programs:
                programs.append(prepare(options))
                programs[0].warm_up()
            return programs[0].time_when_settled(runs)

        metadata = {f"interp_{key}": str(value) for key, value in vars(options).items()}
        try:
            return self.measure_function(name, time, metadata)
        finally:
            for program in programs:
                program.session.close()

    def measure_function(self, name: str, time: Callable[[int], float], metadata: dict[str, str]) -> Any:
        try:
            return self.runner.bench_time_func(name, time, metadata=metadata)
        except RuntimeError as error:
            raise BenchmarkFailed(f"The benchmark {name} could not be finished: {error}") from None

    def announce(self, done: int, total: int, name: str) -> None:
        if not self.parsed.worker and not self.parsed.quiet:
            print(f"[{done + 1}/{total}] {name} ", end="", flush=True)


def report_failure(action: Callable[[], None]) -> int:
    """The exit code of a command that measures."""
    try:
        Host().enter(action)
    except BenchmarkFailed as failure:
        sys.stdout.flush()
        print(failure, file=sys.stderr)
        return 1
    return 0
