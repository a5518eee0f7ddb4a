"""Files that are built on `Standard.Test.Bench`."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator
from typing import Any

from interp.framework.options import Options
from interp.modules import Loader, LoadError
from interp.tools.measuring import BenchmarkFailed, Subject
from interp.values.types import Atom

_MODULE = "Standard.Test.Bench"
_COLLECTING = "INTERP_BENCH_COLLECT"
"""While this is set, `Bench.run_main` returns its benchmarks and runs none."""


def is_suite(path: str, options: Options) -> bool:
    """Whether the file imports `Standard.Test`, and has no `setup` and `run` of its own."""
    loader = Loader(options.ir_caches)
    try:
        interface = loader.workspace.interface(loader.find(loader.open(path)))
    except LoadError as error:
        raise BenchmarkFailed(str(error)) from None
    imports_test = any(line.path[:2] == ("Standard", "Test") for line in interface.header.load().imports)
    return imports_test and not all(name in interface.shape.items for name in ("setup", "run"))


class Suite(Subject):
    """The benchmarks that `collect_benches` gives, or else those on which `main` finally calls `run_main`."""

    def __init__(self, options: Options, path: str) -> None:
        super().__init__(options, path)
        entry = next(filter(self.method, ("collect_benches", "main")), None)
        os.environ[_COLLECTING] = "1"
        try:
            tree = entry and self.invoke(self.module, entry)
        finally:
            del os.environ[_COLLECTING]
        if not isinstance(tree, Atom) or tree.constructor.type.qualified_name != f"{_MODULE}.Bench":
            raise BenchmarkFailed(
                f"{path} gives no `Bench`. Define `collect_benches`, or end `main` with a call of `run_main`."
            )
        self.specs: dict[str, Any] = {}
        seen: Counter[str] = Counter()
        for name, spec in self._leaves(tree, ()):
            seen[name] += 1  # pyperf needs distinct names
            self.specs[name if seen[name] == 1 else f"{name} #{seen[name]}"] = spec
        if not self.specs:
            raise BenchmarkFailed(f"The `Bench` of {path} holds no benchmark.")

    def choose(self, name: str) -> Suite:
        self.call = self.specs[name], "code", 0
        return self

    def _leaves(self, tree: Any, names: tuple[str, ...]) -> Iterator[tuple[str, Any]]:
        kind = tree.constructor.name
        if kind != "All":
            names = *names, " ".join(str(self.invoke(tree, "name")).split()) or "unnamed"
        if kind == "Spec":
            yield ".".join(names), tree
            return
        children = self.invoke(tree, "groups" if kind == "All" else "specs")
        for index in range(self.invoke(children, "length")):
            yield from self._leaves(self.invoke(children, "at", index), names)
