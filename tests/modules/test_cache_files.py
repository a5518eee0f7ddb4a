"""Damaged, foreign, contended and unwritable caches."""

import errno
import os
import random
import stat
import subprocess
import sys

import pytest

from interp.modules import LoadError
from interp.modules.cache import writing

NAMES = "local.App.Main", "local.App.Lib", "local.App.Ext"
ALL = ["Ext", "Lib", "Main"]


@pytest.fixture
def app(box):
    box.project(
        Main="from project.Lib import all\nmain = T.Value 'a text in a body'",
        Lib="export project.Ext.g\ntype T\n    Value x",
        Ext="import project.Lib.T\ng unused = 1\nT.twice self = self",
    )
    box.settle()
    return box


def everything(box, plain):
    loader, main = box.open()
    seen = (
        [plain(problem) for problem in loader.diagnostics(main)],
        [plain(loader.module(name)) for name in NAMES],
        loader.extenders(main, "twice"),
        loader.member("local.App.Lib", "g"),
    )
    loader.close()
    box.stats = loader.stats
    return seen


def damaged(data, chance):
    at, size = chance.randrange(len(data)), chance.choice([1, 4, 40, 400])
    other = chance.randrange(len(data))
    return chance.choice(
        [
            data[:at],
            data[:at] + bytes([data[at] ^ 1 << chance.randrange(8)]) + data[at + 1 :],
            data[:at] + chance.randbytes(size) + data[at + size :],
            data[:at] + bytes(size) + data[at + size :],
            data[:at] + data[other : other + size] + data[at + size :],
            data[:at] + data[at + size :],
        ]
    )


@pytest.mark.parametrize("edited", [False, True])
def test_random_damage_never_changes_a_result_and_is_repaired(app, plain, edited):
    expected, chance = everything(app, plain), random.Random(edited)
    [file] = app.cache.iterdir()
    sound = file.read_bytes()
    if edited:  # so that interfaces and questions are read as well
        app.write("App/src/Lib.enso", (app.root / "App/src/Lib.enso").read_text())
        app.settle()
    for _ in range(150):
        file.unlink()
        file.write_bytes(damaged(sound, chance))
        assert everything(app, plain) == expected
        everything(app, plain)
        assert everything(app, plain) == expected
        assert app.stats["cache_entries_damaged"] == app.stats["modules_parsed"] == 0


def damage_a_body(app):
    app.run()
    [file] = app.cache.iterdir()
    file.write_bytes(file.read_bytes().replace(b"a text in a body", b"A TEXT IN A BODY"))
    loader, main = app.open()
    method = loader.module(main).methods["main"][0]
    assert loader.stats["modules_compiled"] == 0
    return loader, method


def test_damage_found_in_the_middle_of_a_run(app):
    loader, method = damage_a_body(app)
    assert method.code.load().body.arguments[0].value.value == "a text in a body"
    assert loader.stats["modules_compiled"] == loader.stats["cache_entries_damaged"] == 1


def test_damage_and_an_edit_in_one_run(app):
    _, method = damage_a_body(app)
    app.write("App/src/Main.enso", "main = 1")
    with pytest.raises(LoadError, match="changed while their cache was being repaired"):
        method.code.load()


def test_the_cache_of_another_script(box):
    for name in "ab":
        box.write(f"{name}/x.enso", f"main = '{name}'")
        box.run(f"{name}/x.enso")
    first, second = box.cache.iterdir()
    data = first.read_bytes()
    first.write_bytes(second.read_bytes()), second.write_bytes(data)
    assert [box.body(f"{name}/x.enso").value for name in "ab"] == ["a", "b"]


@pytest.mark.parametrize(
    "make",
    [lambda file: file.write_bytes(b""), lambda file: file.write_bytes(b"\x80\x04" * 99), os.mkfifo, os.mkdir],
    ids=["empty", "foreign", "pipe", "folder"],
)
def test_something_else_in_a_files_place(app, make):
    app.run()
    [file] = app.cache.iterdir()
    file.unlink()
    make(file)
    assert app.run() == ALL
    assert list(app.cache.iterdir()) == [file]


