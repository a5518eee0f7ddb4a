"""Everyday methods of texts, JSON and `Meta` call no Python once they are hot, in the base tier or the top tier."""

import sys

import pytest

import interp

PROGRAM = """
type Point
    Value x y

f x = {expression}
repeat x n = 0.up_to n . fold Nothing _-> _-> f x
"""
LINE, CYRILLIC = '"  Word, <b> "', '" Привет, <b> "'
OBJECT = """Json.parse '{"a":[1,2],"b":[0.5],"c":["x",null,{"d":1}]}'"""
CASES = [
    (LINE, '(x.replace "<" "&lt;" . trim . pad 16 "." . to_case ..Upper).split ","', "[WORD,  &LT;B>....]"),
    (
        LINE,
        '[x.index_of "b>", x.starts_with "  W", x.is_whitespace, ["a", x].drop 1 . join]',
        "[9, True, False,   Word, <b> ]",
    ),
    (CYRILLIC, '[x.trim.replace "и" "", x.at 2 == "р", x.ends_with "> ", x.length]', "[Првет, <b>, True, True, 13]"),
    (LINE, '(grown-> [grown.length, grown.last, [grown, x].join.length]) ("x"*200 + x + "é")', "[213, é, 225]"),
    (LINE, '("x"*5000 + x + "a" + "b").ends_with " ab"', "True"),
    ("-1234.25", '[x.to_text, x.format "#,##0.000"]', "[-1234.25, -1,234.250]"),
    ("Date.new 987 3 4", 'x.format "dd/MM/yyyy"', "04/03/0987"),
    (OBJECT, '[x.get "a", x.get "b", x.get "c"]', '[[1, 2], [0.5], [x, Nothing, {"d":1}]]'),
    (LINE, 'JS_Object.from_pairs [["a", [1, [x.trim]]]]', '{"a":[1,["Word, <b>"]]}'),
    (
        "Point.Value 1 'a'",
        "(m-> [m.fields, m.constructor.name, m.constructor.fields]) (Meta.meta x)",
        "[[1, a], Value, [x, y]]",
    ),
]
TIERS = {"base": {"base_threshold": 1, "top_tier": False}, "top": {"jit_threshold": 20, "base_threshold": 1}}
LIBRARY = ("builtins/text", "builtins/json", "builtins/meta", "builtins/time", "builtins/numeric", "values/text")


@pytest.mark.parametrize("tier", TIERS)
@pytest.mark.parametrize(("given", "expression", "expected"), CASES, ids=range(len(CASES)))
def test_no_python_is_called(tier, given, expression, expected):
    called = []

    def note(frame, event, _):
        if event == "call" and any(part in frame.f_code.co_filename for part in LIBRARY):
            called.append(frame.f_code.co_qualname)

    with interp.Context(**TIERS[tier]) as context:
        context.eval(PROGRAM.format(expression=expression))
        run = context.eval(f"n-> (repeat ({given}) n).to_text")
        assert [run(count) for count in (1, 100, 100, 100)] == [expected] * 4
        sys.setprofile(note)
        try:
            run(1000)
        finally:
            sys.setprofile(None)
    assert len(called) < 200, set(called)  # some set it up and print the result
