"""Objects stay virtual through merges, and are rebuilt exactly when a guard fails."""

import textwrap

import pytest

from interp.jit.ir.kinds import ALLOCATIONS
from interp.jit.tiers.unit import Unit

PROGRAM = """
from Standard.Base import all
import Standard.Base.Runtime.Ref.Ref

type Shape
    Point x y
    Circle x r
    Empty

type Box
    Of left right

weight shape = case shape of
    Shape.Point x y -> x + 2*y
    Shape.Circle x r -> 3*x + r
    _ -> 7

bit condition = if condition then 1 else 0

setup size=1500 = [size, Shape.Point 5 6, Ref.new 0, Ref.new Nothing]

run input =
    real = input.at 1
    ticks = input.at 2
    kept = input.at 3
    ticks.put 0
    kept.put real
    tick _ = ticks.put ticks.get+1
    last = 0.up_to input.first . fold (Box.Of 0 {start}) state-> i->
        acc = state.left
        carried = state.right
{body}
    (last.left * 1000 + weight last.right + weight kept.get) * 10000 + ticks.get
"""
TWO = "if i % 3 == 0 then Shape.Point i 1 else"
SHAPES = {
    "one constructor": [f"p = {TWO} Shape.Point 2 i", "tick p", "acc + p.x * p.y"],
    "two constructors": [f"p = {TWO} Shape.Circle 2 i", "tick p", "acc + weight p + p.x"],
    "type test": [f"p = {TWO} Box.Of i i", "tick p", "n = case p of", "    _ : Box -> p.left", "    _ -> 1", "acc + n"],
    "meets a real object": [f"p = {TWO} real", "tick p", "acc + weight p"],
    "meets Nothing": [f"p = {TWO} Nothing", "tick p", "acc + (if p.is_nothing then 1 else p.x)"],
    "meets a constant": [f"p = {TWO} Shape.Empty", "tick p", "acc + weight p"],
    "nested merges": [
        f"p = {TWO} Shape.Circle 2 i",
        "q = if i % 5 < 2 then p else Shape.Point 4 i",
        "r = if i % 7 < 3 then Shape.Empty else q",
        "tick r",
        "acc + weight r + weight p",
    ],
    "merge inside an object": [
        f"p = {TWO} Shape.Circle 2 i",
        "b = if i % 2 == 0 then Box.Of p 1 else Box.Of (Shape.Point 1 i) 2",
        "tick b",
        "acc + weight b.left + b.right",
    ],
    "identity": [
        "p = Shape.Point i 1",
        "q = if i % 3 == 0 then p else Shape.Point i 1",
        "tick q",
        "acc + q.x + 100 * bit (Meta.is_same_object p q)",
    ],
    "identity with a real object": [f"p = {TWO} real", "tick p", "acc + p.x + 100 * bit (Meta.is_same_object p real)"],
    "sharing": [
        "p = Shape.Point i 1",
        "b = if i % 3 == 0 then Box.Of p p else Box.Of p (Shape.Point i 1)",
        "tick b",
        "acc + b.right.x + 100 * bit (Meta.is_same_object b.left b.right)",
    ],
}
CARRIED = {
    "round a loop": ["tick carried", "Box.Of acc+carried.x (Shape.Point carried.y+1 carried.x)"],
    "round a loop in two shapes": ["tick carried", f"Box.Of (acc + weight carried) ({TWO} Shape.Circle carried.x i)"],
    "round a loop, sometimes kept": ["tick carried", f"Box.Of (acc + weight carried) ({TWO} carried)"],
}
ALLOCATING = {
    "rare escape": [
        f"p = {TWO} Shape.Circle 2 i",
        "if i % 16 == 5 then kept.put p",
        "tick p",
        "acc + weight p + 100 * bit (Meta.is_same_object p kept.get)",
    ],
    "sharing what one branch made": [
        "twice p = Box.Of p p",
        "b = if i % 3 == 0 then twice (Shape.Point i 1) else Box.Of (Shape.Point i 1) (Shape.Point i 1)",
        "tick b",
        "acc + b.right.x + 100 * bit (Meta.is_same_object b.left b.right)",
    ],
}


