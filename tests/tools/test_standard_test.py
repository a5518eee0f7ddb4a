"""`Standard.Test`, `interp test`, and the conformance table."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

HEADER = """
from Standard.Base import all
from Standard.Test import all
import Standard.Test.Spec_Result.Spec_Result
polyglot java import java.lang.Math as Java_Math
"""
MAIN = "main filter=Nothing = Test.build add_specs . run_with_filter filter\n"
MIXED = f"""{HEADER}
add_specs suite =
    suite.group "numbers" group->
        group.specify "adds" <| (1 + 1).should_equal 2
        group.specify "compares (badly)" <|
            [1, 2].should_equal [1, 3]
        group.specify "waits" pending="no reason" <| 1
        group.specify "drops what Java gives" <|
            Panic.recover Any (Java_Math.abs 1)
            1
    suite.group "quiet" group->
        group.specify "passes" <| 1
    suite.group "later" pending="not yet" _-> Panic.throw "built"
"""
PASSING = f'{HEADER}\nadd_specs suite = suite.group "g" (group-> group.specify "s" True.should_be_true)\n'

HOLDING = [
    "1.should_equal 1.0",
    "1.05.should_equal 1 epsilon=0.1",
    '(Decimal.new "0.5").should_equal 0.5',
    "1.should_not_equal 2",
    "Integer.should_equal_type Integer",
    "1.should_be_a Number",
    "(Pair.new 1 2).should_be_a Pair.Value",
    "Ordering.Less.should_be_a Ordering.Less",
    "False.should_be_false",
    '"abc".should_start_with "ab"',
    '"abc".should_end_with "bc"',
    "[1].should_contain 1",
    "[1].should_not_contain 2",
    "[1, 1, 2].should_equal_ignoring_order [2, 1, 1]",
    "[1, 1].should_only_contain_elements_in [1, 2]",
    "1.should_succeed",
    "(Error.throw 1).should_fail_with Integer",
    "([1].map Error.throw).should_fail_with 1",
    "Test.expect_panic Text (Panic.throw 'a')",
    "Problems.expect_only_warning Text (Warning.attach 'w' 1)",
    "Problems.assume_no_problems 1",
    "Problems.test_problem_handling (p-> p.attach_problems_after 1 ['w']) ['w'] (r-> r.should_equal 1)",
]
FAILING = [
    "1.should_equal 2",
    "1.2.should_equal 1 epsilon=0.1",
    "Number.nan.should_equal 1 epsilon=0.1",
    "1.should_equal (Error.throw 1)",
    "(Error.throw 1).should_equal 1",
    '(Decimal.new "0.5").should_equal 0.6',
    "1.should_not_equal 1",
    "Integer.should_equal_type Float",
    "1.should_be_a Text",
    "Ordering.Less.should_be_a Ordering.Equal",
    "(Error.throw 1).should_be_a Integer",
    "False.should_be_true",
    "(Error.throw 1).should_be_false",
    '"abc".should_start_with "b"',
    "[1].should_contain 2",
    "[1].should_not_contain 1",
    "[1, 1, 2].should_equal_ignoring_order [2, 2, 1]",
    "[1, 3].should_only_contain_elements_in [1, 2]",
    "(Error.throw 1).should_succeed",
    "1.should_fail_with Integer",
    "(Error.throw 1).should_fail_with Text",
    "([1].map Error.throw).should_fail_with 1 unwrap_errors=False",
    "Test.expect_panic Text 1",
    "Test.expect_panic Text (Panic.throw 1)",
    "Problems.expect_warning Text 1",
    "Problems.expect_only_warning Text (Warning.attach 1 (Warning.attach 'w' 1))",
    "Problems.assume_no_problems (Warning.attach 'w' 1)",
    "Problems.test_problem_handling (_-> 1) ['w'] (r-> r.should_equal 1)",
]


def timeless(text):
    return re.sub(r"\d+ms", "Tms", text)


@pytest.mark.parametrize(
    ("assertions", "verdict"), [(HOLDING, "held"), (FAILING, "failed")], ids=["holding", "failing"]
)
def test_assertions(run_enso, assertions, verdict):
    judge = "judge ~check = IO.println (Panic.catch Spec_Result (check.if_not_error 'held') (_-> 'failed'))\nmain =\n"
    outcome = run_enso(HEADER + judge + "".join(f"    judge ({line})\n" for line in assertions), jit=False)
    assert outcome.status == 0, outcome.err
    assert dict(zip(assertions, outcome.lines, strict=True)) == dict.fromkeys(assertions, verdict)


def test_report(run_enso, tmp_path):
    status, out, _ = run_enso(MIXED + MAIN)
    assert status == 1
    assert timeless(out).split("\n") == [
        "[FAILED] numbers: [1/2, Tms]",
        "",
        "    - [FAILED] compares (badly) [Tms]",
        f"        Reason: [1, 2] did not equal [1, 3]; first difference at index 1 (at {tmp_path}/Main.enso:10:13-38).",
        "",
        "    - [PENDING] waits",
        "        Reason: no reason",
        "    - [PENDING] drops what Java gives",
        "        Reason: It needs Java, or another host language that is not available.",
        "[PENDING] later",
        "    Reason: not yet",
        "",
        "2 tests succeeded.",
        "1 tests failed.",
        "2 tests skipped.",
        "1 groups skipped.",
        "",
        r"Failed tests: 'compares.\(badly\)'",
        "",
        "",
    ]


def test_filter_and_full_report(run_enso, monkeypatch):
    monkeypatch.setenv("REPORT_ALL_TESTS", "1")
    status, out, _ = run_enso(MIXED + MAIN, "^adds|quiet")
    assert status == 0
    assert timeless(out).startswith(
        "numbers: [1/1, Tms]\n    - adds [Tms]\nquiet: [1/1, Tms]\n    - passes [Tms]\n\n2 "
    )


def test_panics_errors_clues_and_teardown(run_enso):
    specs = """
