"""Each routine, called as machine code, gives what Python does and leaves its arguments' counts as they were."""

import ctypes
import sys
from array import array

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from interp.framework.directives import truncated_remainder
from interp.jit import create_engine
from interp.jit.runtime.routines.raw import ROUTINES
from interp.jit.runtime.shared import runtime

WORDS = st.integers(-(2**63), 2**63 - 1) | st.sampled_from([-(2**63), 2**63 - 1, -1, 0, 2**32, -(2**32)])
ASCII = st.text("ab,Z@[`{ \0", max_size=4) | st.text("ab", max_size=70) | st.text("Az@[`{\x7f", min_size=8)
TEXTS = ASCII | st.text("ab,éž😀", max_size=5)
STRATEGIES = {"Text": TEXTS, "Ascii": ASCII, "int": st.integers(-8, 80)}
C_TYPES = {"int": ctypes.c_int64, "Index": ctypes.c_int64, "Address": ctypes.c_void_p}
C_TYPES |= {"float": ctypes.c_double, "bool": ctypes.c_uint8}
BY_NAME = {routine.function.__name__: routine for routine in ROUTINES.values()}
SEQUENCES = st.lists(TEXTS, min_size=4, max_size=6) | st.lists(ASCII | st.none(), min_size=4, max_size=6)
ARGUMENTS = {
    "character": st.tuples(st.integers(-1, 300) | st.sampled_from([0x10FFFF, 0x110000, 2**32 + 65])),
    "all_marked": st.tuples(TEXTS, st.sampled_from([b"\1" * 256, b"\1" * 98 + b"\0" + b"\1" * 400, b"\1" * 2**17])),
    "text_of": st.tuples(st.just(array("q", range(128))), st.integers(0, 60), st.integers(0, 60)),
    "join_items": st.tuples(TEXTS, SEQUENCES | SEQUENCES.map(tuple), st.integers(0, 1), st.integers(0, 3)),
}
many = settings(deadline=None, max_examples=200, derandomize=True)


def native(name, *arguments):
    if not native.__dict__:
        native.tiers = create_engine().load()
    routine = BY_NAME[name]
    types = [C_TYPES.get(kind, ctypes.py_object) for kind in (routine.result, *routine.parameters)]
    result = ctypes.PYFUNCTYPE(*types)(runtime().symbols[name])(*arguments)
    return bool(result & 1) if routine.result == "bool" else result


def outcome(function, *arguments):
    try:
        return function(*arguments)
    except (TypeError, ValueError, OverflowError):
        return "refused"


def counts(values):
    """Of those that nothing else can be using."""
    return [sys.getrefcount(value) for value in values if isinstance(value, str | list | tuple) and len(value) > 1]


@pytest.mark.parametrize("name", [name for name, routine in BY_NAME.items() if routine.stands_for])
@many
@given(st.data())
def test_it_means_what_it_stands_for(name, data):
    routine = BY_NAME[name]
    arguments = data.draw(ARGUMENTS[name] if name in ARGUMENTS else st.tuples(*map(STRATEGIES.get, routine.parameters)))
    before = counts(arguments)
    assert outcome(native, name, *arguments) == outcome(routine.stands_for[0], *arguments)
    assert counts(arguments) == before


@many
@given(TEXTS, TEXTS, st.integers(0, 80), st.integers(0, 80))
def test_comparing_slicing_and_adding(left, right, start, end):
    order = native("order_of_texts", left, right)
    assert (order < 0, order == 0, native("same_text", left, right)) == (left < right, left == right, left == right)
    assert native("substring", left, start, end) == left[start:end]
    assert native("add_texts", left, right) == left + right


@many
@given(st.lists(TEXTS | WORDS, min_size=1, max_size=5))
def test_joining_texts_and_numbers(parts):
    words = array("q", [part if type(part) is int else id(part) for part in parts])
    numbers = sum(1 << index for index, part in enumerate(parts) if type(part) is int)
    assert native("join_texts", words.buffer_info()[0], len(parts), numbers) == "".join(map(str, parts))


@many
@given(
    st.floats() | st.builds(lambda digits, places: digits / 10**places, st.integers(-(10**9), 10**9), st.integers(0, 9))
)
@example(0.0001)
@example(9999999.99999999)
@example(0.1 + 0.2)
def test_floats_are_written_as_by_repr(number):
    assert native("text_of_float", number) == repr(number)


@many
@given(WORDS, WORDS, st.integers(-(2**200), 2**200), st.integers(1, 2**62 - 1) | st.integers(1, 9))
def test_wide_products_and_remainders(left, right, number, divisor):
    assert native("product_of_words", left, right) == left * right
    assert native("signs_agree", number, left) == ((number < 0) == (left < 0))
    for dividend in number, number * divisor, number * divisor - 1:
        assert native("remainder_by_word", dividend, divisor) == truncated_remainder(dividend, divisor)
