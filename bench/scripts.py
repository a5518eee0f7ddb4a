"""Times everyday scripts against CPython's usual idiom, each as a whole process.

    python bench/scripts.py [SCRIPT...] [--scale X] [--runs N]

At scale 1, CPython takes a second or two for each. The figures are CPU time, that of the compiler's worker included,
and elapsed time, each the least of the runs. The outputs must be equal.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

LINES_ENSO = """
from Standard.Base import all

main = case IO.readln of
    Nothing -> Nothing
    line ->
        fields = line.split " "
        if fields.at 3 != "200" && Integer.parse (fields.at 4) > 2000 then
            IO.println (fields.at 0 + " " + (fields.at 2).to_case ..Upper)
        @Tail_Call main
"""

LINES_PYTHON = """
import sys

for line in sys.stdin:
    fields = line.split(" ")
    if fields[3] != "200" and int(fields[4]) > 2000:
        print(fields[0], fields[2].upper())
"""

BY_CHARACTER = """
parse_line line = Vector.build fields->
    go index field is_quoted = if index == line.length then fields.append field else
        character = line.at index
        case character of
            '"' -> if is_quoted && line.get index+1 == '"' then @Tail_Call go index+2 field+'"' True else
                @Tail_Call go index+1 field is_quoted.not
            _ -> if is_quoted || character != "," then @Tail_Call go index+1 field+character is_quoted else
                fields.append field
                @Tail_Call go index+1 "" False
    go 0 "" False
"""

BY_FIELD = """
parse_line line = Vector.build fields-> read_field line 0 fields

read_field line start fields = if line.get start == '"' then @Tail_Call read_quoted line start+1 "" fields else
    end = line.index_of "," start . if_nothing line.length
    fields.append (line.drop start . take end-start)
    if end < line.length then @Tail_Call read_field line end+1 fields

read_quoted line start so_far fields =
    end = line.index_of '"' start
    field = so_far + (line.drop start . take end-start)
    if line.get end+1 == '"' then @Tail_Call read_quoted line end+2 field+'"' fields else
        fields.append field
        if end + 1 < line.length then @Tail_Call read_field line end+2 fields
"""

CSV_ENSO = """
from Standard.Base import all

main =
    totals = Data.read_text "input" . lines . fold Dictionary.empty so_far-> line->
        row = parse_line line
        so_far.insert (row.at 2) (so_far.get (row.at 2) 0)+(Integer.parse (row.at 3))+(row.at 4).length
    totals.to_vector.each pair-> IO.println (pair.first + " " + pair.second.to_text)
"""

CSV_PYTHON = """
import csv

totals = {}
with open("input", encoding="utf-8", newline="") as file:
    for row in csv.reader(file):
        totals[row[2]] = totals.get(row[2], 0) + int(row[3]) + len(row[4])
for city, total in totals.items():
    print(city, total)
"""

JSON_ENSO = """
from Standard.Base import all

summary order =
    items = order.at "items"
    total = items.fold 0 sum-> item-> sum + (item.at "quantity") * (item.at "price")
    customer = order.at "customer"
    skus = items.map (_.at "sku")
    JS_Object.from_pairs [["id", order.at "id"], ["name", customer.at "name"], ["total", total], ["skus", skus]]

main =
    shipped = Data.read "input" JSON_Format . filter (order-> order.at "status" == "shipped")
    shipped.map summary . to_json . write "output" . if_not_error Nothing
"""

JSON_PYTHON = """
import json

def summary(order):
    items, customer = order["items"], order["customer"]
    total = sum(item["quantity"] * item["price"] for item in items)
    skus = [item["sku"] for item in items]
    return {"id": order["id"], "name": customer["name"], "total": total, "skus": skus}

with open("input", encoding="utf-8") as file:
    orders = json.load(file)
with open("output", "w", encoding="utf-8") as file:
    file.write(json.dumps([summary(order) for order in orders if order["status"] == "shipped"]))
