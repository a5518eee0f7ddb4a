"""`interp profile`. Each program has one function with most of its work, so that no assertion turns on a timing."""

import json
import platform
import re
import sys

import pytest

from interp.framework.calls import DirectCall, run_machine_code
from interp.framework.engine import Engine
from interp.framework.options import Options
from interp.jit.base.tier import BaseTier
from interp.jit.runtime.shared import Runtime
from interp.jit.tiers.manager import Manager
from interp.jit.tiers.worker import Worker
from interp.pauses import without_collector
from interp.tools.cli import main
from interp.tools.profile import measure, sampler, stacks
from interp.tools.profile.stacks import Activity

sees_instructions = pytest.mark.skipif(
    (sys.platform, platform.machine()) != ("linux", "x86_64"), reason="machine code is seen only at its polls"
)

LEAF = "\n".join(
    [
        "scramble x0 =",
        *(f"    x{at + 1} = (x{at} * {48271 + at} + x0) % {2147483647 - at}" for at in range(14)),
        "    x14",
        "next x = x + 1",
        "main n = 0.up_to n . fold 1 state-> _-> next (scramble state)",
    ]
)


@pytest.fixture(autouse=True)
def _sample_often(monkeypatch):
    monkeypatch.setattr(sampler, "_INTERVAL", 0.002)


def profile_of(path, *words, **options):
    """A collection of all that earlier tests have left could take longer than the program."""
    status, profile = without_collector(measure, Options(**options), str(path), list(map(str, words)))
    assert status == 0
    return profile


def names(stack):
    return [frame.function.name.removeprefix("Main.") for frame in stack]


@pytest.mark.parametrize(
    ("options", "turns", "activity"),
    [
        ({"jit": False}, 20_000, Activity.PYTHON),
        pytest.param({"top_tier": False, "base_threshold": 1}, 400_000, Activity.BASE, marks=sees_instructions),
        pytest.param({"jit_threshold": 100}, 4_000_000, Activity.FULL, marks=sees_instructions),
        pytest.param({"jit_threshold": 100, "inlining": "off"}, 4_000_000, Activity.FULL, marks=sees_instructions),
        pytest.param({}, 20_000_000, Activity.FULL, marks=[sees_instructions, pytest.mark.slow]),
    ],
    ids=["python", "base", "inlined", "called", "worker"],
)
def test_a_function_with_no_loop_and_no_call_is_seen_in_every_tier(write_enso, options, turns, activity):
    profile = profile_of(write_enso(LEAF), turns, **options)
    running = {one: seconds for one, seconds in profile.activities.items() if one is not Activity.COMPILING}
    assert max(running, key=running.get) is activity
    rows = {row.frame.function.name: row for row in profile.functions()}
    assert next(iter(rows)) == "Main.scramble"
    assert sum(row.own for row in rows.values()) == pytest.approx(profile.running_seconds)
    assert rows["Main.main"].total > 0.9 * profile.running_seconds
    assert {tuple(names(stack)) for stack in profile.stacks() if "scramble" in names(stack)} == {("main", "scramble")}
    if activity is not Activity.BASE:
        assert len({row.frame.place.line for row in profile.lines()} & set(range(3, 17))) >= 5


def test_library_time_goes_to_the_line_that_calls_it_and_a_lambda_to_its_function(write_enso):
    path = write_enso("""
        distinct words =
            words.fold [] seen-> word->
                if seen.contains word then seen else seen + [word]
        main = (distinct (Vector.new 500 .to_text)).length
    """)
    profile_of(path, jit=False)  # or the imports on the way to `main` may last until the first sample
    profile = profile_of(path, jit=False)
    assert names(row.frame for row in profile.functions()) == ["distinct", "main"]
    assert profile.lines()[0].frame.source.startswith("if seen.contains word")


