"""Expressions: their text, their kinds, their simplification, and their compilation to functions of a row."""

import math
import operator
from collections import namedtuple
from datetime import date, timedelta
from functools import reduce

from values import (
    COLUMN_KINDS,
    LOGICAL,
    NUMERIC,
    OPEN,
    TEXTUAL,
    VALUE_KINDS,
    Problem,
    check_count,
    convert,
    like,
    listed,
    meet,
    quote,
    round_to,
    unknown,
)

WindowSpec = namedtuple("WindowSpec", "name argument_count partition_count descending")


class Expr:
    __match_args__ = ("form", "detail", "children")

    def __init__(self, form, detail=None, children=()):
        self.form = form
        self.detail = detail
        self.children = children

    def map_children(self, change):
        return Expr(self.form, self.detail, [change(child) for child in self.children]) if self.children else self

    def collect(self, *forms):
        return [self] if self.form in forms else [part for child in self.children for part in child.collect(*forms)]

    def conjuncts(self):
        match self:
            case Expr("binary", "AND", (left, right)):
                return left.conjuncts() + right.conjuncts()
            case Expr("literal", True):
                return []
        return [self]

    def window_parts(self):
        first, second = self.detail.argument_count, self.detail.argument_count + self.detail.partition_count
        return self.children[:first], self.children[first:second], self.children[second:]

    def __str__(self):
        detail, children = self.detail, self.children
        match self.form:
            case "literal":
                return quote(detail)
            case "name":
                return ".".join(filter(None, detail))
            case "column":
                return detail[0]
            case "star":
                return "*"
            case "not":
                return f"NOT {children[0]}"
            case "negate":
                return f"-{children[0]}"
            case "is_null":
                return f"{children[0]} IS NULL"
            case "binary":
                return f"({children[0]} {detail} {children[1]})"
            case "in_list":
                return f"{children[0]} IN ({listed(children[1:])})"
            case "in_query":
                return f"{children[0]} IN (query)"
            case "scalar":
                return "(query)"
            case "choice":
                return f"CASE({listed(children)})"
            case "cast":
                return f"CAST({children[0]} AS {detail})"
            case "call":
                return f"{detail}({listed(children)})"
            case "aggregate":
                return f"{detail[0]}({'DISTINCT ' if detail[1] else ''}{children[0]})"
        arguments, partition, order = self.window_parts()
        return f"{detail.name}({listed(arguments)}) OVER ({listed(partition)}; {order_text(order, detail.descending)})"


TRUE, NULL = Expr("literal", True), Expr("literal", None)


def binary(op, left, right):
    return Expr("binary", op, [left, right])


def all_of(conditions):
    return reduce(lambda a, b: binary("AND", a, b), conditions) if conditions else TRUE


def order_text(keys, descending):
    return listed(f"{key} DESC" if down else key for key, down in zip(keys, descending, strict=True))


def to_date(text):
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise Problem(f"{quote(text)} is no date") from None


def present(values):
    return [value for value in values if value is not None]


ROUTINES = {
    "UPPER": ([TEXTUAL], TEXTUAL, str.upper),
    "LOWER": ([TEXTUAL], TEXTUAL, str.lower),
    "LENGTH": ([TEXTUAL], NUMERIC, len),
    "SUBSTR": ([TEXTUAL, NUMERIC, NUMERIC], TEXTUAL, lambda text, start, count: text[start - 1 :][:count]),
    "LPAD": ([TEXTUAL, NUMERIC, TEXTUAL], TEXTUAL, str.rjust),
    "ABS": ([NUMERIC], NUMERIC, abs),
    "FLOOR": ([NUMERIC], NUMERIC, math.floor),
    "ROUND": ([NUMERIC, NUMERIC], NUMERIC, round_to),
    "YEAR": ([TEXTUAL], NUMERIC, lambda text: to_date(text).year),
    "MONTH": ([TEXTUAL], NUMERIC, lambda text: to_date(text).month),
    "WEEKDAY": ([TEXTUAL], TEXTUAL, lambda text: to_date(text).strftime("%a")),
    "ADD_DAYS": ([TEXTUAL, NUMERIC], TEXTUAL, lambda text, days: str(to_date(text) + timedelta(days))),
    "DAYS_BETWEEN": ([TEXTUAL, TEXTUAL], NUMERIC, lambda first, second: (to_date(second) - to_date(first)).days),
    "COALESCE": (None, None, lambda *values: next(iter(present(values)), None)),
    "NULLIF": (None, None, lambda *values: None if values[0] == values[-1] else values[0]),
    "LEAST": (None, None, lambda *values: min(present(values), default=None)),
    "GREATEST": (None, None, lambda *values: max(present(values), default=None)),
}


def common(context, exprs, kind=OPEN):
    for expr in exprs:
        kind = meet(kind, kind_of(expr), context)
    return kind


def comparable(context, exprs):
    common(context, exprs)
    return LOGICAL


def only_column(plan):
    check_count("a subquery", 1, len(plan.fields()))
    return plan.fields()[0].to_expr()


