"""Loops over numbers run many turns at a time, and give exactly what one turn at a time does."""

import random

import pytest

from interp.jit.backend.vectorization import LANES, STRETCH
from interp.jit.ir.counted_loops import counted_loop
from interp.values.vectors import vector_of

PROGRAM = """
from Standard.Base import all

setup = Vector.new 300 i-> i * 7 % 1000

run input = {run}
"""

LOOPS = {
    "input.fold 0 (+)": sum,
    "input.fold 5 sum-> x-> sum - x*x + 1": lambda xs: 5 + sum(1 - x * x for x in xs),
    "0.up_to input.length . fold 0 sum-> i-> sum + i * input.at i": lambda xs: sum(i * x for i, x in enumerate(xs)),
    "input.map x-> x*3 + 1": lambda xs: [x * 3 + 1 for x in xs],
    "input.map x-> 1000000007*x - x": lambda xs: [1000000006 * x for x in xs],
    "input.map x-> x*2.5 + 1.0": lambda xs: [x * 2.5 + 1.0 for x in xs],
    "input.map_with_index i-> x-> x.bit_xor i": lambda xs: [x ^ i for i, x in enumerate(xs)],
    "input.zip input (*)": lambda xs: [x * x for x in xs],
    "input.drop 1 . map (- 1)": lambda xs: [x - 1 for x in xs[1:]],
}


def is_vectorized(program):
    return any(
        block.runs_long and counted_loop(block) for unit in program.compilations for block in unit.residual.blocks
    )


def run(program, items):
    result = program.session.world.invoke(program.module, "run", vector_of(items))
    return list(result.values()) if hasattr(result, "values") else result


@pytest.mark.parametrize("source", LOOPS)
def test_every_length_gives_the_same(settled, source):
    program = settled(PROGRAM.format(run=source))
    assert is_vectorized(program)
    for length in *range(2, 3 * LANES + 3), STRETCH, STRETCH + 1, STRETCH + 2, 2 * STRETCH + LANES + 5:
        items = [index * 37 % 1001 - 500 for index in range(length)]
        assert run(program, items) == LOOPS[source](items)


@pytest.mark.parametrize("source", LOOPS)
@pytest.mark.parametrize("seed", range(3))
def test_a_large_number_anywhere_is_exact(settled, source, seed):
    """The sizes grow, so that the code meets those that are merely suspect before one overflows."""
    program, dice = settled(PROGRAM.format(run=source)), random.Random(seed)
    for bits in range(20, 64):
        items = [dice.randrange(-9, 10) for _ in range(100)]
        for _ in range(dice.choice([1, 3, 90])):
            items[dice.randrange(100)] = dice.choice([(1 << bits) - 1, (1 << bits) - 1, -1 << bits])
        assert run(program, items) == LOOPS[source](items)


def test_a_sum_that_starts_near_the_limit_is_exact(settled):
    program = settled(PROGRAM.format(run="input.fold input.first (+)"))
    assert is_vectorized(program)
    assert run(program, [2**62 - 50, *[1] * 200]) == 2**63 + 100


def test_an_index_past_the_end_fails_at_its_own_turn(settled):
    source = "0.up_to 300 . fold 0 (sum-> i-> sum + input.at i) . catch Any .index"
    program = settled(PROGRAM.format(run=source))
    assert is_vectorized(program)
    assert run(program, list(range(200))) == 200


@pytest.mark.parametrize(
    "source",
    [
        "input.fold 0.0 (+)",
        "input.fold 0 sum-> x-> x - sum",
        "input.fold 0 sum-> x-> if x > 500 then sum + x else sum",
        "0.up_to 100 . fold 0 sum-> i-> sum + input.at 2*i",
    ],
)
def test_turns_that_depend_on_their_order_or_their_data_run_one_at_a_time(settled, source):
    assert not is_vectorized(settled(PROGRAM.format(run=source)))
