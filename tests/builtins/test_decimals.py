"""Short decimals give what `decimal.Decimal` gives, digit for digit."""

from decimal import Context, Decimal

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from interp.builtins.numeric import decimals, patterns
from interp.builtins.numeric.short_decimals import LIMIT, Short, lengthened, shortened
from interp.builtins.printing.floats import float_text
from interp.builtins.printing.powers import MOST_DIGITS


class World:
    def error(self, *reason):
        return reason

    illegal_argument = error


WORLD = World()
EDGES = [sign * (10**digits + near) for sign in (1, -1) for digits in range(19) for near in (-1, 0)]
UNSCALED = st.one_of(
    st.integers(-200, 200),
    st.builds(int.__mul__, st.integers(-999, 999), st.sampled_from([5, 25, 50, 1000, 2**20, 10**15])),
    st.sampled_from([edge for edge in EDGES if abs(edge) < LIMIT]),
    st.integers(1 - LIMIT, LIMIT - 1),
)
SHORTS = st.builds(Short, UNSCALED, st.integers(0, 3) | st.integers(0, MOST_DIGITS))
PLACES = st.integers(-2, 20)


def spelling(result):
    if type(result) is Short:
        assert abs(result.unscaled) < LIMIT and 0 <= result.scale <= MOST_DIGITS
    return repr(lengthened(result))


def check(function, *arguments):
    assert spelling(function(*arguments)) == spelling(function(*map(lengthened, arguments)))


@settings(max_examples=500)
@given(SHORTS, SHORTS, st.integers(0, 20), st.booleans())
def test_two_operands(left, right, digits, to_even):
    for function in decimals.add, decimals.subtract, decimals.multiply, decimals.compare:
        check(function, left, right)
    difference = Context(60).subtract(lengthened(left), lengthened(right))
    assert spelling(decimals.subtract(left, right)) == repr(difference)
    check(decimals.quotient, WORLD, left, right)
    check(decimals.remainder, WORLD, left, right)
    check(decimals.divide, WORLD, left, right, 0, False)
    check(decimals.divide, WORLD, left, right, digits, to_even)
    check(decimals.to_precision, left, digits, to_even)


@settings(max_examples=500)
@given(SHORTS, PLACES, st.booleans())
def test_one_operand(number, places, to_even):
    for name in "negate sign floor ceil to_float precision scale unscaled to_text to_plain_text".split():
        check(getattr(decimals, name), number)
    check(decimals.round_to, number, places, to_even)
    check(decimals.with_scale, WORLD, number, places)
    check(decimals.power, WORLD, number, places)
    assert spelling(shortened(lengthened(number))) == spelling(number)
    assert spelling(decimals.from_text(WORLD, decimals.to_plain_text(number))) == spelling(number)


@given(st.floats(allow_nan=False, allow_infinity=False))
@example(5e-324)
def test_a_float_gives_the_digits_that_enso_prints(number):
    made = lengthened(decimals.from_float(WORLD, number))
    assert made == Decimal(float_text(number)) and float(made) == number


@pytest.mark.parametrize("pattern", ["#,##0.00", "0", "0.0##", "#,##0.000000000000000;(#)", "$#,#0.#", "0.0%", ""])
@given(SHORTS)
def test_patterns(pattern, number):
    check(patterns.write_once, WORLD, number, pattern, "", "")


@pytest.mark.parametrize("text", ["1000000000000000000", "1E+2", "0.0000000000000000001"])
def test_what_is_too_long_stays_a_host_decimal(text):
    assert type(shortened(Decimal(text))) is Decimal