"""


def order(number: int, chance: random.Random) -> dict[str, object]:
    return {
        "id": number,
        "status": chance.choice(["shipped", "shipped", "shipped", "cancelled"]),
        "customer": {"name": f"Customer {chance.randrange(9999)}", "city": chance.choice(["Kraków", "Leeds", "Lyon"])},
        "tags": chance.sample(["gift", "rush", "bulk"], chance.randrange(3)),
        "items": [
            {"sku": f"S{chance.randrange(999)}", "quantity": chance.randint(1, 9), "price": chance.randrange(999) / 4}
            for _ in range(chance.randint(1, 5))
        ],
    }


def orders(count: int, chance: random.Random) -> str:
    return json.dumps([order(number, chance) for number in range(count)], ensure_ascii=False)


def requests(count: int, chance: random.Random) -> str:
    def line() -> str:
        host, page = f"10.0.{chance.randrange(256)}.{chance.randrange(256)}", f"/items/{chance.randrange(9999)}"
        return f"{host} GET {page} {chance.choice([200, 200, 200, 404, 500])} {chance.randrange(9999)}\n"

    return "".join(chance.choices([line() for _ in range(9999)], k=count))


def sales(count: int, chance: random.Random) -> str:
    def line(number: int) -> str:
        city = chance.choice(["Kraków", "Leeds", '"Portland, Oregon"', "Lyon"])
        note = chance.choice(["", "gift", '"said ""thanks"", twice"', '"fragile, keep dry"'])
        return f'{number},"Smith, Customer {chance.randrange(9999)}",{city},{chance.randrange(999)},{note}\n'

    return "".join(chance.choices([line(number) for number in range(9999)], k=count))


class Script(NamedTuple):
    """Each program has `input` as a file and as its standard input. It prints, or writes JSON to `output`."""

    enso: str
    python: str
    make_input: Callable[[int, random.Random], str]
    count: int


SCRIPTS = {
    "lines": Script(LINES_ENSO, LINES_PYTHON, requests, 4_000_000),
    "csv_by_field": Script(CSV_ENSO + BY_FIELD, CSV_PYTHON, sales, 1_500_000),
    "csv_by_character": Script(CSV_ENSO + BY_CHARACTER, CSV_PYTHON, sales, 1_500_000),
    "json": Script(JSON_ENSO, JSON_PYTHON, orders, 120_000),
}


def run(command: list[str], folder: Path) -> tuple[float, float, object]:
    """CPU time, elapsed time, and what it printed or wrote."""
    printed, written = folder / "printed", folder / "output"
    written.unlink(missing_ok=True)
    with open(folder / "input", "rb") as source, open(printed, "wb") as sink:
        before, started = os.times(), time.perf_counter()
        subprocess.run(command, cwd=folder, stdin=source, stdout=sink, check=True)
        after, elapsed = os.times(), time.perf_counter() - started
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return cpu, elapsed, json.loads(written.read_bytes()) if written.exists() else printed.read_bytes()


def compare(name: str, scale: float, runs: int) -> str:
    script = SCRIPTS[name]
    commands = [sys.executable, "main.py"], [sys.executable, "-m", "interp", "Main.enso"]
    times: tuple[list[list[float]], ...] = [], []
    with tempfile.TemporaryDirectory() as scratch:
        folder, data = Path(scratch), script.make_input(round(script.count * scale), random.Random(1))
        for file, text in ("input", data), ("Main.enso", script.enso), ("main.py", script.python):
            (folder / file).write_text(text, encoding="utf-8")
        for _ in range(runs):
            outputs = []
            for taken, command in zip(times, commands, strict=True):
                *seconds, output = run(command, folder)
                taken.append(seconds)
                outputs.append(output)
            if outputs[0] != outputs[1]:
                sys.exit(f"The outputs of {name} differ.")
    theirs, ours = ([min(column) for column in zip(*taken, strict=True)] for taken in times)
    cells = [f"{theirs[at]:.2f} | {ours[at]:.2f} | {ours[at] / theirs[at]:.2f}" for at in (0, 1)]
    return f"| `{name}` | {len(data) / 1e6:.0f} MB | {cells[0]} | {cells[1]} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scripts", nargs="*", metavar="SCRIPT", help=", ".join(SCRIPTS))
    parser.add_argument("--scale", type=float, default=1, metavar="X")
    parser.add_argument("--runs", type=int, default=3, metavar="N")
    parsed = parser.parse_args()
    for variable in "INTERP_OPTIONS", "PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED":
        os.environ.pop(variable, None)
    if unknown := set(parsed.scripts) - SCRIPTS.keys():
        parser.error(f"there is no script {min(unknown)}")
    print("| Script | Input | CPython's CPU | interp's CPU | Ratio | CPython elapsed | interp elapsed | Ratio |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for name in parsed.scripts or SCRIPTS:
        print(compare(name, parsed.scale, parsed.runs), flush=True)


if __name__ == "__main__":
    main()
