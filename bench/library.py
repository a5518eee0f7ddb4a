"""Times each collection, number and text method beside CPython: `python bench/library.py [PATTERN ...]`.

The rows are in `library.txt`, and `docs/library-speed.md` gives the method.
"""

from __future__ import annotations

import argparse
import gc
import math
import re
import sys
import tempfile
import timeit
from collections.abc import Iterator
from contextlib import closing
from fnmatch import fnmatchcase
from functools import cache, partial
from pathlib import Path
from statistics import geometric_mean
from time import process_time
from typing import Any, NamedTuple

from interp.api.failures import FAILURES
from interp.builtins.vectors.bulk import plain
from interp.framework.host import Host
from interp.framework.options import Options
from interp.session import Session
from interp.syntax import parse
from interp.tools.bench.tables import figure, markdown
from interp.tools.reference import entries, flattened
from interp.values.dictionaries import Dictionary
from interp.values.errors import DataflowError
from interp.values.types import Atom
from interp.values.vectors import ObjectVector, Vector, vector_of

TABLE = Path(__file__).with_suffix(".txt")
LIBRARY = Path(__file__).parent.parent / "stdlib" / "Standard" / "Base"
SMALL, LARGE = 10, 1_000_000
LIMIT = 2.0

_SAMPLE_SECONDS = 0.004
_SAMPLES = 3
_CALLS_TO_BE_HOT = 4000
_EAGER = {"base_threshold": 1, "jit_threshold": 600}
_LONG_IN_PYTHON, _LONG, _LONG_ANYWAY = 20e-6, 300e-6, 2e-3
"""Seconds. A long call on a large input hides the cost of an interpreted loop around it, so a few calls are enough."""

_IMPORTS = """
import json, math, re, sys, unicodedata
from collections import Counter, deque
from datetime import datetime
from urllib.parse import urlsplit
from decimal import Decimal
from functools import cmp_to_key
from itertools import accumulate, chain, count, takewhile
from zoneinfo import ZoneInfo
"""
_PROGRAM = """from Standard.Base import all
import Standard.Base.Runtime.Ref.Ref

once sink {names} = {expression}

repeat sink count {names} = 0.up_to count . each turn->
    sink.put (once sink {one_of_each})

new_sink = Ref.new Nothing

last_result sink = sink.get
"""
_MADE_IN_ENSO = {
    "r": ("n", "0.up_to n"),
    "l": ("v", "v.to_list"),
    "p": ("v", "v.map (a-> Pair.new a 1)"),
    "d": ("v", "Dictionary.from_keys_and_values v v"),
    "s": ("v", "Hashset.from_vector v"),
    "z": ("half", "Hashset.from_vector half"),
}
_SCALARS = {"i": 123457, "j": 5, "x": 1234.5678, "y": 0.375, "digits": "123457", "real": "1234.5678"}


class Row(NamedTuple):
    name: str
    enso: str
    python: str

    @property
    def variables(self) -> list[str]:
        words = re.findall(r'"[^"]*"|\.?\w+', self.enso)
        return [name for name in inputs(SMALL) if name in words]

    @property
    def sizes(self) -> tuple[int, ...]:
        return (SMALL, LARGE) if set(self.variables) - set(_SCALARS) else (SMALL,)


class Timing(NamedTuple):
    """Seconds for one call."""

    cold: float
    hot: float
    cpython: float

    @property
    def ratio(self) -> float:
        return self.hot / self.cpython


