"""Whichever engine is given an expression, it matches as ECMAScript says."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from interp.builtins.text import backtracking
from interp.builtins.text.backtracking import Matcher
from interp.builtins.text.ecmascript import Translation
from interp.builtins.text.patterns import _Program

ATOMS = st.sampled_from(["a", "b", "i", "ı", ".", r"\w", r"\W", r"[\Wa]", "[^a]", "é"])
QUANTIFIERS = st.sampled_from(["", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{0,2}"])


def combined(parts):
    return st.one_of(
        st.builds("{}{}".format, parts, parts),
        st.builds("{}|{}".format, parts, parts),
        st.builds("({}{}){}".format, st.sampled_from(["", "?:"]), parts, QUANTIFIERS),
        st.builds("({}{})".format, st.sampled_from(["?=", "?!", "?<=", "?<!"]), parts),
    )


LEAVES = st.builds("{}{}".format, ATOMS, QUANTIFIERS) | st.sampled_from(["", "^", "$", r"\b", r"\B"])


@settings(deadline=None, max_examples=300, derandomize=True)
@given(st.recursive(LEAVES, combined, max_leaves=5), st.booleans(), st.lists(st.text("aAbi é", max_size=5), min_size=4))
def test_both_engines_agree(source, ignore_case, texts):
    programs = _Program(source, ignore_case), _Program(source, ignore_case, True)
    for text in texts:
        usual, exact = (
            [[(found.span(at), found[at]) for at in range(program.groups + 1)] for found in program.finditer(text)]
            + [program.fullmatch(text) is None]
            for program in programs
        )
        assert usual == exact


@settings(deadline=None, max_examples=300, derandomize=True)
@given(st.recursive(LEAVES, combined, max_leaves=5), st.booleans(), st.text("aAbi é", max_size=5))
def test_backtracking_agrees_with_the_libraries(source, ignore_case, text):
    program = _Program(source, ignore_case)
    groups = range(program.groups + 1)
    matches = Matcher(Translation(source), ignore_case, False).find_iter(text)
    expected = [[found[at] for at in groups] for found in program.finditer(text)]
    assert [[found.group(at) and text[found.group(at)] for at in groups] for found in matches] == expected


@pytest.mark.parametrize(
    ("source", "text", "groups"),
    [
        ("(?:(a*)?b)+", "abb", ["abb", None]),
        ("(?:(a)|(b){2})+", "éabb", ["abb", None, "b"]),
        ("((a*)*){2}b", "aab", ["aab", "", None]),
        (r"(?:(?<x>a?){2}\k<x>)+$", "aaa", ["aaa", "a"]),
        ("(?<=((a?){2}b)+)c", "aababc", ["c", "aab", "a"]),
    ],
)
def test_nested_repetitions_forget_their_groups_and_refuse_empty_rounds(source, text, groups):
    found = _Program(source, False).search(text)
    assert [found[at] for at in range(len(groups))] == groups


def test_backtracking_starts_only_where_there_is_a_match(monkeypatch):
    offsets, run = [], backtracking._run
    monkeypatch.setattr(backtracking, "_run", lambda *given: offsets.append(given[2]) or run(*given))
    matches = _Program(r"(\w+(-\w+)?\.){2}\w+", False).finditer("see a-b.c.org or é.x.y.z now")
    assert [(found[0], found[2]) for found in matches] == [("a-b.c.org", None), ("x.y.z", None)]
    assert offsets == [4, 19]
