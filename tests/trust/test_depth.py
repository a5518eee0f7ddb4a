"""Deep recursion and long chains of data."""

import pytest

slow = pytest.mark.slow


def quick(names, *chosen):
    return [pytest.param(name, marks=[] if name in chosen else [slow]) for name in names]


RECURSIONS = {
    "direct": "down n = if n == 0 then 0 else 1 + down n-1",
    "mutual": "down n = if n == 0 then 0 else 1 + other n-1\nother n = if n == 0 then 0 else 1 + down n-1",
    "suspended": "down n = (n == 0).if_then_else 0 <| 1 + down n-1",
    "through a fold": "down n = if n == 0 then 0 else [n].fold 1 (sum-> m-> sum + down m-1)",
    "through a handler": "down n = if n == 0 then 0 else 1 + Panic.catch Text (down n-1) identity",
    "through a lazy field": "type Later\n    Of ~v\ndown n = if n == 0 then 0 else 1 + (Later.Of (down n-1)).v",
    "through a conversion": "type Depth\n    Of n\nDepth.from (that : Integer) = Depth.Of (down that)\n"
    "read (d : Depth) = d.n\ndown n = if n == 0 then 0 else 1 + read n-1",
}


@pytest.mark.parametrize("mode", ["default", "interpreted", "eager", "stressed"])
@pytest.mark.parametrize("shape", quick(RECURSIONS, "direct"))
def test_recursion_100000_deep(watch, shape, mode):
    run = watch(RECURSIONS[shape] + "\nmain = [100000, 50, 100000].map down", mode)
    assert (run.status, run.lines, run.err) == (0, ["[100000, 50, 100000]"], "")
    assert (run.stats["compilations"] + run.stats["stencils_loaded"] > 0) == (mode != "interpreted")


HASTY = """
import sys, interp
from interp.jit.tiers import unit
unit._REPAID = unit._SECONDS_TO_OPTIMISE = 0
with interp.Context(background=False, code_cache=False) as context:
    print(context.load(sys.argv[1]).run(1000000), context.stats["deoptimizations"] < 100)
"""


def test_a_first_descent_earns_no_better_unit_before_it_has_returned(python, write_enso):
    path = write_enso("""
        build n = if n == 0 then List.Nil else List.Cons n (build n-1)
        count list = case list of
            List.Nil -> 0
            List.Cons _ rest -> (count rest) + 1
        run n = count (build n)
    """)
    assert python(HASTY, str(path)).split() == ["1000000", "True"]


def test_first_descents_do_not_deoptimise_on_the_way_back(watch):
    run = watch("""
        build n = if n == 0 then List.Nil else List.Cons n (build n-1)
        count list = case list of
            List.Nil -> 0
            List.Cons _ rest -> (count rest) + 1
        main = count (build 1000000)
    """)
    assert (run.status, run.lines, run.err) == (0, ["1000000"], "") and run.stats["deoptimizations"] < 100


@pytest.mark.parametrize("way_back", ["(down n-1).abs + 1", "(Pair.new 1 (down n-1)).second + 1"])
def test_nor_does_a_descent_whose_way_back_calls_a_method(watch, way_back):
    run = watch(f"down n = if n == 0 then 0 else {way_back}\nmain = down 500000")
    assert (run.status, run.lines, run.err) == (0, ["500000"], "") and run.stats["deoptimizations"] < 100


ALTERNATION = """
import sys
import interp
from interp.jit.tiers.manager import Manager

compile_target = Manager.compile
Manager.compile = lambda self, target: None if "slow" in target.root.name else compile_target(self, target)
context = interp.Context(jit_threshold=5, inlining="off", verify=True)
module = context.load(sys.argv[1])
print(module.fast(200), module.fast(100_000), context.stats["compilations"] > 0)
"""


def test_recursion_that_changes_tier_at_every_call(write_enso, python):
    path = write_enso("""
        fast n = case n of
            0 -> 0
            _ -> 1 + slow n-1
        slow n = 1 + fast n-1
    """)
    assert python(ALTERNATION, path) == "200 100000 True\n"


def test_every_frame_of_a_deep_stack_deoptimises(watch):
    run = watch(
        "down n last = if n == 0 then last else 1 + down n-1 last\nmain = [1, 1, 0.5].map (down 100000)", "eager"
    )
    assert run.lines == ["[100001, 100001, 100000.5]"] and run.stats["deoptimizations"] > 0


@pytest.mark.parametrize("mode", quick(["default", "interpreted", "eager"], "eager"))
@pytest.mark.parametrize("shape", quick(RECURSIONS, "direct"))
def test_endless_recursion_is_a_panic(watch, shape, mode):
    run = watch(
        f"import Standard.Base.Errors.Common.Stack_Overflow\n{RECURSIONS[shape]}\n"
        "main = [down 500, Panic.catch Stack_Overflow (down -1) (_-> 'caught'), down 1000]",
        mode,
    )
    assert (run.status, run.lines, run.err) == (0, ["[500, 'caught', 1000]"], "")
    assert run.seconds < 15 and run.megabytes < 2048


CHAINS = {
    "list": ("List.Nil", "i-> List.Cons i chain"),
    "pairs": ("Nothing", "i-> Pair.new chain i"),
    "vectors": ("[]", "_-> [chain]"),
    "closures": ("identity", "i-> (x-> chain x + i)"),
    "refs": ("Nothing", "_-> Ref.new chain"),
    "text": ("''", "_-> chain + 'piece of a long text '"),
}


@pytest.mark.parametrize(("mode", "cells"), [("default", 10**7), pytest.param("interpreted", 10**6, marks=slow)])
@pytest.mark.parametrize("shape", quick(CHAINS, "list"))
def test_a_long_chain_is_built_and_dropped(watch, shape, mode, cells):
    end, link = CHAINS[shape]
    run = watch(
        f"""
        import Standard.Base.Runtime.Ref.Ref
        build n = (0.up_to n . fold {end} (chain-> {link})).is_nothing
        main = [{cells}, {cells}].each n->
            IO.println (build n)
            IO.println megabytes
        """,
        mode,
    )
    assert (run.status, run.lines[::2], run.err) == (0, ["False", "False"], "")
    assert int(run.lines[3]) < int(run.lines[1]) * 1.2 + 20


@pytest.mark.parametrize(
    ("mode", "cells"),
    [("default", 10**6), pytest.param("interpreted", 10**6, marks=slow)],
)
@pytest.mark.parametrize("shape", quick(["list", "pairs"], "list"))
def test_a_long_chain_is_compared_hashed_and_printed(watch, shape, mode, cells):
    end, link = CHAINS[shape]
    run = watch(
        f"""
        build n = 0.up_to n . fold {end} (chain-> {link})
        main =
            a = build {cells}
            b = build {cells}
            IO.println [a == b, a == build {cells + 1}, Ordering.hash a == Ordering.hash b, a.to_text.length > {cells}]
        """,
        mode,
    )
    assert (run.status, run.lines, run.err) == (0, ["[True, False, True, True]"], "")


@slow
def test_recursion_too_deep_to_interpret_is_compiled_on_the_way_down(watch):
    source = "down n = (n == 0).if_then_else 0 <| identity <| identity <| identity <| 1 + down n-1\nmain = down 100000"
    assert watch(source, "default").lines == ["100000"]
