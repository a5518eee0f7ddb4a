"""The lattice of stamps, and the checks that it lets the compiler drop."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from interp.jit.ir.stamps import MAX, MIN, Lattice, LatticeError


class Leaf:
    pass


class Branch:
    pass


LATTICE = Lattice()
ENDS = st.sampled_from([MIN, MIN + 1, -1, 0, 1, 2, 255, MAX - 1, MAX])
CLASSES = st.frozensets(st.sampled_from([float, str, Leaf, Branch, list, int]), min_size=1)
BOUNDS = st.frozensets(st.sampled_from(["length", "end"]))
RULED_OUT = st.frozensets(st.sampled_from([Leaf, Branch]))
STAMPS = st.recursive(
    st.sampled_from([LATTICE.empty, LATTICE.anything])
    | st.builds(LATTICE.make, CLASSES)
    | st.builds(lambda a, b, below: LATTICE.integer(min(a, b), max(a, b), below), ENDS, ENDS, BOUNDS)
    | st.builds(lambda excluded: LATTICE.make(None, excluded=excluded), RULED_OUT),
    lambda elements: st.builds(LATTICE.array, st.just(list), elements),
    max_leaves=4,
)
law = settings(max_examples=150, deadline=None, derandomize=True)


@law
@given(STAMPS, STAMPS, STAMPS)
@pytest.mark.parametrize("operation", [LATTICE.meet, LATTICE.join], ids=["meet", "join"])
def test_idempotent_commutative_and_associative(operation, a, b, c):
    assert operation(a, a) is a
    assert operation(a, b) is operation(b, a)
    assert operation(operation(a, b), c) is operation(a, operation(b, c))


@law
@given(STAMPS, STAMPS)
def test_absorption_and_extremes(a, b):
    assert LATTICE.meet(a, LATTICE.join(a, b)) is a
    assert LATTICE.join(a, LATTICE.meet(a, b)) is a
    assert LATTICE.meet(a, LATTICE.empty) is a is LATTICE.join(a, LATTICE.anything)
    assert LATTICE.meet(a, LATTICE.anything) is LATTICE.anything


@law
@given(STAMPS, STAMPS)
def test_widening_covers_both(old, new):
    widened = LATTICE.widen(old, new)
    assert LATTICE.meet(widened, old) is widened is LATTICE.meet(widened, new)


@pytest.mark.parametrize("step", [1, -1])
def test_widening_settles_a_counter_in_a_few_passes(step):
    stamp = LATTICE.integer(100, 100)
    for _ in range(3):
        previous, stamp = stamp, LATTICE.widen(stamp, LATTICE.integer(stamp.low + step, stamp.high + step))
    assert stamp is previous


def meets_at_depth(depth, **options):
    lattice = Lattice(verify=True, **options)
    a, b, both = lattice.int, lattice.float, lattice.make(frozenset((int, float)))
    for _ in range(depth):
        a, b, both = (lattice.array(list, stamp) for stamp in (a, b, both))
    assert lattice.meet(a, b) is both
    return lattice.meets


def test_verified_meet_is_linear_in_depth():
    shallow, middle, deep = map(meets_at_depth, (5, 130, 255))
    assert deep - middle == middle - shallow
    assert deep <= 25 * 255


def test_verified_meet_is_exponential_without_the_cache():
    counts = [meets_at_depth(depth, cache_checks=False) for depth in range(3, 8)]
    assert all(deeper >= 2 * count for count, deeper in zip(counts, counts[1:], strict=False))
    assert counts[-1] > 50 * meets_at_depth(7)


def test_cache_lives_for_the_outermost_meet_only():
    lattice = Lattice(verify=True)
    a, b = lattice.array(list, lattice.int), lattice.array(list, lattice.float)
    lattice.meet(a, b)
    once = lattice.meets
    lattice.meet(a, b)
    assert lattice.meets == 2 * once


@pytest.mark.parametrize("depth", [0, 20])
@pytest.mark.parametrize(
    "wrong_range, message",
    [
        (lambda a, b: (a.low, max(a.high, b.high)), "not commutative"),
        (lambda a, b: (min(a.low, b.low), min(a.high, b.high)), "does not cover"),
        (lambda a, b: (MIN, MAX), "not dual"),
    ],
)
def test_verification_catches_a_wrong_meet(wrong_range, message, depth):
    class Wrong(Lattice):
        def _meet(self, a, b):
            return self.integer(*wrong_range(a, b)) if a.classes == b.classes == {int} else super()._meet(a, b)

    lattice = Wrong(verify=True)
    a, b = lattice.integer(0, 5), lattice.integer(3, 9)
    for _ in range(depth):
        a, b = lattice.array(list, a), lattice.array(list, b)
    with pytest.raises(LatticeError, match=message):
        lattice.meet(a, b)


@pytest.mark.parametrize("unit", ["the loop", "the function"])
def test_fold_over_indices_has_no_bounds_check_or_element_guard(settled, unit):
    size = 3000 if unit == "the loop" else 30
    source = f"""
        setup = Vector.new {size} (i-> i)
        sum v = 0.up_to v.length . fold 0 acc-> i-> acc + v.at i
        run v = sum v
    """
    program = settled(source, size * (size - 1) // 2)
    if unit == "the function":
        program.time(1500)
    assert program.unit.name.endswith("<loop>") == (unit == "the loop")
    program.assert_loop_is_bare()
    residual = str(program.unit.residual)
    assert not program.in_loop("has_key", "unbox_int"), residual
    assert {op.exit.reason for op in program.in_loop("guard")} == {"an integer overflow"}, residual
    assert len(program.in_loop("branch")) <= 2, f"one branch ends the loop, and one may end its strip\n{residual}"


def test_range_removes_an_overflow_check(settled):
    source = """
        setup = 3000
        run n = 0.up_to n . fold 0 acc-> i-> acc.bit_xor (i % 1000 * 1000 + 7)
    """
    program = settled(source)
    assert program.in_loop("mul")
    assert not [op for op in program.in_loop("checked") if op.info == "mul"], str(program.unit.residual)


SHAPES = """
    type Shape
        Circle r
        Square s
        Line l
        Dot d

    size shape margin = case shape of
        Shape.Circle r -> 3 * r + margin
        Shape.Square s -> s * s + margin
        Shape.Line l -> l + margin
        Shape.Dot _ -> -1000000

    setup = Vector.new 3000 i-> [Shape.Circle, Shape.Square, Shape.Line].at i%3 2
    run shapes = shapes.fold 0 total-> shape-> total + size shape 1
    with_a_dot shapes = run shapes+[Shape.Dot 0]
"""


def test_only_the_last_arm_of_a_dispatch_has_a_class_guard(settled):
    program = settled(SHAPES, 15000)
    tests = [op.arguments[0] for op in program.in_loop("guard") if op.arguments[0].name == "has_key"]
    assert [len(test.info) for test in tests] == [1], str(program.unit.residual)


def test_a_new_class_does_not_take_the_last_arm(run_enso, tier):
    source = SHAPES + "    main = IO.println [run setup, with_a_dot setup]"
    assert run_enso(source, **tier).lines == ["[15000, -985000]"]
