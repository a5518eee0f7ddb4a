"""Builtins with loops or shortcuts give the same in Python and compiled, and their code does not deoptimise."""

import re
from pathlib import Path

import pytest

from interp.builtins.printing.printer import show
from interp.framework.options import Options
from interp.modules.projects import bundled_folder
from interp.nodes.primitives import find_builtin
from interp.session import Session

PROGRAM = """
from Standard.Base import all
import Standard.Base.Runtime.State

type Counter

packed vector = vector.map (item-> item)
nan = Number.nan
abc = Dictionary.from_vector [["a", 1], ["b", 2], ["c", 3]]
one_and_two = [Warning.attach 1 10, Warning.attach "two" 20]

inputs = {inputs}
f x = {expression}
"""
VECTORS = '[packed [3, 1, 2, 1], packed [0.5, -0.5, 0.0], packed ["b", "a", "ab", "a"], [2, 1.5], []]'
SERIES = "[packed [3, 1, 2], packed [nan, 0.5, 2.0], packed [nan]]"
VERSIONS = '(d-> [d, d.insert "b" 0, d.insert "b" 0.5, d.remove "a", d.insert "d" 4, Dictionary.empty]) abc'
TEXTS = r"['ab\n', 'ça,b', 'c\u0327a,b', 'a\r\nb', '']"
WORDS = '["", "a", "abcdefg", "abcdefgh", "abcdefgi", "abcdefghi", "abcdefghj"]'

