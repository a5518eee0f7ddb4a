"""Finding modules: projects, scripts, libraries, and texts given directly."""

import os

import pytest

from interp.modules import InvalidModule, Loader, LoadError, NoSuchModule


@pytest.mark.parametrize(
    ("manifest", "name"),
    [
        ("name: App", "local.App.Main"),
        ("\ufeffname: App\nnamespace: acme\nversion: 1.0\nauthors:\n  - name: X", "acme.App.Main"),
        ("name: my first app", "local.MyFirstApp.Main"),
        ("name: 2048", "local.Project_2048.Main"),
        ("name: whatever\nnormalized-name: Exact", "local.Exact.Main"),
    ],
)
def test_project_name(box, manifest, name):
    box.project(Main="")
    box.write("App/package.yaml", manifest)
    assert box.open()[1] == name


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        (b"", "must give the project's name"),
        (b"- a\n- b", "must give the project's name"),
        (b"name: [", r"package.yaml:1:8: invalid YAML"),
        (b"name: A\x01", "invalid YAML"),
        (b"name: caf\xe9", "is not UTF-8"),
        (b"name: [a]", "`name` must be a line of text"),
        (b"name: A\nnamespace: a.b", "`namespace` must be one word"),
        (b"name: A\nprefer-local-libraries: perhaps", "must be true or false"),
    ],
)
def test_bad_manifest(box, manifest, message):
    (box.project(Main="") / "package.yaml").write_bytes(manifest)
    with pytest.raises(LoadError, match=message):
        box.open()


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("nothing.enso", "There is no file or project at"),
        ("App", "has no src/Main.enso"),
        ("App/src", "is not a project"),
        ("App/src/a.b.enso", "cannot be a module of its project"),
    ],
)
def test_bad_path(box, path, message):
    box.project(**{"a.b": ""})
    with pytest.raises(LoadError, match=message):
        box.open(path)


def test_a_file_under_src_runs_in_its_project(box):
    root = box.project(A__B="import project.C", C="")
    loader, name = box.open("App/src/A/B.enso")
    assert (name, loader.diagnostics(name)) == ("local.App.A.B", [])
    assert loader.project(name) == ("local.App", str(root))
    assert loader.source(name) == "import project.C"
    script = loader.open(box.write("App/tool.enso", ""))
    assert (script, loader.project(script)) == ("tool", None)


def test_scripts_of_one_name_are_kept_apart(box):
    loader, files = Loader(), [box.write(f"{folder}/x.enso", f"{folder} = 1") for folder in "ab"]
    assert [loader.open(file) for file in [*files, files[0]]] == ["x", "x_2", "x"]
    assert list(loader.module("x_2").methods) == ["b"]


def test_projects_of_one_name_are_refused(box):
    loader = Loader()
    loader.open(box.project("a/App", Main=""))
    with pytest.raises(LoadError, match="Two projects are called local.App"):
        loader.open(box.project("b/App", Main=""))


def test_sibling_libraries_need_asking_for(box):
    box.project("Junk", "namespace: [")
    box.project("elsewhere", "normalized-name: Helpers\nnamespace: acme", Main="type T")
    box.project(Main="from acme.Helpers import T\nmain = T")
    assert "No library is called acme.Helpers" in box.messages()[0]
    box.project(manifest="prefer-local-libraries: true")
    assert box.body().module == "acme.Helpers.Main"


def test_library_path_replaces_the_siblings(box, monkeypatch):
    box.project("Lib", Main="f = 1")
    box.project("far/Lib", Main="type f_is_gone")
    box.project(manifest="prefer-local-libraries: true", Main="import local.Lib.f")
    box.settle()
    assert box.run() == ["Main", "Main"]
    monkeypatch.setenv("ENSO_LIBRARY_PATH", f"{box.root / 'missing'}{os.pathsep}{box.root / 'far'}")
    assert box.messages()[0].startswith("The symbol f ")


def test_a_text_may_import_earlier_ones_but_a_file_may_not(box):
    loader = Loader()
    loader.open_source("First", "type T")
    second = loader.open_source("Second", "from First import all\nmain = T")
    assert loader.module(second).methods["main"][0].code.load().body.module == "First"
    assert loader.path(second) is None
    assert loader.diagnostics(loader.open(box.write("script.enso", "import First")))[0].is_error
    with pytest.raises(LoadError, match="loaded already"):
        loader.open_source("First", "")


def test_missing_and_invalid_modules_are_told_apart(box):
    box.base(Main="", Bad="f = nope")
    loader = Loader()
    for name in "Standard.Base.Nope", "Standard.Nope.Main", "Nope", "", "Standard.Base.Bad.f", "Standard.Base...":
        with pytest.raises(NoSuchModule):
            loader.module(name)
    with pytest.raises(InvalidModule, match=r"Bad.enso:1:5: error: The name `nope`") as raised:
        loader.module("Standard.Base.Bad")
    assert [problem.module for problem in raised.value.problems] == ["Standard.Base.Bad"]


def test_source_that_is_not_utf8(box):
    box.write("script.enso", "").write_bytes(b"main = 'caf\xe9'")
    [message] = box.messages("script.enso")
    assert "UTF-8" in message


def test_an_error_in_dead_code_is_reported_from_the_cache_too(box):
    box.project(Main="import project.A", A="import project.Dir", Dir__B="dead = nope", Unrelated="f = nope")
    assert box.run() == ["A", "B", "Dir", "Main"]
    loader, main = box.open()
    assert [problem.module for problem in loader.diagnostics(main)] == ["local.App.Dir.B"]
    assert loader.stats["modules_parsed"] == 0


def test_a_broken_library_module_breaks_only_its_users(box):
    exports = "export project.Good.f\nexport project.Bad.g\nexport project.Unwritten.H"
    box.base(Main=exports, Good="f = 1", Bad="g = (((\ntype")
    box.write("script.enso", "from Standard.Base import all\nmain = f")
    loader, main = box.open("script.enso")
    assert loader.diagnostics(main) == loader.extenders(main, "f") == loader.converters(main, "T") == []
    assert "f" in loader.module("Standard.Base.Good").methods
    assert loader.stats["modules_parsed"] == 3  # the script, Main and Good

    box.write("script.enso", "from Standard.Base import all\nmain = H")
    assert box.messages("script.enso")[0].startswith("Standard.Base exports H, but in vain. The module")


def test_a_link_to_an_enclosing_folder_ends_the_search(box):
    (box.project(Main="") / "src" / "Loop").symlink_to(".")
    assert Loader().open_all(box.root / "App") == ["local.App.Loop", "local.App.Main"]
