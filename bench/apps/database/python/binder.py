"""Resolves the names in a query, and turns it into a first, naive plan."""

from functools import reduce

from expressions import Expr, common, kind_of
from plans import Combine, Distinct, Field, Group, Join, Limit, OneRow, Plan, Project, Rename, Scan, Sort, Window
from storage import Table
from syntax import Item, Select
from values import LOGICAL, OPEN, Problem, check_count, meet, unknown


def resolve(fields, table, name):
    matches = [field for field in fields if field.name == name and table in (None, field.table)]
    if not matches:
        raise unknown("column", name, [field.name for field in fields])
    if len(matches) > 1:
        raise Problem(f"{name} is ambiguous")
    return matches[0].to_expr()


def bind(catalog, fields, expr):
    if expr.form == "name":
        return resolve(fields, *expr.detail)
    bound = expr.map_children(lambda child: bind(catalog, fields, child))
    if expr.form in ("scalar", "in_query"):
        return Expr(expr.form, plan_query(catalog, expr.detail), bound.children)
    return bound


def bind_plain(catalog, fields, context, expr, kind=LOGICAL):
    bound = bind(catalog, fields, expr)
    if bound.collect("aggregate", "window"):
        raise Problem(f"{context} cannot look at other rows")
    common(context, [bound], kind)
    return bound


def plan_source(catalog, source):
    match source:
        case None:
            return OneRow()
        case "named", name, alias:
            entry = catalog.lookup(name)
            if isinstance(entry, Table):
                return Scan(entry, alias)
            return Rename(entry if isinstance(entry, Plan) else plan_query(catalog, entry), alias)
        case "derived", query, alias:
            return Rename(plan_query(catalog, query), alias)
        case "join", outer, left, right, condition:
            first, second = plan_source(catalog, left), plan_source(catalog, right)
            return Join(
                outer, first, second, [], bind_plain(catalog, first.fields() + second.fields(), "ON", condition)
            )


def plan_query(catalog, query):
    match query:
        case Select():
            return plan_select(catalog, query)
        case "with", name, definition, body:
            return plan_query(catalog.store(name, plan_query(catalog, definition)), body)
        case "combine", op, left, right:
            first, second = plan_query(catalog, left), plan_query(catalog, right)
            check_count(op, len(first.fields()), len(second.fields()))
            for a, b in zip(first.fields(), second.fields(), strict=True):
                meet(a.kind, b.kind, op)
            return Combine(op, first, second)


def expand_stars(fields, items):
    for item in items:
        if item.expr.form == "star":
            yield from (Item(Expr("name", (field.table, field.name)), None) for field in fields)
        else:
            yield item


def unalias(items, key):
    match key:
        case Expr("name", (None, name)):
            return next((item.expr for item in items if item.alias == name), key)
    return key


def heading(item):
    return item.alias or (item.expr.detail[1] if item.expr.form == "name" else str(item.expr))


def parts(exprs, form):
    return list({str(part): part for expr in exprs for part in expr.collect(form)}.values())


def use_computed(fields, strict, exprs):
    by_name = {field.name: field for field in fields}

    def change(expr):
        if field := by_name.get(str(expr)):
            return field.to_expr()
        if strict and expr.form == "column":
            raise Problem(f"{expr} is neither grouped nor aggregated")
        return expr.map_children(change)

    return [change(expr) for expr in exprs]


def plan_select(catalog, select):
    plan = plan_source(catalog, select.source)
    fields, (order, descending) = plan.fields(), select.order
    items = list(expand_stars(fields, select.items))
    plan = plan.where(bind_plain(catalog, fields, "WHERE", select.condition).conjuncts())
    written = [*(item.expr for item in items), select.having, *(unalias(items, key) for key in order)]
    exprs = [bind(catalog, fields, expr) for expr in written]
    keys = [bind_plain(catalog, fields, "GROUP BY", key, OPEN) for key in select.groups]
    aggregates = parts(exprs, "aggregate")
    if keys or aggregates:
        plan = Group(plan, keys, aggregates)
        exprs = use_computed(plan.fields(), True, exprs)
    having = exprs.pop(len(items))
    common("HAVING", [having], LOGICAL)
    plan = plan.where(having.conjuncts())
    if calls := parts(exprs, "window"):
        plan = reduce(Window, calls, plan)
        exprs = use_computed(map(Field.computed, calls), False, exprs)
    outputs, order = exprs[: len(items)], exprs[len(items) :]
    headings = [Field(None, heading(item), kind_of(expr)) for item, expr in zip(items, outputs, strict=True)]
    plan = Project(Sort(plan, order, descending) if order else plan, outputs, headings)
    plan = Distinct(plan) if select.distinct else plan
    return plan if select.limit is None else Limit(plan, select.limit, select.offset)
