"""Surprises that come late in hot code give what the interpreter gives."""

import json
import re

import pytest

LATE = """
    import Standard.Base.Runtime.Ref.Ref

    type Money
        Value cents
        + self that = Money.Value self.cents+that

    main =
        before = Ref.new 0
        after = Ref.new 0
        result = Panic.catch Any handler=.payload <| 0.up_to 2600 . fold 0 acc-> i->
            before.put before.get+1
            if i % 500 == 0 then IO.println i
            next = {}
            after.put after.get+1
            next
        IO.println [result, before.get, after.get]
"""
SURPRISES = {
    "overflow": ("acc + 3689348814741911", "[9592306918328968600, 2600, 2600]"),
    "float": ("acc + (if i == 2500 then 0.5 else 1)", "[2599.5, 2600, 2600]"),
    "atom": ("if i == 2500 then Money.Value acc else acc + 1", "[(Money.Value 2599), 2600, 2600]"),
    "panic": ("if i == 2500 then Panic.throw acc else acc + 1", "[2500, 2501, 2500]"),
    "type error": ("acc + (if i == 2500 then 'one' else 1)", ", 2501, 2500]"),
    "dataflow error": ("(acc + 1.div (2500 - i)).catch Any (_-> -7)", "[-8, 2600, 2600]"),
}


@pytest.mark.parametrize("name", SURPRISES)
@pytest.mark.parametrize("inlining", ["aggressive", "off"])
def test_late_surprise(run_enso, name, inlining):
    expression, last = SURPRISES[name]
    compiled = run_enso(LATE.format(expression), jit_threshold=100, verify=True, inlining=inlining, trace="deopt")
    assert compiled[:2] == run_enso(LATE.format(expression), jit=False)[:2]
    assert compiled.lines[:-1] == ["0", "500", "1000", "1500", "2000", "2500"]
    assert compiled.lines[-1].endswith(last)
    assert "[deopt]" in compiled.err


LONG_LOOPS = {
    "fold": "main = 0.up_to 2000000 . fold 0 acc-> i-> if i >= {} then acc + 2 else acc + 1",
    "tail call": """
        main =
            go i acc = if i == 2000000 then acc else @Tail_Call go i+1 (if i >= {} then acc + 2 else acc + 1)
            go 0 0
    """,
}


@pytest.mark.parametrize("name", LONG_LOOPS)
def test_long_loop_in_main_is_compiled_and_a_late_change_costs_one_recompilation(run_enso, tmp_path, name):
    def compilations(change_at):
        outcome = run_enso(LONG_LOOPS[name].format(change_at), stats=str(tmp_path / "stats.json"), verify=True)
        assert outcome == (0, f"{4000000 - change_at}\n", "")
        return json.loads((tmp_path / "stats.json").read_text())["compilations"]

    assert compilations(2000000) == 1
    assert compilations(1000000) == 2


@pytest.mark.parametrize(
    "run",
    [
        "0.up_to 600 . fold 1 (h-> i-> h * 1099511628211 % input + i) % 1000",
        "0.up_to 600 . fold 0 sum-> i-> sum + ones input+i 0",
        "0.up_to 600 . fold 0 sum-> i-> sum + (half input*i) % 7",
    ],
)
def test_big_integers_that_the_base_tier_has_seen_fail_no_guard(settled, run):
    ones = "ones n count = if n == 0 then count else @Tail_Call ones (n.bit_shift_r 9) count+(n.bit_and 1)"
    program = settled(f"{ones}\nhalf n = n.div 2\nsetup = 2^100 + 277\nrun input = {run}")
    assert program.compilations and program.engine.stats["deoptimizations"] == 0


def test_site_that_keeps_changing_goes_generic(settled):
    types = "".join(f"type T{n}\n    Value\n    size self = {n}\n" for n in range(30))
    values = ", ".join(f"T{n}.Value" for n in range(30))
    source = f"{types}setup = [{values}]\nrun all = all.fold 0 sum-> x-> 0.up_to 300 . fold sum a-> _-> a + x.size"
    program = settled(source, 300 * sum(range(30)))
    assert sum(unit.name.endswith("<loop>") for unit in program.compilations) <= 12, "\n".join(map(str, program.events))


TRACED = """
    inner n = if n == 300 then {} else n
    middle n = (inner <| n) + 1
    outer n = [n].fold 0 (_-> middle)
    main =
        0.up_to 301 . fold 0 (_-> outer)
"""


@pytest.mark.parametrize(
    "event",
    [
        "Panic.throw 'late'",
        "Error.throw 'late'",
        "(IO.println (Runtime.get_stack_trace.map (f-> f.name + f.source_location.to_text))) . if_nothing n",
    ],
    ids=["panic", "error", "asked for"],
)
@pytest.mark.parametrize("warm", [False, True], ids=["first time", "seen before"])
def test_stack_traces_are_the_same_in_every_tier(run_enso, event, warm):
    source = TRACED.format(event)
    if warm:
        source = source.replace("n == 300", "n % 60 == 0").replace(
            "(_-> outer)", "(_-> n-> if n < 300 then (Panic.recover Any (outer n)).is_error else outer n)"
        )
    expected = run_enso(source, jit=False)
    frames = "inner" if event.startswith("Error") else "inner.*middle.*outer.*main"  # an error keeps its origin only
    assert re.search(frames, expected.out + expected.err, re.DOTALL)
    for options in (
        {"jit_threshold": 50},
        {"jit_threshold": 50, "inlining": "off"},
        {"jit_threshold": 50, "stress_deopt": 7},
    ):
        assert run_enso(source, verify=True, **options) == expected, options


def test_guard_does_not_read_a_subject_that_has_been_freed(settled):
    source = """
        setup = 3000
        kind i = case [i+0.5, i+1000, i+1.5, i+2000, i+2.5].at i%5 of
            _ : Number -> 1
            _ -> 0
        run n = 0.up_to n . fold 0 total-> i-> total + kind i
    """
    assert settled(source, 3000).engine.stats["deoptimizations"] == 0


def test_a_generic_site_tells_apart_more_classes_than_any_hash_does(settled):
    count = 150
    constructors = "".join(f"    C{number} x{' y' * (number % 2)}\n" for number in range(count))
    made = ", ".join(f"T.C{number} {'0 ' * (number % 2)}{number}" for number in range(count))
    source = f"type T\n{constructors}\nsetup = [{made}]\n"
    source += "run all = 0.up_to 3000 . fold 0 total-> i-> total + (all.at i%all.length).x"
    program = settled(source, 20 * sum(range(0, count, 2)))
    assert program.in_loop("lookup"), str(program.unit.residual)


def test_a_generic_site_is_first_compiled_with_its_results_unboxed(watch):
    source = "".join(f"type T{number}\n    V\n    size self = {1000 + number}\n\n" for number in range(12))
    source += f"setup = [{', '.join(f'T{number}.V' for number in range(12))}]\n"
    source += "run all = 0.up_to 2400 . fold 0 total-> i-> total + (all.at i%12).size"
    program = watch(source, 200 * sum(range(1000, 1012)))
    program.set_up()
    program.time(1)
    first = next(unit.residual for unit in program.compilations if unit.residual.loop_blocks())
    assert [op.kind for block in first.loop_blocks() for op in block.ops if op.name == "result"] == [int]
