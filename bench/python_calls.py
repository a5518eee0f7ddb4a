"""What a call from Python into compiled Enso costs: `python bench/python_calls.py`."""

from __future__ import annotations

import timeit

import interp

CALLS = 3000


def main() -> None:
    ctx = interp.Context()
    ctx.eval("add a b = a + b\nsize vector = vector.length")
    names = {
        "python_add": lambda a, b: a + b,
        "add": ctx.eval("add"),
        "size": ctx.eval("size"),
        "short": ctx.eval("Vector.new 10 identity"),
        "long": ctx.eval("Vector.new 1000000 identity"),
    }
    for statement in "python_add(1, 2)", "add(1, 2)", "add(1, b=2)", "size(short)", "size(long)":
        best = min(timeit.repeat(statement, globals=names, number=CALLS, repeat=300))
        print(f"{statement:<18}{best / CALLS * 1e9:6.0f} ns")


if __name__ == "__main__":
    main()
