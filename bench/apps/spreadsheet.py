"""A spreadsheet: reads formulas with parser combinators, fills them down, and recalculates what an edit affects."""

import math
import operator
import re
import sys
from collections import defaultdict, namedtuple
from functools import reduce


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


class Parser:
    """`parse(tokens, at)` gives a value and the next position, or None."""

    def __init__(self, parse):
        self.parse = parse

    def and_then(self, following):
        def parse(tokens, at):
            found = self.parse(tokens, at)
            return found and following(found[0]).parse(tokens, found[1])

        return Parser(parse)

    def map(self, function):
        return self.and_then(lambda value: always(function(value)))

    def or_else(self, other):
        return Parser(lambda tokens, at: self.parse(tokens, at) or other.parse(tokens, at))

    def before(self, other):
        return self.and_then(lambda value: other.map(lambda _: value))

    def many(self):
        return self.and_then(lambda first: self.many().map(lambda rest: [first, *rest])).or_else(always([]))

    def separated_by(self, comma):
        return self.and_then(lambda first: comma.and_then(lambda _: self).many().map(lambda rest: [first, *rest]))


def token(test):
    return Parser(lambda tokens, at: (tokens[at], at + 1) if at < len(tokens) and test(tokens[at]) else None)


def symbol(text):
    return token(lambda found: found == text)


def always(value):
    return Parser(lambda _, at: (value, at))


class Address(namedtuple("Address", "column row")):
    @classmethod
    def parse(cls, text):
        return cls(ord(text[0]) - 65, int(text[1:]))

    def through(self, other):
        columns = range(self.column, other.column + 1)
        return [Address(column, row) for row in range(self.row, other.row + 1) for column in columns]


def moved_down(formula, rows):
    match formula:
        case "cell", address, False:
            return "cell", Address(address.column, address.row + rows), False
        case "area", start, end:
            return "area", moved_down(start, rows), moved_down(end, rows)
        case "operation", sign, left, right:
            return "operation", sign, moved_down(left, rows), moved_down(right, rows)
        case "call", name, arguments:
            return "call", name, [moved_down(argument, rows) for argument in arguments]
    return formula


def inputs(formula):
    match formula:
        case "cell", address, _:
            return [address]
        case "area", (_, start, _), (_, end, _):
            return start.through(end)
        case "operation", _, left, right:
            return inputs(left) + inputs(right)
        case "call", _, arguments:
            return [address for argument in arguments for address in inputs(argument)]
    return []


def chain(operand, signs):
    def combine(left, step):
        return "operation", step[0], left, step[1]

    step = token(lambda text: text in signs).and_then(lambda sign: operand.map(lambda right: (sign, right)))
    return operand.and_then(lambda first: step.many().map(lambda steps: reduce(combine, steps, first)))


def make_grammar():
    inner = Parser(lambda tokens, at: GRAMMAR.parse(tokens, at))
    number = token(lambda text: text[0].isdigit()).map(lambda text: ("constant", float(text)))
    label = token(lambda text: text.startswith("'")).map(lambda text: ("constant", text[1:-1]))
    reference = token(re.compile("[$]?[A-Z][0-9]+").fullmatch)
    cell = reference.map(lambda text: ("cell", Address.parse(text.replace("$", "")), text.startswith("$")))
    area = cell.before(symbol(":")).and_then(lambda start: cell.map(lambda end: ("area", start, end)))
    arguments = inner.separated_by(symbol(",")).before(symbol(")"))
    callee = token(re.compile("[A-Z]+").fullmatch).before(symbol("("))
    call = callee.and_then(lambda name: arguments.map(lambda given: ("call", name, given)))
    group = symbol("(").and_then(lambda _: inner).before(symbol(")"))
    primary = reduce(Parser.or_else, [number, label, area, cell, call, group])
    return chain(chain(chain(primary, ["*", "/"]), ["+", "-", "&"]), ["<", ">", "="])


GRAMMAR = make_grammar()


def read_entry(text):
    if not text.startswith("="):
        try:
            return "constant", float(text)
        except ValueError:
            return "constant", text
    tokens = re.findall("'[^']*'|[$A-Z0-9.]+|[^ ]", text[1:])
    found = GRAMMAR.parse(tokens, 0)
    return found[0] if found and found[1] == len(tokens) else ("call", "SYNTAX", [])


Fault = namedtuple("Fault", "code")


def to_number(value):
    return 0.0 if value is None else Fault("#VALUE") if isinstance(value, str) else value


def first_fault(values):
    return next((value for value in values if isinstance(value, Fault)), None)


def display(value):
    match value:
        case Fault(code):
            return code
        case None:
            return ""
        case str():
            return value
    whole, cents = divmod(math.floor(abs(value) * 100 + 0.5), 100)
    return ("-" if value < 0 else "") + (f"{whole}.{cents:02}" if cents else str(whole))


def operate(sign, left, right):
    if fault := first_fault((left, right)):
        return fault
    if sign == "&":
        return display(left) + display(right)
    if sign == "=":
        return float(left == right)
    a, b = to_number(left), to_number(right)
    if fault := first_fault((a, b)):
        return fault
    match sign:
        case "+":
            return a + b
        case "-":
            return a - b
        case "*":
            return a * b
        case "/":
            return a / b if b else Fault("#DIV0")
        case "<":
            return float(a < b)
        case ">":
            return float(a > b)


