"""A stream that a loop alone holds is never allocated, and one that anything else holds is memoised as written."""

import pytest

from interp.framework.records import Record, record
from interp.framework.sharing import MOST_PRIVATE, private_skeleton
from interp.jit.ir.kinds import ALLOCATIONS
from interp.values.types import LazyField

LIBRARY = """
from Standard.Base import all
import Standard.Base.Runtime.Ref.Ref

type Stream
    Nil
    Cons head ~tail

    map self f = case self of
        Stream.Nil -> self
        Stream.Cons h _ -> Stream.Cons (f h) (self.tail.map f)

    filter self keep = case self of
        Stream.Nil -> self
        Stream.Cons h _ -> if keep h then Stream.Cons h (self.tail.filter keep) else @Tail_Call self.tail.filter keep

    take self n = if n <= 0 then Stream.Nil else Stream.Cons self.head (self.tail.take n-1)

    zip self that f = Stream.Cons (f self.head that.head) (self.tail.zip that.tail f)

    merge self that = if self.head <= that.head then Stream.Cons self.head (self.tail.merge that) else
        Stream.Cons that.head (self.merge that.tail)

    fold self total f = case self of
        Stream.Nil -> total
        Stream.Cons h t -> @Tail_Call t.fold (f total h) f

    drop self n = if n <= 0 then self else @Tail_Call self.tail.drop n-1

    at self n = if n == 0 then self.head else @Tail_Call self.tail.at n-1

    retry self n total = if n == 0 then total else
        next = Panic.catch Integer self.tail (_-> iterate self.head+2 (+1))
        @Tail_Call next.retry n-1 total+next.head

iterate x f = Stream.Cons x (iterate (f x) f)

range a b = if a >= b then Stream.Nil else Stream.Cons a (range a+1 b)

setup size=3000 = size

run n =
    calls = Ref.new 0
    counted x =
        calls.put calls.get+1
        x + 1
"""
N = 3000
PIPELINES = {
    "endless": ("iterate 1 (+3) . at n", 1 + 3 * N),
    "finite": ("range 0 n . map (*3) . filter (x-> x%2 == 0) . fold 0 (+)", sum(range(0, 3 * N, 6))),
    "one stage twice": ("iterate 0 (+1) . map (*2) . map (+1) . take n . fold 0 (+)", N * N),
    "zipped": ("(iterate 0 (+1)).zip (iterate 5 (+2)) (*) . at n", N * (5 + 2 * N)),
    "merged": (
        "(iterate 0 (+3)).merge (iterate 0 (+5)) . at n",
        sorted([*range(0, 5 * N, 3), *range(0, 5 * N, 5)])[N],
    ),
    "many short ones": (
        "0.up_to (n.div 10) . fold 0 t-> i-> t + (range i i+10 . map (*2) . fold 0 (+))",
        sum(20 * i + 90 for i in range(N // 10)),
    ),
}
SHARED = {
    "head read again": (["s = iterate 0 counted", "(s.at n) + (s.at n) + calls.get"], 3 * N),
    "source read again": (["s = iterate 0 counted", "(s.map (*2) . at n) + (s.at n) + calls.get"], 4 * N + 1),
    "zipped with itself": (["((s-> s.zip s.tail (+)) (iterate 0 counted) . at n) + calls.get"], 3 * N + 2),
    "escapes midway": (
        [
            "kept = Ref.new Nothing",
            "go s i = if i == n then s.head else",
            "    if i == n-50 then kept.put s",
            "    @Tail_Call go s.tail i+1",
            "(go (iterate 0 counted) 0) + (kept.get.at 50) + calls.get",
        ],
        3 * N,
    ),
    "meets a warning": (["Warning.clear ((Warning.attach 1 (iterate 0 counted)).at n) + calls.get"], 2 * N),
    "overflows midway": (["(iterate 9223372036854773000 counted . at n) + calls.get"], 9223372036854773000 + 2 * N),
    "panics now and then": (
        ["(iterate 0 (x-> if x == n-20 then Panic.throw x else x+1)).retry n 0"],
        sum(x + (x > N - 20) for x in range(1, N + 1)),
    ),
}


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    """These runs are so short that a unit which fails at the end of each would stay young through all of them."""
    monkeypatch.setattr("interp.jit.tiers.unit._MOST_FAILURES", 1)


def program(*lines):
    return LIBRARY + "".join(f"    {line}\n" for line in lines)


@pytest.mark.parametrize("name", PIPELINES)
def test_a_pipeline_allocates_nothing_in_its_loop(settled, name):
    pipeline, expected = PIPELINES[name]
    settled(program(pipeline), expected).assert_loop_is_bare()


def test_escape_analysis_is_what_removes_the_cells(settled):
    pipeline, expected = PIPELINES["endless"]
    unit = settled(program(pipeline), expected, escape_analysis=False).unit
    assert any(op.name in ALLOCATIONS for block in unit.residual.loop_blocks() for op in block.ops)


@pytest.mark.parametrize("options", [{}, {"jit_threshold": 3}, {"jit_threshold": 3, "stress_deopt": 97}], ids=str)
@pytest.mark.parametrize("name", SHARED)
def test_each_cell_is_computed_once(watch, name, options):
    lines, expected = SHARED[name]
    watched = watch(program(*lines), None, **options)
    watched.set_up()
    for _ in range(4 if options else 20):
        watched.time()
        assert watched.result == expected
    assert watched.compilations


SHORT_LIVED = {
    "dropped on some paths": (
        [
            "s = (0.up_to i%9 . fold (iterate i (+1)) (same-> _-> same)).tail.map (*2)",
            "rest = if i == 13 then s else if i % 17 == 0 then s.drop i%6 else s.drop i%6",
            "rest.tail.tail.head",
        ],
        lambda i: 2 * (i + 3 + (0 if i == 13 else i % 6)),
    ),
    "moved into a loop on one path": (
        [
            "s = 0.up_to i%3 . fold (if i % 5 == 0 then iterate i (+1) else range i 900) (old-> _-> old.zip old (+))",
            "(s.zip (Panic.catch Integer (if i % 3 == 0 then Panic.throw 1 else s) (_-> s)) (+)).tail.head",
        ],
        lambda i: 2 * (i + 1) * 2 ** (i % 3),
    ),
    "the same before and after a loop": (
        ["s = iterate i (+1)", "if Meta.is_same_object s (s.drop i%2) then 1 else 0"],
        lambda i: 1 - i % 2,
    ),
    "the same as what an earlier turn kept": (
        [
            "s = Pair.new i i",
            "kept = Ref.new (Pair.new 0 0)",
            "0.up_to 4 . fold 0 count-> _->",
            "    next = if Meta.is_same_object s kept.get then count+1 else count",
            "    kept.put s",
            "    next",
        ],
        lambda i: 3,
    ),
}


@pytest.mark.parametrize("threshold", [5, 15, 45])
@pytest.mark.parametrize("name", SHORT_LIVED)
def test_cells_that_cross_merges_and_loops(watch, name, threshold):
    lines, expected = SHORT_LIVED[name]
    source = program("(0.up_to 200 . map step).to_text") + "\nstep i =\n" + "".join(f"    {line}\n" for line in lines)
    watched = watch(source, str([expected(i) for i in range(200)]), jit_threshold=threshold)
    watched.set_up()
    watched.time()
    assert watched.compilations


@pytest.mark.slow
def test_a_field_is_forced_again_after_an_overflow_is_caught(watch):
    source = program("0.up_to 300 . map attempt . distinct . to_text") + (
        "\ndeep n = if n == 0 then 0 else 1 + deep n-1\n"
        "attempt i =\n"
        "    depth = Ref.new (if i % 100 == 99 then -1 else 3)\n"
        "    s = Stream.Cons 0 (deep depth.get)\n"
        "    first = Panic.catch Any s.tail (_-> -1)\n"
        "    depth.put 5\n"
        "    [first, s.tail]\n"
    )
    watched = watch(source, "[[3, 3], [-1, 5]]", jit_threshold=20)
    watched.set_up()
    watched.time()


@record
class Holder(Record):
    held: "object"


@record
class Waiting(Record):
    code = "some code"


def test_a_shape_stops_at_what_something_else_holds():
    holder = Holder(LazyField(Waiting(), None))
    assert private_skeleton(holder) == (Holder, ((LazyField, ((Waiting, None), (type(None), None))),))
    assert private_skeleton(Holder(holder)) is None
    assert private_skeleton(Holder(holder.held)) is None


@pytest.mark.parametrize(("length", "is_taken_apart"), [(MOST_PRIVATE - 1, True), (MOST_PRIVATE, False)])
def test_a_long_chain_is_left_whole(length, is_taken_apart):
    chain = Holder(None)
    for _ in range(length):
        chain.held = LazyField(Waiting(), chain.held)
    assert (private_skeleton(chain) is not None) is is_taken_apart
