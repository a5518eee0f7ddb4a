"""The order of a batch's units, and how the program's progress changes it."""

import pytest

from interp.jit.tiers import planning
from interp.jit.tiers.board import Board
from interp.jit.tiers.evidence import Evidence
from interp.jit.tiers.unit import Unit

LONG = "".join(f"    x{at + 1} = x{at} * 3 % 1009\n" for at in range(60))
SOURCE = f"""
short n = n * 2 + n % 3 + n % 5
other n = n * 3 + n % 7 + n % 11
long x0 =
{LONG}    x60
setup = 400
run count = 0.up_to count . fold 0 sum-> i-> sum + short i + other i + long i
"""


@pytest.fixture
def targets(watch):
    program = watch(SOURCE, top_tier=False)
    program.set_up()
    program.time(1)
    return [program.method(name).root.target for name in ("short", "other", "long")]


def plan_for(calls):
    evidence = Evidence()
    evidence.calls, evidence.is_large = calls, True
    return planning.Plan(evidence, True, 0.1)


def order_of(plan):
    order = []
    while (chosen := plan.choose()) is not None:
        plan.settle(chosen[0], [])
        order.append(chosen[0])
    return order


def test_a_cheap_unit_comes_before_a_costly_one_that_saves_a_little_more(targets):
    short, _, long = targets
    assert order_of(plan_for({long: 5000, short: 5000})) == [short, long]
    assert order_of(plan_for({long: 500_000, short: 5000})) == [long, short]


def test_what_the_program_has_run_since_the_fork_changes_the_order(targets):
    short, other, long = targets
    plan, board = plan_for({short: 6000, other: 5000}), Board([None, *targets])
    board.in_base_tier.post(other, 0.01)
    board.in_base_tier.post(long, 10.0)
    plan.update(board)
    assert not plan.is_outdated() and board.in_base_tier.news() == {}
    assert order_of(plan) == [long, other, short]


def test_a_batch_is_outdated_once_the_time_goes_to_what_it_does_not_know(targets):
    short, other, _ = targets
    plan, board = plan_for({short: 5000}), Board([None, short])
    board.in_base_tier.post(other, 0.05)
    plan.update(board)
    assert plan.is_outdated()


def test_a_unit_may_earn_a_better_one_within_its_own_batch(targets):
    short, _, _ = targets
    plan, board = plan_for({short: 5000}), Board([None, short])
    quick = plan.choose()
    assert board.claim(short, quick[1].most_operations) and not board.claim(short, quick[1].most_operations)
    short.unit = Unit(short.engine.tiers, *quick)
    plan.settle(short, [])
    plan.deaf_until.clear()
    assert plan.choose() is None
    board.in_units.post(short, 0.5)
    plan.update(board)
    target, effort = plan.choose()
    assert (
        target is short
        and not effort.is_quick
        and board.claim(short, effort.most_operations)
        and not plan.is_outdated()
    )


def test_a_few_nodes_that_make_a_large_unit_get_quick_ones_first(watch, monkeypatch):
    monkeypatch.setattr(planning, "_KERNEL_OPERATIONS", 100)
    program = watch(SOURCE.replace("short i + other i + long i", "long i + short i"))
    program.set_up()
    program.time(3)
    assert program.compilations and all("quick" in unit.notes for unit in program.compilations)
    assert program.engine.stats["failed_compilations"] == 0


def test_a_discarded_unit_counts_against_the_size_of_a_kernel(watch, monkeypatch):
    monkeypatch.setattr(planning, "_KERNEL_OPERATIONS", 600)
    program = watch(SOURCE.replace(" + long i", "").replace("400", "300000"))
    program.set_up()
    program.time(1)
    evidence, root = program.engine.tiers.evidence, program.method("short").root
    evidence.calls = {root.target: 5000}
    (unit,) = [target.unit for target in evidence.within_reach() if target.unit]
    unit.invalidate("it is told to")
    assert planning.Plan(evidence, True, 0.1).choose()[1].gives_up_at == 600 - unit.size < 600
