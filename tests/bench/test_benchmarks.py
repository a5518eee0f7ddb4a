"""`interp bench` and the suites in bench/, at tiny sizes. No test depends on a timing."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from xml.etree import ElementTree

import pyperf
import pytest

BENCH = Path(__file__).parents[2] / "bench"
SIZES = tomllib.loads((BENCH / "workloads" / "sizes.toml").read_text(encoding="utf-8"))
BRIEFLY = ("--processes", "1", "--values", "2", "--loops", "1")
SUMMING = "setup = 20\nrun n = 0.up_to n . fold 0 (+)"


def script(path, *words, env=None):
    command = [sys.executable, path, *map(str, words)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600, env=env)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def drawn(path, shape):
    return ElementTree.parse(path).findall(f"{{http://www.w3.org/2000/svg}}{shape}")


def test_workers_get_the_engine_options_and_record_them(command, write_enso, tmp_path):
    flags = ("--inlining", "ce", "--no-splitting", "-o", "out.json")
    outcome = command("bench", write_enso(SUMMING), *flags, *BRIEFLY, env={"INTERP_OPTIONS": "--inline-depth 3"})
    assert outcome.status == 0, outcome.err
    result = pyperf.Benchmark.load(str(tmp_path / "out.json"))
    metadata = result.get_metadata()
    assert (result.get_name(), result.get_nvalue()) == ("Main", 2)
    assert [metadata[f"interp_{name}"] for name in ("inlining", "splitting", "inline_depth")] == [
        "conservative",
        "False",
        "3",
    ]


def test_comparing_policies_times_four_cells(command, write_enso, tmp_path):
    outcome = command("bench", write_enso(SUMMING), "--compare-policies", "--no-jit", "-o", "out.json", *BRIEFLY)
    assert outcome.status == 0, outcome.err
    suite = [result.get_metadata() for result in pyperf.BenchmarkSuite.load(str(tmp_path / "out.json"))]
    assert [(metadata["interp_inlining"], metadata["interp_clone_builtins"]) for metadata in suite] == [
        (policy, cloning) for policy in ("aggressive", "conservative") for cloning in ("True", "False")
    ]
    assert "[4/4]" in outcome.out
    assert min(float(line.split()[-1].removesuffix("x")) for line in outcome.lines[-4:]) == 1


def test_comparing_policies_takes_ones_own_too(command, write_enso, tmp_path):
    (tmp_path / "mine.py").write_text("from interp.jit.inlining import Policy\nclass Mine(Policy): pass\n")
    words = "--compare-policies", "--inlining", "mine:Mine", "--no-jit"
    outcome = command("bench", write_enso(SUMMING), *words, *BRIEFLY)
    assert outcome.status == 0, outcome.err
    assert [line.split("  ")[0] for line in outcome.lines[-2:]] == ["Mine", "Mine, no cloning"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("run n = n", "has no `setup`"),
        ("setup = 1\nrun = 1", "`run` must be callable with one argument"),
        ("setup size = size\nrun n = n", "`setup` must be callable with no argument"),
        ("setup = nope\nrun n = n", "`nope` could not be found"),
        ("setup = 1\nrun _ = Panic.throw 'broken'", "broken"),
        ("setup = 1\nrun _ = Error.throw 'refused'", "refused"),
        ("from Standard.Test import all\nmain = 1", "gives no `Bench`"),
        ("from Standard.Test import all\ncollect_benches = Bench.build (_-> 0)", "holds no benchmark"),
    ],
)
def test_a_file_that_cannot_be_timed_is_explained(command, write_enso, source, message):
    outcome = command("bench", write_enso(source), *BRIEFLY)
    assert outcome.status == 1
    assert message in outcome.err


def test_each_benchmark_of_a_bench_is_timed(command, write_enso, tmp_path):
    source = """
        from Standard.Test import Bench
        main =
            numbers = 0.up_to 20 . to_vector
            benches = Bench.build builder-> builder.group "Sums" Bench.options group->
                group.specify "fold" (numbers.fold 0 (+))
                group.specify "fold" (IO.print_err "second")
            benches.run_main
    """
    outcome = command("bench", write_enso(source), "--no-jit", "-o", "out.json", *BRIEFLY)
    assert outcome.status == 0, outcome.err
    assert pyperf.BenchmarkSuite.load(str(tmp_path / "out.json")).get_benchmark_names() == ["Sums.fold", "Sums.fold #2"]
    assert outcome.err.count("second") == 4, "once to settle, once as pyperf's warm-up, and once for each value"


@pytest.mark.parametrize("words", [("--depths", "0"), ("--styles", "loop"), ("--plot", "nowhere/plot.svg")])
def test_a_wrong_selection_from_the_cascade_suite_is_refused(command, words):
    outcome = command("bench", "--cascade", *words)
    assert outcome.status == 2 and f"argument {words[0]}" in outcome.err


def test_the_cascade_suite_checks_every_style_and_plots(command, tmp_path):
    results, plot = tmp_path / "out.json", tmp_path / "plot.svg"
    selection = ("--quick", "--depths", "2,6", "--records", 40, "--no-jit")
    done = command("bench", "--cascade", *selection, *BRIEFLY, "-o", results, "--plot", plot)
    assert done.status == 0, done.err
    assert re.search(r"\| pipe_left, depth 6, random \| [\d.,]+ ±\d+% \([\d.]+×\)", done.out)
    names = pyperf.BenchmarkSuite.load(str(results)).get_benchmark_names()
    styles = {"if", "case", "pipe_left", "pipe_right", "compose_right", "compose_left"}
    assert {name.split()[0] for name in names} == styles
    assert len(drawn(plot, "polyline")) == 5 + bool(shutil.which("gcc"))
    assert script("-mpyperf", "compare_to", results, results).returncode == 0


@pytest.mark.parametrize("workload", SIZES)
def test_a_workload_gives_its_result(workload, run_file):
    smallest = SIZES[workload]["check"]
    outcome = run_file(BENCH / "workloads" / f"{workload}.enso", str(smallest["size"]))
    assert outcome == (0, f"{smallest['result']}\n", "")


@pytest.fixture
def suite(tmp_path):
    """`suite(result)` is a copy of the peer benchmark with one tiny workload, which expects that result."""

    def suite(result):
        copy = Path(shutil.copytree(BENCH, tmp_path / "bench"))
        modes = "".join(f"{mode} = {{ size = 10, result = {result} }}\n" for mode in SIZES["fib"])
        (copy / "workloads" / "sizes.toml").write_text(f"[fib]\n{modes}")
        return copy / "peers.py"

    return suite


def test_the_peer_benchmark_reports_every_mode_and_names_what_it_skipped(suite, tmp_path):
    table, chart, times = tmp_path / "table.md", tmp_path / "chart.svg", tmp_path / "times.json"
    words = ("--modes", "all", "--peers", "cpython,node", "--warm", 0, "--timed", 0, "--runs", 1)
    files = ("--markdown", table, "--chart", chart, "--json", times)
    done = script(suite(55), *words, *files, env={**os.environ, "PATH": str(tmp_path)})
    assert done.returncode == 0, done.stderr
    assert table.read_text(encoding="utf-8") == done.stdout
    assert "Skipped, as not on PATH: node" in done.stdout
    assert done.stdout.count("| geometric mean |") == 5
    assert len(json.loads(times.read_text())["steady"]["fib"]["cpython"]["seconds"]) == 3
    assert {"fib", "cpython"} <= {text.text for text in drawn(chart, "text")}


@pytest.mark.parametrize("mode", ["check", "steady"])
def test_a_wrong_result_fails_the_peer_benchmark(suite, mode):
    done = script(suite(56), "--modes", mode, "--peers", "cpython", "--warm", 0, "--timed", 0, "--no-jit")
    assert done.returncode == 1
    assert "| fib | failed | failed |" in done.stdout
    assert "the result is 55, but 56 is right" in done.stderr


def test_the_library_benchmark_has_a_row_for_every_method():
    done = script(BENCH / "library.py", "Vector.first", "--size", 10)
    assert (done.returncode, done.stderr) == (0, "")
    assert "At 10: 1 rows" in done.stdout


def test_the_library_benchmark_refuses_a_row_whose_sides_differ(tmp_path):
    copy = Path(shutil.copytree(BENCH, tmp_path / "bench"))
    rows = copy / "library.txt"
    rows.write_text(rows.read_text(encoding="utf-8").replace("v[0]", "v[1]"), encoding="utf-8")
    assert "Vector.first: Enso gives" in script(copy / "library.py", "Vector.first", "--size", 10).stderr