@pytest.mark.parametrize(("depth", "outer"), [(300, "outer"), (20_000, "(callers too deep to read)")])
def test_a_deep_stack_is_mostly_read_near_its_top(write_enso, monkeypatch, depth, outer):
    path = write_enso("""
        spin n = 0.up_to n . fold 1 a-> i-> (a * 31 + i) % 1000003
        down d = if d == 0 then spin 300000 else 1 + down d-1
        outer d = 1 + down d
        main d = 1 + outer d
    """)
    counts, activations = [], stacks.StackReader._activations

    def counted(*arguments):
        counts.append(0)
        for activation in activations(*arguments):
            counts[-1] += 1
            yield activation

    monkeypatch.setattr(stacks.StackReader, "_activations", counted)
    monkeypatch.setattr(stacks, "_REST_PER_FAR_READ", 100 if depth < 1000 else 20)
    profile = profile_of(path, depth, jit=False)
    assert names([profile.functions()[0].frame]) == ["spin"]
    assert any(names(stack)[-3:] == [outer, "down", "spin"] for stack in profile.stacks())
    assert sorted(counts)[len(counts) // 2] <= 48 and max(counts) <= 4048


def test_the_functions_that_the_sampler_knows_by_name_exist():
    classes = [DirectCall, Engine, Manager, Worker, BaseTier, Runtime]
    functions = [run_machine_code, *(member for cls in classes for member in vars(cls).values())]
    assert {*stacks._MARKERS, *stacks._POLLS} <= {getattr(function, "__qualname__", "") for function in functions}


def test_the_command_prints_a_table_and_writes_for_speedscope(command, tmp_path):
    (tmp_path / "src").mkdir()
    source = "from Standard.Base import all\n" + LEAF
    (tmp_path / "src/Main.enso").write_text(source)
    (tmp_path / "package.yaml").write_text("name: Walk\n")
    outcome = command("profile", "--no-jit", "-o", "out.json", "--", 40000)
    assert outcome.status == 0 and outcome.err == "Wrote out.json.\n"
    assert re.search(r"Self +Total  Function\n +[\d.]+ m?s +[\d.]+% .+%  Main.scramble +src/Main.enso:2\n", outcome.out)
    assert re.search(r"Self +Total  Line\n.+%  src/Main.enso:\d+ +\S", outcome.out) and "\nPython " in outcome.out

    written = json.loads((tmp_path / "out.json").read_text())
    frames, (sampled,) = written["shared"]["frames"], written["profiles"]
    assert written["$schema"].endswith("file-format-schema.json") and sampled["type"] == "sampled"
    assert len(sampled["samples"]) == len(sampled["weights"])
    assert sum(sampled["weights"]) == pytest.approx(sampled["endValue"])
    assert ["Main.main", "Main.scramble"] in [[frames[at]["name"] for at in stack] for stack in sampled["samples"]]
    assert {"name": "Main.scramble", "file": str(tmp_path / "src/Main.enso"), "line": 2, "col": 1} in frames


def test_a_panic_keeps_its_exit_code_and_gets_a_profile(command):
    source = "from Standard.Base import all\nmain = Panic.throw (0.up_to 30000 . fold 0 (+))"
    outcome = command("profile", "--no-jit", "-", stdin=source)
    assert outcome.status == 1 and "449985000" in outcome.err and "main = Panic.throw" in outcome.out


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ([], 2, "name a file or a project"),
        (["Missing.enso"], 1, "Missing.enso"),
        (["Main.enso", "extra"], 2, "unexpected argument extra"),
        (["Main.enso", "-o", "Main.enso"], 2, "would be overwritten"),
        (["Main.enso", "-o", "."], 2, "is a folder"),
        (["Main.enso", "-o", "nowhere/out.json"], 2, "there is no folder nowhere"),
        (["Main.enso", "--inlining", "fast"], 2, "expected aggressive, conservative, off or"),
    ],
)
def test_mistakes_are_named_and_nothing_runs(write_enso, tmp_path, monkeypatch, capsys, words, status, message):
    write_enso("main = IO.println 'ran'")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit) as stop:
        sys.exit(main(["profile", *words]))
    out, err = capsys.readouterr()
    assert (stop.value.code, out) == (status, "") and message in err
