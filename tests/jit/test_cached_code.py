"""Machine code that one run leaves for the next."""

import json
import marshal
import os
import random
import subprocess
import sys
from unittest.mock import Mock

import pytest

from interp.jit.storage import linking, names
from interp.modules.cache import writing

PROGRAM = """
    type Shape
        Circle radius
        Square side

    area shape = case shape of
        Shape.Circle r -> {factor} * r * r
        Shape.Square s -> s * s

    main =
        shapes = Vector.new 1000 i-> if i % 2 == 0 then Shape.Circle i else Shape.Square i
        weights = Dictionary.singleton "all" 1
        IO.println (shapes.fold 0 total-> shape-> total + area shape * weights.at "all")
"""


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "cache" / "ir"


@pytest.fixture
def run(write_enso, command, tmp_path, folder):
    """Checks the result, and gives how many compilations found their code and how many did not."""

    def run(*flags, factor=3):
        path = write_enso(PROGRAM.format(factor=factor))
        words = "--jit-threshold", 100, "--stats", "stats.json", *flags, path
        expected = sum(i * i * (1 if i % 2 else factor) for i in range(1000))
        assert command(*words, env={"INTERP_CACHE_DIR": str(folder.parent)}) == (0, f"{expected}\n", "")
        stats = json.loads((tmp_path / "stats.json").read_text())
        return stats["cached_compilations"], stats["compilations"] - stats["cached_compilations"]

    return run


def test_a_second_run_assembles_only_what_has_changed(run, folder, command):
    found, made = run()
    assert found == 0 and made > 1
    assert len(list(folder.glob("*.o"))) == made + 1  # and the runtime
    assert run() == (made, 0)
    assert min(run(factor=4)) > 0
    environment = {"INTERP_CACHE_DIR": str(folder.parent)}
    assert "files of machine code" in command("cache", "info", env=environment).out
    command("cache", "clear", env=environment)
    assert list(folder.iterdir()) == []


@pytest.mark.parametrize("flags", [["--no-ir-caches"], ["--no-code-cache"], ["--verify"], ["--dump", "dump"]])
def test_flags_that_need_llvm_to_run(run, flags):
    _, made = run()
    assert run(*flags) == (0, made)


def cut_short(files):
    for file in files:
        file.write_bytes(file.read_bytes()[:-1])


def flip_a_bit(files):
    chance = random.Random(0)
    for file in files:
        data = bytearray(file.read_bytes())
        data[chance.randrange(len(data))] ^= 1 << chance.randrange(8)
        file.write_bytes(data)


def swap(files):
    contents = [file.read_bytes() for file in files]
    for file, data in zip(files, contents[1:] + contents[:1], strict=True):
        file.write_bytes(data)


def open_to_others(files):
    for file in files:
        file.chmod(0o666)


@pytest.mark.parametrize("spoil", [cut_short, flip_a_bit, swap, open_to_others])
def test_spoilt_code_is_not_run_and_is_replaced(run, folder, spoil):
    _, made = run()
    spoil(sorted(folder.glob("*.o")))
    assert run() == (0, made)
    assert run() == (made, 0)


def test_machine_code_never_pushes_ir_out(tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "MOST_FILES", 2)
    for age, name in enumerate(["a.o", "b.o", "c.o", "d.ir", "e.ir"]):
        (tmp_path / name).write_bytes(bytes(10))
        os.utime(tmp_path / name, (1000 - age, 1000 - age))
    for limit, kept in (100, ["a.o", "b.o", "d.ir", "e.ir"]), (30, ["a.o", "d.ir", "e.ir"]):
        writing.trim(str(tmp_path), limit)
        assert sorted(os.listdir(tmp_path)) == kept


RACE = """
import gc, threading
from concurrent.futures import ThreadPoolExecutor
import interp

barrier = threading.Barrier(4)

def work(_):
    with interp.Context(jit_threshold=50, verify=True, code_cache=False) as context:
        total = context.eval("n-> 0.up_to n . fold 0 (+)")
        barrier.wait()
        return total(3000)

print(set(ThreadPoolExecutor(4).map(work, range(4))), sum(type(one).__name__ == "Runtime" for one in gc.get_objects()))
"""


def test_threads_that_get_hot_together_share_one_runtime():
    done = subprocess.run([sys.executable, "-c", RACE], capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.stderr) == ("{4498500} 1\n", "")


def test_code_shares_its_constants_but_not_those_that_are_only_equal(monkeypatch):
    given = []
    monkeypatch.setattr(linking, "Code", lambda _, addresses_of, arena: given.append(addresses_of([])) or Mock())
    values = [1, 1.0, True, "a long text"]
    recipes = {f"c{at}": (names.VALUE, value) for at, value in enumerate(values)} | {"exit": (names.DEFERRED, 0)}
    stored = linking.stored_form(marshal.dumps(({}, ["exit", "c0", "c1", "c2", "c3"])), recipes, [], b"")
    commons = linking.Commons()
    pieces = [linking.Linked(stored, None, None, commons=commons) for _ in range(2)]
    assert repr(commons.constants) == repr(values)
    assert given == [[id(piece.constants[0]), *map(id, commons.constants)] for piece in pieces]
