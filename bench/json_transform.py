"""Times a JSON transformation against CPython's usual idiom, each as a whole process.

    python bench/json_transform.py [--orders N] [--runs N]

Both programs read a file of orders, keep those that were shipped, reshape each with a total over its items, and
write the result. The figures are the least CPU time of the runs, and the outputs must be equal.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

ENSO = """
from Standard.Base import all

summary order =
    items = order.at "items"
    total = items.fold 0 sum-> item-> sum + (item.at "quantity") * (item.at "price")
    customer = order.at "customer"
    skus = items.map (_.at "sku")
    JS_Object.from_pairs [["id", order.at "id"], ["name", customer.at "name"], ["total", total], ["skus", skus]]

main =
    shipped = Data.read "orders.json" . filter (order-> order.at "status" == "shipped")
    shipped.map summary . to_json . write "out.json" . if_not_error Nothing
"""

PYTHON = """
import json

def summary(order):
    items, customer = order["items"], order["customer"]
    total = sum(item["quantity"] * item["price"] for item in items)
    skus = [item["sku"] for item in items]
    return {"id": order["id"], "name": customer["name"], "total": total, "skus": skus}

with open("orders.json", encoding="utf-8") as file:
    orders = json.load(file)
with open("out.json", "w", encoding="utf-8") as file:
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


def cpu_time(command: list[str], folder: Path) -> float:
    before = os.times()
    subprocess.run(command, cwd=folder, check=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--orders", type=int, default=120_000, metavar="N")
    parser.add_argument("--runs", type=int, default=3, metavar="N")
    parsed = parser.parse_args()
    commands = {"CPython": [sys.executable, "main.py"], "interp": [sys.executable, "-m", "interp", "Main.enso"]}
    times: dict[str, list[float]] = {name: [] for name in commands}
    with tempfile.TemporaryDirectory() as scratch:
        folder, chance = Path(scratch), random.Random(1)
        orders = json.dumps([order(number, chance) for number in range(parsed.orders)], ensure_ascii=False)
        for name, text in ("orders.json", orders), ("Main.enso", ENSO), ("main.py", PYTHON):
            (folder / name).write_text(text, encoding="utf-8")
        for _ in range(parsed.runs):
            outputs = []
            for name, command in commands.items():
                times[name].append(cpu_time(command, folder))
                outputs.append(json.loads((folder / "out.json").read_bytes()))
                (folder / "out.json").unlink()
            if outputs[0] != outputs[1]:
                sys.exit("The outputs differ.")
    print(f"{len(orders) / 1e6:.0f} MB of JSON")
    for name, taken in times.items():
        print(f"{name:8} {min(taken):.2f} s (first run {taken[0]:.2f} s)")
    print(f"ratio    {min(times['interp']) / min(times['CPython']):.2f}")


if __name__ == "__main__":
    main()
