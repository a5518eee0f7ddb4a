import pytest

from interp.syntax import parse


def errors(source):
    return [(problem.message, problem.span[:2]) for problem in parse(source).problems if problem.is_error]


@pytest.mark.parametrize(
    "source, words, place",
    [
        ("x = 1e3", "Invalid number `1e3`", (1, 5)),
        ("x = 10_000", "Invalid number `10_000`", (1, 5)),
        ("x = 'abc", "Unclosed text literal.", (1, 5)),
        (r"x = '\q'", r"Invalid escape sequence `\q`", (1, 5)),
        (r"x = '\u{110000}'", "Invalid escape sequence", (1, 5)),
        ("x = 'a`b`'", "splices are not supported", (1, 5)),
        ("x = {1, 2}", "no tuples", (1, 5)),
        ("x = \0", "Unrecognized token.", (1, 5)),
        ("x = ()", "Parentheses can't be empty.", (1, 5)),
        ("x = (1 +\n    2)", "Unclosed parenthesis", (1, 5)),
        ("x = [1, (2]", "Unclosed parenthesis", (1, 9)),
        ("x = 1)", "Unmatched delimiter.", (1, 6)),
        ("x = [1, 2,]", "Unexpected expression.", (1, 11)),
        ("x = (1, 2)", "comma", (1, 7)),
        ("x = f(1)", "space before it", (1, 6)),
        ("x = f[0]", "space before it", (1, 6)),
        ("x = 1.", "name must follow the dot", (1, 6)),
        ("x = a + * b", "Two operators", (1, 9)),
        ("x = a = b", "Unexpected expression.", (1, 7)),
        ("x =", "incomplete", (1, 3)),
        ("x = y ->", "`->` needs something after it", (1, 7)),
        ("x = if a", "no `then`", (1, 5)),
        ("x = case a", "no `of`", (1, 5)),
        ("x = case a of", "Expected a branch", (1, 12)),
        ("x = case a of\n    b", "Expected `->`", (2, 5)),
        ("x = a\n    . f\n    g", "must start with an operator", (3, 5)),
        ("x = f a\n    y = 1", "`<|`", (2, 7)),
        ("x = ..foo", "upper-case", (1, 5)),
        ("x = SKIP f 1", "`SKIP` is not supported.", (1, 5)),
        ("f 1 = 2", "name of a parameter", (1, 3)),
        ("f[x] = 2", "space before it", (1, 2)),
        ("x : T = 2", "name = value : Type", (1, 3)),
        ("x =\n    Pair a b = p", "use `case`", (2, 5)),
        ("x =\n    T.f = 1", "Methods are defined in", (2, 7)),
        ("x =\n    import A.B", "top level", (2, 5)),
        ("f 1", "only imports, types and methods", (1, 1)),
        ("f : T\ng = 1", "Unexpected type signature.", (1, 1)),
        ("f : T", "Unexpected type signature.", (1, 1)),
        ("@a b\ntype T", "Unexpected annotation.", (1, 1)),
        ("@Builtin_Type\nf = 1", "Unexpected annotation.", (1, 1)),
        ("type T\n    type U", "Unexpected declaration in the body of a type.", (2, 5)),
        ("type T\n    1 + 2", "Unexpected declaration in the body of a type.", (2, 5)),
        ("type T\n    T.from (that : U) = 1", "Unexpected declaration in the body of a type.", (2, 5)),
        ("private\n    f = 1", "only imports, types and methods", (2, 5)),
        ("f = 1\nprivate", "must come first", (2, 1)),
        ("from A.B export all", "no `all` or `hiding`", (1, 17)),
        ("export A.B hiding C", "no `all` or `hiding`", (1, 12)),
        ("import A.B\n    f = 1", "takes no indented block", (2, 5)),
        ("polyglot cobol import A", "only `java`", (1, 10)),
        ('foreign cobol f = "x"', "not a supported foreign language", (1, 9)),
        (b"a = 1\nb = '\xc3\xa9\xff'", "not valid UTF-8 (byte 0xFF)", (2, 7)),
    ],
)
def test_one_mistake_gives_one_error(source, words, place):
    ((message, found_at),) = errors(source)
    assert words in message
    assert found_at == place


def test_parsing_goes_on_after_an_error(show):
    source = """
f : T
f x = (x
type T
    A (
    B
    g self = self.
h =
    a = [1,
    b = case a of
        1 ->
        _ -> 2
    b
"""
    assert [line for _, (line, _) in errors(source)] == [3, 5, 7, 9, 11]
    module = parse(source)
    assert list(map(show, module.methods)) == [
        "f = <invalid>",
        "h = {a = <invalid>; b = (case a of <invalid> => <invalid>; _ => 2); b}",
    ]
    assert list(map(show, module.types[0].constructors + module.types[0].methods)) == ["B", "g self = <invalid>"]
