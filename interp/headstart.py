"""Compiles a new program on another core, while this process loads what nearly every program goes on to need.

The copy sends back cache entries, which are then checked as any others are. What it fails to send is compiled here.
"""

from __future__ import annotations

from interp.framework import memory
from interp.framework.engine import Engine
from interp.framework.garbage import private_bytes
from interp.jit.forks import Channel, Fork, cores, wait_for
from interp.pauses import keeping_all

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from interp.modules import Loader

_USUAL_MODULES = (
    *("nodes.basics", "nodes.patterns", "nodes.code", "framework.calls", "nodes.checks", "nodes.links"),
    *("builtins.numeric.arithmetic", "builtins.vectors.reading", "builtins.vectors.builder", "nodes.primitives"),
    *("nodes.operators", "nodes.sites", "nodes.builder", "nodes.literals", "builtins.system.console"),
    *("builtins.dictionaries.operations", "builtins.vectors.loops", "builtins.printing.printer"),
    *("builtins.text.basics", "builtins.text.indexing", "builtins.control.operators"),
)
"""Those whose stencils are the likeliest to be called come first."""

_LARGEST_FORKED = 100 << 20
"""Bytes. A larger process takes longer to copy than this saves."""

_OVERDUE_SECONDS = 60
_is_prepared = False


def compile_aside(loader: Loader, module: str, engine: Engine) -> None:
    """Only once in a process, which has nothing to prepare the next time."""
    global _is_prepared
    if _is_prepared or not memory.KNOWN_BUILD or cores() < 2 or private_bytes() > _LARGEST_FORKED:
        return
    _is_prepared = True
    forks: list[Fork] = []
    try:
        fork = Fork(lambda channel: _compile(loader, module, channel), forks)
        keeping_all(_prepare_until_answered, fork, engine)
        while not fork.has_ended and wait_for([fork], _OVERDUE_SECONDS):
            for news in fork.received():
                loader.workspace.take(news)
                return
    except OSError:
        pass
    finally:
        for fork in forks[:]:
            fork.stop()


def _compile(loader: Loader, module: str, channel: Channel) -> None:
    loader.reached(module)
    channel.send(loader.workspace.news())


def _prepare_until_answered(fork: Fork, engine: Engine) -> None:
    for _ in _preparations(engine):
        if wait_for([fork], 0):
            return


def _preparations(engine: Engine) -> Iterator[object]:
    """Takes one short step each time. The tiers belong to the process, so a spare engine can load them."""
    modules = [f"interp.{name}" for name in _USUAL_MODULES]
    yield from map(__import__, modules)
    spare = Engine(engine.options.changed({"top_tier": False, "code_cache": False}), engine.load_tiers)
    tiers: Any = spare.load(only_if_cached=True)
    if tiers is not None and tiers.archive is not None:
        yield from tiers.runtime.base.load_those_of(modules, tiers.archive)
