"""`interp new`, the commands that find their project, and the advice when an import or a name fails."""

import pytest

from interp.tools import check, new


@pytest.fixture
def problems(capsys):
    def problems(path):
        check.main([str(path)])
        return capsys.readouterr().err

    return problems


@pytest.fixture
def app(tmp_path):
    assert new.main([str(tmp_path / "App")]) == 0
    return tmp_path / "App"


def test_a_new_project_runs_checks_and_tests_with_no_path(command, tmp_path):
    assert command("new", ".").status == 0
    assert command("run") == (0, "Hello, world!\n", "")
    assert command("check") == (0, "", "")
    tested = command("test")
    assert tested.status == 0 and "1 succeeded, 0 failed" in tested.lines[-1]


def test_the_project_is_found_from_a_folder_in_it_and_its_specs_are_checked(app, write_enso, monkeypatch, capsys):
    write_enso("main = nope", "App/test/deep/Broken_Spec.enso")
    monkeypatch.chdir(app / "src")
    assert check.main([]) == 1
    assert "Broken_Spec.enso:2:8: error" in capsys.readouterr().err


@pytest.mark.parametrize("word", ["run", "check", "test"])
def test_no_path_outside_a_project(command, word):
    outcome = command(word)
    assert outcome.status == 2 and "there is no package.yaml in this folder or above it" in outcome.err


@pytest.mark.parametrize("name", ["my app: #1", "2048", "null", "été", "-"])
def test_any_folder_name_makes_a_valid_project(tmp_path, problems, name):
    assert new.main([str(tmp_path / name)]) == 0
    assert problems(tmp_path / name) == ""


@pytest.mark.parametrize("obstacle", ["App", "App/test", "App/src/Main.enso"])
def test_new_overwrites_nothing(command, tmp_path, obstacle):
    (tmp_path / obstacle).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / obstacle).write_text("mine")
    assert command("new", "App") == (1, "", f"{obstacle} is there already, so nothing was written.\n")
    assert [path.read_text() for path in tmp_path.rglob("*") if path.is_file()] == ["mine"]


def test_a_spec_uses_private_definitions_and_its_own_helpers(app, write_enso, run_file):
    write_enso("type Box\n    private Impl x", "App/src/Boxes.enso")
    write_enso("twice n = n * 2", "App/test/Helpers.enso")
    spec = "import project.Boxes.Box\nimport project.test.Helpers\nmain = Helpers.twice (Box.Impl 21).x"
    assert run_file(write_enso(spec, "App/test/Box_Spec.enso")) == (0, "42\n", "")


def test_what_cannot_be_a_module_of_test_stays_out_of_the_project(app, write_enso, run_file, problems):
    assert run_file(write_enso("main = 1", "App/test/a.b.enso")).out == "1\n"
    assert new.main([str(app / "test" / "Fixture")]) == 0
    assert problems(app) == ""
    write_enso("main = 2", "App/src/test/A.enso")
    assert run_file(write_enso("main = 3", "App/test/A.enso")).out == "3\n"


def test_an_import_says_that_it_needs_local_libraries(app, write_enso, problems, tmp_path):
    new.main([str(tmp_path / "Lib")])
    write_enso("import local.Lib\nimport local.Gone\nmain = Lib.main", "App/src/Main.enso")
    manifest = app / "package.yaml"
    allowing = manifest.read_text()
    manifest.write_text("name: App")
    assert problems(app / "src").count("only with `prefer-local-libraries: true` in package.yaml") == 2
    manifest.write_text(allowing)
    assert "No library is called local.Gone. It was sought beside the project" in (found := problems(app / "src"))
    assert "prefer-local" not in found and "Found 1 errors" in found


@pytest.mark.parametrize(
    ("file", "line", "advice"),
    [
        ("script.enso", "import Util", "A script can import only the Standard libraries"),
        ("script.enso", "import local.App.Main", "A script can import only the Standard libraries"),
        ("App/script.enso", "import project.Main", "A file is a script unless it is under src/ or test/"),
        ("App/src/Use.enso", "import Util", "Did you mean `project.Util`?"),
    ],
)
def test_an_import_says_why_it_is_out_of_reach(app, write_enso, problems, file, line, advice):
    write_enso("f = 1", "App/src/Util.enso")
    assert advice in problems(write_enso(line, file))


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("Builder", "import Standard.Base.Data.Vector.Builder"),
        ("Suite", "from Standard.Test import Suite"),
        ("Shape", "import project.Geo.Shapes.Shape"),
        ("Shapes", "import project.Geo.Shapes"),
    ],
)
def test_an_unknown_name_suggests_an_import_that_works(app, write_enso, problems, name, line):
    write_enso("type Shape", "App/src/Geo/Shapes.enso")
    assert f"Is `{line}` missing?" in problems(write_enso(f"f = {name}", "App/src/Use.enso"))
    assert problems(write_enso(f"{line}\nf = {name}", "App/src/Use.enso")) == ""
