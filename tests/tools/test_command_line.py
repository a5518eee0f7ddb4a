"""The `interp` command as a user meets it: spellings, messages, exit codes and signals."""

import json
import os
import platform
import resource
import signal
import subprocess
import sys

import pytest

INTERP = [sys.executable, "-m", "interp"]
HELLO = 'main = IO.println "Ahoj"'


@pytest.mark.parametrize(
    "words", [["run"], [], ["--run"], ["--no-jit"], ["run", "--inlining", "ce"], ["--no-jit", "--run"]], ids=" ".join
)
def test_spellings_of_run(command, write_enso, words):
    assert command(*words, write_enso(HELLO)) == (0, "Ahoj\n", "")


@pytest.mark.parametrize("words", [["-"], ["run", "-"], []], ids=" ".join)
def test_program_on_standard_input(command, words):
    assert command(*words, stdin="main = 6 * 7") == (0, "42\n", "")


def test_project(command, write_enso, tmp_path):
    write_enso(HELLO, "App/src/Main.enso")
    (tmp_path / "App" / "package.yaml").write_text("name: App\n")
    assert command("App") == (0, "Ahoj\n", "")


def test_arguments_reach_main_even_if_they_look_like_flags(command, write_enso):
    path = write_enso("main a b c d = [a, b, c, d]")
    assert (
        command("--no-jit", path, "-7", "--verify", "2147483648", "-e").out == "[-7, '--verify', '2147483648', '-e']\n"
    )


@pytest.mark.parametrize(
    ("expression", "printed"),
    [("[1, 2].map (* 2)", "[2, 4]\n"), ("-3.abs", "3\n"), ('"a"', "a\n"), ("Nothing", ""), ("x = 2\nx * x", "4\n")],
)
def test_expression(command, expression, printed):
    assert command("-e", expression) == (0, printed, "")


def test_help_and_version(command):
    status, out, _ = command("--help")
    assert status == 0 and "examples:" in out and "--inline-recursion" in out
    version = command("--version").out
    assert platform.python_version() in version and "LLVM " in version


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--frobnicate", "x.enso"], "unrecognized arguments: --frobnicate"),
        (["--inlining", "eager", "x.enso"], "--inlining: expected aggressive, conservative, off or"),
        (["run"], "name a file"),
        (["-e", "1", "2"], "unexpected argument 2"),
        (["chekc", "x.enso"], "Did you mean `check`?"),
        (["test", ".", "("], "not a regular expression"),
    ],
)
def test_wrong_usage(command, words, message):
    status, out, err = command(*words)
    assert (status, out) == (2, "") and message in err


def test_options_from_the_environment(command, write_enso, tmp_path):
    path = write_enso(HELLO)
    assert command(path, env={"INTERP_OPTIONS": "--stats 'my stats.json'"}).status == 0
    assert json.loads((tmp_path / "my stats.json").read_text())["compilations"] == 0
    for bad in "--nope", "--stats 'open":
        status, _, err = command(path, env={"INTERP_OPTIONS": bad})
        assert status == 2 and "INTERP_OPTIONS" in err


def test_statistics_that_cannot_be_written(command, write_enso):
    outcome = command("--stats", "gone/stats.json", write_enso(HELLO))
    assert outcome == (1, "Ahoj\n", "interp: gone/stats.json: No such file or directory\n")


def test_missing_file_and_missing_main(command, run_enso):
    assert command("gone.enso") == (1, "", "There is no file or project at gone.enso.\n")
    assert run_enso("f = 1") == (1, "", "The module Main does not contain a `main` function. It could not be run.\n")


def test_compile_error_stops_the_run(run_enso):
    status, out, err = run_enso('main =\n    IO.println "early"\n    nope')
    assert (status, out) == (1, "")
    assert "Main.enso:4:5: error: The name `nope` could not be found." in err
    assert err.endswith("      |     ^~~~\nAborting due to 1 errors and 0 warnings.\n")


def test_warning_does_not(run_enso):
    status, out, err = run_enso("main =\n    unused = 1\n    2")
    assert (status, out) == (0, "2\n") and "warning: Unused variable unused." in err


def test_uncaught_panic(run_enso, tier, tmp_path):
    status, out, err = run_enso('inner x = Panic.throw x\nmain =\n    inner "boom"\n    1', **tier)
    assert (status, out) == (1, "")
    assert err.startswith("Execution finished with an error: boom\n")
    assert err.endswith(f"        at <enso> Main.main({tmp_path}/Main.enso:4:5-16)\n")


def test_error_as_the_result(run_enso):
    status, out, err = run_enso("main = 1.div 0")
    assert (status, out) == (1, "") and "Cannot divide by zero" in err


def test_exit_code_of_the_program(run_enso):
    assert run_enso("main = Panic.catch Any (System.exit 7) (_-> 0)").status == 7


