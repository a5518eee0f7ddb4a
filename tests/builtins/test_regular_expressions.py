"""Whatever `re` is given to run, it matches as the ECMAScript engine does."""

from hypothesis import given, settings
from hypothesis import strategies as st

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
