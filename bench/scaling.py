"""Finds operations that grow faster than their job needs: `python bench/scaling.py [PATTERN ...]`.

Every Text, Vector and Dictionary row of `library.txt`, and every row of `scaling.txt`, is interpreted at n and at 10n,
on each form of its input. The exit code is 1 if one grew too much.
"""

from __future__ import annotations

import argparse
import gc
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from fnmatch import fnmatchcase
from pathlib import Path
from time import process_time
from typing import Any

from library import Row, Subject, inputs, read_rows

from interp.builtins.dictionaries.operations import Writer, dictionary_of
from interp.builtins.text.ends import front
from interp.framework.options import Options
from interp.values.text import concatenate
from interp.values.vectors import vector_of

GROWTH = {"constant": (50_000, 3.0), "linear": (3_000, 25.0)}
"""For each kind of row, n and the most by which its time may grow."""

_NOISE = 100e-6
"""Seconds that are added to both times, so that a ratio of two tiny ones counts for little."""

_LONG_ENOUGH, _SAMPLES = 0.05, 3
_TEXTS = ("t", "e", "copy")
_SPELLINGS = {
    "CRLF": {"\n": "\r\n"},
    "Cyrillic": {"a": "ж", "e": "ю"},
    "marks": {"b": "б\u0301", "q": "क्षि", "w": "😀"},
}
FORMS = {
    _TEXTS: ("ASCII", *_SPELLINGS, "unjoined"),
    ("d",): ("newest", "old", "branched"),
    ("v",): ("whole", "slice"),
}


def text_in(form: str, text: str) -> Any:
    """A new object each time, of which nothing is remembered."""
    if form != "unjoined":
        return text.translate(str.maketrans(_SPELLINGS.get(form, {})))
    rope: Any = ""
    for start in range(0, len(text), 9):
        rope = concatenate(rope, text[start : start + 9])
    front(rope, 1)  # The first read of an end rebalances a rope, which the appends have paid for.
    return concatenate(rope, "")


class Sized(Subject):
    def dictionary_in(self, form: str, keys: list[int]) -> Any:
        world = self.session.world
        writer = Writer(world.host)
        version = later = dictionary_of(world, [(key, key) for key in [*keys, keys[0]]])
        if form != "newest":
            for turn in range(len(keys) // 2):
                later = writer.insert(later, -1, turn, True)
        return writer.insert(version, keys[0], keys[0], True) if form == "branched" else version

    def input_in(self, form: str, name: str, size: int) -> Any:
        values = inputs(size)
        if name in _TEXTS:
            return text_in(form, values[name])
        if name == "d":
            return self.dictionary_in(form, values["v"])
        if name == "v" and form == "slice":
            return self.session.world.invoke(vector_of([0, *values["v"], 0]), "slice", 1, size + 1)
        return self._input(name, size)

    def seconds(self, names: list[str], form: str, size: int) -> float:
        samples: list[float] = []
        while len(samples) < _SAMPLES and sum(samples) < _LONG_ENOUGH:
            self.arguments = [self.input_in(form, name, size) for name in names]
            start = process_time()
            result = self.once()
            samples.append(process_time() - start)
            del result
        return min(samples)


def rows() -> Iterator[tuple[str, Row]]:
    for row in read_rows():
        if row.name.partition(".")[0] in ("Text", "Vector", "Dictionary") and row.enso and len(row.sizes) > 1:
            yield "linear", row
    kind = ""
    for line in Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            kind = line.strip("[]")
        elif line and not line.startswith("#"):
            yield kind, Row(*line.split(" | ", 1), "")


def growths(row: Row, size: int, folder: Path) -> Iterator[tuple[str, float, float]]:
    """For each form of the row's input, the time at 10n and how much longer that is than the time at n."""
    names = row.variables
    subject = Sized(row, 100, folder, Options(jit=False))
    with closing(subject.session):
        for form in next((forms for key, forms in FORMS.items() if set(key) & set(names)), ("plain",)):
            subject.seconds(names, form, 100)  # which loads what the row needs
            small, large = (subject.seconds(names, form, each) for each in (size, 10 * size))
            yield form, large, (large + _NOISE) / (small + _NOISE)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("patterns", nargs="*", default=["*"], metavar="PATTERN", help="such as 'Text.*' or 'constant'")
    patterns = parser.parse_args().patterns
    count = failures = 0
    gc.disable()
    with tempfile.TemporaryDirectory() as folder:
        for kind, row in rows():
            if any(fnmatchcase(row.name, pattern) or kind == pattern for pattern in patterns):
                size, limit = GROWTH[kind]
                for form, seconds, ratio in growths(row, size, Path(folder)):
                    count, failures = count + 1, failures + (ratio > limit)
                    verdict = f"  more than {kind}" if ratio > limit else ""
                    print(f"{row.name:36} {form:9} {seconds * 1e3:10.3f} ms {ratio:6.1f}x{verdict}", flush=True)
                gc.collect()
    print(f"{failures} of {count} grew too much.")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
