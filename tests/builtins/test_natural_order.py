"""Comparing two texts gives the order of their keys, by which a table sorts."""

from hypothesis import given, settings
from hypothesis import strategies as st

from interp.builtins.comparison.natural_order import natural_key, sign

TEXTS = st.text("00019a/é\u0301\uffff😀", max_size=5)


@settings(max_examples=1000)
@given(TEXTS, TEXTS, TEXTS)
def test_sign_agrees_with_the_keys(prefix, left, right):
    first, second = natural_key(prefix + left), natural_key(prefix + right)
    assert sign(prefix + left, prefix + right) == (first > second) - (first < second)