@cache
def inputs(n: int) -> dict[str, Any]:
    """The variables of the rows, as Python has them."""
    v = [(index * index * 31 + index * 7919) % 1000003 // 1000 * n + index for index in range(n)]
    half = [number + index % 2 for index, number in enumerate(v)]
    t = (" ab, cd ef,gh ijk lmnop, qrs tuv wx\n" * (n // 36 + 1))[: n - 2] + "z!"
    return _SCALARS | {
        "n": n,
        "v": v,  # distinct integers in no order
        "u": [number + 0 for number in v],
        "half": half,  # half of them are in `v`
        "f": [number / 1024 + 0.5 for number in v],
        "w": [f"word{number}" for number in v],
        "g": [[number, 1] for number in v],
        "p": [(number, 1) for number in v],
        "r": range(n),
        "l": v,
        "d": dict(zip(v, v, strict=True)),
        "s": set(v),
        "z": set(half),
        "t": t,
        "copy": t.encode().decode(),
        "e": t.replace("c", "ç"),
        "codes": list(t.encode()),
        "document": str(v),
    }


@cache
def _enso_input(name: str, size: int) -> Any:
    def convert(value: Any) -> Any:
        return vector_of(map(convert, value)) if type(value) is list else value

    return convert(inputs(size)[name])


def read_rows() -> Iterator[Row]:
    """Every line of the table. A method that is not timed has no expressions."""
    owner = ""
    for line in TABLE.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            owner = line.strip("[]")
        elif line and not line.startswith("#"):
            name, enso, python = line.split(" | ") if " | " in line else (line.split()[0], "", "")
            yield Row(f"{owner}.{name}", enso, python)


def methods_without_rows() -> list[str]:
    named = {row.name.partition(":")[0] for row in read_rows()}
    owners = {name.partition(".")[0] for name in named}
    declares = re.compile(rf"^(type )?({'|'.join(owners)})\b", re.MULTILINE)
    public = set()
    for path in LIBRARY.rglob("*.enso"):
        if declares.search(text := path.read_text(encoding="utf-8")):
            for entry in flattened(entries(parse(text), text)):
                owner, _, method = entry.name.partition(".")
                if entry.kind == "method" and owner in owners and method != "from" and not entry.node.private:
                    public.add(entry.name)
    return sorted(public - named)


def comparable(value: Any) -> Any:
    """A result of either language as plain Python, with every sequence a list."""
    value = plain(value)
    if isinstance(value, Vector | list | tuple | range):
        return [comparable(item) for item in (value.values() if isinstance(value, Vector) else value)]
    if type(value) is Dictionary:
        return dict(value.entries())
    if not isinstance(value, Atom):
        return value
    fields, owner = value.fields(), value.constructor.type.name
    if owner == "List":
        return [fields[0], *comparable(fields[1])] if fields else []
    return set(fields[0].keys()) if owner == "Hashset" else comparable(range(*fields) if owner == "Range" else fields)


class Subject:
    """One row's Enso expression at one size, in a session of its own."""

    def __init__(self, row: Row, size: int, folder: Path, options: Options) -> None:
        names = row.variables
        one_of_each = " ".join(f"({name}.at (turn.bit_and 1))" for name in names)
        source = _PROGRAM.format(names=" ".join(names), expression=row.enso, one_of_each=one_of_each)
        source += "".join(f"make_{name} {given} = {made}\n" for name, (given, made) in _MADE_IN_ENSO.items())
        path = folder / "Row.enso"
        path.write_text(source, encoding="utf-8")
        self.session = Session(options)
        self.session.check(module := self.session.loader.open(str(path)))
        self.call = partial(self.session.world.invoke, self.session.world.module(module))
        self.sink = self.call("new_sink")
        self.arguments = [self._input(name, size) for name in names]
        # Read from an array on each turn, the inputs keep the compiler from moving work out of the loop.
        self.twice = [ObjectVector([argument] * 2, 0, 2) for argument in self.arguments]

    def _input(self, name: str, size: int) -> Any:
        if name in _MADE_IN_ENSO:
            return self.call(f"make_{name}", _enso_input(_MADE_IN_ENSO[name][0], size))
        return _enso_input(name, size)

    def once(self) -> Any:
        return self.call("once", self.sink, *self.arguments)

    def hot(self, long_call: float) -> float:
        stats, count, calls, samples = self.session.engine.stats, 1, 0, list[float]()
        while len(samples) < _SAMPLES and calls < 1 << 26:
            events = stats["compilations"] + stats["deoptimizations"]
            taken = timeit.timeit(
                partial(self.call, "repeat", self.sink, count, *self.twice), gc.enable, process_time, 1
            )
            calls += count
            if events != stats["compilations"] + stats["deoptimizations"] and (count < 1 << 16 or not samples):
                samples.clear()
            elif taken >= _SAMPLE_SECONDS and (calls >= _CALLS_TO_BE_HOT or taken / count > long_call):
                samples.append(taken / count)
            else:
                count *= 2
        return min(samples, default=taken / count)

    def close(self) -> None:
        self.session.close()


def _python_scope(size: int) -> dict[str, Any]:
    exec(_IMPORTS, scope := dict(inputs(size)))
    return scope


def time_python(row: Row, size: int) -> float:
    local_names = "\n".join(f"{name} = globals()[{name!r}]" for name in inputs(size))
    timer = timeit.Timer(row.python.removeprefix("~"), local_names, process_time, _python_scope(size))
    count = 1
    while (taken := timer.timeit(count)) < _SAMPLE_SECONDS:
        count *= 4
    return min(taken, *timer.repeat(_SAMPLES - 1 if taken < 0.1 else 1, count)) / count


def check(row: Row, result: Any) -> None:
    """At the small size, both languages must give the same."""
    expected = comparable(eval(row.python.removeprefix("~"), _python_scope(SMALL)))
    if type(result) is DataflowError or (row.python[0] != "~" and comparable(result) != expected):
        raise ValueError(f"{row.name}: Enso gives {comparable(result)}, but Python gives {expected}")


def measure(row: Row, size: int, folder: Path) -> Timing:
    cpython = time_python(row, size)
    with closing(Subject(row, size, folder, Options(code_cache=False))) as subject:
        start = process_time()
        result = subject.once()
        cold = process_time() - start
        if size == SMALL:
            check(row, result)
    # Tiering by evidence would leave so short a run in the base tier.
    with closing(Subject(row, size, folder, Options(code_cache=False, **_EAGER))) as subject:
        hot = subject.hot(math.inf if size == SMALL else _LONG if cpython > _LONG_IN_PYTHON else _LONG_ANYWAY)
        if size == SMALL:
            check(row, subject.call("last_result", subject.sink))
    del subject, result
    gc.collect()
    return Timing(cold, hot, cpython)


def _cells(timings: dict[int, Timing]) -> list[str]:
    cells = []
    for size, unit in (SMALL, 1e9), (LARGE, 1e6):
        one = timings.get(size)
        cells += map(figure, (one.cold * 1e3, one.hot * unit, one.cpython * unit, one.ratio)) if one else [""] * 4
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description="Times library methods beside their CPython equivalents.")
    parser.add_argument("patterns", nargs="*", default=["*"], help="such as `Vector.sort*`")
    parser.add_argument("--size", type=int, choices=(SMALL, LARGE), help="time just this one")
    parsed = parser.parse_args()
    rows = [row for row in read_rows() if row.enso and any(fnmatchcase(row.name, one) for one in parsed.patterns)]
    if missing := methods_without_rows():
        print("No row for:", *missing, file=sys.stderr)
    sizes = [parsed.size] if parsed.size else [SMALL, LARGE]
    for size in sizes:
        for name in {name for row in rows for name in row.variables} - set(_MADE_IN_ENSO):
            _enso_input(name, size)
    gc.freeze()  # or each full collection would walk all the inputs
    head = ["Method", "10: cold ms", "hot ns", "CPython ns", "ratio", "1M: cold ms", "hot µs", "CPython µs", "ratio"]
    print(markdown(head, []), end="")
    results: dict[str, dict[int, Timing]] = {}
    with tempfile.TemporaryDirectory() as folder:
        for row in rows:
            try:
                timings = {size: measure(row, size, Path(folder)) for size in row.sizes if size in sizes}
            except (*FAILURES, ValueError) as failure:
                print(f"{row.name} failed: {failure!r}", file=sys.stderr)
                continue
            results[row.name] = timings
            print(markdown(head, [[row.name, *_cells(timings)]]).splitlines()[-1], flush=True)
    for size in sizes:
        ratios = {name: timings[size].ratio for name, timings in results.items() if size in timings}
        over = [
            f"{name} {figure(ratio)}"
            for name, ratio in sorted(ratios.items(), key=lambda item: -item[1])
            if ratio > LIMIT
        ]
        mean = geometric_mean(ratios.values()) if ratios else math.nan
        print(
            f"\nAt {size:,}: {len(ratios)} rows, geometric mean ratio {mean:.2f}, {len(over)} over {LIMIT:g}.",
            *over,
            sep="\n  ",
        )


if __name__ == "__main__":
    Host().enter(main)
