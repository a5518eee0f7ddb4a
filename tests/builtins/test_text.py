"""The shortcuts that text takes, against the definitions that they stand for."""

import unicodedata
from unittest.mock import patch

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st
from icu4py.breakers import WordBreaker

from interp.builtins.text import boundaries, cases, ends, indexing, units, words
from interp.builtins.text.graphemes import characters_of, slice_clusters
from interp.framework.nodes import BranchProfile
from interp.values.text import Rope, concatenate, flatten, is_ordinary, order_key, order_keys, same_text, sortable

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


@settings(deadline=None, max_examples=300)
@given(st.text(AWKWARD, max_size=40), st.integers(0, 42))
def test_boundaries_are_the_same_whatever_the_blocks(text, index):
    with patch.object(boundaries, "BLOCK", 4):
        cut, whole = boundaries.Boundaries(text), clusters(text)
        offset = len("".join(whole[:index]))
        assert (cut.offset(index), cut.holding(offset)) == (offset, min(index, len(whole)))
        assert cut.holding(len(text)) == len(whole)


@settings(deadline=None, max_examples=100)
@given(st.lists(st.tuples(PIECES, st.booleans(), st.integers(0, 4)), max_size=50), st.integers(1, 60))
def test_the_ends_of_a_rope_or_a_long_string_are_those_of_the_whole(steps, every):
    rope = text = "x" * 100_000
    for step, (piece, prepend, count) in enumerate(steps):
        rope, text = (concatenate(piece, rope), piece + text) if prepend else (concatenate(rope, piece), text + piece)
        if step % every == every - 1 or step == len(steps) - 1:
            for each in rope, text:
                assert indexing.between(BranchProfile(), each, 0, count) == "".join(clusters(text[:200])[:count])
                assert indexing.last(BranchProfile(), each, count + 1) == "".join(clusters(text[-200:])[-count - 1 :])
    assert ends.same_ropes(rope, unicodedata.normalize("NFD", text))
    assert not ends.same_ropes(concatenate(rope, "a"), text + "b")


@settings(deadline=None, max_examples=500)
@given(*[st.text("ae\u00e9\u0301\u0323\u1eb9\uac01\u1100\uffff😀", max_size=6)] * 3, st.booleans())
def test_texts_compare_as_their_decomposed_forms(common, left, right, decompose):
    left, right = common + left, unicodedata.normalize("NFD", common + left) if decompose else common + right
    with patch("interp.values.text._COMPARED_AT_ONCE", 1):
        first, second = order_keys(left, right)
        assert same_text(left, right) == (order_key(left) == order_key(right))
    assert (first < second, first == second) == (
        order_key(left) < order_key(right),
        order_key(left) == order_key(right),
    )


@pytest.mark.parametrize("piece", ["ab\\r\\n", "a\\u0301b\\u0915\\u093f"])
def test_reading_the_ends_of_a_text_does_not_cut_all_of_it(piece, run_enso, tier, monkeypatch):
    cut, original = [], boundaries.Boundaries.add_block
    monkeypatch.setattr(boundaries.Boundaries, "add_block", lambda self: cut.append(original(self)))
    outcome = run_enso(
        f"""
        main =
            text = "xy" + '{piece}' * 300000 + "yz" . to_case ..Lower
            IO.println [text.take 2, text.at 1, text.last, text.get -2, text.take (..Last 2), text.substring 1 1]
            IO.println [text.take (0.up_to 1), text.ends_with "z", text.to_display_text.length, text == "é"]
        """,
        **tier,
    )
    assert outcome.lines == ["[xy, y, z, y, yz, y]", "[x, True, 80, False]"]
    assert len(cut) < 20


def test_looking_at_a_growing_text_does_not_join_it(run_enso, tier, monkeypatch):
    joined = []
    monkeypatch.setattr("interp.values.text._join", joined.append)
    monkeypatch.setattr(flatten, "__dict__", {"directive": "inline"})  # its flow graphs have `_join` as a constant
    outcome = run_enso(
        """
        is_odd text = case text of
            "" -> True
            _ -> text == "stop" || text == Nothing || text.last == "," || text.ends_with ",," || text.starts_with "b"

        grown text i = if is_odd text then "" else text + "," + i.to_text

        main = IO.println (0.up_to 100 . fold "a"*100000 grown . last)
        """,
        **tier,
    )
    assert (outcome.out, joined) == ("9\n", [])


@settings(deadline=None)
@given(st.text("aé😀", max_size=30), st.integers(0, 40), st.integers(0, 40))
def test_units_are_those_of_utf_16(text, start, end):
    data = text.encode("utf-16-le")
    assert units.between_units(text, start, end) == data[2 * start : 2 * end].decode("utf-16-le", "surrogatepass")
    assert units.units_before_character(text, start) == len(text[:start].encode("utf-16-le")) // 2
    assert units.character_holding_unit(text, start) == len(data[: 2 * start].decode("utf-16-le", "ignore"))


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


def test_ordinary_code_points_neither_join_nor_compose():
    points = [point for point in map(chr, range(0x10000)) if is_ordinary(point)]
    pairs = "".join([f"a{point}{point}" for point in points])
    assert len(points) > 40_000 and len(clusters(pairs)) == len(pairs)
    assert unicodedata.is_normalized("NFC", pairs)
    decompositions = [unicodedata.decomposition(chr(code)).split() for code in range(0x10000)]
    seconds = {chr(int(parts[1], 16)) for parts in decompositions if len(parts) == 2 and "<" not in parts[0]}
    assert seconds.isdisjoint(points)


@settings(deadline=None, max_examples=300)
@given(st.lists(st.text("ae\u00e9\u0301\u0323\uac01\uffff\ud800😀", max_size=4), max_size=8))
def test_many_texts_sort_as_their_keys(texts):
    keys = sortable(texts)
    assert sorted(range(len(texts)), key=keys.__getitem__) == sorted(
        range(len(texts)), key=lambda at: order_key(texts[at])
    )


@settings(deadline=None, max_examples=1000)
@given(st.text([chr(code) for code, mark in enumerate(cases._IN_SIMPLE_WORDS) if mark] + [" "] * 40, max_size=8))
def test_pythons_title_case_does_for_simple_words(text):
    assert cases.title(text, "") == cases._title(text, "")