def test_payload_that_cannot_be_shown(run_enso):
    source = "type T\n    V\n    to_display_text self = Panic.throw self\nmain = Panic.throw T.V"
    assert "T.V, whose `to_display_text` failed too." in run_enso(source).err


@pytest.mark.parametrize(
    ("expression", "meant"),
    [("[1].lenght", "length"), ("1.up_too 3", "up_to"), ("IO.printn 1", "println"), ("(Pair.new 1 2).secnd", "second")],
)
def test_misspelt_method(run_enso, expression, meant):
    assert f"could not be found. Did you mean `{meant}`?\n" in run_enso(f"main = {expression}").err


@pytest.mark.parametrize(
    ("expression", "hint"),
    [
        ("[[1]].map (_.length + 1)", "could not be found. A `_` or a section covers one call or operator only"),
        ("(+1 * 2) 3", "could not be found. A `_` or a section covers one call or operator only"),
        ("[1].fold 0 . length", "could not be found. The function still lacks an argument.\n"),
        ("[1].filter (x-> x)", "could not be found. A condition must be a Boolean.\n"),
        (
            "[0].map [10].at",
            "got 10. If that is the result of a call, add `...` to the call to hold back its defaults.\n",
        ),
        ("[dec 1].compute ..Sum", "on integers and floats, but got 1, of type Decimal.\n"),
        ("[2, 1].sort ordr=..Descending", "got [1, 2]. No parameter was left for the argument named `ordr`.\n"),
        ("[].get 0 <| 1", "could not be found. The call on its left was already complete"),
        ("Location.Start", "could not be found. Its constructors are `Both`, `Left`, `Right`.\n"),
        ("1.abs 2", "expected a function, but got 1.\n"),
    ],
)
def test_common_slips_get_a_hint(run_enso, tier, expression, hint):
    assert hint in run_enso(f"main = {expression}", **tier).err


def test_no_suggestion_from_another_type(run_enso):
    assert "Did you mean" not in run_enso("main = 1.to_uppercase").err


def test_endless_recursion(command, write_enso):
    status, _, err = command(write_enso("f n = 1 + f n\nmain = f 0"))
    assert status == 1 and "Stack overflow" in err and len(err.splitlines()) < 50


@pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS")
def test_out_of_memory(command):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

    outcome = command("--no-jit", "-e", "grow t = @Tail_Call grow [t, t].join\ngrow 'x'", preexec_fn=cap)
    assert outcome == (1, "", "Execution finished with an error: Out of memory.\n")


def test_text_is_utf8_in_any_locale(command, write_enso):
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    path = write_enso('main word = "żółw " + word', "želva.enso")
    assert command(path, "🐢", env=ascii_only) == (0, "żółw 🐢\n", "")
    assert command("-e", '"żółw".length', env=ascii_only).out == "4\n"


def test_bytes_that_are_not_utf8_on_standard_input():
    done = subprocess.run([*INTERP, "-"], input=b'main = "\xff"', capture_output=True)
    assert done.returncode == 1 and b"not valid UTF-8" in done.stderr


@pytest.mark.parametrize(("variables", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_on_a_terminal(variables, coloured):
    import pexpect

    shown = pexpect.spawn(sys.executable, [*INTERP[1:], "-e", "nope"], env={**os.environ, "TERM": "xterm", **variables})
    assert (b"\x1b[" in shown.read()) == coloured


def test_closed_pipe_ends_quietly(write_enso):
    path = write_enso("spin n =\n    IO.println n\n    @Tail_Call spin n+1\nmain = spin 0")
    with subprocess.Popen([*INTERP, path], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"0\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.parametrize("flags", [[], ["--no-jit"]], ids=["default", "no-jit"])
def test_ctrl_c_runs_finalizers(write_enso, flags):
    path = write_enso("""
        import Standard.Base.Runtime.Managed_Resource.Managed_Resource
        spin n =
            if n == 20000 then IO.print_err "spinning"
            @Tail_Call spin n+1
        main =
            resource = Managed_Resource.register "released" IO.println
            Panic.with_finalizer (IO.println "unwound") (Panic.catch Any (spin 0) (_-> IO.println "caught"))
            resource
    """)
    with subprocess.Popen([*INTERP, *flags, path], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            assert process.stderr.readline() == b"spinning\n"
            process.send_signal(signal.SIGINT)
            assert (*process.communicate(timeout=30), process.returncode) == (b"unwound\nreleased\n", b"", 130)
        finally:
            process.kill()


def test_warm_start_imports_nothing_heavy(command, write_enso):
    path = write_enso(HELLO)
    for _ in range(3):  # a file written in the last few milliseconds is not trusted to the cache
        report = command(path, env={"PYTHONPROFILEIMPORTTIME": "1"}).err
    imported = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "interp.session" in imported
    assert not imported & {"argparse", "dataclasses", "interp.api", "interp.syntax", "lark", "llvmlite", "typing"}
