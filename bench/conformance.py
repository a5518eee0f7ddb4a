"""Runs Enso's own `Base_Tests` and prints how many specs pass, by area.

    python bench/conformance.py [ENGINE OPTIONS] PATH/TO/enso/test [FILE_PATTERN...]

The folder is that of enso-org/enso at commit 1d5242c169. It is copied first, since specs write files.

A spec is one `specify` in the source, however often it is instantiated. It passes if some instance passed and
none failed. It is skipped if every instance was pending or reached for Java. One that never reported, because
its group is pending or its file crashed, is not run. The share passed is taken of all the specs that were not
skipped, so those not run count against it, as do those that fail for want of an internal module.
The exception is a group that is pending for want of upstream's HTTP test server, whose specs are skipped.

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

from loopback import confined

from interp.tools.flags import add_engine_flags, engine_options
from interp.tools.specs import Result, run_file

AREAS = (
    (r"Enso_Cloud/|Data_Link|(Arrow|Java|Js|R)_Interop|Polyglot_Spec|Instrumentor|Widget_Helpers", None),
    (r"^Network/", "network"),
    (r"/XML/", "XML"),
    (r"^(Semantic|Runtime)/|^Data/(Function|Problems)_Spec", "language"),
    (r"^Data/Time/", "time"),
    (r"^Data/(Text|Locale|Base_64)", "text"),
    (r"^System/", "system"),
    (r"", "core data"),
)
"""By the first pattern found in a path under `src`. Files of no area are never run."""

ORDER = ("language", "core data", "text", "time", "system", "network", "XML")
OUTCOMES = ("passed", "failed", "not run", "skipped")
_SPECIFY = re.compile(r"^[^#]*\.specify\b")
_PLACE = re.compile(r"/src/(.*\.enso):(\d+)")


def area_of(name: str) -> str | None:
    return next(area for pattern, area in AREAS if re.search(pattern, name))


def outcomes(source: Path, names: list[str], results: list[Result]) -> dict[tuple[str, int], tuple[str, str]]:
    """For each `specify` in the files, by file and line: what became of it, and why."""
    reported = defaultdict(list)
    for result in results:
        if place := _PLACE.search(result.location):
            reported[place[1], int(place[2])].append(result)
    found = {}
    for name in names:
        unreported = "not run"
        for number, line in enumerate((source / name).read_text(encoding="utf-8").split("\n"), 1):
            if "suite_builder.group " in line:
                unreported = "skipped" if "pending=pending_has_url" in line else "not run"
            if _SPECIFY.match(line):
                ranked = sorted(reported[name, number], key=lambda r: ("failed", "passed", "skipped").index(r.outcome))
                found[name, number] = (ranked[0].outcome, ranked[0].reason) if ranked else (unreported, "")
    return found


def table(title: str, rows: dict[str, Counter[str]]) -> str:
    lines = [f"| {title} | Specs | Passed | Failed | Not run | Skipped | Share passed |", "|---|" + "---:|" * 6]
    for name, counts in rows.items():
        judged = counts.total() - counts["skipped"]
        share = f"{counts['passed'] * 1000 // judged / 10:.1f}%" if judged else ""
        lines.append(f"| {name} | {counts.total()} | {' | '.join(str(counts[each]) for each in OUTCOMES)} | {share} |")
    return "\n".join(lines)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds Base_Tests and Helpers")
    parser.add_argument("patterns", nargs="*", metavar="FILE_PATTERN", help="run only the paths that match one")
    parser.add_argument("--timeout", type=float, default=300, metavar="SECONDS", help="for each file (default 300)")
    parser.add_argument("--by-file", action="store_true", help="print a row for each file too")
    parser.add_argument("--failures", action="store_true", help="list the specs that failed")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write each spec's outcome, to compare runs")
    add_engine_flags(parser)
    parsed = parser.parse_args()
    options = engine_options(parser, parsed)
    if not (parsed.folder / "Base_Tests" / "src").is_dir():
        parser.error(f"{parsed.folder} has no Base_Tests/src")
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch).resolve() / "test"
        for project in "Base_Tests", "Helpers":
            if (parsed.folder / project).is_dir():
                shutil.copytree(parsed.folder / project, copy / project, copy_function=shutil.copyfile)
        source = copy / "Base_Tests" / "src"
        names = sorted(path.relative_to(source).as_posix() for path in source.rglob("*Spec.enso"))
        names = [name for name in names if area_of(name) and re.search("|".join(parsed.patterns), name)]
        results: list[Result] = []
        for name in names:
            # A file whose `add_specs` takes more than the builder is run by the files that import it.
            if re.search(r"^(main\b|add_specs \w+ =)", (source / name).read_text(encoding="utf-8"), re.MULTILINE):
                with tempfile.TemporaryFile() as output:
                    run = run_file(source / name, options, None, parsed.timeout, output, copy)
                results += run.results
                trouble = f"; {run.trouble}" if run.trouble else ""
                print(f"{name}: {run.count('passed')} passed, {run.count('failed')} failed{trouble}", file=sys.stderr)
        found = outcomes(source, names, results)
    by_area: dict[str, Counter[str]] = {area: Counter() for area in (*ORDER, "all")}
    by_file: dict[str, Counter[str]] = defaultdict(Counter)
    for (name, line), (outcome, reason) in found.items():
        for counts in by_area[area_of(name) or ""], by_area["all"], by_file[name]:
            counts[outcome] += 1
        if parsed.failures and outcome == "failed":
            print(f"{name}:{line}: {reason[:300]}")
    if parsed.by_file:
        print(table("File", by_file), end="\n\n")
    print(table("Area", {area: counts for area, counts in by_area.items() if counts}))
    if parsed.json:
        listed = {f"{name}:{line}": outcome for (name, line), (outcome, _) in found.items()}
        parsed.json.write_text(json.dumps(listed, indent=0), encoding="utf-8")
    return 0


if __name__ == "__main__":
    with confined():
        sys.exit(main())
