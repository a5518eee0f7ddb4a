"""What a run loads before it can print. Each module and each class costs every program time."""

import json
import os
import subprocess
import sys

import pytest

HELLO = 'from Standard.Base import all\n\nmain = IO.println "Hello"\n'
CENSUS = """
import gc, sys
before = set(sys.modules)
from interp.tools.cli import main
main()
modules = sorted(set(sys.modules) - before)
gc.unfreeze()
classes = [one for one in gc.get_objects() if isinstance(one, type) and one.__module__.startswith("interp.")]
import json
print(json.dumps([modules, len(classes)]))
"""
LOADED = {
    "interp": "builtins framework importing ir modules nodes pauses session tools values",
    "interp.builtins": "printing printing.showing system system.console",
    "interp.framework": "annotations arrays calls directives engine garbage host layout loops memory nodes options "
    "records sharing stack tuples",
    "interp.ir": "diagnostics record tree",
    "interp.modules": "cache cache.decoding cache.entries cache.folder cache.schema errors files loader projects "
    "visibility workspace",
    "interp.nodes": "basics builder code linker links primitives rare sites world",
    "interp.tools": "cli run",
    "interp.values": "capacity errors functions text types",
}
MOST_CLASSES = 240


def python(*words):
    settings = {name: value for name, value in os.environ.items() if name not in ("INTERP_OPTIONS", "PYTHONUNBUFFERED")}
    return subprocess.run([sys.executable, *words], capture_output=True, text=True, env=settings, timeout=60)


def test_what_hello_world_loads(tmp_path):
    (script := tmp_path / "hello.enso").write_text(HELLO)
    for _ in range(3):  # the second may find the script too new to trust
        output = python("-c", CENSUS, script).stdout
    greeting, census = output.splitlines()
    modules, classes = json.loads(census)
    assert greeting == "Hello"
    expected = {f"{package}.{name}" for package, names in LOADED.items() for name in names.split()}
    assert {name for name in modules if name.startswith("interp.")} == expected
    assert {"argparse", "ctypes", "enum", "functools", "re", "threading", "typing"}.isdisjoint(modules)
    assert classes <= MOST_CLASSES


@pytest.mark.parametrize("ending, status", [("Nothing", 0), ("Panic.throw 1", 1), ("System.exit 7", 7)])
def test_leaving_at_once_loses_no_output(tmp_path, ending, status):
    (script := tmp_path / "a.enso").write_text(
        f'from Standard.Base import all\nmain =\n    IO.print "a"\n    {ending}\n'
    )
    done = python("-m", "interp", script)
    assert (done.stdout, done.returncode) == ("a", status)


def test_python_code_gets_an_orderly_exit(tmp_path):
    (script := tmp_path / "a.enso").write_text(
        "foreign python note path = '''\n"
        "    import os\n"
        "    os.left_open = open(path, 'w')\n"
        "    os.left_open.write('kept')\n\n"
        f'main = note "{tmp_path / "note"}"\n'
    )
    assert python("-m", "interp", script).returncode == 0
    assert (tmp_path / "note").read_text() == "kept"
