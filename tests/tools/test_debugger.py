"""`Debug.breakpoint` and `interp run --debug`."""

import io

import pytest

import interp

PROGRAM = """
    import Standard.Base.Runtime.Debug
    type Account
        private Of balance
        deposit self amount ~note =
            total = self.balance + amount
            if amount % 4 == 3 then Debug.breakpoint
            Account.Of total
    tax = 2
    main = (0.up_to 12 . fold (Account.Of 0) account-> i-> account.deposit i (IO.println "noted")).balance
"""


@pytest.fixture
def typed(monkeypatch):
    return lambda text: monkeypatch.setattr("sys.stdin", io.StringIO(text))


def test_a_breakpoint_sees_the_variables_and_goes_on(run_enso, typed, tier):
    typed("[self.balance, amount, total * tax]\nnote\n:continue\ntotal = 0\n:list\nnope\n")
    outcome = run_enso(PROGRAM, **tier)
    listed = ["self = (Of 21)", "amount = 7", "note = <suspended>", "total = 0"]
    assert (outcome.status, outcome.lines) == (0, ["[3, 3, 12]", "noted", *listed, "66"])
    assert outcome.err.count("Main.enso:7. Variables: self, amount, note, total.") == 2
    assert "The name `nope` could not be found." in outcome.err


def test_a_breakpoint_in_a_project_shares_its_input_with_the_program(command, write_enso):
    write_enso("", "App/package.yaml").write_text("name: App\n")
    write_enso("private secret = 5", "App/src/Util.enso")
    source = "import project.Util\nimport Standard.Base.Runtime.Debug\nmain =\n    Debug.breakpoint\n    IO.readln"
    write_enso(source, "App/src/Main.enso")
    assert command("run", "App", stdin="f n = n + Util.secret\nf 1\n:c\nrest\n")[:2] == (0, "6\nrest\n")


def test_an_embedded_breakpoint_does_nothing():
    with interp.Context(jit=False) as context:
        assert context.eval("import Standard.Base.Runtime.Debug\nDebug.breakpoint.is_nothing") is True


@pytest.mark.parametrize("flags", [["--no-jit"], ["--jit-threshold", "5", "--verify"]])
def test_debug_opens_the_innermost_line_of_a_panic(command, write_enso, flags):
    source = """
        count n = if n == 0 then 0 else @Tail_Call count n-1
        check item = case item of
            Pair.Value left right ->
                sum = left + right + count 3
                if sum < 80 then sum else [sum].map .nope
        main =
            _ = Panic.catch Any (check (Pair.new 100 100)) .payload
            0.up_to 100 . map i-> check (Pair.new i 1)
    """
    path = write_enso(source)
    status, out, err = command("run", "--debug", *flags, path, stdin="[left, right, sum]\n")
    assert (status, out) == (1, "[79, 1, 80]\n")
    assert "Method `nope` of type Integer could not be found." in err
    assert "Main.enso:6. Variables: item, left, right, sum." in err
    assert "Panic at" not in command("run", "--no-jit", path).err
