"""`interp.Context`, and the values and exceptions that cross it."""

import array
import datetime
import functools
import gc
import subprocess
import sys
import time
import weakref
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest

import interp

SHAPES = """
type Shape
    Box width height=1
    Dot
    area self scale=1 = self.width * self.height * scale
    unit = Shape.Box 1
add a b=10 = a + b
same a b = Meta.is_same_object a b
echo x = x
apply f x = f x
depth n = if n == 0 then 0 else 1 + depth n-1
"""


@pytest.fixture
def ctx():
    with interp.Context() as ctx:
        yield ctx


@pytest.fixture
def shapes(ctx, write_enso):
    return ctx.load(write_enso(SHAPES))


@pytest.mark.parametrize(
    "value",
    [None, True, 2**80, 1.5, "żółw", Decimal("1.10"), datetime.date(2024, 2, 29), datetime.timedelta(seconds=3), print],
    ids=repr,
)
def test_values_come_back_as_they_went(shapes, value):
    assert (shapes.echo(value), type(shapes.echo(value))) == (value, type(value))


def test_calls_in_every_tier(write_enso, tier):
    shapes = interp.Context(**tier).load(write_enso(SHAPES))
    assert [shapes.add(n, 1) for n in range(30)] == list(range(1, 31))
    assert [shapes.add(1), shapes.add(b=1, a=2), shapes.add(0.5, 1), shapes.add("a", "b")] == [11, 3, 1.5, "ab"]
    assert [shapes.add(2**63 - 1, 1), shapes.add([1], (2,))] == [2**63, [1, 2]]
    with pytest.raises(interp.Panic, match="Type error"):
        shapes.add(1, "a")


def test_hot_function_is_compiled(write_enso):
    ctx = interp.Context(jit_threshold=20, verify=True)
    add = ctx.load(write_enso(SHAPES)).add
    assert sum(add(n, n) for n in range(100)) == 9900
    assert ctx.stats["compilations"] > 0


def test_compiled_function_keeps_the_lock_the_errors_and_room_to_recur():
    ctx = interp.Context(jit_threshold=5)
    ctx.eval("depth n = if n == 0 then 0 else 1 + depth n-1")
    pick = ctx.eval("f-> n-> if n > 1000 then depth n else if n < 0 then Panic.throw n else f n")
    inside = []

    def visit(n):
        inside.append(n)
        time.sleep(0.0005)
        return pick(abs, n) == inside.pop() and not inside

    assert [pick(abs, n) for n in range(50)] == list(range(50)) and ctx.stats["compilations"]
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(lambda n: pick(visit, n), range(100)))
        with pytest.raises(interp.Panic) as caught:
            pick(abs, -7)
        assert caught.value.payload == -7
        assert pool.submit(pick, abs, 20_000).result(timeout=60) == 20_000
    assert [pick(abs, n + 0.5) for n in range(50)] == [n + 0.5 for n in range(50)]


def test_types_and_atoms(shapes):
    box = shapes.Shape.Box(2, height=3)
    assert (box.width, box.area(), box.area(scale=2), str(box)) == (2, 6, 12, "(Box 2 3)")
    assert shapes.Shape.unit() == shapes.Shape.Box(1) != shapes.Shape.Dot
    assert len({box, shapes.Shape.Box(2, 3)}) == 1
    assert {"width", "area", "to_text"} <= set(dir(box))
    with pytest.raises(AttributeError, match="A value of type Shape has no member 'depth'"):
        box.depth  # noqa: B018


def test_vectors_are_sequences(ctx):
    vector = ctx.eval("[1, 2, 3].map (* 2)")
    assert isinstance(vector, Sequence) and vector == [2, 4, 6] != vector[1:]
    assert (vector[-1], vector[1:][0], vector[::-1], vector[5:], 4 in vector) == (6, 4, [6, 4, 2], [], True)
    assert vector.fold(0, lambda total, item: total + item) == 12
    assert ctx.eval("[['a'], Nothing]") == [["a"], None]
    with pytest.raises(IndexError):
        vector[3]


def test_dictionaries_are_mappings(ctx, shapes):
    table = ctx.eval("Dictionary.from_vector [['a', Nothing], [[1], 2]]")
    assert isinstance(table, Mapping) and list(table.items()) == [("a", None), ([1], 2)]
    assert (table[[1]], table.get("b", 0), "a" in table) == (2, 0, True)
    assert shapes.echo({"k": [1]}).insert("l", 2) == {"k": [1], "l": 2}


def test_enso_values_are_not_copied(ctx, shapes):
    vector, function = ctx.eval("Vector.new 1000000 identity"), ctx.eval("x-> x")
    assert shapes.same(vector, shapes.echo(vector)) and shapes.same(function, shapes.echo(function))
    assert vector.__buffer__().obj is shapes.echo(vector)[10:].__buffer__().obj
    assert not shapes.same([1], [1])


def test_buffers(ctx, shapes):
    source = array.array("d", [1, 2])
    vector = shapes.echo(source)
    source[0] = 9
    assert vector == [1.0, 2.0] and vector.__buffer__().readonly
    with pytest.raises(TypeError, match="has a buffer"):
        ctx.eval("['a']").__buffer__()


