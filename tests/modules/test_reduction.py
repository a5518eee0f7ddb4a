"""The reducer of shapes."""

import functools
import random
import sys

import pytest

from interp.ir.record import LazyMap
from interp.modules.cache.encoding import encode
from interp.modules.reduction import OutOfFuel, Reducer
from interp.modules.resolution import Resolver
from interp.modules.shapes import Abs, App, Argument, Choice, Definition, Leaf, Parameter, Proj, Struct, Unit, Var


class World:
    def __init__(self, **units):
        self.units, self.asked = units, []

    def unit(self, name):
        self.asked.append(name)
        return self.units.get(name)

    def unfold(self, definition):
        return None

    def unlisted(self, definition, name):
        return None


def leaf(name):
    return Leaf(Definition("method", "M", (name,), (1, 1, 1, 1)))


def fun(names, body, **defaults):
    return Abs(None, tuple(Parameter(name, defaults.get(name)) for name in names.split()), body)


def app(function, *positional, **named):
    return App(function, (*(Argument(None, a) for a in positional), *(Argument(*pair) for pair in named.items())))


def struct(**items):
    return Struct(None, LazyMap(items))


A, B, X, Y = leaf("a"), leaf("b"), Var("x"), Var("y")
SECOND = fun("x y", Y)


@pytest.mark.parametrize(
    "term",
    [
        Proj(struct(a=A, b=B), "b"),
        app(SECOND, A, B),
        app(app(SECOND, A), B),
        app(SECOND, y=B, x=A),
        app(fun("x", fun("y", X)), B, A),
        app(fun("x y", Y, y=X), B),
        Proj(fun("x", struct(b=X), x=B), "b"),
        app(fun("x", app(fun("x", X), B)), A),
        Choice((B, Proj(struct(b=B), "b"))),
    ],
)
def test_reduces(term):
    assert Reducer(World()).normalise(term) is B


def test_what_is_not_needed_is_not_loaded():
    world = World(Lib=struct(a=Unit("Far"), b=B))
    assert Reducer(world).normalise(app(SECOND, Unit("Unused"), Proj(Unit("Lib"), "b"))) is B
    assert world.asked == ["Lib"]


def test_a_normal_term_comes_back_as_the_same_object():
    normal = struct(
        f=fun("x y", app(Proj(Var("x"), "m"), Var("y"), k=Var("x")), y=A), u=Unit("Missing"), c=Choice((A, B))
    )
    assert Reducer(World()).normalise(normal) is normal
    mixed = Reducer(World()).normalise(struct(same=normal, changed=app(SECOND, A, B)))
    assert (mixed.items["same"], mixed.items["changed"]) == (normal, B)


def test_reducing_under_a_function_captures_no_variable():
    result = Reducer(World()).normalise(fun("y", app(fun("x", fun("y", X)), Y)))
    assert (result.body.parameters[0].name, result.body.body.name) == ("y'", "y")


def test_a_curried_application_takes_one_pass():
    def steps(count):
        term = fun(" ".join(f"p{n}" for n in range(count)), Var("p0"))
        for _ in range(count):
            term = app(term, A)
        reducer = Reducer(World())
        assert reducer.normalise(term) is A
        return reducer.steps

    assert steps(50) == steps(2)


def test_a_cycle_has_no_candidates_and_divergence_runs_out_of_fuel():
    assert Reducer(World(P=Unit("Q"), Q=Unit("P"))).evaluate(Unit("P")).candidates == ()
    growing = World(F=fun("x", app(Unit("F"), struct(inner=X))))
    with pytest.raises(OutOfFuel):
        Reducer(growing, fuel=50).evaluate(app(Unit("F"), A))


def assert_linear(measure):
    for low, middle, high in zip(*map(measure, (10, 20, 30)), strict=True):
        assert high - middle == middle - low <= low * 1.1


def nested_applications(depth):
    term = A
    for _ in range(depth):
        term = app(fun("x", struct(left=X, right=X)), term)
    return term


def nested_functors(depth):
    term = fun("x", X)
    for _ in range(depth):
        term = app(fun("f", fun("x", struct(left=app(Var("f"), X), right=app(Var("f"), X)))), term)
    return app(term, A)


@pytest.mark.parametrize("tower", [nested_applications, nested_functors])
def test_a_tower_of_functors_takes_linear_time_and_space(tower):
    def measure(depth):
        reducer = Reducer(World())
        normal = bottom = reducer.normalise(tower(depth))
        for level in range(depth):
            bottom = bottom.items["left" if level % 2 else "right"]
        assert bottom is A
        return reducer.steps, len(encode("key", normal))

    assert_linear(measure)


def test_a_diamond_of_exports_takes_linear_time_and_space(box):
    def measure(depth):
        modules = {f"{side}{depth:02}": "export project.Main.T" for side in "LR"}
        for level in range(depth):
            both = "".join(f"export project.{side}{level + 1:02}.T\n" for side in "LR")
            modules.update({f"{side}{level:02}": both for side in "LR"})
        box.project(f"D{depth}", Main="type T", **modules)
        box.settle()
        loader, main = box.open(f"D{depth}")
        resolver = Resolver(loader.workspace)
        assert [found.module for found in resolver.members(f"local.D{depth}.L00", "T")] == [main]
        sizes = [len(data) for key, data in loader.find(main).store.pending.items() if key.startswith("interface")]
        assert max(sizes) < 800
        return resolver.reducer.steps, len(sizes)

    assert_linear(measure)


def nameless(term, bound=()):
    """A pure lambda term with de Bruijn indices, as nested tuples."""
    if isinstance(term, Abs):
        body = nameless(term.body, (*reversed([p.name for p in term.parameters]), *bound))
        for _ in term.parameters:
            body = ("fun", body)
        return body
    if isinstance(term, App):
        result = nameless(term.function, bound)
        for argument in term.arguments:
            result = ("app", result, nameless(argument.shape, bound))
        return result
    return ("var", bound.index(term.name))


def by_substitution(term):
    def mapped(term, change, depth=0):
        if term[0] == "var":
            return change(term[1], depth)
        return (term[0], *(mapped(part, change, depth + (term[0] == "fun")) for part in term[1:]))

    def head(term):
        if term[0] != "app":
            return term
        function = head(term[1])
        if function[0] != "fun":
            return ("app", function, term[2])

        def substitute(index, depth):
            if index == depth:
                return mapped(term[2], lambda inner, below: ("var", inner + depth * (inner >= below)))
            return ("var", index - (index > depth))

        return head(mapped(function[1], substitute))

    term = head(term)
    return term if term[0] == "var" else (term[0], *map(by_substitution, term[1:]))


def test_agrees_with_substitution_on_random_terms(request):
    # The limit is what stops a term that has no normal form, and any earlier run of Enso has raised it.
    request.addfinalizer(functools.partial(sys.setrecursionlimit, sys.getrecursionlimit()))
    sys.setrecursionlimit(1000)
    chance, compared = random.Random(7), 0

    def term(depth, bound):
        if not bound or (depth and chance.random() < 0.45):
            names = chance.choices("xyz", k=chance.randint(1, 2))
            return fun(" ".join(names), term(max(depth - 1, 0), bound + names))
        if depth and chance.random() < 0.85:
            return app(*(term(depth - 1, bound) for _ in range(chance.randint(2, 3))))
        return Var(chance.choice(bound))

    for _ in range(1000):
        sample = term(5, [])
        try:
            expected = by_substitution(nameless(sample))
        except RecursionError:
            continue
        assert nameless(Reducer(World(), fuel=10_000).normalise(sample)) == expected
        compared += 1
    assert compared > 900
