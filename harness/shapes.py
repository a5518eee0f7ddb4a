"""Programs of extreme shape, to strain the choice of what to compile. Each generator gives its text in three languages.

Every value is a small non-negative integer, so one formula means the same in all of them.
"""

from __future__ import annotations

from functools import partial
from random import Random

MODULUS = 1000003


def formula(random: Random, x: str, y: str) -> str:
    a, b = random.randrange(2, 1000), random.randrange(2, 1000)
    forms = [f"{x} * {a} + {y}", f"{x} + {y} * {a} + {b}", f"({x} + {a}) * {b} + {y}", f"{x} * ({y} % {a} + 1) + {b}"]
    return f"({random.choice(forms)}) % {MODULUS}"


def program(enso: list[str], python: list[str], javascript: list[str], turns: int) -> dict[str, str]:
    """Adds a `main` that makes `turns * n` calls of `turn x i count`, passing each result to the next."""
    enso = [
        "from Standard.Base import all",
        *enso,
        f"main n = IO.println (0.up_to {turns}*n . fold 1 x-> i-> turn x i {turns}*n)",
    ]
    python = [
        "import sys",
        *python,
        "def main(count):\n    x = 1\n    for i in range(count):\n        x = turn(x, i, count)\n    print(x)",
        f"main({turns} * int(sys.argv[1]))",
    ]
    javascript = [
        *javascript,
        "function main(count) { let x = 1; for (let i = 0; i < count; i++) x = turn(x, i, count); console.log(x); }",
        f"main({turns} * Number(process.argv[2]));",
    ]
    return {suffix: "\n".join(lines) + "\n" for suffix, lines in (("enso", enso), ("py", python), ("js", javascript))}


def warm_functions() -> dict[str, str]:
    """2,000 small functions, in 40 groups, each called once a turn."""
    random, enso, python, javascript = Random(1), [], [], []
    for index in range(2000):
        test, yes, no = f"x % {random.randrange(2, 9)}", formula(random, "x", "i"), formula(random, "i", "x")
        enso.append(f"f{index} x i = if {test} == 0 then {yes} else {no}")
        python.append(f"def f{index}(x, i):\n    return {yes} if {test} == 0 else {no}")
        javascript.append(f"function f{index}(x, i) {{ return {test} === 0 ? {yes} : {no}; }}")
    callers = {f"group{group}": [f"f{group * 50 + index}" for index in range(50)] for group in range(40)}
    for name, callees in {**callers, "turn": list(callers)}.items():
        enso.append(f"{name} x0 i{' _' * (name == 'turn')} =")
        enso += [f"    x{at + 1} = {callee} x{at} i" for at, callee in enumerate(callees)] + [f"    x{len(callees)}"]
        python.append(f"def {name}(x, i{', _' * (name == 'turn')}):")
        python += [f"    x = {callee}(x, i)" for callee in callees] + ["    return x"]
        javascript += [f"function {name}(x, i) {{", *(f"  x = {callee}(x, i);" for callee in callees), "  return x; }"]
    return program(enso, python, javascript, 30)


def wide_case() -> dict[str, str]:
    """A `case` of 500 arms. Each of 25 phases uses 20 arms that no earlier one has.

    Python's `match` tries its arms one by one, so that twin looks them up in a dictionary instead.
    """
    random = Random(2)
    arms = list(enumerate(formula(random, "x", "i") for _ in range(500)))
    enso = ["step code x i = case code of", *(f"    {code} -> {arm}" for code, arm in arms)]
    enso.append("turn x i count = step (((i * 25).div count * 20 + x % 20) * 7 % 500) x i")
    python = ["STEPS = {", *(f"    {code}: lambda x, i: {arm}," for code, arm in arms), "}"]
    python.append("def turn(x, i, count):\n    return STEPS[(i * 25 // count * 20 + x % 20) * 7 % 500](x, i)")
    javascript = ["function step(code, x, i) { switch (code) {"]
    javascript += [f"  case {code}: return {arm};" for code, arm in arms] + ["} }"]
    javascript.append("const turn = (x, i, count) => step((Math.floor(i * 25 / count) * 20 + x % 20) * 7 % 500, x, i);")
    return program(enso, python, javascript, 30000)


def straight_function(length: int) -> dict[str, str]:
    """One function of `length` bindings. Whatever the length, a run executes as many lines."""
    random = Random(3)
    lines = [f"v1 = {formula(random, 'v0', 'i')}"]
    lines += [f"v{at + 1} = {formula(random, f'v{at}', f'v{random.randrange(at)}')}" for at in range(1, length)]
    enso = ["turn v0 i _ =", *(f"    {line}" for line in lines), f"    v{length}"]
    python = ["def turn(v0, i, _):", *(f"    {line}" for line in lines), f"    return v{length}"]
    javascript = ["function turn(v0, i) {", *(f"  const {line};" for line in lines), f"  return v{length}; }}"]
    return program(enso, python, javascript, 120000 // length)


SHAPES = {
    "warm_functions": warm_functions,
    "wide_case": wide_case,
    "long_function": partial(straight_function, 3000),
    "short_function": partial(straight_function, 300),
}
