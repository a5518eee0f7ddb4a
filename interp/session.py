"""Puts the parts together: options, loader, engine and world. The command line and `Context` both start here."""

from __future__ import annotations

import sys

from interp.framework.directives import LOADED_AT
from interp.framework.engine import Engine
from interp.framework.options import Options
from interp.modules import InvalidModule, Loader
from interp.nodes.world import World

TYPE_CHECKING = False
if TYPE_CHECKING:
    import os
    from typing import Any

    from interp.modules import Problem
    from interp.values.types import Module

PRELUDE = "from Standard.Base import all"

_LONG_SOURCE = 2_500
"""Bytes. A shorter script is compiled sooner than another core could help."""


class _CodeCaches:
    """Where the tiers keep machine code."""

    def __init__(self, loader: Loader, options: Options) -> None:
        self.loader = loader
        self.options = options

    def units(self) -> Any:
        return self.loader.object_files() if self.options.code_cache else None

    def program(self) -> Any:
        flags = self.options.changed({"trace": None, "stats": None, "background": None}).as_flags()
        return self.loader.kept_units(" ".join(flags)) if self.options.code_cache else None

    def shared(self, variant: str) -> Any:
        return self.loader.archive(variant, LOADED_AT)


def _load_tiers(engine: Engine, only_if_cached: bool, loader: Loader) -> Any:
    from interp.jit import load_tiers

    return load_tiers(engine, only_if_cached, _CodeCaches(loader, engine.options))


class Session:
    """An `embedded` session leaves the limits of the process to its owner. Sessions may share a `loader`."""

    def __init__(self, options: Options, embedded: bool = False, loader: Loader | None = None) -> None:
        if not embedded:
            sys.set_int_max_str_digits(0)
        self.options = options
        self.engine = engine = Engine(
            options, lambda engine, only_if_cached: _load_tiers(engine, only_if_cached, shared)
        )
        trace = (lambda message: engine.report("cache", message)) if "cache" in options.trace else None
        self.loader = shared = loader or Loader(options.ir_caches, trace)
        self.world = World(engine, self.loader)

    def open(self, path: str | os.PathLike[str]) -> str:
        """As `Loader.open`, for a program that is about to run."""
        name, options = self.loader.open(path), self.options
        source = self.loader.find(name)
        may_fork = options.jit and options.background and not (self.engine.listeners or options.trace)
        if may_fork and self.loader.workspace.is_in_doubt(source):
            if source.project or len(self.loader.workspace.read(source)) >= _LONG_SOURCE:
                from interp.headstart import compile_aside

                compile_aside(self.loader, name, self.engine)
        return name

    def check(self, name: str) -> list[Problem]:
        """The warnings of a module and of what it imports. Raises `InvalidModule` if there is an error."""
        problems = self.loader.diagnostics(name)
        if any(problem.is_error for problem in problems):
            raise InvalidModule(name, problems)
        return problems

    def prelude(self) -> Module:
        """A new module that sees `Standard.Base` alone."""
        return self.world.module(self.loader.open_input(PRELUDE))

    def has_main(self, module: Module) -> bool:
        return self.world.find_method(module, "main", module) is not None

    @property
    def stats(self) -> dict[str, Any]:
        return {**self.engine.stats, **self.loader.stats}

    def close(self) -> None:
        """Runs the program's finalizers, and writes the cache and the statistics."""
        try:
            self.world.close()
        finally:
            self.engine.close(self.loader.close)
        self.engine.write_stats(self.stats)
