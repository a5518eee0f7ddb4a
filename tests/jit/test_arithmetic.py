"""Native arithmetic means what Python's means, at the edges too."""

import functools
import itertools
import math
import operator as op
import random

import pytest
from formulas import Formula

from interp.framework import directives
from interp.jit.tiers.unit import Unit

WORD = 1 << 63
INTEGERS = [0, 1, -1, 2, -2, 3, -7, 63, 64, 2**31, -(2**31), 3037000500, 2**53 + 1, 2**62, WORD - 1, 1 - WORD, -WORD]
FLOATS = [0.0, -0.0, 1.0, -1.0, 0.5, -2.5, 5e-324, 1.7e308, -1.7e308, 2.0**53, 2.0**63, -(2.0**63), 710.0]
FLOATS += [math.inf, -math.inf, math.nan]
SHIFTS = [-1, 0, 1, 31, 62, 63, 64, 65, 200]
COMPARISONS = [op.lt, op.le, op.eq, op.ne, op.gt, op.ge]
ON_INTEGERS = [op.add, op.sub, op.mul, op.floordiv, op.mod, op.and_, op.or_, op.xor, min, max]
DIVISIONS = [directives.truncated_quotient, directives.truncated_remainder]
ROUNDINGS = [int, math.floor, math.ceil, math.trunc]
FUNCTIONS = [
    math.sqrt,
    math.isnan,
    math.isinf,
    math.isfinite,
    math.sin,
    math.cos,
    math.tan,
    math.atan,
    math.exp,
    math.log,
]

generator = random.Random(1)
INTEGERS += [generator.getrandbits(bits) * generator.choice([1, -1]) for bits in (8, 20, 33, 50, 62, 63)]
FLOATS += [generator.uniform(-1, 1) * 10.0**exponent for exponent in (-200, -3, 0, 3, 18, 200)]
NOT_ZERO = [number for number in INTEGERS if number]
CASES = [
    *[(function, INTEGERS, INTEGERS) for function in (*ON_INTEGERS, *COMPARISONS)],
    *[(function, INTEGERS, INTEGERS) for function in (directives.wrapping_add, directives.wrapping_multiply)],
    *[(function, INTEGERS, NOT_ZERO) for function in DIVISIONS],
    *[(function, INTEGERS, SHIFTS) for function in (op.lshift, op.rshift)],
    *[(function, INTEGERS) for function in (op.neg, op.invert, abs, float, directives.fits_word, str)],
    *[(function, FLOATS, FLOATS) for function in (op.add, op.sub, op.mul, op.truediv, *COMPARISONS)],
    *[(function, FLOATS, FLOATS) for function in (directives.ieee_divide, math.pow, math.fmod)],
    *[(function, FLOATS) for function in (op.neg, abs, *ROUNDINGS, *FUNCTIONS)],
    *[(function, INTEGERS, FLOATS) for function in (op.add, op.lt, op.eq)],
]


def outcome(function, *arguments):
    """As text, which tells -0.0 from 0.0 and 1 from True, and makes NaN equal to itself."""
    try:
        return repr(function(*arguments))
    except (ArithmeticError, ValueError) as error:
        return type(error).__name__


def check(form, reference, columns, monkeypatch):
    """First in the code compiled for small operands, which is kept whatever fails in it, then in what replaces it."""
    function = Formula(form, jit_threshold=3)
    rows = list(itertools.product(*columns))
    for _ in range(4):
        outcome(function, *[type(column[0])(3) for column in columns])
    assert function.target.compiled is not None
    with monkeypatch.context() as patch:
        patch.setattr(Unit, "note_failure", lambda *_: None)
        for row in rows:
            assert outcome(function, *row) == outcome(reference, *row), (form, row)
    for row in rows:
        assert outcome(function, *row) == outcome(reference, *row), (form, row)


@pytest.mark.parametrize(
    "case", CASES, ids=lambda case: "-".join([case[0].__name__, *[type(c[0]).__name__ for c in case[1:]]])
)
def test_operation(case, monkeypatch):
    function, *columns = case
    check((function, *"ab"[: len(columns)]), function, columns, monkeypatch)


def random_form(generator, depth):
    if not depth:
        return generator.choice(["a", "b", "a", "b", generator.choice(INTEGERS)])
    left, right = random_form(generator, depth - 1), random_form(generator, generator.randrange(depth))
    return generator.choice(
        [
            (generator.choice([op.add, op.sub, op.mul, op.and_, op.or_, op.xor, min, max]), left, right),
            (generator.choice([op.mod, op.floordiv, op.and_, *DIVISIONS]), left, generator.choice(NOT_ZERO)),
            (generator.choice([op.lshift, op.rshift]), left, generator.choice(SHIFTS[1:])),
            (generator.choice([op.neg, op.invert, abs]), left),
            ("if", (generator.choice(COMPARISONS), left, right), (op.add, left, 1), (op.sub, right, left)),
        ]
    )


@pytest.mark.parametrize("seed", range(16))
def test_random_expression(seed, monkeypatch):
    """Constants and conditions give ranges, from which the compiler drops checks."""
    form = random_form(random.Random(seed), 3)
    check(form, Formula(form, jit=False), [INTEGERS[::2], INTEGERS[::3]], monkeypatch)


@pytest.mark.parametrize("quotient", [0, 1, 7, 2**64, 3**1000, 3**4000], ids=int.bit_length)
@pytest.mark.parametrize("divisor", [2**5000, 2**5000 - 1, 7**2000], ids=["power", "all ones", "mixed"])
def test_long_division_is_exact_at_and_between_multiples(divisor, quotient):
    for remainder in 0, 1, divisor // 3, divisor - 1:
        dividend = quotient * divisor + remainder
        assert directives.truncated_quotient(dividend, divisor) == quotient
        assert directives.truncated_quotient(-dividend, divisor) == -quotient


