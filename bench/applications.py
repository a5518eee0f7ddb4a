"""Times whole processes of the programs in bench/apps/ against their twins on CPython.

    python bench/applications.py [PROGRAM...] [--sizes 1,10,100,1000] [--modes all] [--node] [ENGINE OPTIONS]

At size n a Python twin does about 10 n ms of work. Every output is compared with that twin's.
"""

from __future__ import annotations

import argparse
import json
import os
import platform
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil
from runtimes import Failed, hardware, run_process

from harness.applications import Program, applications, generate
from harness.shapes import SHAPES
from interp.tools.bench.tables import figure, markdown, some_of
from interp.tools.flags import add_engine_flags, engine_options, positive

CPYTHON, NODE = "cpython", "node"
MODES = {
    "first": "First run: only `interp cache build` has used the cache",
    "later": "Later run: the same program has run once, at the same size",
    "empty": "Empty cache",
    "read-only": "First run, with a cache that cannot be written",
    "api": "First run through `Context.load`",
    "memory": "Peak memory of a first run, child processes included",
}
SAMPLE_SECONDS = 0.005
OBEYING_PERMISSIONS = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
"""Runs a command as root without root's power to write to a read-only folder."""

THROUGH_API = """
import json, sys
import interp

with interp.Context(**json.loads(sys.argv[1])) as context:
    context.load(sys.argv[2]).main(int(sys.argv[3]))
"""

Figures = dict[str, float]
"""Seconds, or MiB for `memory`, by mode or peer. What failed is absent."""
Results = dict[str, dict[int, Figures]]


def peak_memory(command: list[str], timeout: float) -> tuple[str, float]:
    """The output of a command, and the most MiB that it and its descendants were seen to hold together.

    Sampling takes processor time, so this is never a run that is timed.
    """
    with tempfile.TemporaryFile("w+") as out, psutil.Popen(command, stdin=subprocess.DEVNULL, stdout=out) as process:
        peak, deadline = 0, time.monotonic() + timeout
        while process.poll() is None:
            if time.monotonic() > deadline:
                process.kill()
                raise Failed(f"no result in {timeout:g} s")
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
            time.sleep(SAMPLE_SECONDS)
        if process.returncode:
            raise Failed(f"exit code {process.returncode}")
        out.seek(0)
        return out.read(), peak / 2**20


class Bench:
    def __init__(
        self, scratch: Path, built: Path | None, flags: list[str], settings: dict[str, object], timeout: float
    ) -> None:
        self.flags = flags
        self.settings = settings
        self.timeout = timeout
        self.failed = False
        self.cache, self.built = scratch / "cache", built or scratch / "built"
        os.environ["INTERP_CACHE_DIR"] = str(self.built)
        run_process([sys.executable, "-m", "interp", "cache", "build"], max(timeout, 600))
        os.environ["INTERP_CACHE_DIR"] = str(self.cache)

    def reset_cache(self, mode: str) -> None:
        if self.cache.exists():
            self.set_folder_modes(0o700)
            shutil.rmtree(self.cache)
        if mode != "empty":
            shutil.copytree(self.built, self.cache)
        if mode == "read-only":
            self.set_folder_modes(0o500)
            if os.geteuid() == 0 and not shutil.which(OBEYING_PERMISSIONS[0]):
                raise Failed("root can write to any folder, and there is no setpriv to stop that")

    def set_folder_modes(self, permissions: int) -> None:
        for folder, _, _ in os.walk(self.cache):
            os.chmod(folder, permissions)

    def command(self, program: Program, mode: str) -> list[str]:
        """What comes before the size."""
        if mode == CPYTHON:
            return [sys.executable, str(program.python)]
        if mode == NODE:
            return [NODE, str(program.javascript)]
        if mode == "api":
            return [sys.executable, "-c", THROUGH_API, json.dumps(self.settings), str(program.enso)]
        prefix = OBEYING_PERMISSIONS if mode == "read-only" and os.geteuid() == 0 else []
        return [*prefix, sys.executable, "-m", "interp", "run", *self.flags, str(program.enso)]

    def run(self, program: Program, size: int, mode: str) -> tuple[str, float]:
        """`later` uses the cache as the run before it left it."""
        if mode in MODES and mode != "later":
            self.reset_cache(mode)
        command = [*self.command(program, mode), str(size)]
        return peak_memory(command, self.timeout) if mode == "memory" else run_process(command, self.timeout)[:2]

    def measure(self, name: str, program: Program, size: int, modes: list[str], runs: int) -> Figures:
        """Medians. The modes take turns, so that a busy machine slows them alike; one that fails is dropped."""
        samples: dict[str, list[float]] = {mode: [] for mode in [CPYTHON, *modes]}
        for turn in range(runs):
            for mode in [mode for mode in samples if not (turn and mode == "memory")]:
                try:
                    if mode == "later" and "first" not in samples:
                        raise Failed("the first run failed")
                    output, value = self.run(program, size, mode)
                    if mode == CPYTHON:
                        expected = output
                    elif output != expected:
                        raise Failed(f"the output differs from the Python twin's:\n{output[-500:]}")
                    samples[mode].append(value)
                except Failed as failure:
                    print(f"{name} {size}, {mode}: {failure}", file=sys.stderr)
                    self.failed = True
                    if mode == CPYTHON:
                        return {}
                    del samples[mode]
        figures = {mode: statistics.median(values) for mode, values in samples.items()}
        print(f"{name} {size}:", *(f"{mode} {figure(value)}" for mode, value in figures.items()), file=sys.stderr)
        return figures


