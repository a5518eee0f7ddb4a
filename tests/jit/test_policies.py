"""How policies spend their budgets, and policies of a user's own."""

import re

import pytest

import interp
from examples.policies import Knapsack
from harness.samples import flag_chain, numbers, over_numbers
from interp.jit.inlining import Aggressive, Policy
from interp.tools.bench.cascade_programs import pipe_cascade

SIZE = 1200


def long_function(name, factor):
    return f"{name} n = " + " + ".join(f"(n * {factor + at}) % {7 + at}" for at in range(12)) + "\n"


def long_value(n, factor):
    return sum(n * (factor + at) % (7 + at) for at in range(12))


def calls_by_name(program, inside):
    """Of the first compilation that has this call."""
    trees = [list(unit.calls.walk())[1:] for unit in program.compilations]
    named = [{call.name.rpartition(".")[2]: call for call in calls} for calls in trees]
    return next(calls for calls in named if inside in calls)


@pytest.mark.parametrize("inlining", ["aggressive", "conservative"])
@pytest.mark.parametrize("cold_calls", [1, 8], ids=["within the budget for exploring", "beyond it"])
def test_a_late_hot_call_wins_the_budget_from_early_cold_ones(settled, inlining, cold_calls):
    lines = [f"a{at} = if n % 2 == {at % 2} then cold{at} n else 0" for at in range(cold_calls)]
    source = over_numbers(SIZE, [*lines, "acc + " + "".join(f"a{at} + " for at in range(cold_calls)) + "hot n"])
    source += "".join(long_function(f"cold{at}", 3) for at in range(cold_calls)) + long_function("hot", 5)
    colds = [[n for n in numbers(SIZE) if n % 2 == at % 2] for at in range(cold_calls)]
    expected = sum(long_value(n, 5) for n in numbers(SIZE)) + sum(long_value(n, 3) for some in colds for n in some)
    whole = settled(source, expected, inlining=inlining)
    sizes = calls_by_name(whole, "hot")
    budget = whole.unit.spent - cold_calls * sizes["cold0"].size + sizes["cold0"].size // 2
    calls = calls_by_name(settled(source, expected, inlining=inlining, inline_budget=budget), "hot")
    assert not calls["hot"].refusals
    assert [refusal.limit for refusal in calls["cold0"].refusals] == ["budget"]


def test_sizes_are_measured_with_the_arguments_of_each_call(settled):
    definition = long_function("work", 3) + "maybe flag n = if flag then " + "n * 3 % 7 + " * 12 + "n else n\n"
    program = settled(over_numbers(SIZE, ["acc + maybe False n + maybe True n"]) + definition)
    without, with_work = [call.size for call in program.unit.calls.walk() if call.name.endswith(".maybe")]
    assert without < 6 < with_work


def test_a_call_that_only_hands_a_closure_on_is_taken_with_those_below_it(settled):
    definitions = "outer f n = inner f n\ninner f n = f n\n"
    program = settled(over_numbers(SIZE, ["outer (x-> x + acc) n"]) + definitions, sum(numbers(SIZE)))
    program.assert_loop_is_bare()
    calls = calls_by_name(program, "outer")
    policy = Aggressive(program.session.options)
    cluster = policy._clusters(program.unit.calls)[calls["outer"]]
    assert calls["outer"].benefit < policy.benefit(calls["outer"]), "alone, it would not remove the closure"
    assert calls["<lambda>"] in cluster.calls


def test_conservative_refuses_a_subtree_that_adds_calls(settled):
    definitions = "fan n = leaf n + leaf n+1 + leaf n+2\nleaf n = n * 3 % 7 + n % 5 + n % 3\n"
    source = over_numbers(SIZE, ["acc + fan n"]) + definitions
    depth = calls_by_name(settled(source, inlining="conservative"), "fan")["fan"].depth
    program = settled(source, inlining="conservative", inline_depth=depth)
    assert any("more calls would be left" in refusal.text for refusal in program.refusals)


