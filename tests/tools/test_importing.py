"""The command finds its own modules directly, and must load what Python's finders would."""

import os
import py_compile
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec

import pytest

from interp.tools.importing import load_module

pytestmark = pytest.mark.skipif(sys.pycache_prefix is not None, reason="the bytecode is elsewhere")


def compiled(path, mode=py_compile.PycInvalidationMode.TIMESTAMP, text="def f(): return 1\n"):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    py_compile.compile(str(path), invalidation_mode=mode, optimize=0)
    return path


def loaded(folder):
    module = load_module("interp.part", str(folder))
    assert sys.modules.pop("interp.part", None) is module
    return module


@pytest.mark.parametrize("file", ["part.py", "part/__init__.py"])
def test_it_finds_what_python_would(tmp_path, file):
    compiled(tmp_path / file)
    ours, usual = loaded(tmp_path), module_from_spec(PathFinder.find_spec("interp.part", [str(tmp_path)]))
    for name in "__name__", "__file__", "__package__", "__path__", "__loader__", "__spec__":
        assert getattr(ours, name, None) == getattr(usual, name, None)
    assert ours.f() == 1


def test_stale_or_hashed_bytecode_is_left_to_python(tmp_path):
    source = compiled(tmp_path / "part.py")
    os.utime(source, (0, source.stat().st_mtime + 5))
    assert loaded(tmp_path) is None
    compiled(source, py_compile.PycInvalidationMode.CHECKED_HASH)
    assert loaded(tmp_path) is None


def test_a_module_that_fails_is_not_kept(tmp_path):
    compiled(tmp_path / "part.py", text="1 / 0")
    with pytest.raises(ZeroDivisionError):
        loaded(tmp_path)
    assert "interp.part" not in sys.modules


def test_moved_code_names_its_new_file(tmp_path):
    compiled(tmp_path / "old" / "part.py").parent.rename(tmp_path / "new")
    assert loaded(tmp_path / "new").f.__code__.co_filename == str(tmp_path / "new" / "part.py")