add_specs suite = suite.group "g" group->
    group.teardown (IO.println "torn down")
    group.specify "a" (Panic.throw "boom")
    group.specify "b" (Error.throw "oops")
    group.specify "c" (Test.with_clue "clue: " (Test.fail "no"))
"""
    out = run_enso(HEADER + specs + MAIN).out
    assert out.startswith("torn down\n")
    assert re.findall("Reason: (.*)", out) == [
        "An unexpected panic was thrown: boom",
        "An unexpected error was returned: oops",
        "clue: no",
    ]


def test_command_runs_each_file_and_adds_up(command, write_enso):
    write_enso(MIXED + MAIN, "specs/Mixed_Spec.enso")
    write_enso(PASSING, "specs/deeper/No_Main_Spec.enso")
    write_enso("main = System.exit 0", "specs/Quits_Spec.enso")
    write_enso("main = nope", "specs/Broken_Spec.enso")
    write_enso("main = nope", "specs/Helper.enso")
    outcome = command("test", "--no-jit", "specs")
    assert outcome.status == 1
    assert outcome.lines[-4:] == [
        "== Total of 4 files: 3 succeeded, 1 failed, 2 skipped, 1 groups skipped.",
        "[FAILED] specs/Broken_Spec.enso: it stopped with exit code 1",
        "[FAILED] specs/Mixed_Spec.enso: 1 failed",
        "[FAILED] specs/Quits_Spec.enso: it ran no suite to its end",
    ]
    assert command("test", "specs/Mixed_Spec.enso", "quiet").status == 0


def test_command_with_nothing_to_run(command):
    assert command("test", ".") == (1, "", "There is no *_Spec.enso under ..\n")


def test_conformance_counts_each_specify_once(write_enso, tmp_path):
    shared = 'add_specs suite = [1, 2].each n-> suite.group "g" group->\n'
    shared += '    group.specify "always" <| n\n    group.specify "once" <| n.should_equal 1\n'
    write_enso(HEADER + shared, "Base_Tests/src/Data/Text/Shared_Spec.enso")
    write_enso(MIXED, "Base_Tests/src/Semantic/Mixed_Spec.enso")
    write_enso(PASSING + "main = nope", "Base_Tests/src/System/Broken_Spec.enso")
    write_enso(PASSING, "Base_Tests/src/Network/Enso_Cloud/Never_Spec.enso")
    (tmp_path / "Base_Tests" / "package.yaml").write_text("name: Base_Tests\n")
    script = Path(__file__).parents[2] / "bench" / "conformance.py"
    done = subprocess.run([sys.executable, script, "--no-jit", tmp_path], capture_output=True, text=True, check=True)
    assert "Never_Spec" not in done.stderr
    assert done.stdout.splitlines()[2:] == [
        "| language | 5 | 2 | 1 | 0 | 2 | 66.6% |",
        "| text | 2 | 1 | 1 | 0 | 0 | 50.0% |",
        "| system | 1 | 0 | 0 | 1 | 0 | 0.0% |",
        "| all | 8 | 3 | 2 | 1 | 2 | 50.0% |",
    ]


def test_bench_runs_each_phase(run_enso):
    main = """
main =
    brief = Bench.phase_conf 1 0
    options = Bench.options.set_warmup brief . set_measure brief
    Bench.build (builder-> builder.group "g" options (group-> group.specify "a" (IO.println "ran"))) . run_main
"""
    lines = [re.sub(r"\S+ ms", "T ms", line) for line in run_enso(HEADER + main).lines]
    assert lines[2:] == ["ran", "g.a Warmup: 1 calls, T ms each", "ran", "g.a Measurement: 1 calls, T ms each"]