def ratio(figures: Figures, mode: str, base: str) -> float | None:
    return figures[mode] / figures[base] if mode in figures and base in figures else None


def shown(value: float | None) -> str:
    return "failed" if value is None else figure(value)


def summary(results: Results, size: int, mode: str, base: str, combine: Callable[[list[float]], float]) -> str:
    """Over the applications alone, and only if all of them ran."""
    ratios = [ratio(row[size], mode, base) for name, row in results.items() if name not in SHAPES]
    return "" if not ratios else "failed" if None in ratios else figure(combine(ratios))


def plain_table(results: Results, sizes: list[int], mode: str) -> str:
    rows = [[name, *(shown(row[size].get(mode)) for size in sizes)] for name, row in results.items()]
    return markdown(["Program", *(f"n={size}" for size in sizes)], rows)


def ratio_table(results: Results, sizes: list[int], mode: str, base: str) -> str:
    def cell(figures: Figures) -> str:
        over = ratio(figures, mode, base)
        return "failed" if over is None else f"{figure(over)} ({figure(figures[mode])} s)"

    def rows(shapes: bool) -> list[list[str]]:
        chosen = {name: row for name, row in results.items() if (name in SHAPES) == shapes}
        return [[name, *(cell(row[size]) for size in sizes)] for name, row in chosen.items()]

    lines = rows(shapes=False)
    if lines:
        for label, combine in ("**Geometric mean**", statistics.geometric_mean), ("Worst", max):
            lines.append([label, *(summary(results, size, mode, base, combine) for size in sizes)])
    lines += rows(shapes=True)
    if "long_function" in results and "short_function" in results:
        pairs = [{name: row[size][mode] for name, row in results.items() if mode in row[size]} for size in sizes]
        lines.append(["long over short", *(shown(ratio(pair, "long_function", "short_function")) for pair in pairs)])
    return markdown(["Program", *(f"n={size}" for size in sizes)], lines)