def test_an_operator_on_mixed_integers_and_floats_stays_native(settled):
    source = "setup = Vector.new 3000 i-> if i%3 == 0 then 0.5 else i%5\n"
    source += "run all = 0.up_to 2998 . fold 0.0 sum-> i-> sum + (all.at i + all.at i+(i%2)*2)"
    values = [0.5 if i % 3 == 0 else i % 5 for i in range(3000)]
    settled(source, sum(values[i] + values[i + i % 2 * 2] for i in range(2998))).assert_loop_is_bare()


@pytest.mark.parametrize("divisor", [1, 10, 2**30, 10**9 + 7, 2**53 + 1, 3**39, 2**62 - 1, 2**62, -(10**15)])
def test_the_remainder_of_a_big_integer_is_exact_at_and_between_multiples(divisor, monkeypatch):
    multiples = [quotient * divisor for quotient in (2**30 - 1, 2**64, 2**90 - 1, -(2**120), 7**300)]
    dividends = [multiple + rest for multiple in multiples for rest in (-1, 0, 1, divisor // 2)]
    remainder = directives.truncated_remainder
    check((remainder, "a", divisor), lambda a, _: remainder(a, divisor), [dividends, [0]], monkeypatch)


def test_a_product_of_words_is_reduced_without_python(settled):
    source = "setup = 10^15 + 37\nrun modulus = 0.up_to 3000 . fold 2 power-> _-> power * 123456789012 % modulus"
    program = settled(source, 2 * pow(123456789012, 3000, 10**15 + 37) % (10**15 + 37))
    assert {"product_of_words", "remainder_by_word"} <= {op.info.name for op in program.in_loop("call_c")}


MODULI = [2**64, 2**32, 2]
WIDE = [0, 1, 5, 2**32 - 1, WORD - 1, WORD, WORD + 12345, 2**64 - 1, 2**64, 2**64 + 7, 3**70]


def random_hash(generator, depth):
    if not depth:
        return generator.choice(["a", "b", "a", "b", generator.choice([*WIDE, -3, 0x9E3779B97F4A7C15])])
    left, right = random_hash(generator, depth - 1), random_hash(generator, generator.randrange(depth))
    grown = generator.choice(
        [
            (generator.choice([op.add, op.sub, op.mul, op.mul, op.and_, op.or_, op.xor]), left, right),
            (generator.choice([op.lshift, op.rshift]), left, generator.choice([0, 1, 17, 33, 63, 64])),
            (generator.choice(DIVISIONS), left, generator.choice([2, 1000, WORD - 1])),
            ("if", (op.lt, left, right), (op.mul, left, 31), (op.xor, right, left)),
        ]
    )
    modulus = generator.choice(MODULI)
    return generator.choice([grown, (op.and_, grown, modulus - 1), (directives.truncated_remainder, grown, modulus)])


@pytest.mark.parametrize("seed", [*range(12), *[pytest.param(n, marks=pytest.mark.slow) for n in range(12, 400)]])
def test_random_arithmetic_on_low_words(seed):
    """Unsigned operands come first, so that each speculation is in force before it fails."""
    form = random_hash(random.Random(seed), 3)
    function, reference = Formula(form, jit_threshold=3), Formula(form, jit=False)
    for numbers in [WORD + 1], WIDE[:8], WIDE, [-1, -WORD, -(2**64) - 9, *WIDE[::3]]:
        for row in [*itertools.product(numbers, numbers)] * (12 if len(numbers) == 1 else 2):
            assert function(*row) == reference(*row), (form, row)


def splitmix(state, _):
    mixed = (state + 0x9E3779B97F4A7C15) % 2**64
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9 & 2**64 - 1
    return mixed ^ mixed << 17 & 2**64 - 1


def test_arithmetic_modulo_a_word_makes_only_its_result(settled):
    source = """
setup = 1
run start = 0.up_to 3000 . fold start state-> _->
    sum = (state + 0x9E3779B97F4A7C15) % 2^64
    mixed = (sum.bit_xor (sum.bit_shift_r 30) * 0xBF58476D1CE4E5B9) . bit_and 2^64-1
    mixed.bit_xor (mixed.bit_shift 17 . bit_and 2^64-1)"""
    program = settled(source, functools.reduce(splitmix, range(3000), 1))
    called = [op.info.name for op in program.in_loop("call_c")]
    assert sorted(called) == ["breadth", "low_word", "unsigned_integer"] and not program.in_loop("call_pure")


def test_a_product_that_is_masked_to_half_a_word_is_never_big(settled):
    source = "setup = 1\nrun start = 0.up_to 3000 . fold start hash-> i-> (hash + i) * 0x85EBCA6B % 4294967296"
    program = settled(source, functools.reduce(lambda hash, i: (hash + i) * 0x85EBCA6B % 2**32, range(3000), 1))
    assert {op.info.name for op in program.in_loop("call_c")} <= {"breadth", "low_word"}


def test_a_power_of_constants_is_a_constant(settled):
    source = "setup = 1\nrun start = 0.up_to 3000 . fold start product-> _-> product * 3 % (10^9 + 7)"
    program = settled(source, pow(3, 3000, 10**9 + 7))
    assert [op.arguments[1] for op in program.in_loop("remainder")] == [10**9 + 7]
