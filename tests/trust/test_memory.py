"""Memory comes back: from cycles, from discarded code, from dropped contexts and from long loops."""

import gc
import pathlib
import sys
import tomllib

import psutil
import pytest

import interp
from interp.jit.machine.loader import Code

slow = pytest.mark.slow

CYCLES = {
    "a Ref": """
        tie k =
            cell = Ref.new Nothing
            cell.put (Knot.Of k cell)
            cell
    """,
    "a closure in a Ref": """
        tie k =
            cell = Ref.new Nothing
            cell.put (x-> [k, cell, x])
            cell
    """,
    "a lazy field": """
        tie k =
            knot = Knot.Later k knot
            _ = knot.later
            knot
    """,
    "a local function": """
        tie k =
            again n = if n == 0 then k else again n-1
            Knot.Of k again
    """,
    "a vector": """
        tie k =
            cell = Ref.new Nothing
            cell.put [k, [cell]]
            cell
    """,
    "a builder": """
        tie k =
            builder = Builder.new
            builder.append (Knot.Of k builder)
            builder
    """,
    "a dictionary": """
        tie k =
            cell = Ref.new Nothing
            cell.put (Dictionary.empty.insert 1 (Knot.Of k cell))
            cell
    """,
}
KNOTS = """
        import Standard.Base.Data.Vector.Builder
        import Standard.Base.Runtime.Ref.Ref

        type Knot
            Of k next
            Later k ~later

        churn k n =
            last = Ref.new Nothing
            0.up_to n . each (_-> last.put (tie k))

        collect _ = Runtime.gc
"""


@pytest.mark.parametrize("cycle", CYCLES)
def test_cycles_made_in_compiled_code_are_collected(write_enso, cycle):
    context, token = interp.Context(jit_threshold=20, verify=True), object()
    module = context.load(write_enso(KNOTS + CYCLES[cycle]))
    before = sys.getrefcount(token)
    module.churn(token, 2000)
    module.collect(0)
    assert context.stats["compilations"] > 0
    assert sys.getrefcount(token) - before < 10  # caches may hold the first few


@pytest.mark.parametrize("cycle", [pytest.param(name, marks=[] if name == "a Ref" else [slow]) for name in CYCLES])
def test_cycles_are_collected_unasked(watch, cycle):
    run = watch(KNOTS + CYCLES[cycle] + "\n        main = churn 'k' 6000000")
    assert (run.status, run.err) == (0, "") and run.megabytes < 400


@pytest.mark.parametrize("item", ["all", "Pair.new 1 all", "[0, 1, all.drop 3]", "(_-> all)", "List.Cons all List.Nil"])
def test_adding_a_vector_to_itself_makes_no_cycle(write_enso, item, tier):
    source = f"knot k = (Vector.fill 40 k) + [k] |> (all-> all + [{item}]) |> .length"
    module, token = interp.Context(**tier).load(write_enso(source)), object()
    before = sys.getrefcount(token)
    gc.disable()
    try:
        assert [module.knot(token) for _ in range(5)] == [42] * 5
        assert sys.getrefcount(token) == before
    finally:
        gc.enable()


def machine_codes():
    while gc.collect():
        pass
    return sum(type(one) is Code for one in gc.get_objects())


def test_discarded_code_is_freed():
    context = interp.Context(jit_threshold=4, verify=True)
    context.eval("pick n = case n of\n" + "".join(f"    {n} -> {n * n}\n" for n in range(12)))
    pick, collect = context.eval("pick"), context.eval("_-> Runtime.gc")
    assert [pick(0) for _ in range(10)] == [0] * 10
    collect(0)  # what other tests have left
    before, first = machine_codes(), context.stats
    assert [pick(n) for n in range(12) for _ in range(10)] == [n * n for n in range(12) for _ in range(10)]
    collect(0)
    compiled, discarded = (context.stats[name] - first[name] for name in ("compilations", "invalidations"))
    assert discarded >= 10
    assert machine_codes() - before == compiled - discarded


def use_a_context():
    context = interp.Context(jit_threshold=20)
    context.eval("type Sum\n    Of total previous")
    assert context.eval("(0.up_to 100 . fold (Sum.Of 0 0) (sum-> i-> Sum.Of sum.total+i sum)).total") == 4950
    assert context.stats["compilations"] > 0


