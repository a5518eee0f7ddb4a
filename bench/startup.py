"""Start-up time, and the speed of cold compilation.

    python bench/startup.py [--runs N] [SECTION...]

Every figure comes from fresh processes with a cache folder of their own. The commands of one table take
turns, so that a busy machine slows them alike.
"""

from __future__ import annotations

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

PYTHON = sys.executable
RUN = [PYTHON, "-m", "interp", "run"]
HELLO = 'from Standard.Base import all\n\nmain = IO.println "Hello"\n'

# What an interpreter without lazy references would do: decode all of the library's IR, then run.
EAGER = """
import runpy, sys
from interp.modules import Loader

loader = Loader()
for name in loader.open_all(loader.workspace.catalogue.library("Standard.Base").root):
    module = loader.workspace.code(loader.find(name)).module
    methods = [method for named in module.methods.values() for method in named]
    constructors = [constructor for each in module.types.values() for constructor in each.constructors]
    for part in (*methods, *constructors, *module.types.values()):
        part.metadata.load()
    for part in (*methods, *(conversion for named in module.conversions.values() for conversion in named)):
        part.code.load()
    for constructor in constructors:
        constructor.parameters.load()
sys.argv[1:1] = ["run"]
runpy.run_module("interp", run_name="__main__")
"""

COMPILE = """
import sys
from interp.modules import Loader

loader = Loader()
problems = loader.diagnostics(*loader.open_all(sys.argv[1]))
sys.exit(problems[0].format() if problems else "\\n".join(loader.close()) or None)
"""

PEAK = """
import atexit, runpy
atexit.register(lambda: print(*(line.split()[1] for line in open("/proc/self/status") if "VmHWM" in line)))
runpy.run_module("interp", run_name="__main__")
"""


@dataclass
class Case:
    name: str
    command: list[str | Path]
    before: Callable[[], object] = lambda: None


def compare(title: str, cases: list[Case], runs: int) -> list[float]:
    """Prints each case's time against the first's, and gives the medians in seconds."""
    times: list[list[float]] = [[] for _ in cases]
    for turn in range(-2, runs):  # the first turns fill the caches
        for case, samples in zip(cases, times, strict=True):
            case.before()
            start = time.perf_counter()
            subprocess.run(case.command, check=True, stdout=subprocess.DEVNULL)
            if turn >= 0:
                samples.append(time.perf_counter() - start)
    medians = [statistics.median(samples) for samples in times]
    print(f"\n{title:<40}{'median':>12}{'least':>12}{'ratio':>8}")
    for case, samples, median in zip(cases, times, medians, strict=True):
        print(f"  {case.name:<38}{median * 1e3:>9.1f} ms{min(samples) * 1e3:>9.1f} ms{median / medians[0]:>8.2f}")
    return medians


def write(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def project(folder: Path, modules: dict[str, str]) -> Path:
    write(folder / "package.yaml", f"name: {folder.name}\nprefer-local-libraries: true\n")
    for name, text in modules.items():
        write(folder / "src" / f"{name}.enso", text)
    return folder


def methods(count: int) -> str:
    """Seven lines a method, none of them blank or a comment."""
    return "type Shape\n    Box width height\n    Dot\n" + "".join(
        f"method_{n} shape (scale = {n}) =\n"
        f"    area = case shape of\n"
        f"        Shape.Box width height -> width * height + {n}\n"
        f"        _ -> 0\n"
        f"    sizes = [area, scale, {n}].map (size -> size * scale)\n"
        f"    if area <= {n} then area else\n"
        f"        sizes.fold 0 (+) . max (method_{n // 2} Shape.Dot scale=area)\n"
        for n in range(count)
    )


def hello(folder: Path, runs: int) -> None:
    script, edited = write(folder / "hello.enso", HELLO), folder / "edited.enso"
    cases = [
        Case("python -c pass", [PYTHON, "-c", "pass"]),
        Case("warm", [*RUN, script]),
        Case("just after an edit", [*RUN, edited], lambda: write(edited, HELLO.replace("Hello", str(time.time())))),
    ]
    compare("Hello world", cases, runs)
    if sys.platform == "linux":  # `ru_maxrss` would include this process's memory, from before the `exec`
        kilobytes = subprocess.check_output([PYTHON, "-c", PEAK, "run", script]).split()[-1]
        print(f"  peak memory, warm: {int(kilobytes) / 1024:.1f} MB")


def loading(folder: Path, runs: int) -> None:
    script = write(folder / "hello.enso", HELLO)
    cases = [
        Case("lazy", [*RUN, script]),
        Case("eager", [PYTHON, "-c", EAGER, script]),
        Case("no cache", [*RUN, "--no-ir-caches", script]),
    ]
    compare("Hello world, by way of loading", cases, max(3, runs // 4))


def growth(folder: Path, runs: int) -> None:
    cases = []
    for count in 50, 5000:
        project(folder / f"Lib_{count}", {"Main": methods(count)})
        main = f"from Standard.Base import all\nfrom local.Lib_{count} import all\nmain = method_7 Shape.Dot\n"
        cases.append(Case(f"{count:,} methods", [*RUN, project(folder / f"App_{count}", {"Main": main})]))
    compare("Calling one method of a library", cases, runs)


def compilation(folder: Path, runs: int) -> None:
    def forget() -> None:
        for file in Path(os.environ["INTERP_CACHE_DIR"]).glob("ir/Cold_*"):
            file.unlink()

    cases, sizes = [], []
    for modules, count in (1, 300), (1, 3000), (10, 300):
        text = methods(count)
        root = project(folder / f"Cold_{modules}_{count}", {f"M{n}": text for n in range(modules)})
        sizes.append(text.count("\n") * modules)
        cases.append(Case(f"{sizes[-1]:,} lines in {modules} module(s)", [PYTHON, "-c", COMPILE, root], forget))
    medians = compare("Compiling and caching, from cold", cases, max(3, runs // 10))
    print("  lines a second:", ", ".join(f"{size / median:,.0f}" for size, median in zip(sizes, medians, strict=True)))


SECTIONS = {section.__name__: section for section in (hello, loading, growth, compilation)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--runs", type=int, default=30)
    options = parser.parse_args()
    if options.runs < 1 or not set(options.sections) <= set(SECTIONS):
        parser.error(f"there must be at least one run, and the sections are {', '.join(SECTIONS)}")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["INTERP_CACHE_DIR"] = os.path.join(folder, "cache")
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        for name in options.sections or SECTIONS:
            SECTIONS[name](Path(folder), options.runs)


if __name__ == "__main__":
    main()
