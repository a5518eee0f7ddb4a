"""What each policy leaves of chains of calls, read from the residual IR."""

import re

import pytest

from harness.samples import SCALING, flag_chain, lazy_operator_chain, numbers, over_numbers, sites, time_site
from interp.jit.evaluator.evaluator import Evaluator
from interp.jit.tiers import compiler
from interp.tools.bench.cascade_programs import STYLES, nested_if, pipe_cascade
from interp.tools.measuring import CELLS

SIZE = 1200
CLIFFS = {
    "aggressive, no cloning": {"recursion"},
    "conservative": {"depth"},
    "conservative, no cloning": {"recursion"},
}


@pytest.mark.parametrize("depth", [6, 32])
def test_cascade_leaves_no_call_and_no_allocation(settled, depth):
    program = settled(*flag_chain(pipe_cascade(depth), depth, SIZE))
    program.assert_loop_is_bare()
    assert sum(call.label() == "Function.<| <clone>" for call in program.unit.calls.walk()) == depth


@pytest.mark.parametrize("style", ["pipe_right", "compose_right", "compose_left"])
def test_chain_of_functions_leaves_nothing(settled, style):
    source, _ = flag_chain(STYLES[style](6), 6, SIZE)
    settled(source, SIZE * 6 - SIZE // 4).assert_loop_is_bare()


def test_mixed_chain_leaves_nothing(settled):
    line = "(+ acc) <| (n % 2 == 0).if_then_else 1 <| (x-> x * 2) <| (n % 3 == 0).if_then_else 2 <| (n |> (+ 1))"
    expected = sum(1 if n % 2 == 0 else 4 if n % 3 == 0 else 2 * (n + 1) for n in numbers(SIZE))
    settled(over_numbers(SIZE, [line]), expected).assert_loop_is_bare()


@pytest.mark.parametrize("cell", CLIFFS)
def test_other_cells_keep_a_call_and_name_the_limit(settled, cell):
    program = settled(*flag_chain(pipe_cascade(6), 6, SIZE), **CELLS[cell])
    assert len(program.in_loop("call")) == 1
    assert not program.in_loop("call_python", "call_pure")
    assert {refusal.limit for refusal in program.refusals} == CLIFFS[cell]
    for refusal in program.refusals:
        assert refusal.text in str(program.unit.calls)
        assert refusal.flags == f"--inline-{refusal.limit}"
    (callee,) = [call.root for call in program.unit.calls.walk() if call.refusals]
    program.time(5)
    assert callee.target.compiled is not None, "what is not inlined still runs as machine code"


@pytest.mark.parametrize("cell", CLIFFS)
def test_trace_names_every_limit_and_raising_them_removes_the_call(settled, capsys, cell):
    sample, options = flag_chain(pipe_cascade(6), 6, SIZE), CELLS[cell]
    advice = settled(*sample, trace="inlining", **options).unit.calls.advice
    assert f"to inline what was refused: {advice}" in capsys.readouterr().err
    raised = {f"inline_{limit}": value for limit, value in re.findall(r"--inline-(\w+) (\d+)", advice)}
    assert ("inline_recursion" in raised) == (not options["clone_builtins"])
    assert ("inline_depth" in raised) == (options["inlining"] == "conservative")
    settled(*sample, **options, **raised).assert_loop_is_bare()


@pytest.mark.parametrize("cell", CELLS)
def test_nested_if_has_no_call_in_any_cell(settled, cell):
    settled(*flag_chain(nested_if(6), 6, SIZE), **CELLS[cell]).assert_loop_is_bare()


def test_users_lazy_operator_inlines_32_deep(settled):
    settled(*lazy_operator_chain(32, SIZE)).assert_loop_is_bare()


USER_CONTROL = {
    "when": (
        "when condition otherwise ~action = if condition then action else otherwise",
        lambda level, rest: f"when r.f{level} acc ({rest})",
        "acc + 1",
        "{}",
    ),
    "unless": (
        "unless condition otherwise ~action = if condition then otherwise else action",
        lambda level, rest: f"unless r.f{level}.not acc <| {rest}",
        "acc + 1",
        "{}",
    ),
    "and_then": (
        """
type Option
    Some value
    None

    and_then self next = case self of
        Option.Some value -> next value
        Option.None -> self

    or_else self default = case self of
        Option.Some value -> value
        Option.None -> default

check flag = if flag then Option.Some 1 else Option.None
""",
        lambda level, rest: f"(check r.f{level}).and_then (one{level}-> {rest})",
        "Option.Some acc+one0",
        "({}).or_else acc",
    ),
}


@pytest.mark.parametrize("name", USER_CONTROL)
def test_users_control_flow_inlines_32_deep(settled, name):
    definitions, wrap, body, whole = USER_CONTROL[name]
    for level in reversed(range(32)):
        body = wrap(level, body)
    settled(*flag_chain(whole.format(body), 32, SIZE, f"\n{definitions}\n")).assert_loop_is_bare()


RECURSIONS = {
    "plain": "down n = if n == 0 then 0 else 1 + down n-1",
    "through a lazy function": "later ~x = x\ndown n = if n == 0 then 0 else 1 + later (down n-1)",
    "with one closure": "go f n = if n == 0 then 0 else f (go f n-1)\ndown n = go (+ 1) n",
    "with a growing closure": "go k n = if n == 0 then k 0 else go (x-> k x+1) n-1\ndown n = go (x-> x) n",
}


@pytest.mark.parametrize("limit", [0, 2])
@pytest.mark.parametrize("name", RECURSIONS)
def test_true_recursion_stops_at_the_limit(settled, name, limit):
    source = over_numbers(SIZE, ["acc + down n%12"]) + RECURSIONS[name]
    program = settled(source, sum(n % 12 for n in numbers(SIZE)), inline_recursion=limit)
    calls = [call for unit in program.compilations for call in unit.calls.walk()]
    assert any(call.refusals for call in calls)
    for call in calls:
        if not call.refusals:
            same = [outer for outer in call.ancestors() if outer.root.original is call.root.original]
            assert sum(outer.closures == call.closures for outer in same) <= limit
            assert len(same) <= limit + 6, "closures that only grow must not excuse recursion for ever"


@pytest.mark.parametrize("inlining", ["aggressive", "off"])
@pytest.mark.parametrize("call", ["add3 acc n 1", "((add3 acc) n) 1", "curried acc n 1"])
def test_curried_and_over_saturated_calls_make_no_closure(settled, call, inlining):
    source = over_numbers(SIZE, [call]) + "add3 a b c = a + b + c\ncurried a = b-> c-> a + b + c\n"
    program = settled(source, sum(numbers(SIZE)) + SIZE, inlining=inlining)
    program.time(3)
    assert [str(unit) for unit in program.compilations if unit.residual.counts()["allocate"]] == []


def test_over_saturated_call_of_a_computed_function_makes_no_closure(settled):
    definitions = "pick n = if n % 2 == 0 then (a-> b-> a + b) else (a-> b-> a - b + n)\n"
    expected = sum(1 if n % 2 == 0 else n - 1 for n in numbers(SIZE))
    settled(over_numbers(SIZE, ["pick n acc 1"]) + definitions, expected).assert_loop_is_bare()


@pytest.mark.parametrize("method", ["fold", "map"])
def test_each_of_20_sites_gets_the_loop_that_one_site_gets(watch, method):
    def loops(number):
        source, results = sites(method, number, 2500)
        program, found = watch(source), []
        program.set_up()
        for site in [*range(number)] * 2:
            time_site(program, site, results[site])
        for site in range(number):
            units = [unit for unit in program.compilations if f".site{site}.<" in str(unit.calls)]
            found.append(units[-1].residual.counts(in_loops=True))
        return found

    (alone,) = loops(1)
    assert loops(20) == [alone] * 20


@pytest.mark.parametrize(
    "name, small, large", [("chain depth", 8, 32), ("nested loops", 2, 8), ("merges in a row", 12, 50)]
)
def test_code_size_and_work_grow_linearly(settled, monkeypatch, name, small, large):
    invoke, residualize, work = Evaluator.invoke, compiler.residualize, [0]

    def counting_invoke(*arguments):
        work[-1] += type(arguments[0]) is Evaluator  # not for a stencil
        return invoke(*arguments)

    monkeypatch.setattr(Evaluator, "invoke", counting_invoke)
    monkeypatch.setattr(compiler, "residualize", lambda *given, **named: work.append(0) or residualize(*given, **named))

    def measure(step):
        program = settled(*SCALING[name][0](step, SIZE))
        assert not program.allocations
        sizes = [unit.residual.counts().total() for unit in program.compilations]
        largest = sizes.index(max(sizes))
        assert program.compilations[largest].residual.counts()["allocate"] <= 1
        return sizes[largest] / step, work[largest - len(sizes)] / step

    (small_size, small_work), (large_size, large_work) = measure(small), measure(large)
    assert large_size <= 1.5 * small_size
    assert large_work <= 2 * small_work


def test_what_is_over_the_budget_is_still_compiled_and_the_trace_says_so(settled):
    program = settled(*lazy_operator_chain(16, SIZE), inline_budget=150)
    (refusal,) = program.refusals
    assert refusal.flags == "--inline-budget"
    assert re.search(f"refused .* at .*: {refusal.text}", str(program.unit.calls))
    assert not program.engine.stats["failed_compilations"]


def test_unit_too_large_to_optimise_is_still_compiled_and_the_trace_says_so(settled, monkeypatch):
    monkeypatch.setattr("interp.jit.tiers.compiler._LARGEST_OPTIMISED", 50)
    program = settled(*lazy_operator_chain(16, SIZE))
    program.assert_loop_is_bare()
    assert "too large to optimise" in str(program.unit)


@pytest.mark.parametrize("stress", [None, 5])
@pytest.mark.parametrize(
    "body, expected, is_peeled",
    [
        ("if n < 2 then n else down ticks n-1 + down ticks n-2", 610, True),
        ("if n < 2 then n else (ticks.modify (+1)) * 0 + down ticks n-1 + down ticks n-2", 610 + 986, True),
        ("if n < 2 then (ticks.modify (+1)) * 0 else down ticks n-1 + down ticks n-2", 987, False),
        ("if n < -900 then 0 else 1 + down ticks n-1", 916, False),
    ],
)
def test_base_cases_of_a_refused_call_are_inlined(watch, body, expected, is_peeled, stress):
    source = f"""
        import Standard.Base.Runtime.Ref.Ref
        setup = Ref.new 0
        down ticks n = {body}
        run ticks =
            ticks.put 0
            down ticks 15 + ticks.get
    """
    program = watch(source, expected, stress_deopt=stress)
    program.set_up()
    program.time(3)
    assert any(call.is_peeled for call in program.compilations[0].calls.walk()) == is_peeled


def test_printing_an_atom_adds_only_a_call_for_each_layout(settled):
    source = """
        type Tree
            Leaf value
            Node left right

        setup = [Tree.Node (Tree.Leaf "a") (Tree.Leaf 0.5), Tree.Node 1 (Tree.Node True "b")]
        run trees = 0.up_to 3000 . fold 0 total-> i-> total + (if i % 500 < 2 then (trees.at i%2).to_text.length else 1)
    """
    program = settled(source, 2988 + 6 * (28 + 24))
    assert [op.info.name for op in program.in_loop("call")] == ["to_text"] * 2, str(program.unit.residual)
    assert not program.in_loop("join_texts")