CASES = [
    (VECTORS, "x.sort", "[1, 1, 2, 3]; [-0.5, 0.0, 0.5]; [a, a, ab, b]; [1.5, 2]; []"),
    ("[packed [1.0, nan, 0.0], packed [0.0, -0.0]]", "x.sort", "[0.0, 1.0, NaN]; [0.0, -0.0]"),
    ('[packed ["b1", "a2", "b0", "a1"]]', "x.sort on=.first", "[a2, a1, b1, b0]"),
    (
        r"['', ' ', ' a b\t\r\n', '\x1c\x08a\x0e ', ' é ']",
        "[x.trim, x.trim ..Left, x.trim ..Right].map .length",
        "[0, 0, 0]; [0, 0, 0]; [3, 5, 4]; [4, 5, 4]; [1, 2, 2]",
    ),
    (
        '["", "ab-c", "ab-" * 500]',
        '[(x.find_all "[a-c]+").length, (x.tokenize "(a)(b)").length]',
        "[0, 0]; [2, 1]; [500, 500]",
    ),
    (
        "[Vector.new 1100 (i-> if i == 2 then 0.5 else if i == 3 then Nothing else i)]",
        "[x.take 5, x.reverse.last, x == x + [], (x.drop (..Every 2)).take 2]",
        "[[0, 1, 0.5, Nothing, 4], 0, True, [1, Nothing]]",
    ),
    (VECTORS, "x.distinct", "[3, 1, 2]; [0.5, -0.5, 0.0]; [b, a, ab]; [2, 1.5]; []"),
    (VECTORS, "(x.drop 1).reverse", "[1, 2, 1]; [0.0, -0.5]; [a, ab, a]; [1.5]; []"),
    (VECTORS, "x.take (..Every 2 1)", "[1, 1]; [-0.5]; [a, a]; [1.5]; []"),
    (VECTORS, "x.drop (..Every 2)", "[1, 1]; [-0.5]; [a, a]; [1.5]; []"),
    ('[7, 0.5, "a"]', "(Vector.fill 2 x).last", "7; 0.5; a"),
    (
        "[0, 1, 2, -1, 3]",
        '[[10+x, 20, 30].get x, [x, "b", 0.5].get x]',
        "[10, 0]; [20, b]; [30, 0.5]; [30, 0.5]; [Nothing, Nothing]",
    ),
    ('[["a", "b", "c"].drop 1, ["a", "b"*200 + "c"]]', '(x.join "-" "<" ">").length', "5; 205"),
    (SERIES, "[x.compute ..Sum, x.compute ..Mean, x.compute ..Count]", "[6, 2.0, 3]; [2.5, 1.25, 2]; [0, NaN, 0]"),
    (SERIES, "x.running ..Sum", "[3, 4, 6]; [0, 0.5, 2.5]; [0]"),
    (SERIES, "(x.compute ..Minimum).catch Any (_-> 'none')", "1; 0.5; none"),
    (VERSIONS, "x.values", "[1, 2, 3]; [1, 0, 3]; [1, 0.5, 3]; [2, 3]; [1, 2, 3, 4]; []"),
    (
        VERSIONS,
        '((x.map (* 2)).insert "a" 0).values',
        "[0, 4, 6]; [0, 0, 6]; [0, 1.0, 6]; [4, 6, 0]; [0, 4, 6, 8]; [0]",
    ),
    (
        f'({VERSIONS}).map (d-> [d.insert "a" 1 . insert "b" 2, abc])',
        "x.first == x.last",
        "True; True; True; True; False; False",
    ),
    (
        '["0", "-17", "+5", "-", "", "1x", "9"*18, "9"*19]',
        "(Integer.parse x).catch Any (_-> 'no')",
        f"0; -17; 5; no; no; no; {'9' * 18}; {'9' * 19}",
    ),
    (
        '["0.1", "-0.0", "12", "5.", ".5", "-", "1234567.8901234"]',
        "(Float.parse x).catch Any (_-> 'no')",
        "0.1; -0.0; 12.0; 5.0; 0.5; no; 1234567.8901234",
    ),
    (r"""["ab", "a'b", 'a\tb', 'a\\b']""", "x.pretty", r"'ab'; 'a\'b'; 'a\tb'; 'a\\b'"),
    (TEXTS, "(x.take (..Every 2 1)).utf_8", "[98]; [97, 98]; [97, 98]; [13, 10]; []"),
    (TEXTS, "[x.length, x.lines.length]", "[3, 1]; [4, 1]; [4, 1]; [3, 2]; [0, 0]"),
    (
        TEXTS,
        r"[x.contains 'ç', x.contains '\n']",
        "[False, True]; [True, False]; [True, False]; [False, False]; [False, False]",
    ),
    (
        TEXTS,
        '[x.last_index_of "b", (x.locate "b").map_nothing .end]',
        "[1, 2]; [3, 4]; [3, 4]; [2, 3]; [Nothing, Nothing]",
    ),
    (f'{WORDS} + ["ç"]', '[x == "", x == "a", x == "abcdefgh"].index_of True', "0; 1; Nothing; 2" + "; Nothing" * 4),
    (f"{WORDS}.map (w-> [{WORDS}, w.reverse.reverse])", "x.first.index_of x.last", "0; 1; 2; 3; 4; 5; 6"),
    ("""["élan ßa", "łódź-ÿ×a"]""", "x.to_case ..Title", "Élan Ssa; Łódź-Ÿ×A"),
    ("""["é€", "aП"]""", "x.utf_8", "[-61, -87, -30, -126, -84]; [97, -48, -97]"),
    ("""["zéfe", "йия"]""", "x.characters.sort.join", "eéfz; ийя"),
    ("""["éeé", 'ée\\u0301e']""", "x.characters.distinct.length", "2; 2"),
    ("""["ab cd", "it's 1st a_b"]""", "x.to_case ..Title", "Ab Cd; It's 1st A_b"),
    (
        "[packed [104, 105], packed [104, 361], packed [-61, -89]]",
        "(Text.from_utf_8 x).catch Any (_-> 'no')",
        "hi; no; ç",
    ),
    (
        "[packed [104, 0], (packed [1, 104, 105]).drop 1, packed [104, 361], packed [104, -1], [104, 105]]",
        "[Text.from_codepoints x, Text.from_char_vector x].map on_problems=..Ignore .codepoints",
        "[[104, 0], [104, 0]]; [[104, 105], [104, 105]]; [[104, 361], [104, 361]]; [Nothing, Nothing]; "
        "[[104, 105], [104, 105]]",
    ),
    (
        """["it's", 1, 0.5, 10.0^10, True, Nothing, Maybe.None, Pair.new 1 2, Pair.new "a" [2]]""",
        "(Maybe.Some x).to_text",
        r"(Some 'it\'s'); (Some 1); (Some 0.5); (Some 1.0E10); (Some True); (Some Nothing); (Some None); "
        "(Some (Pair.Value 1 2)); (Some (Pair.Value 'a' [2]))",
    ),
    (
        '[packed [1, 2], packed [0.5], [Pair.new 1 "a", "b", Nothing, Date.new 2020], []]',
        "x.to_text",
        "[1, 2]; [0.5]; [(Pair.Value 1 'a'), b, Nothing, 2020-01-01]; []",
    ),
    (
        r"[['éa', 'éb'], ['éb', 'e\u0301a'], ['é', 'f'], ['é', 'e\u0301'], ['aé', 'a'], ['\uffff', '\u{10000}']]",
        "Ordering.compare x.first x.last",
        "Less; Greater; Less; Equal; Greater; Greater",
    ),
    ('[["f", "éb", "ez", "éa", "E"], ["é", 2, "f", "e", 1]]', "x.sort", "[E, ez, éa, éb, f]; [1, 2, e, é, f]"),
    ("[0, 2, -3]", "([7, 8].at x).catch Any (e-> [e.index, e.length])", "7; [2, 2]; [-3, 2]"),
    ('["b", "z"]', "(abc.at x).catch Any .key", "2; z"),
    (TEXTS, 'x.contains "A" ..Insensitive', "True; True; True; True; False"),
    (r"['ab', 'A,B', 'ç', 'b\r']", 'x.contains "a,b" ..Insensitive', "False; True; False; False"),
    (
        '[[",", " "], [" ", ",", "b"], [", ", "c"], ["ç"], []]',
        '("a, b cç".split x).catch Any (_-> "no")',
        "[a, , b, cç]; [a, , , , cç]; [a, b , ç]; [a, b c, ]; no",
    ),
    (
        "[1234.567, -0.5, 0, 10^16, 7]",
        '[x.format "#,##0.00", x.format "#.#%"]',
        "[1,234.57, 123456.7%]; [-0.50, -50%]; [0.00, 0%]; [10,000,000,000,000,000.00, 1000000000000000000%]; "
        "[7.00, 700%]",
    ),
    ('["0.0", "#,##0", "0.0.0"]', '(1234.56.format x).catch Any (_-> "no")', "1234.6; 1,235; no"),
    (
        '["1.50", "-2", "-0.0", "5.", "1E2", "-", "1x"]',
        'x.to_decimal.catch Any (_-> "no")',
        "1.50; -2; 0.0; 5; 1E+2; no; no",
    ),
    (
        '[1, 0.5, "a"]',
        "State.run Counter x [State.run Counter 0 (State.put Counter 7), State.get Counter]",
        "[7, 1]; [7, 0.5]; [7, a]",
    ),
    (
        "[packed [3, 1, 3, 2], packed [0.0, -0.0, 0.5], [2, 1.5], []]",
        "[..Average, ..Minimum, ..Maximum, ..Dense, ..Ordinal].flat_map (method-> x.rank_data method)",
        "[1.5, 4.0, 1.5, 3.0, 1, 4, 1, 3, 2, 4, 2, 3, 1, 3, 1, 2, 1, 4, 2, 3]; "
        "[2.5, 2.5, 1.0, 2, 2, 1, 3, 3, 1, 2, 2, 1, 2, 3, 1]; [1.0, 2.0, 1, 2, 1, 2, 1, 2, 1, 2]; []",
    ),
    (
        "[Vector.new 300 (i-> i.div 2), Vector.new 300 (i-> -0.5 * i)]",
        "(x.rank_data ..Ordinal).take 3",
        "[299, 300, 297]; [1, 2, 3]",
    ),
    (
        '["2024-02-29", "2023-02-29", "-0045-12-03", "+12345-01-01", "2024-2-29", "2024-02-290", ""]',
        'x.parse_date.catch Any (_-> "no")',
        "2024-02-29; no; -0045-12-03; +12345-01-01; no; no; no",
    ),
    (
        '["2021-10-31 02:30+01:00[Europe/Warsaw]", "1999-01-02T15:04:05.600-03:30", "2020-12-31 00:00:00Z"]',
        "x.parse_date_time.to_text",
        "2021-10-31 02:30:00+01:00[Europe/Warsaw]; 1999-01-02 15:04:05.6-03:30; 2020-12-31 00:00:00Z",
    ),
    (
        '["yyyyMMdd", "ddd d MMM yy", "y-M-d", "dd.MM.yyyy", "HH", "yyyy["]',
        '(Date.parse ((Date.new 2024 3 9).format x) x).day.catch Any (_-> "no")',
        "9; 9; 9; 9; no; no",
    ),
    (
        '["UTC", "+0130", "Asia/Tokyo", "Mars", "GMT+1"]',
        'x.parse_time_zone.zone_id.catch Any (_-> "no")',
        "UTC; +01:30; Asia/Tokyo; no; GMT+01:00",
    ),
    (
        r"['K', '\u212a', 'K\0', '\0K', 'abcdefgh', 'abcdefghi', 'abcdefg', '']",
        r"(Dictionary.from_vector [['\u212a', 1], ['\0K', 2], ['abcdefgh', 3], ['', 4]]).get x 0",
        "1; 1; 0; 2; 3; 0; 0; 4",
    ),
    ("[[10, 20]]", "Warning.get_all ((Warning.attach x.first 0) + (Warning.attach x.last 0)) . map .value", "[20, 10]"),
    ("[Integer, Text, Float]", "(one_and_two.first + one_and_two.last).has_warnings x", "True; True; False"),
]


@pytest.mark.parametrize(("inputs", "expression", "expected"), CASES, ids=[case[1] for case in CASES])
def test_both_tiers(write_enso, inputs, expression, expected):
    session = Session(Options(jit_threshold=10**6, verify=True), embedded=True)
    session.check(name := session.loader.open(str(write_enso(PROGRAM.format(inputs=inputs, expression=expression)))))
    world, stats = session.world, session.engine.stats
    module = world.module(name)
    values = world.invoke(module, "inputs").values()
    target = world.find_method(module, "f", module).root.target
    target.heat = 0

    def results():
        return "; ".join(show(world, world.invoke(module, "f", value)) for value in values)

    assert results() == expected
    session.engine.consider(target)
    assert results() == expected
    assert (stats["compilations"], stats["deoptimizations"]) == (1, 0)
    session.close()


def test_every_builtin_that_the_library_names_exists():
    sources = [path.read_text(encoding="utf-8") for path in Path(bundled_folder()).rglob("*.enso")]
    keys = set(re.findall(r'@Builtin_Method "(.+?)"', "\n".join(sources)))
    world = Session(Options(), embedded=True).world
    assert len({find_builtin(world, key) for key in keys}) > 300
