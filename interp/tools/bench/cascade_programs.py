"""The programs of `interp bench --cascade`.

Each folds over records that have a flag for each level. A cascade counts the records whose flags are all set, and
leaves at the first that is not. A chain has no way to leave, and counts the flags that are set.
"""

from __future__ import annotations

from collections.abc import Callable


def nested_if(depth: int) -> str:
    return "".join(f"if r.f{level}.not then acc else " for level in range(depth)) + "acc + 1"


def nested_case(depth: int) -> str:
    text = ""
    for level in range(depth):
        indent = "\n" + "    " * (level + 2)
        text += f"case r.f{level} of{indent}False -> acc{indent}True -> "
    return text + "acc + 1"


def pipe_cascade(depth: int) -> str:
    return "".join(f"r.f{level}.not.if_then_else acc <| " for level in range(depth)) + "acc + 1"


def stages(depth: int, operator: str) -> str:
    return f" {operator} ".join(f"(n-> if r.f{level} then n + 1 else n)" for level in range(depth))


CASCADES: dict[str, Callable[[int], str]] = {"if": nested_if, "case": nested_case, "pipe_left": pipe_cascade}
CHAINS: dict[str, Callable[[int], str]] = {
    "pipe_right": lambda depth: "acc |> " + stages(depth, "|>"),
    "compose_right": lambda depth: f"({stages(depth, '>>')}) acc",
    "compose_left": lambda depth: f"({stages(depth, '<<')}) acc",
}
STYLES = {**CASCADES, **CHAINS}


def enso_source(style: str, depth: int) -> str:
    """`setup` takes the flags of one record after another, as ones and zeros."""
    levels = range(depth)
    return f"""from Standard.Base import all

type Record
    Value {" ".join(f"f{level}" for level in levels)}

setup flags=[] =
    Vector.new (flags.length.div {depth}) index->
        at = index * {depth}
        Record.Value {" ".join(f"(flags.at at+{level} == 1)" for level in levels)}

step acc r =
    {STYLES[style](depth)}

run records = records.fold 0 step
"""


def c_source(depth: int) -> str:
    tests = "".join(f"        if (!r->f[{level}]) continue;\n" for level in range(depth))
    return f"""typedef struct {{ _Bool f[{depth}]; }} Record;

long run(const Record *records, long count) {{
    long acc = 0;
    for (const Record *r = records; r < records + count; r++) {{
{tests}        acc += 1;
    }}
    return acc;
}}
"""
