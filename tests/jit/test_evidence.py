"""What is compiled, and when, as evidence comes in."""

from harness.samples import numbers, over_numbers
from interp.jit.effort import Effort
from interp.jit.evaluator.residualize import residualize

SIZE = 1200


def test_callers_that_a_loop_has_inlined_are_not_compiled_for_a_callee_that_it_has_not(settled):
    source = over_numbers(SIZE, ["acc + down n%9"]) + "down n = if n == 0 then 0 else n % 3 + n % 5 + down n-1\n"
    program = settled(source, inlining="conservative", inline_depth=1)
    names = [unit.name.rpartition(".")[2] for unit in program.compilations]
    assert sorted(names) == ["down", "fold <loop>"]


def test_a_long_function_is_compiled_after_few_calls(watch):
    lines = [f"x{at + 1} = x{at} * 3 % 1009" for at in range(200)]
    source = over_numbers(200, ["x0 = n + acc", *lines, "x200"])
    program = watch(source)
    program.set_up()
    program.time(1)
    assert any(call.name.endswith(".step") for unit in program.compilations for call in unit.calls.walk())


def test_with_a_spare_core_a_unit_that_seldom_fails_runs_on_until_the_next_is_made(settled):
    source = over_numbers(SIZE, ["if n < 0 then acc - n else acc + n"])
    program = settled(source, sum(numbers(SIZE)))
    manager = program.engine.tiers
    target = program.method("step").root.target
    manager.compile(target, Effort(True, 250))
    first, manager.has_spare_core = target.unit, True
    assert [program.invoke(program.module, "step", 1, -5) for _ in range(3)] == [6] * 3
    assert target.unit is first and program.engine.stats["invalidations"] == 0
    manager.start_batch_if_idle()
    deoptimizations = program.engine.stats["deoptimizations"]
    assert target.unit not in (None, first) and program.invoke(program.module, "step", 1, -5) == 6
    assert program.engine.stats["deoptimizations"] == deoptimizations


def test_a_quick_leaf_is_sampled_as_it_returns(settled):
    program = settled("setup = 3\ntwice x = x + x\nrun start = 0.up_to 3000 . fold start sum-> i-> sum + twice i")
    (leaf,) = [call.root.target for call in program.unit.calls.walk() if call.root.name.endswith(".twice")]
    quick, full = (residualize(leaf, Effort(is_quick, 250)).residual.counts() for is_quick in (True, False))
    assert (quick["poll"], full["poll"], full["check_stack"]) == (1, 0, 0)