def test_the_trace_gives_frequency_size_benefit_and_the_budget_left(settled):
    lines = str(settled(*flag_chain(pipe_cascade(3), 3, SIZE)).unit.calls).splitlines()[1:]
    facts = r" *inlined .*, frequency [\d.e+-]+, size \d+, benefit [\d.e+-]+, budget left \d+"
    assert lines and all(re.fullmatch(facts, line) for line in lines), lines


class AllButOne(Policy):
    seen = []

    def decide(self, tree):
        self.seen += [call.name for call in tree.walk()]
        for call in tree.candidates(self.priority):
            if call.name.endswith(".middle"):
                tree.refuse(call, "not that one")
            else:
                tree.inline(call)


def test_a_policy_sees_the_whole_tree_and_is_obeyed(settled):
    source = over_numbers(SIZE, ["acc + middle n"]) + "middle n = bottom n\nbottom n = n + 1\n"
    program = settled(source, sum(numbers(SIZE)) + SIZE, inlining=AllButOne)
    assert any(name.endswith(".bottom") for name in AllButOne.seen)
    assert [op.info.name.rpartition(".")[2] for op in program.in_loop("call")] == ["middle"]
    assert [refusal.text for refusal in program.refusals] == ["not that one"]


def test_the_example_policy_inlines_the_cascade(settled):
    settled(*flag_chain(pipe_cascade(6), 6, SIZE), inlining=Knapsack).assert_loop_is_bare()


HOT = "0.up_to 3000000 . fold 0 a-> b-> a + b"
FAULTY = """
from interp.jit.inlining import Policy

class Faulty(Policy):
    def {method}(self, *arguments):
        return 1 / 0

class Plain: pass
"""


@pytest.mark.parametrize("method", ["__init__", "limits", "priority", "decide"])
def test_an_exception_in_a_policy_is_reported_with_its_line(command, tmp_path, method):
    (tmp_path / "mine.py").write_text(FAULTY.format(method=method))
    outcome = command("--inlining", "mine:Faulty", "--jit-threshold", "50", "-e", f"Panic.catch Any ({HOT}) _-> 0")
    assert (outcome.status, outcome.out) == (1, "")
    assert re.search(r"policy mine:Faulty has failed:\n.*mine.py\", line 6.*ZeroDivisionError", outcome.err, re.DOTALL)


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"decide": lambda _, tree: tree.inline(tree.root)}, ValueError),
        ({"decide": lambda _, tree: tree.refuse(tree.root, "it is inlined")}, ValueError),
        ({"budget": None}, TypeError),
    ],
)
def test_a_context_raises_what_its_policy_has_and_still_works(members, cause):
    with interp.Context(inlining=type("Faulty", (Policy,), members), base_threshold=1) as context:
        with pytest.raises(interp.PolicyError, match="Faulty") as raised:
            context.eval(HOT)
        assert isinstance(raised.value.__cause__, cause)
        assert context.eval("6 * 7") == 42


def test_a_limit_may_be_given_as_a_text(settled):
    class Wordy(Policy):
        def limits(self, call):
            return ["not that one"] if call.name.endswith(".middle") else []

    source = over_numbers(SIZE, ["acc + middle n"]) + "middle n = n + 1\n"
    program = settled(source, sum(numbers(SIZE)) + SIZE, inlining=Wordy)
    assert [refusal.text for refusal in program.refusals] == ["not that one"]


@pytest.mark.parametrize(
    ("name", "message"),
    [("absent:P", "No module named 'absent'"), ("mine:Nope", "no attribute 'Nope'"), ("mine:Plain", "no subclass of")],
)
def test_a_policy_that_cannot_be_used_is_a_usage_error(command, tmp_path, name, message):
    (tmp_path / "mine.py").write_text(FAULTY.format(method="decide"))
    outcome = command("--inlining", name, "-e", "1")
    assert outcome.status == 2 and message in outcome.err