def test_numpy(ctx, shapes):
    numpy = pytest.importorskip("numpy")
    vector = ctx.eval("Vector.new 5 (* 0.5)")
    assert numpy.shares_memory(numpy.asarray(vector), numpy.asarray(vector[1:]))
    assert numpy.asarray(vector[1:3]).tolist() == [0.5, 1.0]
    assert shapes.echo(numpy.arange(6)[::2]) == [0, 2, 4]
    assert shapes.echo(numpy.eye(2, dtype="float16")) == [[1, 0], [0, 1]]
    assert shapes.add(numpy.int32(1), numpy.float64(2)) == 3.0
    assert shapes.echo(numpy.ma.array([1, 2], mask=[False, True])) == [1, None]
    assert shapes.echo(numpy.array([1.5], dtype="longdouble")) == [1.5]


def test_a_value_that_contains_itself_is_refused(shapes):
    items = [1]
    items.append({"again": items})
    with pytest.raises(ValueError, match="contains itself"):
        shapes.echo(items)


def test_functions_both_ways(ctx, shapes):
    subtract = ctx.eval("a-> b-> a - b")
    assert (subtract(5, 1), subtract(5)(2), subtract(b=1, a=9)) == (4, 3, 8)
    assert shapes.apply(lambda x: shapes.add(x, 1), 1) == 2
    assert shapes.apply(shapes.add, 1) == 11


def test_definitions_and_bindings_stay(ctx):
    ctx.bind("prices", [1, 2])
    assert ctx.eval("total xs = xs.fold 0 (+)") is None
    assert ctx.eval("total prices") == 3
    assert (
        ctx.eval("""
        even n = if n == 0 then True else odd n-1
        odd n = if n == 0 then False else even n-1
        even 7
    """)
        is False
    )
    with pytest.raises(ValueError, match="cannot be the name"):
        ctx.bind("two words", 1)


def test_failures(ctx, shapes, tmp_path):
    with pytest.raises(interp.CompileError, match="`nope` could not be found") as compiling:
        ctx.eval("1 + nope")
    assert compiling.value.problems[0].diagnostic.span == (1, 5, 1, 8)
    with pytest.raises(interp.CompileError, match="no file or project"):
        ctx.load(tmp_path / "gone.enso")
    with pytest.raises(interp.Panic) as panic:
        shapes.apply(ctx.eval("Panic.throw"), [1])
    assert panic.value.payload == [1] and panic.value.frames[-1].name == "Main.apply"
    with pytest.raises(interp.DataflowError, match="out of bounds") as error:
        ctx.eval("[1].at 5")
    assert error.value.payload.index == 5
    with pytest.raises(interp.EnsoError) as crossing:
        shapes.apply(lambda x: 1 // x, 0)
    assert isinstance(crossing.value.__cause__, ZeroDivisionError)


def test_options():
    base = interp.Options(inlining="ce")
    assert interp.Context(base, jit=False).options.as_flags() == ["--inlining", "conservative", "--no-jit"]
    with pytest.raises(TypeError, match="unknown option 'fast'"):
        interp.Context(fast=True)


def test_contexts_are_independent(ctx):
    other = interp.Context()
    ctx.eval("x = Pair.new 1 2")
    with pytest.raises(interp.CompileError):
        other.eval("x")
    with pytest.raises(ValueError, match="another Context"):
        other.bind("x", [ctx.eval("x")])


def test_dropped_context_is_freed():
    ctx = interp.Context()
    assert ctx.eval("[1].map").__call__(str) == ["1"]
    world = weakref.ref(ctx._session.world)
    del ctx
    gc.collect()
    gc.collect()
    assert world() is None


def test_threads(ctx):
    work = ctx.eval("n-> 0.up_to n . map .to_text . map Integer.parse . fold 0 (+)")
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(200))) == [n * (n - 1) // 2 for n in range(200)]


def test_threads_take_turns(ctx):
    inside = []

    def visit(n):
        inside.append(n)
        time.sleep(0.001)
        return inside.pop() == n and not inside

    enter = ctx.eval("f-> n-> f n")
    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(lambda n: enter(lambda m: enter(visit, m), n), range(120)))


def test_deep_recursion_leaves_the_host_protected(write_enso):
    script = f"""
import interp, json
shapes = interp.Context().load({str(write_enso(SHAPES))!r})
print(shapes.depth(20000))
try:
    json.loads("[" * 1000000)
except RecursionError:
    print("refused")
def again(x):
    return shapes.apply(again, x)
try:
    again(0)
except interp.Panic:
    print("overflowed")
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120)
    assert done.stdout == "20000\nrefused\noverflowed\n", done.stderr[-2000:]


def test_a_method_that_is_passed_back_is_the_enso_function(write_enso):
    source = SHAPES + "kind f = Meta.get_simple_type_name f\n"
    with interp.Context() as context:
        module = context.load(write_enso("from Standard.Base import all\n" + source))
        assert (module.kind(module.add), module.apply(module.add, 1)) == ("Function", 11)
        assert module.apply(module.apply(module.apply, module.echo), 2) == 2
        assert module.apply(module.Shape.Box(2).area, 3) == 6  # it needs no argument, so it stays a Python callable
        doubled = functools.wraps(module.add)(lambda a: 2 * a)
        assert module.apply(doubled, 4) == 8
