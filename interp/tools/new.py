"""`interp new`: a project that `run`, `check` and `test` accept."""

from __future__ import annotations

import argparse
import os
import shlex
import sys
from pathlib import Path

from interp.modules.manifests import name_in_code
from interp.modules.projects import MANIFEST, TESTS

_MAIN = """\
from Standard.Base import all

## What to say to someone.
greeting name = "Hello, " + name.to_text + "!"

main name="world" = IO.println (greeting name)
"""

_SPEC = """\
from Standard.Base import all
from Standard.Test import all

from project.Main import greeting

add_specs suite = suite.group "greeting" group->
    group.specify "names the person" <|
        greeting "Ada" . should_equal "Hello, Ada!"

main filter=Nothing = Test.build add_specs . run_with_filter filter
"""


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="interp new", description="Make a project with a `main` and one spec.")
    parser.add_argument("folder", type=Path, metavar="DIR", help="made if it is not there; it names the project")
    folder = parser.parse_args(argv).folder
    name = name_in_code(os.path.basename(os.path.abspath(folder)))
    files = {
        folder / MANIFEST: f"name: {name}\nnamespace: local\nprefer-local-libraries: true\n",
        folder / "src" / "Main.enso": _MAIN,
        folder / TESTS / "Main_Spec.enso": _SPEC,
    }
    obstacles = [path for path in files if os.path.lexists(path)]
    obstacles += [path.parent for path in files if os.path.lexists(path.parent) and not path.parent.is_dir()]
    if obstacles:
        print(f"{obstacles[0]} is there already, so nothing was written.", file=sys.stderr)
        return 1
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    print(f"Made the project {name}. Try: interp run {shlex.quote(str(folder))}")
    return 0