@pytest.mark.parametrize("count", [15, pytest.param(1000, marks=slow)])
def test_dropped_contexts_leave_nothing(count):
    def use_contexts(count):
        for _ in range(count):
            use_a_context()
        return machine_codes(), len(gc.get_objects()), psutil.Process().memory_info().rss >> 20

    codes, objects, megabytes = use_contexts(3 + count // 10)
    codes_after, objects_after, megabytes_after = use_contexts(count)
    assert codes_after <= codes
    assert objects_after - objects < 100
    assert megabytes_after - megabytes < 30


ALLOCATIONS = {
    "records": "Pair.new i (Pair.new i 0.5)",
    "closures": "(x-> x + i)",
    "vectors": "[i, i].map (+ 1)",
    "texts": "i.to_text + 'x'",
    "big integers": "i * 18446744073709551616",
    "errors": "(Error.throw [i]).catch",
    "warnings": "Warning.attach i [i]",
    "panics": "Panic.catch Any (Panic.throw [i]) identity",
}


@pytest.mark.parametrize(
    "kind", [pytest.param(name, marks=[] if name == "records" else [slow]) for name in ALLOCATIONS]
)
def test_a_loop_that_allocates_runs_in_constant_memory(watch, kind):
    run = watch(f"""
        import Standard.Base.Runtime.Ref.Ref
        churn n =
            last = Ref.new Nothing
            0.up_to n . each (i-> last.put ({ALLOCATIONS[kind]}))
            IO.println megabytes
        main = [200000, 200000, 4000000].each churn
    """)
    _, short, long = map(int, run.lines)
    assert run.stats["compilations"] > 0 and long - short < 16


@pytest.mark.parametrize("mode", ["default", pytest.param("interpreted", marks=slow)])
def test_a_lazy_stream_walks_in_constant_memory(watch, mode):
    cells = 10_000_000 if mode == "default" else 2_000_000
    run = watch(
        f"""
        type Stream
            Cell head ~tail
        count_from n = Stream.Cell n (count_from n+1)
        skip stream n = if n == 0 then stream.head else @Tail_Call skip stream.tail n-1
        main = skip (count_from 0) {cells}
        """,
        mode,
    )
    assert run.lines == [str(cells)] and run.megabytes < 200


@pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS")
@pytest.mark.parametrize(
    "growth",
    [
        "List.Cons n kept",
        pytest.param("List.Cons (Vector.new 100000 identity) kept", marks=slow),
        pytest.param("(x-> kept x + n)", marks=slow),
        pytest.param("List.Cons (n.to_text + 'x') kept", marks=slow),
        pytest.param("List.Cons (2 ^ 4000 + n) kept", marks=slow),
    ],
)
@pytest.mark.parametrize("megabytes", [pytest.param(2000, marks=slow), 700])
def test_running_out_of_memory_is_a_message(watch, growth, megabytes):
    source = f"grow n kept = @Tail_Call grow n+1 ({growth})\nmain = grow 0 List.Nil"
    run = watch(source, address_space=megabytes << 20)
    assert (run.status, run.err) == (1, "Execution finished with an error: Out of memory.\n")


@pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS")
def test_running_out_of_memory_to_unwind_with_is_a_message(watch):
    source = "grow n kept = @Tail_Call grow n+1 (List.Cons (2 ^ 4000 + n) kept)\nmain = grow 0 List.Nil"
    run = watch(source, "interpreted", address_space=200 << 20)
    assert (run.status, run.err) == (1, "Execution finished with an error: Out of memory.\n")


@pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS")
@pytest.mark.parametrize("megabytes", [200, 700])
def test_a_small_program_runs_under_a_small_cap(watch, megabytes):
    run = watch("main = 0.up_to 200000 . fold 0 (+)", address_space=megabytes << 20)
    assert (run.status, run.lines) == (0, ["19999900000"]), run.err


WORKLOADS = pathlib.Path(__file__).parents[2] / "bench" / "workloads"
SIZES = tomllib.loads((WORKLOADS / "sizes.toml").read_text(encoding="utf-8"))
REPEATED = """
import sys, psutil, interp

module = interp.Context().load(sys.argv[1])
given = module.setup(int(sys.argv[2]))
for runs in 5, 50:
    assert {module.run(given) for _ in range(runs)} == {int(sys.argv[3])}
    print(psutil.Process().memory_info().rss >> 20)
"""


@slow
@pytest.mark.parametrize("workload", SIZES)
def test_ten_times_as_many_runs_of_a_benchmark_take_no_more_memory(python, workload):
    short = SIZES[workload]["short"]
    printed = python(REPEATED, WORKLOADS / f"{workload}.enso", str(short["size"]), str(short["result"]))
    few, many = map(int, printed.split())
    assert many - few < 25  # a late compilation takes a few megabytes


HEAVY = {
    "numbers": "Vector.fill 100000 k",
    "objects": "Vector.fill 100000 [k]",
    "text": "(k.to_text + 'x') . repeat 200000 . to_case ..Upper",
    "a big integer": "k.bit_shift_l 6400000",
    "Python's bytes": "megabyte k",
}
HEAVY_CYCLES = {
    **CYCLES,
    "a dictionary's versions": """
        tie k =
            first = 0.up_to 20 . fold Dictionary.empty (d-> i-> d.insert i [k])
            first.insert 20 (Knot.Of k first)
    """,
    "a caught panic": """
        tie k =
            cell = Ref.new Nothing
            cell.put (Panic.catch Any (Panic.throw [k, cell]) identity)
            cell
    """,
}
HEAVY_CASES = [("a Ref", weight) for weight in HEAVY] + [(cycle, "numbers") for cycle in list(HEAVY_CYCLES)[1:]]


@pytest.mark.parametrize("mode", ["default", "interpreted"])
@pytest.mark.parametrize(
    ("cycle", "weight"), [pytest.param(*case, marks=[slow] * bool(at)) for at, case in enumerate(HEAVY_CASES)]
)
def test_few_cycles_that_hold_much_are_collected(watch, cycle, weight, mode):
    """Without that, each would take over a gigabyte."""
    rest = f"""
        foreign python megabyte k = '''
            return bytearray(b"x") * 1000000

        main =
            last = Ref.new Nothing
            1.up_to 2000 . each (k-> last.put (tie ({HEAVY[weight]})))
    """
    run = watch(KNOTS + HEAVY_CYCLES[cycle] + rest, mode)
    assert (run.status, run.err) == (0, "") and run.megabytes < 300


@pytest.mark.parametrize("mode", ["default", "interpreted"])
def test_dropped_resources_are_finalised_as_the_program_runs(watch, mode):
    run = watch(
        """
        import Standard.Base.Runtime.Managed_Resource.Managed_Resource
        import Standard.Base.Runtime.Ref.Ref

        main =
            closed = Ref.new 0
            kept = Managed_Resource.register 0 (_-> IO.println "kept")
            0.up_to 5000 . each (i-> Managed_Resource.register i (_-> closed.modify (+ 1)))
            IO.println closed.get>4900
            kept.with IO.println
        """,
        mode,
    )
    assert run.lines == ["True", "0", "kept"]
