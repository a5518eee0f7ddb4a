"""Machine code that one run leaves for the next."""

import json
import random

import pytest

PROGRAM = """
    type Shape
        Circle radius
        Square side

    area shape = case shape of
        Shape.Circle r -> {factor} * r * r
        Shape.Square s -> s * s

    main =
        shapes = Vector.new 1000 i-> if i % 2 == 0 then Shape.Circle i else Shape.Square i
        IO.println (shapes.fold 0 total-> shape-> total + area shape)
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