def kind_of(expr):
    detail, children = expr.detail, expr.children
    match expr.form:
        case "literal":
            return VALUE_KINDS[type(detail)]
        case "column":
            return detail[1]
        case "star":
            return OPEN
        case "not":
            return common("NOT", children, LOGICAL)
        case "negate":
            return common("-", children, NUMERIC)
        case "is_null":
            return comparable("IS", children)
        case "binary":
            return binary_kind(detail, children)
        case "in_list":
            return comparable("IN", children)
        case "in_query":
            return comparable("IN", [children[0], only_column(detail)])
        case "scalar":
            return kind_of(only_column(detail))
        case "choice":
            common("WHEN", children[:detail], LOGICAL)
            return common("CASE", children[detail:])
        case "cast":
            kind_of(children[0])
            return COLUMN_KINDS[detail]
        case "call":
            return call_kind(detail, children)
        case "aggregate":
            return summary_kind(detail[0], children)
    return summary_kind(detail.name, expr.window_parts()[0])


def binary_kind(op, operands):
    match op:
        case "+" | "-" | "*" | "/":
            return common(op, operands, NUMERIC)
        case "AND" | "OR":
            return common(op, operands, LOGICAL)
        case "||":
            return common(op, operands, TEXTUAL)
    common(op, operands, TEXTUAL if op == "LIKE" else OPEN)
    return LOGICAL


def call_kind(name, arguments):
    if name not in ROUTINES:
        raise unknown("function", name)
    parameters, result, _ = ROUTINES[name]
    if parameters is None:
        return common(name, arguments)
    check_count(name, len(parameters), len(arguments))
    for kind, argument in zip(parameters, arguments, strict=True):
        common(name, [argument], kind)
    return result


def summary_kind(name, arguments):
    kind = common(name, arguments, NUMERIC if name in ("SUM", "AVG", "MEDIAN") else OPEN)
    return kind if name in ("MIN", "MAX", "LAG") else TEXTUAL if name == "GROUP_CONCAT" else NUMERIC


NEGATED = {"=": "<>", "<>": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
MIRRORED = {"=": "=", "<>": "<>", "<": ">", "<=": ">=", ">": "<", ">=": "<="}


def simplify(original):
    expr = original.map_children(simplify)
    if expr.form != "in_query" and expr.children and all(child.form == "literal" for child in expr.children):
        return Expr("literal", constant(expr))
    match expr:
        case Expr("not", _, [Expr("not", _, [inner])]):
            return inner
        case Expr("not", _, [Expr("binary", op, operands)]) if op in NEGATED:
            return binary(NEGATED[op], *operands)
        case Expr("binary", "AND", [Expr("literal", True), other] | [other, Expr("literal", True)]):
            return other
        case Expr("binary", "OR", [Expr("literal", False), other] | [other, Expr("literal", False)]):
            return other
        case Expr("binary", op, [Expr("literal") as left, right]) if op in MIRRORED:
            return binary(MIRRORED[op], right, left)
    return expr


OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: a / b if b else None,
    "||": operator.add,
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "LIKE": like,
}


def constant(expr):
    return compile_expr([], expr)(())


def compile_all(fields, exprs):
    parts = [compile_expr(fields, expr) for expr in exprs]
    return lambda row: tuple(part(row) for part in parts)


def compile_expr(fields, expr):
    detail, parts = expr.detail, [compile_expr(fields, child) for child in expr.children]
    match expr.form:
        case "literal":
            return lambda _: detail
        case "star":
            return lambda _: 1
        case "column":
            return operator.itemgetter([field.label for field in fields].index(detail[0]))
        case "not":
            return unless_null(parts[0], operator.not_)
        case "negate":
            return unless_null(parts[0], operator.neg)
        case "is_null":
            return lambda row: parts[0](row) is None
        case "binary":
            return compile_binary(detail, *parts)
        case "in_list":
            return lambda row: is_member(parts[0](row), [part(row) for part in parts[1:]])
        case "in_query":
            members = {row[0] for row in detail.answer()}
            return lambda row: is_member(parts[0](row), members)
        case "scalar":
            rows = detail.answer()
            if len(rows) > 1:
                raise Problem("a subquery gave several rows")
            return lambda _: rows[0][0] if rows else None
        case "choice":
            return lambda row: next((parts[detail + at] for at in range(detail) if parts[at](row)), parts[-1])(row)
        case "cast":
            return lambda row: convert(detail, parts[0](row))
        case "call":
            return compile_call(detail, parts)
    raise Problem(f"{expr} is out of place")


def unless_null(operand, function):
    return lambda row: None if (value := operand(row)) is None else function(value)


def is_member(value, members):
    return None if value is None else value in members or (None if None in members else False)


def compile_call(name, parts):
    parameters, _, body = ROUTINES[name]

    def call(row):
        values = [part(row) for part in parts]
        return None if parameters and None in values else body(*values)

    return call


def compile_binary(op, left, right):
    function, decisive = OPERATORS.get(op), op == "OR"

    def logical(row):
        if (a := left(row)) is decisive or (b := right(row)) is decisive:
            return decisive
        return None if a is None else b

    def strict(row):
        a, b = left(row), right(row)
        return None if a is None or b is None else function(a, b)

    return strict if function else logical
