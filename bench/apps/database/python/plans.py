"""The steps of a plan. `push` optimises one, given the conditions from above, and `run` gives its rows."""

import operator
from collections import namedtuple
from functools import reduce

from expressions import Expr, all_of, binary, compile_all, compile_expr, kind_of, order_text, present, simplify
from values import COLUMN_KINDS, display, group_by, listed, partition, quote, unknown


class Field(namedtuple("Field", "table name kind")):
    @classmethod
    def computed(cls, expr):
        return cls(None, str(expr), kind_of(expr))

    @property
    def label(self):
        return f"{self.table}.{self.name}" if self.table else self.name

    def to_expr(self):
        return Expr("column", (self.label, self.kind))


class Plan:
    def __init__(self, *inputs):
        self.inputs = inputs

    def fields(self):
        return self.inputs[0].fields()

    def estimate(self):
        return self.inputs[0].estimate()

    def where(self, conditions):
        return Filter(self, all_of(conditions)) if conditions else self

    def push(self, conditions):
        other = object.__new__(type(self))
        vars(other).update(vars(self), inputs=[each.push([]) for each in self.inputs])
        return other.where(conditions)

    def answer(self):
        return self.push([]).run()

    def explain(self, depth=0):
        below = [line for each in self.inputs for line in each.explain(depth + 1)]
        return [f"{'  ' * depth}{self.title()} ~{self.estimate()}", *below]


class OneRow(Plan):
    def fields(self):
        return []

    def estimate(self):
        return 1

    def title(self):
        return "One row"

    def run(self):
        return [()]


def bounds(label, conditions):
    low = high = None
    for condition in conditions:
        match condition:
            case Expr("binary", op, [Expr("column", (name, _)), Expr("literal", value)]) if name == label:
                low = value if op in ("=", ">", ">=") else low
                high = value if op in ("=", "<", "<=") else high
    return low, high


def merit(candidate):
    _, low, high = candidate
    return 3 if low is not None and low == high else (low is not None) + (high is not None)


class Scan(Plan):
    def __init__(self, table, alias):
        super().__init__()
        self.table, self.alias = table, alias

    def fields(self):
        return [Field(self.alias, column.name, COLUMN_KINDS[column.holds]) for column in self.table.columns]

    def estimate(self):
        return len(self.table.rows)

    def title(self):
        return f"Scan {self.table.name}"

    def push(self, conditions):
        fields = self.fields()
        candidates = [(at, *bounds(fields[at].label, conditions)) for at in sorted(self.table.indexes)]
        best = max(candidates, key=merit, default=None)
        return (IndexScan(self.table, self.alias, *best) if best and merit(best) else self).where(conditions)

    def run(self):
        return list(self.table.rows.values())


class IndexScan(Scan):
    def __init__(self, table, alias, position, low, high):
        super().__init__(table, alias)
        self.position, self.low, self.high = position, low, high

    def estimate(self):
        return 1 + len(self.table.rows) // (10 if self.low == self.high else 3)

    def title(self):
        column = self.table.columns[self.position].name
        return f"Search {self.table.name}.{column} from {quote(self.low)} to {quote(self.high)}"

    def run(self):
        return self.table.rows_between(self.position, self.low, self.high)


class Filter(Plan):
    def __init__(self, source, condition):
        super().__init__(source)
        self.condition = condition

    def estimate(self):
        return 1 + super().estimate() // 2

    def title(self):
        return f"Filter {self.condition}"

    def push(self, conditions):
        return self.inputs[0].push(conditions + simplify(self.condition).conjuncts())

    def run(self):
        return list(filter(compile_expr(self.fields(), self.condition), self.inputs[0].run()))


class Project(Plan):
    def __init__(self, source, exprs, outputs):
        super().__init__(source)
        self.exprs, self.outputs = exprs, outputs

    def fields(self):
        return self.outputs

    def title(self):
        return f"Project {listed(self.exprs)}"

    def push(self, conditions):
        return Project(self.inputs[0].push([]), [simplify(expr) for expr in self.exprs], self.outputs).where(conditions)

    def run(self):
        return list(map(compile_all(super().fields(), self.exprs), self.inputs[0].run()))


class Rename(Plan):
    def __init__(self, source, alias):
        super().__init__(source)
        self.alias = alias

    def fields(self):
        return [Field(self.alias, field.name, field.kind) for field in super().fields()]

    def title(self):
        return f"Rename {self.alias}"

    def run(self):
        return self.inputs[0].run()


def covered_by(plan):
    known = {field.label for field in plan.fields()}
    return lambda expr: all(column.detail[0] in known for column in expr.collect("column"))


def keyed_join(outer, left, right, conditions):
    on_left, on_right = covered_by(left), covered_by(right)
    keys, others = [], []
    for condition in conditions:
        match condition:
            case Expr("binary", "=", [a, b]) if on_left(a) and on_right(b):
                keys.append((a, b))
            case Expr("binary", "=", [a, b]) if on_left(b) and on_right(a):
                keys.append((b, a))
            case _:
                others.append(condition)
    return Join(outer, left, right, keys, all_of(others))


