"""What a run reads, and what an edit makes it compile."""

import os
import random
import subprocess
import sys
import traceback

import pytest

from interp.modules import files
from interp.modules.cache import schema

LIB = "type T\n    Value x\nf = 1\n"
USER = "from project.Lib import all\nuse t = case t of\n    T.Value x -> f x"


@pytest.fixture
def app(box):
    box.project(Main="import project.User\nmain = User.use 1", User=USER, Lib=LIB)
    box.settle()
    assert box.run() == ["Lib", "Main", "User"]
    return box


def test_a_warm_run_compiles_and_writes_nothing(app):
    assert app.run() == []
    assert app.stats["modules_read"] == 3
    assert app.stats["modules_parsed"] == app.stats["modules_revalidated"] == app.stats["cache_files_written"] == 0


@pytest.mark.parametrize(
    ("text", "compiled"),
    [
        (LIB, []),
        (LIB.replace("1", "2"), ["Lib"]),
        (f"# moved down\n{LIB}", ["Lib"]),
        (f"{LIB}unused = 2\ntype New", ["Lib"]),
        (LIB.replace("Value x", "Value x y"), ["Lib", "User"]),
        (LIB.replace("f = 1", ""), ["Lib", "User"]),
        ("f = 1", ["Lib", "User"]),
    ],
)
def test_an_edit_recompiles_only_what_it_must(app, plain, text, compiled):
    app.write("App/src/Lib.enso", text)
    app.settle()
    assert app.run() == compiled
    assert (app.run(), app.stats["modules_revalidated"]) == ([], 0)
    cached, fresh = (app.open(use_caches=use)[0] for use in (True, False))
    for name in "local.App.Main", "local.App.User", "local.App.Lib":
        assert plain(cached.workspace.code(cached.find(name))) == plain(fresh.workspace.code(fresh.find(name)))


def test_after_random_edits_the_cache_agrees_with_a_fresh_compilation(box, plain):
    chance, names = random.Random(5), ["A", "B", "C", "A.T", "D.E", "D"]

    def text():
        def module():
            return f"project.{chance.choice(names)}"

        imports = [f"import {module()}", f"from {module()} import all", f"import {module()}.T as U"]
        exports = [f"export {module()}.T", f"export {module()}", f"export {module()}.ext", f"export {module()}.f as g"]
        definitions = [chance.choice(["type T\n    V x", "type T\n    V"]), "f = 1", "h = [f, g, T, U, A, E]"]
        definitions += ["U.ext self = 1", "U.from (_ : T) = 1", "m t = case t of\n    T.V x -> x"]
        lines = ["private"] * (chance.random() < 0.05) + chance.sample(imports, 2) + chance.sample(exports, 1)
        return "\n".join(lines + chance.sample(definitions, 4))

    def view(**options):
        loader, _ = box.open(**options)
        modules = loader.open_all(box.root / "App")
        seen = [
            (plain(loader.workspace.code(loader.find(m))), loader.extenders(m, "ext"), loader.converters(m, "T"))
            for m in modules
        ]
        loader.close()
        return seen, loader.stats

    box.project(Main=text(), **{name.replace(".", "__"): text() for name in names})
    kept = 0
    for _ in range(80):
        path = f"App/src/{chance.choice(names).replace('.', '/')}.enso"
        file = box.write(path, text())
        if chance.random() < 0.2:
            file.unlink()
        box.settle()
        cached, stats = view()
        assert cached == view(use_caches=False)[0]
        kept += stats["modules_read"]
    assert kept > 200


