import gc
import sys

import pytest

from interp.syntax import limits


def staircase(depth, *steps):
    """Each of `steps` in turn, one column deeper on each line."""
    lines = [" " * (index + 1) + step for index, step in enumerate(steps * depth)]
    return "\n".join(["m a =", *lines, " " * (len(lines) + 1) + "a"])


SHAPES = {
    "sum": lambda n: "m a = " + " + ".join(["a.x"] * n),
    "pipes": lambda n: "m a = " + "a.if_then_else 1 <| " * n + "a",
    "methods": lambda n: "m a = a" + ".next" * n,
    "dot lines": lambda n: "m a = a" + "\n    . next" * n,
    "lambdas": lambda n: "m a = " + "_ -> " * n + "a",
    "union": lambda n: "m a = a : " + " | ".join(["Text"] * n),
}
NESTS = {
    "parentheses": lambda n: "m a = " + "(" * n + "a" + ")" * n,
    "else if": lambda n: "m a = " + "if a then 1 else " * n + "a",
    "pipe blocks": lambda n: staircase(n, "a.if_then_else 1 <|"),
    "if blocks": lambda n: staircase(n, "if a then 1 else"),
    "case blocks": lambda n: staircase(n, "case a of", "1 ->"),
}


def messages(compiled, source):
    return [each.message for each in compiled(source)[1]]


@pytest.mark.parametrize("shape", SHAPES)
def test_long_chains(compiled, recursion_limit, shape):
    recursion_limit(100_000)
    assert messages(compiled, SHAPES[shape](1_000)) == []
    assert messages(compiled, SHAPES[shape](limits.MAX_ITEMS)) == [
        "The expression has more than 10,000 operands and operators."
    ]


@pytest.mark.parametrize("shape", NESTS)
def test_deep_nests(compiled, recursion_limit, shape):
    recursion_limit(100_000)
    assert messages(compiled, NESTS[shape](400)) == []
    assert set(messages(compiled, NESTS[shape](limits.MAX_NESTING + 1))) == {limits.TOO_DEEP}


@pytest.mark.parametrize("source", [SHAPES["sum"](1_000), NESTS["if blocks"](400)], ids=["lowering", "parsing"])
def test_a_small_python_stack_gives_a_diagnostic(compiled, recursion_limit, source):
    recursion_limit(1_000)
    assert set(messages(compiled, source)) == {limits.TOO_DEEP}


@pytest.mark.parametrize(
    "make, words",
    [
        (lambda: " " * (limits.MAX_SOURCE_LENGTH + 1), "The source is longer than"),
        (lambda: "m = " + "(" * (limits.MAX_SOURCE_LENGTH - 4), "The line has more than"),
        (lambda: "m = " + "1" * (limits.MAX_DIGITS + 1), "The number has more than"),
    ],
    ids=["source", "line", "number"],
)
def test_oversized_input(compiled, make, words):
    (message,) = messages(compiled, make())
    assert words in message


def test_a_long_vector_is_not_a_long_expression(lowered):
    (method,) = lowered(f"m = {list(range(2 * limits.MAX_ITEMS))}").methods["m"]
    assert len(method.code.load().body.items) == 2 * limits.MAX_ITEMS


def test_a_flood_of_errors_is_cut_short(compiled):
    found = messages(compiled, "m =\n" + "    nope\n" * 500)
    assert len(found) == limits.MAX_DIAGNOSTICS + 1
    assert found[-1] == "There are more errors from here on."


def test_work_grows_in_step_with_the_source(compiled):
    def calls(n):
        count = 0

        def tally(*_):
            nonlocal count
            count += 1

        bindings = "".join(f"    v{i + 1} = f v{i} (x -> x + {i})\n" for i in range(n))
        source = "".join(f"m{i} a = a.next {i}\n" for i in range(n)) + f"main v0 =\n{bindings}    v{n}"
        sys.setprofile(tally)
        try:
            compiled(source)
        finally:
            sys.setprofile(None)
        return count

    assert calls(500) <= 10.1 * calls(50)


@pytest.mark.parametrize("enabled", [False, True])
def test_the_collector_is_left_as_it_was_found(compiled, enabled):
    (gc.enable if enabled else gc.disable)()
    try:
        compiled("m = 1")
        assert gc.isenabled() == enabled
    finally:
        gc.enable()
