import pytest

from interp.syntax import parse


@pytest.mark.parametrize(
    "source, grouped",
    [
        ("\n    x = 1\n    x", "{x = 1; x}"),
        ("\n    x=1\n    f x=2", "{x = 1; (f x=2)}"),
        ("\n    f a=1 -> T = a\n    f", "{f a=1 -> T = a; f}"),
        ("\n    x : T", "{(x : T)}"),
        ("\n    f x : T\n    1", "{((f x) : T); 1}"),
        ("f a <|\n    b\n    c", "((f a) <| {b; c})"),
        ("f x->\n    x", "(f (x -> {x}))"),
        ("f on=x->\n    x", "(f on=(x -> {x}))"),
        ("xs\n    . filter (> 0)\n    . fold 0 (+)", "((xs.filter (> 0)).fold 0 (+))"),
        ("xs\n    . map x->\n        x\n    . sum . abs", "(xs.map (x -> {x})).sum.abs"),
        ("2\n    + 3\n    * 4", "((2 + 3) * 4)"),
        ("2 * 3\n    + 4", "(2 * (3 + 4))"),
        ("f a\n    g b", "(f a {(g b)})"),
        ("f a\n    b\n    g c\n    g d", "(f a b {(g c); (g d)})"),
        ("f\n    a\n    n=1", "(f a n=1)"),
        ("if a then b else\n    c", "(if a b {c})"),
        ("if a then\n    b", "(if a {b})"),
        ("if a then b else f <|\n    c", "(if a b (f <| {c}))"),
        ("if a then b else c\n    . f", "(if a b c).f"),
        ("if a then b else case c of\n    _ -> d", "(if a b (case c of _ => d))"),
        ("case x of\n    ## Doc.\n    n : T -> 1\n    _->\n        2", "(case x of (n : T) => 1; _ => {2})"),
        ("\n    a <|\n            b\n        c\n    d", "{(a <| {b; c}); d}"),
        ("\n    a\n# comment\n\n          # comment\n    b # comment", "{a; b}"),
        ("\n\ta\n    b", "{a; b}"),
        ("\n\u00a0\u2003a\u00a0b\n  c", "{(a b); c}"),
    ],
)
def test_blocks(body, show, source, grouped):
    assert show(body(source)) == grouped


def test_a_value_that_an_argument_block_drops_is_pointed_out():
    (problem,) = parse("main = f\n    1\n    2").problems
    assert (problem.is_error, problem.span) == (False, (2, 5, 2, 5))


CLEAN = "f x =\n    y = x\n\n    y\n"


@pytest.mark.parametrize(
    "source",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN,
        CLEAN.rstrip(),
        CLEAN.encode("utf-8-sig"),
    ],
)
def test_line_ends_and_byte_order_marks_change_nothing(parsed, show, source):
    (method,) = parsed(source).methods
    assert (show(method), method.span) == ("f x = {y = x; y}", (1, 1, 4, 5))


def test_the_first_line_sets_the_top_level(parsed):
    assert len(parsed("    a = 1\n    b = 2\nc = 3").methods) == 3


def test_ide_metadata_is_skipped(parsed):
    assert len(parsed('a = 1\n\n\n\n#### METADATA ####\n[[{"index":1}]]\n{}').methods) == 1