def test_an_edit_that_keeps_size_and_time(app):
    file = app.root / "App/src/Lib.enso"
    before = file.stat()
    file.write_text(LIB.replace("1", "2"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    app.settle()
    assert (file.stat().st_size, file.stat().st_mtime_ns) == (before.st_size, before.st_mtime_ns)
    assert app.run() == ["Lib"]


def test_two_edits_within_one_tick_of_the_clock(box, monkeypatch):
    file = box.write("script.enso", "main = 1")
    frozen, stat = file.stat(), os.stat
    monkeypatch.setattr(os, "stat", lambda path, **more: frozen if path == str(file) else stat(path, **more))
    monkeypatch.setattr(files, "_TICK_NS", 60 * 10**9)
    box.run("script.enso")
    file.write_text("main = 2")
    assert box.body("script.enso").value == 2


def test_a_new_file_can_change_what_an_import_means(box):
    box.project(Main="import project.A.B\nmain = B", A="type B")
    box.settle()
    box.run()
    box.write("App/src/A/B.enso", "")
    assert repr(box.body()) == "ModuleRef('local.App.A.B')"


def test_a_deleted_module_is_missed_and_leaves_the_cache(app):
    (app.root / "App/src/Lib.enso").unlink()
    assert app.run() == ["User"]
    assert app.messages()[0] == "The module local.App.Lib does not exist."
    [file] = app.cache.iterdir()
    assert b"code/local.App.Lib" not in file.read_bytes()


def test_a_renamed_project(app):
    app.write("App/package.yaml", "name: Other")
    assert app.run() == ["Lib", "Main", "User"]


def test_a_changed_library_behind_an_export(box):
    box.base(Main="export project.A.T", A="export project.B.T", B="type T", C="type T")
    box.write("script.enso", "from Standard.Base import all\nmain = T")
    box.settle()
    box.run("script.enso")
    box.write("stdlib/Standard/Base/src/A.enso", "export project.C.T")
    assert box.body("script.enso").module == "Standard.Base.C"


def test_a_file_edited_during_a_run(app):
    loader, _ = app.open()
    loader.member("local.App.Lib", "f")
    app.write("App/src/User.enso", "use = 1")
    app.write("App/src/Lib.enso", "g = 1")
    loader.module("local.App.User"), loader.module("local.App.Lib"), loader.close()
    assert list(app.open()[0].module("local.App.Lib").methods) == ["g"]


def test_another_interpreter_version(app, monkeypatch):
    monkeypatch.setattr(schema, "version", lambda: "0" * 32)
    assert app.run() == ["Lib", "Main", "User"]
    assert "another version of the interpreter" in app.trace[0]
    assert app.run() == []


def test_running_out_of_stack_is_not_remembered(box):
    box.write("script.enso", f"main = {'[' * 60}{']' * 60}")
    loader, main = box.open("script.enso")
    loader.diagnostics(loader.open_source("Warm_Up", "main = [1]"))
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(len(traceback.extract_stack()) + 90)
    try:
        assert loader.diagnostics(main)
    finally:
        sys.setrecursionlimit(limit)
    loader.close()
    assert box.messages("script.enso") == []


def test_without_caches_nothing_is_read_or_written(app):
    [file] = app.cache.iterdir()
    before = file.stat()
    assert app.run(use_caches=False) == ["Lib", "Main", "User"]
    assert (file.stat().st_ino, list(app.cache.iterdir())) == (before.st_ino, [file])


@pytest.mark.parametrize("size", [5, 500])
def test_only_the_bodies_asked_for_are_decoded(box, size):
    box.base(Main="".join(f"f{n} x = x + {n}\n" for n in range(size)))
    for _ in "cold", "warm":
        loader, _ = box.open("stdlib/Standard/Base")
        methods = loader.module("Standard.Base.Main").methods
        assert (methods["f1"][0].name, loader.stats["bodies_decoded"]) == ("f1", 0)
        assert methods["f3"][0].code.load().body.arguments[0].value.value == 3
        assert loader.stats["bodies_decoded"] == 1
        loader.close()
    assert loader.stats["modules_compiled"] == 0


def test_unused_library_modules_are_not_even_examined(box, monkeypatch):
    exports = "".join(f"export project.M{n}.f{n}\n" for n in range(40))
    box.base(Main=exports, **{f"M{n}": f"f{n} = {n}" for n in range(40)})
    box.write("script.enso", "from Standard.Base import all\nmain = f7")
    box.settle()
    assert (box.run("script.enso"), box.stats["modules_parsed"]) == (["script"], 3)
    examined, stat = [], os.stat
    monkeypatch.setattr(os, "stat", lambda path, **more: examined.append(str(path)) or stat(path, **more))
    box.run("script.enso")
    assert {os.path.basename(path) for path in examined if path.endswith(".enso")} == {
        "script.enso",
        "Main.enso",
        "M7.enso",
    }


def test_what_a_warm_run_and_an_edited_one_import(app):
    program = """if True:
        import sys
        before = set(sys.modules)
        from interp.modules import Loader
        from interp.modules.cache import schema
        schema.version()
        schema.version = lambda: "1" * 32
        loader = Loader()
        main = loader.open(sys.argv[1])
        loader.diagnostics(main), loader.module(main).methods["main"][0].code.load(), loader.extenders(main, "f")
        loader.close()
        print(*set(sys.modules) - before)
    """

    def imported():
        command = [sys.executable, "-c", program, app.root / "App"]
        return set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())

    heavy = {"lark", "re", "typing", "dataclasses", "enum", "pathlib", "json", "hashlib", "yaml", "collections"}
    cold = {"interp.syntax", "interp.ir.lowering", "interp.modules.cache.encoding", "interp.modules.reduction"}
    assert imported() & (heavy | cold) == set()
    app.write("App/src/Main.enso", "main = 2")
    assert imported() & {"yaml", "interp.ir.lowering"} == {"interp.ir.lowering"}
