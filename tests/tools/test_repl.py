"""The REPL, with piped input and through a pseudo-terminal."""

import os
import sys
import textwrap

import pexpect
import pytest

from interp.api.interactive import Interactive
from interp.framework.options import Options
from interp.session import Session
from interp.tools.repl.completion import complete
from interp.tools.repl.shell import Shell
from interp.tools.repl.terminal import highlight, is_finished


@pytest.fixture
def piped(command):
    return lambda text, *flags: command("repl", *flags, stdin=textwrap.dedent(text))


@pytest.fixture
def terminal(tmp_path):
    children = []

    def start():
        child = pexpect.spawn(
            sys.executable,
            ["-m", "interp"],
            env={**os.environ, "TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"},
            cwd=str(tmp_path),
            encoding="utf-8",
            timeout=60,
        )
        children.append(child)
        return child

    yield start
    for child in children:
        child.close(force=True)


def enter(child, keys, expected=None):
    child.expect_exact("\x1b[?2004h")  # the line editor has the terminal
    child.send(keys)
    if expected:
        child.expect_exact(expected)


def test_definitions_variables_types_and_imports(piped):
    outcome = piped("""
        x = 20
        x = x + 1
        ## Twice as much.
        double : Integer -> Integer
        double n =
            # a comment

            n * 2
        double x
        type Point
            Value x y
        Point.sum self = self.x + self.y
        point = Point.Value 1 2
        point.sum
        import Standard.Base.Runtime.Ref.Ref
        (Ref.new "text").get
        [1, 2]
            . map double
        pair = "shadows the library"
        pair
        Warning.attach "careful" 1
    """)
    assert outcome == (0, "42\n3\n'text'\n[2, 4]\n'shadows the library'\n1\n  ! careful\n", "")


def test_a_binding_is_evaluated_once(piped):
    assert piped('x = [IO.println "now"]\nx\nx').lines == ["now", "[Nothing]", "[Nothing]"]


def test_failures_keep_the_definitions(piped):
    status, out, err = piped("f x = x + 1\nf x = nope\ny = 1 +* (\nPanic.throw 'boom'\nf 1")
    assert (status, out) == (1, "2\n")
    assert "<input>:1:7: error: The name `nope` could not be found.\n    1 | f x = nope\n" in err
    assert "Execution finished with an error: boom" in err


def test_redefinition_reaches_compiled_callers(piped):
    source = """
        step n = n + 1
        Integer.stepped self = step self
        total n = 0.up_to n . fold 0 (sum-> _-> sum.stepped)
        :time total 5000
        step n = n + 2
        total 5000
    """
    outcome = piped(source, "--jit-threshold", "10", "--verify")
    assert outcome.lines[::2] == ["5000", "10000"]
    assert int(outcome.lines[1].split()[-2]) > 0  # compilations


def test_a_conversion_joins_its_type(piped):
    outcome = piped("""
        type Age
            Value years
        type By_Years
            compare a b = Ordering.compare a.years b.years
            hash a = a.years
        Comparable.from (that : Age) = Comparable.new that By_Years
        Age.Value 3 < Age.Value 4
    """)
    assert outcome == (0, "True\n", "")


def test_commands(piped):
    outcome = piped("x = 1 + 1\nf = y-> y\n:list\n:set inlining ce\n:set jit off\n:set\nf x\n:help\n:quit\n99")
    assert outcome.status == 0
    assert outcome.lines[:2] == ["x = 2", "f = y-> y"]
    assert {"inlining conservative", "jit off", "2"} <= set(outcome.lines) and "99" not in outcome.lines
    assert ":time EXPR" in outcome.out


def test_wrong_commands(piped):
    assert piped(":frob\n:set inlinig off\n:set jit maybe").err.splitlines() == [
        "There is no command :frob. `:help` lists them.",
        "There is no option inlinig. Did you mean `inlining`?",
        "jit: expected True or False, but got 'maybe'",
    ]


@pytest.fixture(scope="module")
def shell():
    shell = Shell(Interactive(Session(Options(jit=False))))
    shell.enter("type Shape\n    Box width\n    widen self = 1\nbox = Shape.Box 1\nshout = _-> IO.println 1")
    yield shell
    shell.close()


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("1 + sho", ["shout"]),
        ("Dictio", ["Dictionary"]),
        ("box.wid", ["widen", "width"]),
        ("Shape.B", ["Box"]),
        ("IO.printl", ["println"]),
        ("1.up_", ["up_to"]),
        ("[1] . map_with", ["map_with_index"]),
        ('"a".to_ca', ["to_case"]),
        ("import Standard.Ba", ["Base"]),
        ("import Standard.Base.Runtime.Re", ["Ref"]),
        ("from Standard.Base.Errors.Common import No_Such_M", ["No_Such_Method"]),
        ("shout.", []),
        ("Nope.", []),
        (":ti", [":time"]),
        (":set inline-d", ["inline-depth"]),
    ],
)
def test_completion(shell, line, expected):
    assert complete(shell, line)[1] == expected


@pytest.mark.parametrize("text", ["f x =", "type T", "case x of", "xs.map x->", "## Doc", "f =\n    1", ":time f <|"])
def test_unfinished_input(text):
    assert not is_finished(text)


@pytest.mark.parametrize("text", ["", "f x = 1", "(+)", '"="', "1 # =", "f =\n    1\n    ", ":set trace deopt"])
def test_finished_input(text):
    assert is_finished(text)


def test_highlighting_keeps_the_text():
    line = "  if Pair then 'a' else 1.5 \"open # comment"
    parts = highlight(line)
    assert "".join(text for _, text in parts) == line
    assert len({style for style, text in parts if text in ("if", "Pair", "'a'", "1.5")}) == 4


def test_terminal_blocks_completion_and_history(terminal):
    child = terminal()
    enter(child, "triple n =\rn * 3\r\r")
    enter(child, "trip\t", "le")
    child.send(" 411\r")
    child.expect_exact("1233\r\n")
    enter(child, "\x04")
    child.expect(pexpect.EOF)
    assert child.wait() == 0

    child = terminal()
    enter(child, "")
    child.expect_exact(">")
    child.send("\x1b[A")
    child.expect_exact("411")


def test_terminal_redefinition_replaces_compiled_code(terminal):
    child = terminal()
    enter(child, "step n = n + 1\r")
    enter(child, "total n = 0.up_to n . fold 0 (sum-> _-> step sum)\r")
    enter(child, ":time total 3000000\r", "3000000\r\n")
    child.expect(r"[1-9]\d* compilation")
    enter(child, "step n = n + 7\r")
    enter(child, "total 3000000\r", "21000000\r\n")


def test_terminal_ctrl_c_keeps_the_definitions(terminal):
    child = terminal()
    enter(child, "kept = 1200\r")
    enter(child, "spin n =\rif n == 20000 then IO.println 'spin'+'ning'\r@Tail_Call spin n+1\r\r")
    enter(child, "spin 0\r", "spinning")
    child.sendintr()
    child.expect_exact("Interrupted.")
    enter(child, "half typed\x03")
    enter(child, "kept + 34\r", "1234\r\n")


def test_terminal_breakpoint_inside_the_repl(terminal):
    child = terminal()
    enter(child, "import Standard.Base.Runtime.Debug\r")
    enter(child, "twice n = Debug.breakpoint.if_nothing n*2\r")
    enter(child, "twice 600\r", "Variables: n.")
    enter(child, "n + 34\r", "634\r\n")
    enter(child, ":continue\r", "1200\r\n")
