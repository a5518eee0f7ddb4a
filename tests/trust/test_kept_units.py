"""A later run installs the units of an earlier one, unless anything that they were compiled from has changed."""

import json
import random
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux says which processor a unit is for")

MAIN = """
    import project.Shapes
    import project.Shapes.Shape

    main halves =
        size = if halves % 2 == 0 then halves.div 2 else halves / 2
        shapes = Vector.new 1000 i-> if i % 2 == 0 then Shape.Circle size*i else Shape.Square i
        totals = 0.up_to 150 . map turn-> shapes.fold turn total-> shape-> total + Shapes.area shape
        IO.println totals.last
"""
SHAPES = """
    type Shape
        Circle radius
        Square side

    area shape = case shape of
        Shape.Circle r -> {factor} * r * r
        Shape.Square s -> s * s
"""


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def run(write_enso, command, tmp_path, cache):
    """Checks the result, and gives how many units were kept ones."""
    for old in cache.glob("ir/units-*"):
        old.unlink()
    (tmp_path / "package.yaml").write_text("name: Areas\n")
    write_enso(MAIN, "src/Main.enso")

    def run(*flags, factor=3, size=1):
        write_enso(SHAPES.format(factor=factor), "src/Shapes.enso")
        flags = *"--base-threshold 1 --no-background --stats stats.json".split(), *flags
        status, out, err = command("run", *flags, tmp_path, int(2 * size), env={"INTERP_CACHE_DIR": str(cache)})
        expected = 149 + sum(i * i * (1 if i % 2 else factor * size * size) for i in range(1000))
        assert (status, type(expected)(out), err) == (0, expected, "")
        return json.loads((tmp_path / "stats.json").read_text())["kept_compilations"]

    assert run() == 0
    return run


def test_kept_units_serve_other_inputs_too(run):
    assert run() > 0
    assert run(size=0.5) > 0
    run(size=2**29)
    run()


def test_an_edit_of_an_imported_module_is_seen(run):
    assert run(factor=4) == 0
    assert run(factor=4) > 0


@pytest.mark.parametrize("flag", ["--no-code-cache", "--verify", "--inlining=conservative", "--no-clone-builtins"])
def test_other_options_compile_for_themselves(run, flag):
    assert run(flag) == 0 < run()


def test_damaged_units_are_compiled_again(run, cache):
    (file,) = cache.glob("ir/units-*")
    data = bytearray(file.read_bytes())
    for at in random.Random(1).sample(range(len(data) // 10, len(data)), 200):
        data[at] ^= 0x55
    file.write_bytes(data)
    assert run() == 0 < run()


OF_THE_PROCESS = """
    main =
        known = Dictionary.from_vector [["é", 1], ["e", 10], [Integer, 100]]
        turn _ = known.get "é" 0 + known.get "e" 0 + known.get Integer 0 + Time_Zone.system.zone_id.length * 1000
        IO.println (0.up_to 300 . map (_-> 0.up_to 1000 . map turn . distinct) . distinct)
"""


def test_what_a_unit_took_from_its_process_is_checked(write_enso, command, tmp_path, cache):
    words, kept = ("--base-threshold", 1, "--no-background", "--stats", "stats.json", write_enso(OF_THE_PROCESS)), []
    for seed, zone in ("1", "UTC"), ("1", "UTC"), ("2", "UTC"), ("2", "Europe/Oslo"):
        outcome = command(*words, env={"INTERP_CACHE_DIR": str(cache), "PYTHONHASHSEED": seed, "TZ": zone})
        assert outcome == (0, f"[[{len(zone)}111]]\n", "")
        kept.append(json.loads((tmp_path / "stats.json").read_text())["kept_compilations"])
    assert kept[0] == 0 < kept[1]


def test_a_unit_that_replaces_a_kept_one_does_not_overflow_again(write_enso, command, cache):
    path = write_enso("""
        square x = x * x
        main half_at =
            term i = if i == half_at then 0.5.floor else square i*6000
            IO.println (0.up_to 1000000 . fold 0 total-> i-> (total + term i % 1000) % 1000003)
    """)
    flags = "--base-threshold", "1", "--no-background", "--trace", "deopt,compilation"
    first, second = (command("run", *flags, path, at, env={"INTERP_CACHE_DIR": str(cache)}).err for at in (2**40, 9000))
    assert "an integer overflow" in first
    assert "from an earlier run" in second and "an integer overflow" not in second
