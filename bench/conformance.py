"""Runs Enso's own `Base_Tests` and `Table_Tests`, and prints how many specs pass, by area.

    python bench/conformance.py [ENGINE OPTIONS] PATH/TO/enso/test [FILE_PATTERN...]

The folder is that of enso-org/enso at commit 1d5242c169. It is copied first, since specs write files.

A spec is one `specify` in the source, however often it is instantiated. It passes if some instance passed and
none failed. It is skipped if every instance was pending or reached for Java. One that never reported, because
its group is pending or its file crashed, is not run. The share passed is taken of all the specs that were not
skipped, so those not run count against it, as do those that fail for want of an internal module.
The exception is a group that is pending for want of upstream's HTTP test server, whose specs are skipped.
In `Table_Tests`, a spec is also skipped if it needs a database: if it connects to one, or exists only for one.
`--out-of-scope` lists the specs that were skipped and the files that are never run.

No request leaves this machine: each goes to a proxy on 127.0.0.1 that hangs up.
"""

from __future__ import annotations

import argparse
import json
import re
import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from harness.loopback import confined
from interp.framework.options import Options
from interp.tools.flags import add_engine_flags, engine_options
from interp.tools.specs import Result, run_file

BASE, TABLE = "Base_Tests", "Table_Tests"
AREAS = {
    BASE: (
        (r"Enso_Cloud/|Data_Link|(Arrow|Java|Js|R)_Interop|Polyglot_Spec|Instrumentor|Widget_Helpers", None),
        (r"^Network/", "network"),
        (r"/XML/", "XML"),
        (r"^(Semantic|Runtime)/|^Data/(Function|Problems)_Spec", "language"),
        (r"^Data/Time/", "time"),
        (r"^Data/(Text|Locale|Base_64)", "text"),
        (r"^System/", "system"),
        (r"", "core data"),
    ),
    TABLE: (
        (r"^(Database|Helpers|Internal)/|^Util_|/(Cloud|Fetch|Data_Link_Formats)_Spec", None),
        (r"/(Builders|Fan_Out|Aggregate_Column)_Spec", None),  # these test upstream's internal modules
        (r"^In_Memory/", "tables in memory"),
        (r"^Common_Table_Operations/", "table operations"),
        (r"^Formatting/", "table formatting"),
        (r"", "table files"),
    ),
}
"""By the first pattern found in a path under `src`. Files of no area are never run."""

ORDER = {
    BASE: ("language", "core data", "text", "time", "system", "network", "XML"),
    TABLE: ("tables in memory", "table operations", "table formatting", "table files"),
}
COMMON_OPERATIONS = "In_Memory/Common_Spec.enso"
"""Runs every file in `Common_Table_Operations`, some of which cannot run alone."""
OUTCOMES = ("passed", "failed", "not run", "skipped")
_SPECIFY = re.compile(r"^[^#]*\.specify\b")
_PLACE = re.compile(r"/src/(.*\.enso):(\d+)")

Outcomes = dict[tuple[str, int], tuple[str, str]]
"""By file and line."""


def area_of(suite: str, name: str) -> str | None:
    return next(area for pattern, area in AREAS[suite] if re.search(pattern, name))


def outcomes(source: Path, names: list[str], results: list[Result], finished: set[str]) -> Outcomes:
    """For each `specify` in the files: what became of it, and why. `finished` are table files that ran to their end."""
    reported = defaultdict(list)
    for result in results:
        if place := _PLACE.search(result.location):
            needs_database = "interp does not have databases" in result.reason
            reported[place[1], int(place[2])].append(("skipped" if needs_database else result.outcome, result.reason))
    found = {}
    for name in names:
        unreported = ("not run", "")
        for number, line in enumerate((source / name).read_text(encoding="utf-8").split("\n"), 1):
            if name in finished:
                unreported = ("skipped", "It is only for a database, or its group is pending.")
            elif "suite_builder.group " in line:
                unreported = ("skipped", "It needs a server.") if "pending=pending_has_url" in line else ("not run", "")
            if _SPECIFY.match(line):
                ranks = ("failed", "passed", "skipped")
                found[name, number] = min(reported[name, number], key=lambda r: ranks.index(r[0]), default=unreported)
    return found


