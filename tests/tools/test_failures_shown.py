"""What `main` drops, where an error arose, and words that do not fit `main`."""

import re

import pytest

import interp

FAILING_CALLS = [
    "Integer.parse word",
    "[1].at 5",
    "Dictionary.empty.at word",
    "Date.parse word",
    "1.div 0",
    "1 % 0",
    "word < 1",
    "Json.parse word",
    "Data.read word",
    "Error.throw word",
]


def underlined(report):
    """The source text above each row of carets."""
    found = re.findall(r"^ *\d+ \| (.*)\n +\| ( *)(\^~*)$", report, re.MULTILINE)
    return [line[len(margin) :][: len(carets)] for line, margin, carets in found]


def test_an_error_shows_the_users_call(run_enso, tier):
    cases = "".join(f"\n    {index} -> {call}" for index, call in enumerate(FAILING_CALLS))
    lines = "".join(f"\n    attempt {index}" for index in range(len(FAILING_CALLS)))
    source = f"""fail which word = case which of{cases}
attempt which = [Nothing, "x"].fold 0 sum-> word-> if word.is_nothing then sum else sum + fail which word
main ={lines}\n    Nothing"""
    status, out, err = run_enso(source, **tier)
    assert (status, out) == (173, "")
    assert underlined(err) == FAILING_CALLS
    assert "Standard" not in err


@pytest.mark.parametrize(
    ("body", "place"),
    [
        ("['1', 'x'].map word-> Integer.parse word", "Integer.parse word"),
        ("['1', 'x'].map Integer.parse", "['1', 'x'].map Integer.parse"),
        ("[[]].map .first . length", "[[]].map .first"),
        ("0.up_to 40 . fold 0 sum-> i-> sum + (100.div 30-i)", "100.div 30-i"),
        ("Panic.recover Any (Panic.throw 'x')", "Panic.throw 'x'"),
    ],
)
def test_the_result_shows_where_it_arose(run_enso, tier, body, place):
    status, _, err = run_enso(f"main = {body}", **tier)
    assert (status, underlined(err)) == (1, [place])


def test_python_sees_where_an_error_arose():
    with interp.Context(jit=False) as context, pytest.raises(interp.DataflowError) as raised:
        context.eval("parse word = 1 + Integer.parse word\nparse 'x'")
    assert underlined(raised.value.__notes__[0]) == ["Integer.parse word"]


def test_main_goes_on_after_dropping_errors(run_enso, tier):
    source = """
        helper =
            [].first
            1
        main =
            saved = "data".write "no/such/folder/out.txt"
            _ = [].first
            handled = [].first
            IO.println (handled.catch Any _-> helper)
            0.up_to 3 . each i->
                if i > 0 then [].at i
                IO.println i
    """
    status, out, err = run_enso(source, **tier)
    assert (status, out) == (173, "1\n0\n1\n2\n")
    assert re.findall(r"Main.enso:(\d+):\d+: error: `main` drops the error (\w+ \S+)", err) == [
        ("6", "in `saved`,"),
        ("11", "of this"),
    ]
    assert "Main.enso:11:9: 2 errors were dropped here in all." in err


def test_a_bare_name_is_reported_at_its_line(run_enso):
    source = "type T\n    Of x=[].first\nmain =\n    failed = [].first\n    failed\n    T.Of\n    Nothing"
    assert re.findall(r"Main.enso:(\d+):5: error", run_enso(source).err) == ["6", "7"]


def test_dropped_warnings_are_printed_once_each(run_enso, tier):
    source = """
        main =
            first = Warning.attach "careful" 1
            first + 1
            [first, Warning.attach "inner" 2]
            _ = Warning.attach "discarded" 3
            Warning.attach "last" 4
    """
    status, out, err = run_enso(source, **tier)
    assert (status, out) == (0, "4\n")
    assert re.findall(r"^  ! (.*)", err, re.MULTILINE) == ["careful", "inner", "last"]


def test_warnings_that_read_alike_are_counted(run_enso):
    err = run_enso('main = ["a", "b", "a", "a"].map (text-> Warning.attach text 1) . fold 0 (+)').err
    assert sorted(re.findall(r"^  ! (.*)", err, re.MULTILINE)) == ["a (3 times)", "b"]


@pytest.mark.parametrize(("ending", "status"), [("System.exit 0", 173), ("System.exit 3", 3), ("Panic.throw 1", 1)])
def test_another_failure_decides_the_exit_code(run_enso, ending, status):
    outcome = run_enso(f"main =\n    [].first\n    {ending}")
    assert outcome.status == status
    assert "`main` drops the error" in outcome.err


def test_the_command_exits_173(command, write_enso):
    assert command(write_enso("main =\n    [].first\n    7"))[:2] == (173, "7\n")


@pytest.mark.parametrize(
    ("head", "words", "message"),
    [
        ("main name times=2", [], "no value was given for `name`. `main` takes: name [times]"),
        ("main name", ["a", "b"], "unexpected argument b. `main` takes: name"),
        ("main", ["a"], "unexpected argument a. `main` takes no arguments."),
    ],
)
def test_words_that_do_not_fit_run_nothing(run_enso, head, words, message):
    status, out, err = run_enso(f"{head} = IO.println 'ran'", *words)
    assert (status, out, err.splitlines()[-1]) == (2, "", f"interp run: error: {message}")


@pytest.mark.parametrize(
    ("head", "word", "shown"),
    [
        ("main word", "007", "7"),
        ("main (word : Text)", "007", "'007'"),
        ("main (word : Text | Nothing = Nothing)", "-1", "'-1'"),
        ("main : Text -> Any\nmain word", "007", "'007'"),
        ("main (word : Integer | Text)", "007", "7"),
        ("main (word : Integer)", "12345678901", "12345678901"),
    ],
)
def test_a_parameter_says_what_its_word_becomes(run_enso, head, word, shown):
    assert run_enso(f"{head} = word.pretty", word) == (0, shown + "\n", "")


def test_system_arguments_has_the_raw_words(command, write_enso):
    write_enso("", "App/package.yaml").write_text("name: App\n")
    write_enso("words = System.arguments", "App/src/Options.enso")
    write_enso("import project.Options\nmain = Options.words", "App/src/Main.enso")
    assert command("run", "App", "007", "a b", "--debug") == (0, "['007', 'a b', '--debug']\n", "")
