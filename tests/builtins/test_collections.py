"""What the programs in `enso/collections` cannot show: storage, the radix sort, and long lists."""

import random
from array import array

import pytest

from interp.builtins.sorting import radix
from interp.builtins.text import like
from interp.builtins.vectors import bulk
from interp.framework.options import Options
from interp.session import Session
from interp.values.vectors import FloatVector, IntVector, vector_of


def test_whole_vector_operations_keep_numbers_unboxed():
    for values, storage in ([3, 1, 2], IntVector), ([0.5, 2.5, 1.5], FloatVector):
        vector, indices = vector_of(list(values)), vector_of([2])
        results = (
            bulk.stepped(vector, 2, -1, 3),
            bulk.pick(vector, indices),
            bulk.omit(vector, indices),
        )
        assert [type(result) for result in results] == [storage] * 3
        assert [list(result.values()) for result in results] == [values[::-1], values[2:], values[:2]]


def test_like_takes_polynomial_time():
    assert not like.matches("a" * 200, "%a" * 40 + "%b")
    assert like.matches("a" * 200 + "b", "%a" * 40 + "%b")


@pytest.fixture
def radix_sort(monkeypatch):
    """The radix sort with its loop in the base tier."""
    monkeypatch.setattr(radix, "SHORTEST", 1)
    monkeypatch.setattr(radix, "WORTH_COMPILING", 0)
    world = Session(Options(base_threshold=1, top_tier=False)).world
    return lambda numbers: radix.sort(world, vector_of(list(numbers)), True)


@pytest.mark.parametrize(
    "pool",
    [
        range(50),
        range(-3000, 3000),
        [-(2**63), 2**63 - 1, 0, -1, 2**55, -(2**55), 2**33],
        [0.0, -0.0, 1.5, -1.5, 5e-324, -5e-324, 1e300, float("inf"), float("-inf")],
    ],
)
def test_radix_sort_agrees_with_pythons(radix_sort, pool):
    numbers = random.Random(1).choices(pool, k=300)
    result, origins = radix_sort(numbers)
    assert result.values().tobytes() == array(result.items.typecode, sorted(numbers)).tobytes()
    assert list(origins.values()) == sorted(range(len(numbers)), key=numbers.__getitem__)


@pytest.mark.parametrize("nan", [float("nan"), -float("nan")])
def test_radix_sort_declines_nan(radix_sort, nan):
    assert radix_sort([1.0, nan, -1.0]) is None


def test_large_sort_is_right_in_every_tier(run_enso, tier, monkeypatch):
    monkeypatch.setattr(radix, "WORTH_COMPILING", 0)
    source = """
        main =
            numbers = Vector.new 2100 (i-> i * 11 % 2100 - 1000)
            IO.println (numbers.sort == (-1000).up_to 1100 . to_vector)
            IO.println (numbers.sort on=(n-> n / -2) == 1099.down_to -1001 . to_vector)
    """
    assert run_enso(source, **tier).lines == ["True", "True"]


def test_list_methods_need_no_deep_stack(run_enso):
    source = """
        main =
            list = (0.up_to 120000).to_vector.to_list
            kept = list.map (+ 1) . filter (> 1) . init
            IO.println [kept.length, kept.last, kept.contains 0, list.to_text.length > 120000]
    """
    assert run_enso(source).lines == ["[119998, 119999, False, True]"]


@pytest.mark.parametrize("item", ["i", "i/2", "i.to_text", "Pair.new i [i.to_text, 0, 0]"])
def test_a_fold_of_additions_copies_a_constant_for_each(write_enso, item):
    session = Session(Options(jit=False), embedded=True)
    session.check(name := session.loader.open(str(write_enso(f"add all i = all.drop i%2 + [{item}]"))))
    module, vector, copied = session.world.module(name), vector_of([]), 0
    for turn in range(3000):
        items, vector = vector.items, session.world.invoke(module, "add", vector, turn)
        copied += 0 if vector.items is items else vector.length
    assert vector.length == 1500 and copied < 8 * 3000 and len(vector.items) <= 1500 * 1.25