def report(results: Results, sizes: list[int], modes: list[str]) -> str:
    facts = [
        f"Command: `{shlex.join(['python', 'bench/applications.py', *sys.argv[1:]])}`",
        f"Hardware: {hardware()}",
        f"CPython {platform.python_version()}",
    ]
    parts = ["".join(f"- {fact}\n" for fact in facts)]
    timed = [mode for mode in modes if mode != "memory"]
    if timed and results.keys() - SHAPES.keys():
        means = [
            [mode, *(summary(results, size, mode, CPYTHON, statistics.geometric_mean) for size in sizes)]
            for mode in timed
        ]
        parts += ["## Time over CPython's: geometric mean of the applications\n"]
        parts += [markdown(["Run", *(f"n={size}" for size in sizes)], means)]
    parts += ["## CPython, in seconds\n", plain_table(results, sizes, CPYTHON)]
    for mode in timed:
        parts += [f"## {MODES.get(mode, 'Node')}\n", "Time over CPython's.\n"]
        parts += [ratio_table(results, sizes, mode, CPYTHON)]
        if mode == "api":
            parts += ["Time over the command line's.\n", ratio_table(results, sizes, mode, "first")]
    if "memory" in modes:
        parts += [f"## {MODES['memory']}, in MiB\n", plain_table(results, sizes, "memory")]
    return "\n".join(parts)


def size_list(words: str) -> list[int]:
    return sorted({positive(word) for word in words.split(",")})


def main() -> int:
    written = applications()
    groups = {"apps": list(written), "shapes": list(SHAPES)}
    known = [*groups, *written, *SHAPES]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0], allow_abbrev=False)
    parser.add_argument("programs", nargs="*", type=some_of(known), metavar="PROGRAM", help=", ".join(known))
    parser.add_argument("--sizes", type=size_list, default="1,10,100,1000", help="default 1,10,100,1000")
    parser.add_argument("--modes", type=some_of(MODES), default="first,later", help=f"any of {','.join(MODES)}, or all")
    parser.add_argument("--node", action="store_true", help="time the JavaScript twins too")
    parser.add_argument("--runs", type=positive, default=3, help="processes for each figure (default 3)")
    parser.add_argument("--cores", type=positive, metavar="N", help="keep every process to N cores (Linux)")
    parser.add_argument("--timeout", type=float, default=300, metavar="SECONDS", help="for one process (default 300)")
    parser.add_argument("--built", type=Path, metavar="DIR", help="keep what `interp cache build` makes here")
    parser.add_argument("--shapes-in", type=Path, metavar="DIR", help="keep the generated programs here")
    parser.add_argument("--markdown", type=Path, metavar="FILE", help="write the tables here too")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write the medians")
    add_engine_flags(parser)
    parsed = parser.parse_intermixed_args()
    options = engine_options(parser, parsed)
    if parsed.node and not shutil.which(NODE):
        parser.error("node is not on PATH")
    if parsed.cores:
        if not hasattr(os, "sched_setaffinity"):
            parser.error("this system cannot keep a process to some cores")
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: parsed.cores])
    for variable in "INTERP_OPTIONS", "PYTHONDONTWRITEBYTECODE":  # the former is in `options` already
        os.environ.pop(variable, None)
    wanted = {*parsed.modes, *(["first"] if {"later", "api"} & {*parsed.modes} else [])}
    modes = [mode for mode in MODES if mode in wanted] + [NODE] * parsed.node
    words = [word for some in parsed.programs or [groups] for word in some]
    names = dict.fromkeys(name for word in words for name in groups.get(word, [word]))

    results: Results = {}
    with tempfile.TemporaryDirectory() as folder:
        generated = parsed.shapes_in or Path(folder)
        generated.mkdir(parents=True, exist_ok=True)
        programs = {name: written.get(name) or generate(name, generated) for name in names}
        bench = Bench(Path(folder), parsed.built, options.as_flags(), vars(options), parsed.timeout)
        for name, program in programs.items():
            results[name] = {size: bench.measure(name, program, size, modes, parsed.runs) for size in parsed.sizes}
    text = report(results, parsed.sizes, modes)
    print(text, end="")
    if parsed.markdown:
        parsed.markdown.write_text(text, encoding="utf-8")
    if parsed.json:
        parsed.json.write_text(json.dumps(results, indent=1), encoding="utf-8")
    return int(bench.failed)


if __name__ == "__main__":
    sys.exit(main())
