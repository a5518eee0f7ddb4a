"""An SQL database in memory, and a bicycle hire scheme that keeps its books in one."""

import sys
from datetime import date, timedelta
from functools import reduce
from pathlib import Path

from session import Session
from values import quote

DATA = Path(__file__).parent.parent / "data"
RIDERS, STATIONS, TRIPS_A_DAY = 10, 6, 8


class Dice:
    def __init__(self, seed):
        self.state = seed

    def roll(self, sides):
        self.state = self.state * 16807 % 2147483647
        return self.state % sides

    def between(self, low, high):
        return low + self.roll(high - low + 1)

    def choose(self, options):
        return options[self.roll(len(options))]


def digest(total, text):
    for byte in text.encode():
        total = (total * 131 + byte) % 998244353
    return total


def date_of(day):
    return str(date(2024, 3, 1) + timedelta(day))


def tuples(rows):
    return ", ".join("(" + ", ".join(map(quote, row)) + ")" for row in rows)


def make_rider(dice, id):
    given = dice.choose(["Ada", "Bram", "Carys", "Dara", "Emil", "Farah", "Gus"])
    family = dice.choose(["Novak", "O'Neill", "Petit", "Quist", "Rossi"])
    plan = dice.choose(["casual", "casual", "annual", "student"])
    return id, f"{given} {family}", plan, date_of(-dice.between(10, 900))


def enrol_riders(dice):
    rows = [make_rider(dice, index + 1) for index in range(RIDERS)]
    return f"INSERT INTO riders (id, name, plan, joined) VALUES {tuples(rows)};\n"


def make_trip(dice, day, index):
    rider, origin = dice.between(1, RIDERS), dice.between(1, STATIONS)
    goal = None if dice.roll(15) == 0 else dice.between(1, STATIONS)
    return day * TRIPS_A_DAY + index + 1, date_of(day), rider, origin, goal, dice.between(3, 60)


def record_trips(dice, day):
    rows = [make_trip(dice, day, index) for index in range(TRIPS_A_DAY)]
    return f"INSERT INTO trips (id, day, rider, origin, goal, minutes) VALUES {tuples(rows)};\n"


def fill_in(dice, day, script):
    script = script.replace(":today", date_of(day)).replace(":rider", str(dice.between(1, RIDERS)))
    return script.replace(":station", str(dice.between(1, STATIONS)))


def read_script(name):
    return (DATA / name).read_text(encoding="utf-8")


def main(n):
    dice, session = Dice(1974), Session()
    daily, reports = read_script("daily.sql"), read_script("reports.sql")
    output = session.run_script(read_script("schema.sql") + enrol_riders(dice))
    checksum, lines = reduce(digest, output, 0), len(output)
    for day in range(n):
        output = session.run_script(fill_in(dice, day, record_trips(dice, day) + daily + reports))
        checksum, lines = reduce(digest, output, checksum), lines + len(output)
    print(*output, sep="\n")
    print(f"{session.statements_run} statements, {lines} lines, checksum {checksum}")


if __name__ == "__main__":
    main(int(sys.argv[1]))
