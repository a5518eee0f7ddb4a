"""The entry point of the Python API."""

from __future__ import annotations

import functools
import os
import weakref

from interp.api.conversion import Converter
from interp.framework.options import Options
from interp.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Self

    from interp.api.interactive import Interactive


class Context:
    """One Enso program, with its own modules, options and machine code.

    Keywords are the engine's options, and override those in `options`. A context may be used from several
    threads, which take turns.
    """

    def __init__(self, options: Options | None = None, /, **settings: Any) -> None:
        self._session = session = Session(Options(**{**vars(options or Options()), **settings}), embedded=True)
        self._bridge = Converter(session.world, functools.cache(session.prelude))
        weakref.finalize(self._bridge, session.loader.close)

    @property
    def _interactive(self) -> Interactive:
        from interp.api.interactive import Interactive

        return self._session.world.shared(Interactive, lambda: Interactive(self._session))

    def eval(self, source: str) -> Any:
        """Runs expressions, bindings, definitions and imports, and gives the value of the last.

        What they define stays for later calls. `Standard.Base` is imported already.
        """
        return self._bridge.run_long(lambda: self._bridge.to_python(self._interactive.evaluate(source)))

    def load(self, path: str | os.PathLike[str]) -> Any:
        """The module in a file, or the `Main` of a project. Its methods and types are attributes."""

        def load() -> Any:
            name = self._session.open(path)
            self._session.check(name)
            return self._bridge.to_python(self._session.world.module(name))

        return self._bridge.run_long(load)

    def bind(self, name: str, value: Any) -> None:
        """Makes a Python value a variable of later `eval` calls."""
        from interp.api.interactive import is_variable_name

        if not is_variable_name(name):
            raise ValueError(f"{name!r} cannot be the name of an Enso variable")
        self._bridge.run(lambda: self._interactive.bind(name, self._bridge.to_enso(value)))

    @property
    def options(self) -> Options:
        return self._session.options

    @property
    def stats(self) -> dict[str, Any]:
        """The counters and timings that `--stats` writes, with the compilations that are under way."""
        if (tiers := self._session.engine.tiers) is not None:
            tiers.catch_up()
        return self._session.stats

    def close(self) -> None:
        """Runs the finalizers of managed resources, and writes the cache and the `stats` file."""
        self._bridge.run(self._session.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