def total(numbers):
    return reduce(operator.add, numbers, 0.0)  # from Python 3.12, `sum` rounds otherwise


def aggregate(name, values):
    numbers = [value for value in values if isinstance(value, float)]
    match name:
        case "SUM":
            return total(numbers)
        case "COUNT":
            return float(len(numbers))
        case "AVERAGE":
            return operate("/", total(numbers), len(numbers))
        case "MAX":
            return max(numbers, default=0.0)
        case "MIN":
            return min(numbers, default=0.0)
    return Fault("#NAME")


class Sheet:
    def __init__(self):
        self.formulas = {}
        self.values = {}
        self.readers = defaultdict(set)
        self.evaluated = 0

    def formula_at(self, address):
        return self.formulas.get(address, ("constant", None))

    def put(self, address, formula):
        for source in inputs(self.formula_at(address)):
            self.readers[source].discard(address)
        for source in inputs(formula):
            self.readers[source].add(address)
        self.formulas[address] = formula
        self.forget(address)

    def enter(self, name, text):
        self.put(Address.parse(name), read_entry(text))

    def fill_down(self, name, text, count):
        top, formula = Address.parse(name), read_entry(text)
        for offset in range(count):
            self.put(Address(top.column, top.row + offset), moved_down(formula, offset))

    def forget(self, address):
        if address in self.values:
            del self.values[address]
            for reader in self.readers[address]:
                self.forget(reader)

    def value_at(self, address):
        if address not in self.values:
            self.evaluated += 1
            self.values[address] = Fault("#CYCLE")
            self.values[address] = self.evaluate(self.formula_at(address))
        return self.values[address]

    def evaluate(self, formula):
        match formula:
            case "constant", value:
                return value
            case "cell", address, _:
                return self.value_at(address)
            case "area", _, _:
                return Fault("#VALUE")
            case "operation", sign, left, right:
                return operate(sign, self.evaluate(left), self.evaluate(right))
            case "call", "IF", (test, yes, no):
                condition = to_number(self.evaluate(test))
                return condition if isinstance(condition, Fault) else self.evaluate(yes if condition else no)
            case "call", "IFERROR", (attempt, fallback):
                value = self.evaluate(attempt)
                return self.evaluate(fallback) if isinstance(value, Fault) else value
            case "call", name, arguments:
                values = [value for argument in arguments for value in self.spread(argument)]
                return first_fault(values) or aggregate(name, values)

    def spread(self, formula):
        if formula[0] == "area":
            return [self.value_at(address) for address in inputs(formula)]
        return [self.evaluate(formula)]

    def row_text(self, row):
        return "".join(
            display(self.value_at(address)).rjust(11) for address in Address(0, row).through(Address(6, row))
        )


TOTALS = [
    "='total'",
    "=SUM(B2:B21)",
    "=AVERAGE(C2:C21)",
    "=SUM(D2:D21)",
    "=(E21 - D22) / 2",
    "=COUNT(F2:F21)",
    "=G22 + 1",
]


def build_forecast(dice):
    sheet = Sheet()
    sheet.enter("A1", "growth")
    sheet.enter("B1", f"1.0{dice.between(1, 9)}")
    for row in range(2, 22):
        sheet.enter(f"A{row}", dice.choose(["bolts", "nuts", "nails", "hinges"]))
        sheet.enter(f"B{row}", str(dice.roll(40)))
        sheet.enter(f"C{row}", f"{dice.between(1, 30)}.25")
    sheet.fill_down("D2", "=B2 * C2 * IF(B2 > 25, 0.9, 1)", 20)
    sheet.fill_down("E2", "=IFERROR(D2 * $B1 / B2, 0) + SUM(E1)", 20)
    sheet.fill_down("F2", "=IFERROR(100 * D2 / SUM($D2:$D21), 'n/a')", 20)
    sheet.fill_down("G2", "=IF(A2 = 'nuts', A2 & '-' & B2, MAX(B2:C2) - MIN(B2:C2))", 20)
    for column, text in enumerate(TOTALS):
        sheet.put(Address(column, 22), read_entry(text))
    return sheet


def edit(dice, sheet):
    row = dice.between(2, 21)
    match dice.roll(12):
        case 0:
            sheet.enter("B1", f"1.1{row}")
        case 1:
            sheet.enter(f"G{row}", dice.choose(["=A2 * 2", "=1 / 0", "=(B2", "=MEDIAN(B2:B9)"]))
        case 2:
            sheet.enter(f"C{row}", "=AVERAGE(B2:B6) + 0.5")
        case _:
            sheet.enter(f"B{row}", str(dice.roll(40)))


def work_on_forecast(dice):
    sheet = build_forecast(dice)
    for _ in range(5):
        edit(dice, sheet)
        yield sheet.row_text(22)
    yield from map(sheet.row_text, range(1, 23))
    yield f"{sheet.evaluated} evaluations"


def main(n):
    dice, checksum = Dice(1979), 0
    for _ in range(n):
        lines = list(work_on_forecast(dice))
        checksum = reduce(digest, lines, checksum)
    print(*lines[17:], sep="\n")
    print("checksum", checksum)


if __name__ == "__main__":
    main(int(sys.argv[1]))
