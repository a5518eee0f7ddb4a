"""`interp check`, `interp where` and `interp cache`."""

import pytest

from interp.tools import cache, check, where


@pytest.fixture
def call(box, capsys, monkeypatch):
    def call(command, *arguments):
        return command.main(list(arguments)), *capsys.readouterr()

    monkeypatch.chdir(box.root)
    return call


def test_check_of_a_file_a_project_and_a_folder(box, call):
    box.project(Main="main = 1", Unused="f x = nope")
    assert call(check, "App/src/Main.enso") == (0, "", "")
    for path in "App", "App/src", ".":
        status, out, err = call(check, path)
        assert (status, out) == (1, "")
        assert "Unused.enso:1:7: error: The name `nope` could not be found." in err
        assert err.endswith("Found 1 errors and 1 warnings.\n")


def test_check_passes_with_warnings_and_traces(box, call):
    box.write("script.enso", "f x = 1")
    status, _, err = call(check, "--trace", "cache", "script.enso")
    assert status == 0
    assert "warning: Unused" in err and "[cache] compiled script" in err


def test_check_of_nothing(box, call):
    assert call(check, "gone") == (1, "", "There is no file or project at gone.\n")
    assert call(check, ".") == (1, "", "There are no Enso modules in ..\n")


def test_where(box, call):
    file = box.write("script.enso", "f m = m.g\nmain = f Main_Nope")
    assert call(where, "script.enso:2:8") == (0, f"{file}:1:1\n", "")
    assert call(where, "script.enso:1:9") == (
        1,
        "",
        "Only run time can tell what `g` is: it depends on the value of `m`.\n",
    )
    assert call(where, "script.enso:2:10") == (1, "", "No definition of `Main_Nope` was found.\n")
    assert call(where, "script.enso:9:1") == (1, "", "There is no name at script.enso:9:1.\n")
    with pytest.raises(SystemExit, match="2"):
        call(where, "script.enso:0")


def test_cache_build_info_clear(box, call, monkeypatch):
    monkeypatch.setattr(cache, "_build_base_tier", lambda loader: 0)  # it takes long, and has a slow test
    base = box.base(Main="export project.A.f", A="f = 1")
    assert call(cache, "build") == (0, "2 modules, of which 2 needed compiling.\n", "")
    assert call(cache, "build") == (0, "2 modules, of which 0 needed compiling.\n", "")
    assert f"2 modules  {base}\n" in call(cache, "info")[1]
    note = box.write("cache/ir/note.txt", "not the cache's")
    assert call(cache, "clear")[1].startswith("Removed 1 files")
    assert list(box.cache.iterdir()) == [note]


def test_cache_build_names_what_went_wrong(box, call):
    box.project(Main="f = nope")
    box.write("cache", "a file")
    status, _, err = call(cache, "build", "App")
    assert status == 1
    assert "could not write" in err and "errors in local.App.Main" in err
