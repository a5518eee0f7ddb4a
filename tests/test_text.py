"""The shortcuts that text takes, against the definitions that they stand for."""

import regex
from hypothesis import given, settings
from hypothesis import strategies as st
from icu4py.breakers import WordBreaker

from interp.builtins.text import indexing, words
from interp.builtins.text.graphemes import characters_of, slice_clusters
from interp.values.text import Rope, concatenate, flatten

AWKWARD = "ab \r\né\u0301\u200d👩🇵🇱\u1100\u1161\u0915\u094d\u0600"
PIECES = st.text(AWKWARD, max_size=3)


def clusters(text):
    return regex.findall(r"\X", text)


@settings(deadline=None, max_examples=300)
@given(st.lists(st.tuples(st.integers(1, 3), PIECES, st.booleans(), st.booleans()), max_size=40))
def test_ropes_have_the_content_and_length_of_strings(steps):
    versions = [("x" * 200, "x" * 200)]
    for age, piece, prepend, measure in steps:
        rope, text = versions[max(len(versions) - age, 0)]
        rope, text = (concatenate(piece, rope), piece + text) if prepend else (concatenate(rope, piece), text + piece)
        versions.append((rope, text))
        if measure:
            assert indexing.length(rope) == len(clusters(text))
    for rope, text in versions:
        assert (flatten(rope) if type(rope) is Rope else rope) == text


def test_measuring_a_growing_text_joins_it_only_once():
    ropes = ["x" * 200]
    for step in range(1, 200):
        ropes.append(concatenate(concatenate(ropes[-1], "żó"), "\n"))
        assert indexing.length(ropes[-1]) == 200 + 3 * step
    assert all(rope.right is not None for rope in ropes[2:])


@settings(deadline=None)
@given(st.text(AWKWARD, min_size=30, max_size=60), st.integers(0, 3))
def test_a_slice_inherits_the_right_boundaries(text, start):
    whole = clusters(text)
    start = min(start, len(whole))
    part = characters_of(slice_clusters(text, start, len(whole)))
    assert [part.between(index, index + 1) for index in range(part.count)] == whole[start:] == clusters(part.text)


@settings(deadline=None, max_examples=500)
@given(st.text("aZ19_ .,;:'\"-@\t\r\n", max_size=12) | st.text(st.characters(codec="ascii"), max_size=6))
def test_ascii_words_are_those_of_icu(text):
    expected = [text[start:end] for start, end in WordBreaker(text.replace(":", "?"), "en").segments()]
    assert words.segments(text, True) == expected
    assert words.segments(text, False) == [word for word in expected if word.strip(indexing.WHITESPACE)]
