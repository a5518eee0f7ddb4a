"""The package finds its own modules directly, and must load what Python's finders would."""

import os
import py_compile
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec

import pytest

from interp.importing import OwnFinder

pytestmark = pytest.mark.skipif(sys.pycache_prefix is not None, reason="the bytecode is elsewhere")


def compiled(path, mode=py_compile.PycInvalidationMode.TIMESTAMP):
    path.parent.mkdir(exist_ok=True)
    path.write_text("def f(): return 1\n")
    py_compile.compile(str(path), invalidation_mode=mode, optimize=0)
    return path


def loaded(folder):
    spec = OwnFinder.find_spec("interp.part", [str(folder)])
    spec.loader.exec_module(module := module_from_spec(spec))
    return module


@pytest.mark.parametrize("file", ["part.py", "part/__init__.py"])
def test_it_finds_what_python_would(tmp_path, file):
    compiled(tmp_path / file)
    ours, usual = (finder.find_spec("interp.part", [str(tmp_path)]) for finder in (OwnFinder, PathFinder))
    for name in "origin", "cached", "submodule_search_locations", "has_location", "parent":
        assert getattr(ours, name) == getattr(usual, name)
    assert loaded(tmp_path).f() == 1


def test_stale_or_hashed_bytecode_and_other_packages_are_left_to_python(tmp_path):
    source = compiled(tmp_path / "part.py")
    assert OwnFinder.find_spec("other.part", [str(tmp_path)]) is None
    os.utime(source, (0, source.stat().st_mtime + 5))
    assert OwnFinder.find_spec("interp.part", [str(tmp_path)]) is None
    compiled(source, py_compile.PycInvalidationMode.CHECKED_HASH)
    assert OwnFinder.find_spec("interp.part", [str(tmp_path)]) is None


def test_moved_code_names_its_new_file(tmp_path):
    compiled(tmp_path / "old" / "part.py").parent.rename(tmp_path / "new")
    assert loaded(tmp_path / "new").f.__code__.co_filename == str(tmp_path / "new" / "part.py")