class Join(Plan):
    def __init__(self, outer, left, right, keys, condition):
        super().__init__(left, right)
        self.outer, self.keys, self.condition = outer, keys, condition

    def fields(self):
        return self.inputs[0].fields() + self.inputs[1].fields()

    def estimate(self):
        left, right = (each.estimate() for each in self.inputs)
        return max(left, right) if self.keys else left * right

    def title(self):
        tests = [binary("=", *pair) for pair in self.keys] + self.condition.conjuncts()
        return f"{'Left join' if self.outer else 'Join'} {listed(tests)}"

    def push(self, conditions):
        (left, right), own = self.inputs, simplify(self.condition).conjuncts()
        for_left, rest = partition(conditions if self.outer else conditions + own, covered_by(left))
        for_right, here = partition(own if self.outer else rest, covered_by(right))
        left, right = left.push(for_left), right.push(for_right)
        if self.outer:
            return keyed_join(True, left, right, here).where(rest)
        if left.estimate() < right.estimate():
            left, right = right, left
        return keyed_join(False, left, right, here)

    def run(self):
        left, right = self.inputs
        left_key = compile_all(left.fields(), [a for a, _ in self.keys])
        groups = group_by(right.run(), compile_all(right.fields(), [b for _, b in self.keys]))
        partners = {key: rows for key, rows in groups.items() if None not in key}
        test, padding = compile_expr(self.fields(), self.condition), (None,) * len(right.fields())
        rows = []
        for row in left.run():
            matches = [both for other in partners.get(left_key(row), ()) if test(both := row + other)]
            rows += [row + padding] if self.outer and not matches else matches
        return rows


def total(values):
    return reduce(operator.add, values)  # from Python 3.12, `sum` rounds otherwise


def median(values):
    ordered = sorted(values)
    return (ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]) / 2


SUMMARIES = {
    "COUNT": len,
    "SUM": total,
    "AVG": lambda values: total(values) / len(values),
    "MIN": min,
    "MAX": max,
    "MEDIAN": median,
    "GROUP_CONCAT": lambda values: ",".join(map(display, values)),
}


def summarise(name, values):
    if name not in SUMMARIES:
        raise unknown("aggregate", name)
    values = present(values)
    return SUMMARIES[name](values) if values or name == "COUNT" else None


def summariser(fields, aggregate):
    (name, distinct), operand = aggregate.detail, compile_expr(fields, aggregate.children[0])
    return lambda rows: summarise(name, dict.fromkeys(map(operand, rows)) if distinct else map(operand, rows))


class Group(Plan):
    def __init__(self, source, keys, aggregates):
        super().__init__(source)
        self.keys, self.aggregates = keys, aggregates

    def fields(self):
        return [Field.computed(expr) for expr in self.keys + self.aggregates]

    def estimate(self):
        return 1 + super().estimate() // 4 if self.keys else 1

    def title(self):
        return f"Group {listed(self.keys + self.aggregates)}"

    def run(self):
        fields, rows = super().fields(), self.inputs[0].run()
        summaries = [summariser(fields, aggregate) for aggregate in self.aggregates]
        groups = group_by(rows, compile_all(fields, self.keys)) if self.keys else {(): rows}
        return [(*key, *(summary(members) for summary in summaries)) for key, members in groups.items()]


def sort_rows(rows, key, descending):
    keyed = [(key(row), row) for row in rows]
    for at in reversed(range(len(descending))):
        keyed.sort(key=lambda pair: (pair[0][at] is not None, pair[0][at]), reverse=descending[at])
    return [row for _, row in keyed]


def window_values(name, ordered, keys, values):
    match name:
        case "ROW_NUMBER":
            return range(1, len(keys) + 1)
        case "RANK":
            return [keys.index(key) + 1 for key in keys]
        case "LAG":
            return [None, *values[:-1]]
    if ordered:
        return [summarise(name, values[: end + 1]) for end in range(len(values))]
    return [summarise(name, values)] * len(values)


class Window(Plan):
    def __init__(self, source, call):
        super().__init__(source)
        self.call = call

    def fields(self):
        return [*super().fields(), Field.computed(self.call)]

    def title(self):
        return f"Window {self.call}"

    def run(self):
        fields, spec, result = super().fields(), self.call.detail, []
        arguments, partition_key, order_key = (compile_all(fields, exprs) for exprs in self.call.window_parts())
        for members in group_by(self.inputs[0].run(), partition_key).values():
            rows = sort_rows(members, order_key, spec.descending)
            values = [next(iter(arguments(row)), None) for row in rows]
            column = window_values(spec.name, bool(spec.descending), list(map(order_key, rows)), values)
            result += [(*row, value) for row, value in zip(rows, column, strict=True)]
        return result


class Sort(Plan):
    def __init__(self, source, keys, descending):
        super().__init__(source)
        self.keys, self.descending = keys, descending

    def title(self):
        return f"Sort {order_text(self.keys, self.descending)}"

    def run(self):
        return sort_rows(self.inputs[0].run(), compile_all(self.fields(), self.keys), self.descending)


class Distinct(Plan):
    def title(self):
        return "Distinct"

    def run(self):
        return list(dict.fromkeys(self.inputs[0].run()))


class Limit(Plan):
    def __init__(self, source, count, offset):
        super().__init__(source)
        self.count, self.offset = count, offset

    def estimate(self):
        return min(super().estimate(), self.count)

    def title(self):
        return f"Limit {self.count} after {self.offset}"

    def run(self):
        return self.inputs[0].run()[self.offset : self.offset + self.count]


class Combine(Plan):
    def __init__(self, op, left, right):
        super().__init__(left, right)
        self.op = op

    def estimate(self):
        return sum(each.estimate() for each in self.inputs)

    def title(self):
        return self.op

    def run(self):
        first, second = (each.run() for each in self.inputs)
        if self.op == "UNION ALL":
            return first + second
        if self.op == "UNION":
            return list(dict.fromkeys(first + second))
        others = set(second)
        return [row for row in dict.fromkeys(first) if (row in others) == (self.op == "INTERSECT")]