def program_of(name):
    if name in CARRIED:
        lines = CARRIED[name]
    else:
        *lines, total = (SHAPES | ALLOCATING)[name]
        lines.append(f"Box.Of ({total}) carried")
    start = "(Shape.Point 1 2)" if name in CARRIED else "0"
    return PROGRAM.format(start=start, body="\n".join(" " * 8 + line for line in lines))


@pytest.mark.parametrize("name", [*SHAPES, *CARRIED])
def test_no_allocation_is_left(settled, name):
    settled(program_of(name)).assert_loop_is_bare()


def test_rare_escape_allocates_on_that_path_only(settled):
    program = settled(program_of("rare escape"))
    allocating = {op.block for op in program.in_loop(*ALLOCATIONS)}
    storing = {op.block for op in program.in_loop("store") if getattr(op.arguments[-1], "kind", None) is object}
    assert allocating and storing
    loop = program.unit.residual.loop_blocks()
    for start in allocating:
        reached, pending = set(), [start]
        while pending:
            if (block := pending.pop()) in loop and block not in reached | storing:
                reached.add(block)
                pending += block.successors
        assert min(loop, key=lambda block: block.number) not in reached, "an allocation does not lead to the escape"


def test_only_the_object_that_one_branch_shares_is_allocated(settled):
    assert settled(program_of("sharing what one branch made")).allocations == 1


@pytest.mark.parametrize("name", [*SHAPES, *CARRIED, *ALLOCATING])
def test_every_guard_can_fail(watch, settled, monkeypatch, name):
    reference = watch(program_of(name), jit=False)
    reference.set_up(80)
    reference.time()

    program = settled(program_of(name), stress_deopt=10**15)
    unit, stress, failed = program.unit, program.engine.tiers.stress, set()
    note_failure = Unit.note_failure

    def record(self, guard):
        if self.number == unit.number:
            failed.add(guard)
        note_failure(self, guard)

    monkeypatch.setattr(Unit, "note_failure", record)
    guards = unit.residual.counts()["guard"]
    program.set_up(80)
    program.expected = reference.result
    for nth in range(1, 80 * guards):
        stress[0] = stress[1] = nth
        program.time()
        if len(failed) == guards and nth > 6 * len(program.in_loop("guard")):
            break
    assert len(failed) == guards


@pytest.mark.parametrize("name", ["one constructor", "two constructors", "round a loop"])
@pytest.mark.parametrize("option", ["virtual_merges", "escape_analysis"])
def test_switching_off_allocates(settled, option, name):
    assert settled(program_of(name), settled(program_of(name)).result, **{option: False}).allocations > 0


@pytest.mark.parametrize(
    "source, expected",
    [
        pytest.param(
            """
            run kept = 0.up_to 900 . fold 0 total-> i->
                p = if i % 3 == 0 then Pair.new kept.get.to_text.first 1 else kept
                0.up_to 3 . each _-> kept.put p
                total + (if Meta.is_same_object p (kept.put 0) then 1 else 0)
            """,
            900,
            id="escapes in an inner loop",
        ),
        pytest.param(
            """
            run kept = 0.up_to 900 . fold 0 total-> i->
                p = if i % 3 == 0 then Pair.new i 1 else kept
                q = if i % 2 == 0 then Pair.new i 2 else p
                kept.put q
                kept.put p
                total + (if Meta.is_same_object q (kept.put 0) then 1 else 0)
            """,
            450,
            id="escapes twice",
        ),
    ],
)
def test_option_is_allocated_only_where_it_was_chosen(settled, source, expected):
    head = "import Standard.Base.Runtime.Ref.Ref\nsetup = Ref.new 0\n"
    assert settled(head + textwrap.dedent(source), expected).unit
