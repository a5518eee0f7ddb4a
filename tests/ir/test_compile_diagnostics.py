import io

import pytest

from interp.ir.diagnostics import ERROR, WARNING, Diagnostic, format_abort, format_diagnostic, wants_colour


def only(compiled, source):
    """The one diagnostic, as its severity, its message and the text that it points at."""
    (diagnostic,) = compiled(source)[1]
    line, first, _, last = diagnostic.span
    return diagnostic.severity, diagnostic.message, source.split("\n")[line - 1][first - 1 : last]


@pytest.mark.parametrize(
    "source, words, culprit",
    [
        ("m = nope", "The name `nope` could not be found.", "nope"),
        ("m count = count + cuont", "could not be found. Did you mean `count`?", "cuont"),
        ("m = Intger.parse", "Did you mean `Integer`?", "Intger"),
        ("m = IO.println 1", "from Standard.Base import all", "IO"),
        ("type T\n    A\n    m = A", "Did you mean `T.A`?", "A"),
        ("m =\n    if 1 then\n        2\n    else\n        3", "on the same line", "else"),
        ("m =\n    f <|\n        _ = 1\n    x", "The name `x` could not be found.", "x"),
        ("m = twice", "ambiguous. Possible candidates are:\n    the method ns.Lib.Core.twice\n", "twice"),
        ("m = self", "Self argument cannot be used in static methods.", "self"),
        ("m = Self", "not applicable outside of a type", "Self"),
        ("Text.m a self = a", "`self` must be the first", "self"),
        ("m a =\n    a = a", "Variable a is being redefined.", "a"),
        ("m a a=a = a", "Redefining arguments is not supported: a is defined multiple times.", "a"),
        ("type T\n    A x x", "Redefining arguments is not supported: x", "x"),
        ("m = 1\nm = 2", "Method overloads are not supported: Main.m is defined multiple times in this module.", "m"),
        ("type T\n    m = 1\nT.m self = 2", "Method overloads are not supported: T.m", "m"),
        ("type T\ntype T", "Redefining atoms is not supported: T is defined multiple times in this module.", "T"),
        ("type T\n    A\n    A", "Redefining constructors", "A"),
        ("type T\n    A\n    private B", "Private and public constructors cannot be mixed", "T"),
        ("type T\n    + self = 1", "Operator must have two arguments.", "+"),
        ("List.Nil.m = 1", "Cannot define a method on the constructor `List.Nil`.", "List.Nil"),
        ("m : Txt -> Text\nm = 1", "The name `Txt` could not be found. Did you mean `Text`?", "Txt"),
        ("m = 1 : List Nope", "`Nope` could not be found", "Nope"),
        ("m = 1 : Core", "resolved to a module, but a type is expected", "Core"),
        ("m = 1 : 2", "Expected a type.", "2"),
        ("m = Text | List", "only combines types", "|"),
        ("m = f x -> x", "Before `->` goes one parameter", "f x"),
        ("m = (x : Text) -> x", "Before `->` goes one parameter", "(x : Text)"),
        ("m = [...]", "among the arguments", "..."),
        ("m = @Fast f", "`@Fast` could not be resolved", "@Fast f"),
        ('m = f (@Builtin_Method "k")', "whole body", '@Builtin_Method "k"'),
        ("m = case 1 of List.Cons _ -> 1", "matching on Cons. Expected 2 fields, but provided 1", "List.Cons _"),
        ("m = case 1 of List.Conz _ _ -> 1", "could not be found in `List`. Did you mean `Cons`?", "Conz"),
        ("m = case 1 of Secret.Hidden _ -> 1", "private constructor 'Hidden'", "Secret.Hidden"),
        ("m = case 1 of Core.f -> 1", "is a method", "Core.f"),
        ("m = case 1 of [] -> 1", "Expected a pattern.", "[]"),
        ("m = case 1 of _ : Text | List -> 1", "a single name", "Text | List"),
        ("Text.from = 1", "must be `that` or `_`", "from"),
        ("Text.from (x : List) = x", "must be `that` or `_`", "(x : List)"),
        ("Text.from that = that", "ascribed with one type", "that"),
        ("Text.from (~that : List) = that", "cannot be suspended", "(~that : List)"),
        ("Text.from (_ : List) n = n", "need defaults", "n"),
        ("private Text.from (_ : List) = 1", "cannot be private", "from"),
        ("Text.from (_ : List) = 1\nText.from (_ : List) = 2", "Ambiguous conversion: Text.from List", "from"),
        ("h a = (a\nm b =\n    h b", "Unclosed parenthesis", "("),
        ("m a =\n    b = [a\n    b", "Unclosed bracket", "["),
    ],
)
def test_error(compiled, source, words, culprit):
    severity, message, pointed_at = only(compiled, source)
    assert words in message
    assert (severity, pointed_at) == (ERROR, culprit)


@pytest.mark.parametrize(
    "source, message, culprit",
    [
        ("m =\n    x = 1", "Unused variable x.", "x"),
        ("Text.m self x _ = 1", "Unused function argument x.", "x"),
        ("m = case 1 of x -> 1", "Unused pattern binding x.", "x"),
        ("m = case 1 of\n    _ -> 1\n    2 -> 2", "Unreachable case branches", "2 -> 2"),
        ("m x = x -> x", "The argument 'x' is shadowed by another one with the same name.", "x"),
        ("m = 1+2 * 3", "Spacing is inconsistent with operator precedence", "*"),
    ],
)
def test_warning(compiled, source, message, culprit):
    assert only(compiled, source) == (WARNING, message, culprit)


def test_diagnostics_come_in_source_order(compiled):
    _, diagnostics = compiled("m = nope\ntype T\n    n x = 1\nk = (")
    assert [each.span[0] for each in diagnostics] == [1, 3, 4]
    assert format_abort(diagnostics) == "Aborting due to 2 errors and 1 warnings."


def shown(source, span, **options):
    return format_diagnostic(Diagnostic(ERROR, "Wrong.", span), "Main.enso", source, **options).split("\n")


def test_layout():
    assert shown("\ufeffmain =\r\n    x = nope\r\n", (2, 9, 2, 12)) == [
        "Main.enso:2:9: error: Wrong.",
        "    2 |     x = nope",
        "      |         ^~~~",
    ]


def test_the_caret_lines_up_after_tabs_and_wide_characters():
    assert shown("\t'語e\u0301' 語", (1, 8, 1, 8))[2] == "      | \t      ^~"


def test_several_lines_are_shown_without_a_caret():
    lines = shown("x\n" * 30, (2, 1, 21, 1))
    assert lines[1:3] + lines[-1:] == ["    2 | x", "    3 | x", "      | ... and 10 more lines ..."]


def test_a_long_line_is_cut_around_the_caret():
    _, excerpt, caret = shown("a" * 5000 + "X" + "b" * 5000, (1, 5001, 1, 5001))
    assert len(excerpt) < 250
    assert excerpt[caret.index("^")] == "X"


def test_control_characters_do_not_reach_the_terminal():
    assert shown("\x1b[2J\f", (1, 1, 1, 1))[1] == "    1 |  [2J "


def test_colour(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert wants_colour(Terminal())
    assert not wants_colour(io.StringIO())
    monkeypatch.setenv("NO_COLOR", "")
    assert not wants_colour(Terminal())
    assert "\x1b[1;31merror" in shown("x", (1, 1, 1, 1), colour=True)[0]
