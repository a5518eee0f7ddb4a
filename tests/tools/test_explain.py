"""`interp explain` on the terminal: what it finds, and whether its advice works."""

import argparse
import gc
import random
import re
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from interp.framework.options import Options
from interp.jit.ir.ssa import Residual
from interp.jit.tiers import compiler
from interp.tools.cli import main
from interp.tools.explain.runs import observe
from interp.tools.explain.summary import as_text
from interp.tools.explain.verdict import Verdict
from interp.tools.flags import add_engine_flags, engine_options

CASCADE = Path(__file__).parents[2] / "examples" / "cascade.enso"
CLIFFS = {
    "--inlining conservative": ["depth"],
    "--no-clone-builtins": ["recursion"],
    "--inlining conservative --no-clone-builtins": ["recursion", "depth"],
}


def run_with(flags, path):
    parser = argparse.ArgumentParser()
    add_engine_flags(parser)
    return observe(engine_options(parser, parser.parse_args(flags.split())), str(path), [])


def first_of_the_code(run):
    """In so short a run, the compiler's own time may come before it."""
    return next(finding for finding in run.findings if finding.kind not in ("compiling", "guards"))


def cascade_loops(run):
    units = [unit for unit in run.units if unit.has_loop and any("with_cascade" in call.name for call in unit.calls)]
    assert units
    return units


@pytest.mark.parametrize("flags", CLIFFS)
def test_a_finding_names_the_cliff_and_its_advice_removes_it(flags):
    before = run_with(flags, CASCADE)
    finding = next(finding for finding in before.findings if finding.flags)
    assert "is not inlined" in finding.title
    assert "if_then_else count <|" in before.line_at(finding.place)
    for limit in CLIFFS[flags]:
        assert limit in " ".join(finding.details).lower()
        assert re.search(rf"--inline-{limit} \d+", finding.flags)
    assert all(unit.hot_calls for unit in cascade_loops(before))

    after = run_with(f"{flags} {finding.flags}", CASCADE)
    assert (0, 0) in [(unit.hot_calls, unit.hot_allocations.total()) for unit in cascade_loops(after)]
    assert not any(unit.cutoffs for unit in cascade_loops(after))
    assert not any(finding.flags for finding in after.findings)


def test_each_run_of_a_comparison_is_a_fresh_process_with_the_same_input(write_enso, tmp_path):
    path = write_enso("main log = (IO.readln + '\\n').write log on_existing_file=..Append . if_not_error Nothing")
    (tmp_path / "input").write_text("first\nsecond\n")
    words = [path, tmp_path / "log", "--no-jit", "--versus", "--inlining ce", "--runs", "2"]
    with open(tmp_path / "input") as stdin:
        out = subprocess.check_output([sys.executable, "-m", "interp", "explain", *words], stdin=stdin, text=True)
    assert "Findings with A (--inlining aggressive --no-jit):" in out and re.search(r"A +B\nElapsed", out)
    assert re.search(r"it takes 4 runs to tell.\nA: .+\nB: .+ from .+ to .+, with --inlining conservative\n", out)
    assert (tmp_path / "log").read_text() == "first\n" * 8, "each side is warmed up, observed, and timed twice"


@pytest.mark.parametrize(
    ("source", "message"), [("main = Panic.throw 'planted'", "were not timed"), ("main = nope", "could not be found")]
)
def test_a_comparison_of_a_program_that_fails(command, write_enso, source, message):
    outcome = command("explain", write_enso(source), "--versus", "--no-jit")
    assert outcome.status == 1 and (outcome.out + outcome.err).count(message) == 1


@pytest.mark.parametrize("runs", [4, 5, 9, 40])
def test_equal_sides_seldom_have_a_winner_and_unequal_ones_do(runs):
    chance = random.Random(runs)

    def winners(ratio):
        times = [[chance.lognormvariate(0, 0.15) * (ratio if at % 2 else 1) for _ in range(runs)] for at in range(1000)]
        return Counter(Verdict(pair).winner for pair in zip(times[::2], times[1::2], strict=True))

    assert winners(1)[None] >= 0.94 * 500
    assert winners(2)[0] >= 0.95 * 500 and winners(0.5)[1] >= 0.95 * 500


def test_true_recursion_gets_no_advice(write_enso):
    path = write_enso("""
        even n = if n == 0 then 1 else 1 + odd n-1
        odd n = if n == 0 then 0 else 1 + even n-1
        fib n = if n < 2 then n else fib n-1 + fib n-2
        main = 0.up_to 2000 . fold 0 sum-> i-> sum + even i%50 + fib i%12
    """)
    run = run_with("--inlining conservative --jit-threshold 300", path)
    assert any(refusal.limit == "recursion" for unit in run.units for call in unit.calls for refusal in call.refusals)
    assert not [finding for finding in run.findings if finding.kind == "cutoff"]


PAIRS = "main =\n    0.up_to 5000000 . fold 0 sum-> i-> (i % 3 == 0).if_then_else sum <| sum + i"


@pytest.mark.parametrize(
    ("source", "flags", "kind", "line", "advice"),
    [
        (PAIRS, "--inlining off", "cutoff", 3, "--inlining aggressive"),
        (PAIRS, "--inline-budget 0", "cutoff", 3, "--inline-budget 4000"),
        (PAIRS, "--no-escape-analysis", "allocation", 3, "--no-escape-analysis"),
        ("main =\n    0.up_to 2000000 . each _->\n        System.nano_time", "--jit-threshold 100", "python", 4, ""),
    ],
    ids=["off", "budget", "allocation", "python"],
)
def test_other_findings(write_enso, source, flags, kind, line, advice):
    finding = first_of_the_code(run_with(flags, write_enso(source)))
    assert (finding.kind, finding.place.line, finding.flags) == (kind, line, advice)


