"""Runs a program until the compiler has nothing more to do, and keeps what the compiler said."""

import itertools

import pytest

from interp.framework.options import Options
from interp.jit.ir.kinds import ALLOCATIONS
from interp.jit.tiers.compiler import Compilation
from interp.tools.measuring import Program

MOST_RUNS = 60


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    """The tiers decide as they do by default, on less evidence, and however long compiling takes."""
    monkeypatch.setattr("interp.framework.engine._HOT_AFTER", 256)
    monkeypatch.setattr("interp.framework.engine._FIRST_REVIEW", 16)
    monkeypatch.setattr("interp.framework.engine._FREE_SPLITS", 1000)
    monkeypatch.setattr("interp.jit.tiers.manager._EVIDENCE", 1024)
    monkeypatch.setattr("interp.jit.tiers.manager._SHORTEST_BATCH", 1e9)
    monkeypatch.setattr("interp.jit.tiers.planning._KERNEL_NODES", 10_000)
    monkeypatch.setattr("interp.jit.tiers.planning._KERNEL_REACH", 10_000)
    monkeypatch.setattr("interp.jit.tiers.planning._KERNEL_OPERATIONS", 1 << 30)


class Watched(Program):
    """A program that defines `setup` and `run input`."""

    def __init__(self, path, expected, options):
        super().__init__(
            Options(**{"verify": True, "base_threshold": None if "jit_threshold" in options else 1, **options}),
            str(path),
            expected,
        )
        self.engine = self.session.engine
        self.events = []
        self.engine.listeners.append(lambda kind, event: self.events.append(event))

    def settle(self):
        for _ in range(MOST_RUNS):
            before, work = self.compiler_events, self.engine.work
            self.time(2)
            if self.compiler_events == before and (self.engine.work == work or self.engine.is_eager):
                return self
        pytest.fail("The compiler does not settle:\n" + "\n".join(map(str, self.events[-8:])))

    @property
    def compilations(self):
        return [event for event in self.events if isinstance(event, Compilation)]

    @property
    def unit(self):
        """The latest compilation with a loop."""
        return [unit for unit in self.compilations if unit.residual.loop_blocks()][-1]

    @property
    def refusals(self):
        return [refusal for call in self.unit.calls.walk() for refusal in call.refusals]

    def in_loop(self, *names):
        return [op for block in self.unit.residual.loop_blocks() for op in block.ops if op.name in names]

    @property
    def calls(self):
        return len(self.in_loop("call", "call_python", "call_pure"))

    @property
    def allocations(self):
        return len(self.in_loop(*ALLOCATIONS))

    def assert_loop_is_bare(self):
        assert (self.calls, self.allocations) == (0, 0), f"{self.unit.calls}\n{self.unit.residual}"


@pytest.fixture
def watch(write_enso):
    """`watch(source, expected, **options)` loads a program. Each of its runs must give `expected`, unless None."""
    numbers = itertools.count()
    return lambda source, expected=None, **options: Watched(
        write_enso(source, f"Sample{next(numbers)}.enso"), expected, options
    )


@pytest.fixture
def settled(watch):
    """Like `watch`, and runs the program until it is compiled. Events from `setup` are dropped."""

    def settled(source, expected=None, **options):
        program = watch(source, expected, **options)
        program.set_up()
        program.events.clear()
        return program.settle()

    return settled
