"""A `case` of many branches is searched by key, and must choose as one that tries each in turn does."""

import pytest

import interp

WORDS = ["", "K", "é", "ab", "ba", "aab", "abb", *[f"w{number}x" for number in range(30)]]
NUMBERS = [*range(-20, 60, 3), 2**62, -(2**63), 2**70]

KINDS = {
    "integers": ([str(number) for number in NUMBERS], f"{NUMBERS} + [0, 1000, 2^80, 1.0, True, 'a']"),
    "texts": (
        [f"'{word}'" for word in WORDS],
        f"{WORDS} + ['\\u212A', 'e\\u0301', 'w1y', 'w' + '1x', 'ab'*99 + 'ab'*99, 1]",
    ),
    "constructors": (
        [f"Op.C{number} {field}" for number in range(0, 25) for field in (("0", "_") if number % 8 == 0 else "_")],
        f"[0, 1.5].flat_map (n-> [{', '.join(f'Op.C{number} n' for number in range(27))}]) + [Op, 1]",
    ),
}


def source_of(patterns, values):
    patterns = [*patterns[:9], "_ : Float", patterns[3], *patterns[9:]]
    lines = ["type Op", *[f"    C{number} x" for number in range(27)], "pick x = case x of"]
    lines += [f"    {pattern} -> {index}" for index, pattern in enumerate(patterns)]
    return "\n".join([*lines, f"run _ = ({values}).map x-> Panic.catch Any (pick x) _-> -1"])


@pytest.mark.parametrize("kind", KINDS)
def test_a_search_finds_the_first_branch_that_matches(write_enso, monkeypatch, tier, kind):
    path = write_enso(source_of(*KINDS[kind]))
    module = interp.Context(**tier | {"jit_threshold": 150 if "jit_threshold" in tier else None}).load(path)
    found = [list(module.run(0)) for _ in range(8)]
    monkeypatch.setattr("interp.nodes.builder._WIDE_CASE", 1000)
    expected = list(interp.Context(jit=False).load(path).run(0))
    assert found == [expected] * 8 and -1 in expected and len(set(expected)) > 25
