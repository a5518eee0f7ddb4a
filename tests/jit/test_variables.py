"""A `Ref` that does not escape is never allocated, also when a loop assigns to it."""

import textwrap

import pytest

HEAD = """
from Standard.Base import all
import Standard.Base.Runtime.Ref.Ref

setup = Ref.new Nothing

run kept = 0.up_to 1500 . fold 0 sum-> i->
"""
SIZES = [i % 7 for i in range(1500)]

STAYING = {
    "a branch": (
        "r = Ref.new i\nif i % 3 == 0 then r.modify (* 2)\nsum + r.get",
        sum(2 * i if i % 3 == 0 else i for i in range(1500)),
    ),
    "a loop": (
        "r = Ref.new 0\n0.up_to i%7 . each k-> r.modify (+ k)\nsum + r.get",
        sum(sum(range(size)) for size in SIZES),
    ),
    "nested loops": (
        "r = Ref.new 0\n0.up_to i%7 . each k->\n    0.up_to k . each _-> r.put r.get+1\nsum + r.get",
        sum(sum(range(size)) for size in SIZES),
    ),
    "two that swap": (
        "a = Ref.new 0\nb = Ref.new 1\n0.up_to i%7 . each _-> a.put (b.put a.get+b.get)\nsum + a.get",
        sum([0, 1, 1, 2, 3, 5, 8][size] for size in SIZES),
    ),
}

ESCAPING = {
    "in a loop": (
        "r = Ref.new 0\n0.up_to i%7 . each k->\n    r.modify (+ 1)\n    if k == 3 then kept.put r\n"
        "    if k == 4 then kept.get.modify (+ 10)\nsum + r.get",
        sum(size + 10 * (size > 4) for size in SIZES),
    ),
    "by a panic": (
        "r = Ref.new 0\nfound = Panic.catch Ref handler=.payload <|\n    0.up_to 7 . each k->\n"
        "        r.modify (+ 1)\n        if k == i%7 then Panic.throw r\nfound.modify (+ 10)\nsum + r.get",
        sum(size + 11 for size in SIZES),
    ),
    "as the first value of another, which the loop replaces": (
        "r = Ref.new 0\nheld = Ref.new (if i%2 == 0 then r else Ref.new 2)\n0.up_to i%7 . each _->\n"
        "    held.put (Ref.new 1)\n    r.put r.get+1\nsum + r.get",
        sum(SIZES),
    ),
    "as the first value of a loop's variable": (
        "r = Ref.new 0\nlast = 0.up_to i%7 . fold (if i%2 == 0 then r else kept) held-> _->\n"
        "    r.put r.get+1\n    if Meta.is_same_object held r then held.modify (+ 10)\n    Ref.new 1\n"
        "sum + r.get + (if last.get == 1 then 0 else i%7)",
        sum(size + 10 * (size > 0 and i % 2 == 0) for i, size in enumerate(SIZES)),
    ),
    "as a number outgrows a word": (
        "r = Ref.new 1\n0.up_to (if i == 1400 then 70 else 3) . each _-> r.modify (* 2)\nsum + r.get",
        1499 * 8 + 2**70,
    ),
}


def program_of(body):
    return HEAD + textwrap.indent(body, "    ")


@pytest.mark.parametrize("case", STAYING)
def test_it_is_not_allocated(settled, case):
    body, expected = STAYING[case]
    settled(program_of(body), expected).assert_loop_is_bare()


@pytest.mark.parametrize("case", [*STAYING, *ESCAPING])
@pytest.mark.parametrize("options", [{}, {"jit_threshold": 40}, {"jit_threshold": 40, "stress_deopt": 37}], ids=str)
def test_it_is_one_object_wherever_it_turns_up(watch, case, options):
    body, expected = (STAYING | ESCAPING)[case]
    program = watch(program_of(body), expected, **options)
    program.set_up()
    program.time(4)
    assert program.compilations
