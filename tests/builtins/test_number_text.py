import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from interp.builtins.numeric import patterns
from interp.builtins.printing.floats import float_text
from interp.builtins.printing.integers import integer_text, read_integer


@pytest.fixture
def digit_limit():
    before = sys.get_int_max_str_digits()
    yield sys.set_int_max_str_digits
    sys.set_int_max_str_digits(before)


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_float_text_reads_back(number):
    text = float_text(number)
    assert repr(float(text)) == repr(number)
    assert ("E" in text) == (number != 0 and not 0.001 <= abs(number) < 1e7)


def test_float_text_reads_back_beside_powers_of_ten():
    for exponent in range(-323, 309):
        for mantissa in ("1", "9.999999999999999e-1", "1.0000000000000002"):
            number = float(mantissa) * float(f"1e{exponent}")
            assert float(float_text(number)) == number


@pytest.mark.parametrize("number", [2**8192 - 1, 2**8192, -(2**16384), 10**9000, -(3**40000)], ids=range(5))
def test_long_integers_ignore_the_digit_limit(number, digit_limit):
    digit_limit(0)
    expected = str(number)
    digit_limit(4300)
    assert integer_text(number) == expected
    assert read_integer(expected) == number


def test_long_integers_parse_in_any_radix():
    assert read_integer("6" * 9001, 7) == 7**9001 - 1


@given(
    st.sampled_from(["#,##0.00", "0.###", "#,####0.0#", "0", "#,##0.000000;(#)", "00.0", "0.000000000000"]),
    st.floats(-1e9, 1e9)
    | st.integers(-(10**7), 10**7).map(lambda digits: digits / 1000)
    | st.integers(-(10**9), 10**9),
)
def test_a_short_number_is_written_as_its_exact_value_is(pattern, number):
    compiled = patterns.Pattern(pattern, patterns.Symbols("", ""))
    assert patterns.write_once(None, number, pattern, "", "") == patterns._write_exactly(compiled, number)