def test_each_call_into_python_of_a_function_is_listed(write_enso):
    path = write_enso("""
        step pattern text =
            replaced = pattern.replace text "-"
            replaced.length + (text.words).length
        main =
            pattern = Regex.compile "[aeiou]+"
            0.up_to 300000 . fold 0 sum-> _-> sum + step pattern "a few words, and then some more."
    """)
    finding = first_of_the_code(run_with("--jit-threshold 100", path))
    places = {re.search(r"called (.+), does", detail)[1] for detail in finding.details}
    assert finding.kind == "python" and places == {"here", f"on line {3 + 4 - finding.place.line}"}


def test_findings_go_by_measured_time_and_speak_of_the_users_code(write_enso, capsys, monkeypatch):
    for share in ("_LEAST_SHARE", "_COMPILING_OF_NOTE", "_PYTHON_OF_NOTE"):
        monkeypatch.setattr(f"interp.tools.explain.findings.{share}", 1e-9)
    path = write_enso("""
        stamp n = 0.up_to n . each _-> System.nano_time
        main = stamp 3000000
    """)
    run = run_with("--jit-threshold 100 --no-code-cache --trace compilation", path)
    seconds = [finding.seconds for finding in run.findings]
    assert seconds == sorted(seconds, reverse=True) and max(seconds) <= run.profile.seconds
    assert {"compiling", "python"} <= {finding.kind for finding in run.findings}
    text = as_text([run], None)
    assert re.search(r"Function\n.+%  Main.stamp +\S+Main.enso:2\n(.*\n)+Findings with", text)
    assert text.count("% of the run") == len(seconds) and "`Main.stamp` calls into Python" in text
    assert "with a full unit" in text and not re.search(r"Loops|<loop>|`_", text)
    assert re.search(r"Main.stamp > Range.each <loop> at \S+Main.enso:2:", capsys.readouterr().err)


def test_failed_guards_are_a_finding(write_enso):
    path = write_enso("""
        down n last = if n == 0 then last else 1 + down n-1 last
        main =
            0.up_to 100 . each _-> down 3 0
            down 30000 0.5
    """)
    (finding,) = [finding for finding in run_with("--jit-threshold 50", path).findings if finding.kind == "guards"]
    assert re.fullmatch(r"`Main.down` fails a guard \d+,\d+ times", finding.title) and finding.place.line == 2


def test_cached_machine_code_is_no_finding(command):
    command("run", CASCADE)
    assert "compiled poorly" not in command("explain", CASCADE).out


def test_failed_compilation_is_a_finding(write_enso, monkeypatch):
    def fail(*_):
        raise ValueError("planted")

    monkeypatch.setattr(compiler, "Backend", fail)
    run = run_with("--jit-threshold 5", write_enso("next n = n + 1\nmain = 0.up_to 20 . map next"))
    assert any("stays interpreted" in finding.title and "planted" in finding.details[0] for finding in run.findings)


def test_a_report_keeps_no_residual_ir_alive(write_enso):
    def residuals():
        gc.collect()
        return sum(type(one) is Residual for one in gc.get_objects())

    before = residuals()
    run = observe(Options(inlining="off"), str(write_enso(PAIRS)), [])
    assert run.units and residuals() <= before


def test_arguments_reach_main_and_a_panic_still_gets_its_report(write_enso, tmp_path, capsys):
    path, page = write_enso("main a b = Panic.throw [a, b]"), tmp_path / "report.html"
    assert main(["explain", str(path), "7", "-o", str(page), "--", "--verify"]) == 1
    assert re.search(r"7, .?--verify", capsys.readouterr().err)
    assert "exit code 1" in page.read_text(encoding="utf-8")


def test_ctrl_c_still_gets_its_report(write_enso):
    path = write_enso("main =\n    IO.print_err 'started'\n    0.up_to 10^15 . fold 0 (a-> b-> (a + b) % 7)")
    command = [sys.executable, "-m", "interp", "explain", path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr.readline() == "started\n"
            process.send_signal(signal.SIGINT)
            assert "Findings with --inlining aggressive" in process.communicate(timeout=60)[0]
        finally:
            process.kill()
    assert process.returncode == 130


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["Missing.enso", "-o", "report.html"], 1, "Missing.enso"),
        (["Main.enso", "-o", "Main.enso"], 2, "would be overwritten"),
        (["Main.enso", "-o", "nowhere/report.html"], 2, "there is no folder nowhere"),
        (["Main.enso", "--versus", "--inlining fast"], 2, "expected aggressive, conservative, off or"),
        (["-", "--versus", "--no-jit"], 2, "needs a file"),
        (["Main.enso", "--versus", "", "--runs", "0"], 2, "a whole number from 1 up"),
        (["Main.enso", "--runs", "3"], 2, "counts the runs of --versus"),
    ],
)
def test_mistakes_are_named_before_anything_runs(write_enso, tmp_path, monkeypatch, capsys, words, status, message):
    write_enso("main = IO.println 'ran'")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit) as stop:
        sys.exit(main(["explain", *words]))
    out, err = capsys.readouterr()
    assert (stop.value.code, out) == (status, "") and message in err
    assert [path.name for path in tmp_path.iterdir()] == ["Main.enso"]