def run_suite(source: Path, suite: str, names: list[str], options: Options, timeout: float) -> Outcomes:
    def runs_alone(name: str) -> bool:
        """A file whose `add_specs` takes more than the builder is run by the files that import it."""
        return bool(re.search(r"^(main\b|add_specs \w+ =)", (source / name).read_text(encoding="utf-8"), re.MULTILINE))

    common = [name for name in names if suite == TABLE and area_of(suite, name) == "table operations"]
    together = common if COMMON_OPERATIONS in names or not all(map(runs_alone, common)) else []
    runs = {name: [name] for name in names if name not in together and runs_alone(name)}
    if together:
        runs[COMMON_OPERATIONS] = together
    results: list[Result] = []
    finished: set[str] = set()
    for name, covered in runs.items():
        with tempfile.TemporaryFile() as output:
            run = run_file(source / name, options, None, timeout, output, source.parents[1])
        results += run.results
        finished.update(covered if suite == TABLE and not run.trouble else ())
        trouble = f"; {run.trouble}" if run.trouble else ""
        print(f"{name}: {run.count('passed')} passed, {run.count('failed')} failed{trouble}", file=sys.stderr)
    return outcomes(source, names, results, finished)


def report(suite: str, found: Outcomes, parsed: argparse.Namespace) -> None:
    by_area: dict[str, Counter[str]] = {area: Counter() for area in (*ORDER[suite], "all")}
    by_file: dict[str, Counter[str]] = defaultdict(Counter)
    for (name, line), (outcome, reason) in found.items():
        for counts in by_area[area_of(suite, name) or ""], by_area["all"], by_file[name]:
            counts[outcome] += 1
        if (parsed.failures and outcome == "failed") or (parsed.out_of_scope and outcome == "skipped"):
            print(f"{name}:{line}: {reason[:300]}")
    if parsed.by_file:
        print(table("File", by_file), end="\n\n")
    print(table("Area", {area: counts for area, counts in by_area.items() if counts}))


def table(title: str, rows: dict[str, Counter[str]]) -> str:
    lines = [f"| {title} | Specs | Passed | Failed | Not run | Skipped | Share passed |", "|---|" + "---:|" * 6]
    for name, counts in rows.items():
        judged = counts.total() - counts["skipped"]
        share = f"{counts['passed'] * 1000 // judged / 10:.1f}%" if judged else ""
        lines.append(f"| {name} | {counts.total()} | {' | '.join(str(counts[each]) for each in OUTCOMES)} | {share} |")
    return "\n".join(lines)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds Base_Tests, Table_Tests and Helpers")
    parser.add_argument("patterns", nargs="*", metavar="FILE_PATTERN", help="run only the paths that match one")
    parser.add_argument("--timeout", type=float, default=300, metavar="SECONDS", help="for each file (default 300)")
    parser.add_argument("--suite", action="append", choices=AREAS, help="run only this one")
    parser.add_argument("--out-of-scope", action="store_true", help="list what was skipped")
    parser.add_argument("--by-file", action="store_true", help="print a row for each file too")
    parser.add_argument("--failures", action="store_true", help="list the specs that failed")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write each spec's outcome, to compare runs")
    add_engine_flags(parser)
    parsed = parser.parse_args()
    options = engine_options(parser, parsed)
    suites = [suite for suite in parsed.suite or AREAS if (parsed.folder / suite / "src").is_dir()]
    if not suites:
        parser.error(f"{parsed.folder} has no {' or '.join(f'{suite}/src' for suite in parsed.suite or AREAS)}")
    listed: dict[str, str] = {}
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch).resolve() / "test"
        for project in *AREAS, "Helpers":
            if (parsed.folder / project).is_dir():
                shutil.copytree(parsed.folder / project, copy / project, copy_function=shutil.copyfile)
        for suite in suites:
            source = copy / suite / "src"
            paths = [*source.rglob("*Spec.enso"), *source.glob("Common_Table_Operations/*_Tests.enso")]
            names = sorted(path.relative_to(source).as_posix() for path in paths)
            names = [name for name in names if re.search("|".join(parsed.patterns), name)]
            if parsed.out_of_scope:
                print("".join(f"{name}: never run\n" for name in names if not area_of(suite, name)), end="")
            found = run_suite(source, suite, [name for name in names if area_of(suite, name)], options, parsed.timeout)
            if found:
                print("\n" * bool(listed), end="")
                report(suite, found, parsed)
            listed |= {f"{name}:{line}": outcome for (name, line), (outcome, _) in found.items()}
    if parsed.json:
        parsed.json.write_text(json.dumps(listed, indent=0), encoding="utf-8")
    return 0


if __name__ == "__main__":
    with confined():
        sys.exit(main())