def test_the_cache_is_private(app):
    app.cache.mkdir(0o777, parents=True)
    app.run()
    [file] = app.cache.iterdir()
    assert (stat.S_IMODE(app.cache.stat().st_mode), stat.S_IMODE(file.stat().st_mode)) == (0o700, 0o600)
    file.chmod(0o666)
    assert app.run() == ALL


def test_the_cache_of_another_user_is_neither_read_nor_written(app, monkeypatch):
    app.run()
    monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
    assert app.run() == ALL
    assert "belongs to another user" in app.trace[-1]


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_full_or_read_only_folder_costs_only_the_modules_used(box, monkeypatch, code):
    def refuse(*paths):
        raise OSError(code, os.strerror(code))

    box.base(Main="export project.A.f\nexport project.B.g", A="f = 1", B="g = 2")
    box.write("script.enso", "from Standard.Base import all\nmain = f")
    monkeypatch.setattr(os, "replace", refuse)
    for _ in range(2):
        assert (box.run("script.enso"), box.stats["modules_parsed"]) == (["script"], 3)
    assert os.strerror(code) in box.trace[-1]
    assert list(box.cache.iterdir()) == []


def test_a_folder_that_cannot_be_made(app):
    app.write("cache", "a file")
    assert app.run() == app.run() == ALL


def test_writers_merge(app):
    loaders = [app.open()[0] for _ in NAMES]
    for loader, name in zip(loaders, NAMES, strict=True):
        loader.module(name)
    assert [loader.close() for loader in loaders] == [[], [], []]
    assert app.run() == []


WRITER = """if True:
    import os, sys
    from interp.modules import Loader
    from interp.modules.cache import schema
    schema.version = lambda: "1" * 32
    for _ in range(10):
        loader = Loader()
        loader.diagnostics(loader.open(sys.argv[1]))
        assert loader.stats["cache_entries_damaged"] == 0
        os.utime(sys.argv[1] + "/src/Lib.enso")
        if sys.argv[2:]:
            os.replace = lambda *paths: os._exit(9)
        assert loader.close() == []
"""


def test_racing_writers(app):
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, app.root / "App"]) for _ in range(3)]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert (app.run(), app.stats["cache_entries_damaged"], len(list(app.cache.iterdir()))) == ([], 0, 1)


def test_a_writer_killed_midway(app):
    app.run()
    app.write("App/src/Main.enso", "import project.Lib")
    assert subprocess.run([sys.executable, "-c", WRITER, app.root / "App", "die"]).returncode == 9
    [abandoned] = app.cache.glob("*.tmp")
    os.utime(abandoned, (0, 0))
    assert app.run() == ["Main"]
    assert not abandoned.exists()


def test_the_least_recently_used_files_go_first(box, monkeypatch):
    for age, name in enumerate("abc"):
        box.write(f"{name}.enso", "main = 1")
        box.settle()
        box.run(f"{name}.enso")
        os.utime(next(box.cache.glob(f"{name}.*")), (age, age))
    assert box.run("a.enso") == []
    monkeypatch.setattr(writing, "size_limit", lambda: sum(file.stat().st_size for file in box.cache.iterdir()) + 99)
    box.write("d.enso", "main = 1")
    box.run("d.enso")
    assert sorted(file.name[0] for file in box.cache.iterdir()) == ["a", "c", "d"]


@pytest.mark.parametrize(("limit", "reason"), [("0", "size limit"), ("lots", "must be a whole number")])
def test_the_size_limit_setting(app, monkeypatch, limit, reason):
    monkeypatch.setenv("INTERP_CACHE_LIMIT_MB", limit)
    assert app.run() == ALL
    assert reason in app.trace[-1]
    assert not app.cache.exists()


def test_a_terminal_is_told_of_the_first_build_only(box, capsys, monkeypatch):
    box.base(Main="f = 1\ng = 2")
    box.write("script.enso", "from Standard.Base import all\nmain = f")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    box.run("script.enso")
    assert capsys.readouterr().err.count("compiling the library") == 1
    box.write("stdlib/Standard/Base/src/Main.enso", "f = 2")
    box.run("script.enso")
    assert capsys.readouterr().err == ""
