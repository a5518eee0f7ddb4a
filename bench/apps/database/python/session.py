"""One connection, and the statements that write."""

from binder import bind_plain, plan_query
from expressions import NULL, compile_expr, constant, simplify
from formats import FORMATS, count_of, read_csv
from plans import Scan
from storage import Catalog, Table
from syntax import Parser, statements
from values import COLUMN_KINDS, LOGICAL, OPEN, Problem, check_count, convert, listed, unknown


def rule_text(rule, detail):
    return rule if detail is None else f"{rule} {detail}"


def row_function(catalog, table, context, expr, kind=LOGICAL):
    fields = Scan(table, table.name).fields()
    return compile_expr(fields, simplify(bind_plain(catalog, fields, context, expr, kind)))


def tester(catalog, table, at, rule, detail):
    match rule:
        case "NOT NULL":
            return lambda row: row[at] is not None
        case "UNIQUE":
            return lambda row: row[at] is None or table.count_of(at, row[at]) == 1
        case "PRIMARY KEY":
            return lambda row: row[at] is not None and table.count_of(at, row[at]) == 1
        case "CHECK":
            test = row_function(catalog, table, "CHECK", detail)
            return lambda row: test(row) is not False
        case "REFERENCES":
            parent = catalog.table(detail)
            key = parent.primary_position()
            return lambda row: row[at] is None or parent.count_of(key, row[at]) > 0
    return lambda _: True


def check_rows(catalog, table, rows):
    for at, column in enumerate(table.columns):
        for rule, detail in column.rules.items():
            if not all(map(tester(catalog, table, at, rule, detail), rows)):
                raise Problem(f"{rule_text(rule, detail)} fails for {table.name}.{column.name}")


def check_orphans(catalog, table, removed):
    for child in catalog.tables():
        for at, column in enumerate(child.columns):
            if column.rules.get("REFERENCES") == table.name:
                key = table.primary_position()
                if any(not table.count_of(key, row[key]) and child.count_of(at, row[key]) for row in removed):
                    raise Problem(f"REFERENCES {table.name} fails for {child.name}.{column.name}")


class Session:
    def __init__(self):
        self.catalog = Catalog({})
        self.saved = None
        self.format = FORMATS["grid"]
        self.statements_run = 0

    def run_script(self, script):
        lines = []
        for tokens in statements(script):
            self.statements_run += 1
            try:
                kind, *details = Parser(tokens).whole_statement()
                lines += getattr(self, kind)(*details) or []
            except Problem as problem:
                lines.append(f"error: {problem}")
        return lines

    def evaluate(self, expr):
        return constant(bind_plain(self.catalog, [], "VALUES", expr, OPEN))

    def default_value(self, column):
        return convert(column.holds, self.evaluate(column.rules.get("DEFAULT", NULL)))

    def store(self, table, added, removed):
        changed = self.catalog.store(table.name, table)
        if added:
            check_rows(changed, table, added)
        if removed:
            check_orphans(changed, table, removed)
        self.catalog = changed

    def matching(self, table, condition):
        test = row_function(self.catalog, table, "WHERE", condition)
        return {id: row for id, row in table.rows.items() if test(row)}

    def add_rows(self, verb, name, columns, records):
        table = self.catalog.table(name).copy()
        positions = [table.position_of(column) for column in columns or table.column_names()]
        defaults, rows = [self.default_value(column) for column in table.columns], []
        for values in records:
            check_count("INSERT", len(positions), len(values))
            row = defaults.copy()
            for at, value in zip(positions, values, strict=True):
                row[at] = convert(table.columns[at].holds, value)
            rows.append(tuple(row))
            table.append(rows[-1])
        self.store(table, rows, [])
        return [f"{verb} {count_of(len(rows), 'row')}"]

    def ask(self, query):
        plan = plan_query(self.catalog, query)
        return self.format([field.name for field in plan.fields()], plan.answer())

    def explain(self, query):
        return plan_query(self.catalog, query).push([]).explain()

    def describe(self, name):
        table = self.catalog.table(name)
        rows = [
            [column.name, column.holds, at in table.indexes, listed(rule_text(*rule) for rule in column.rules.items())]
            for at, column in enumerate(table.columns)
        ]
        return self.format(["column", "type", "indexed", "rules"], rows)

    def insert_values(self, name, columns, rows):
        return self.add_rows("inserted", name, columns, [[self.evaluate(expr) for expr in row] for row in rows])

    def insert_query(self, name, columns, query):
        return self.add_rows("inserted", name, columns, plan_query(self.catalog, query).answer())

    def copy(self, name, text):
        return self.add_rows("copied", name, None, read_csv(text))

    def update(self, name, assignments, condition):
        table, steps, after = self.catalog.table(name).copy(), [], []
        for column, expr in assignments:
            at = table.position_of(column)
            holds = table.columns[at].holds
            steps.append((at, holds, row_function(self.catalog, table, "SET", expr, COLUMN_KINDS[holds])))
        targets = self.matching(table, condition)
        for id, old in targets.items():
            new = list(old)
            for at, holds, value in steps:
                new[at] = convert(holds, value(old))
            after.append(tuple(new))
            table.replace(id, after[-1])
        self.store(table, after, targets.values())
        return [f"updated {count_of(len(targets), 'row')}"]

    def delete(self, name, condition):
        table = self.catalog.table(name).copy()
        targets = self.matching(table, condition)
        for id in targets:
            table.delete(id)
        self.store(table, [], targets.values())
        return [f"deleted {count_of(len(targets), 'row')}"]

    def create_table(self, name, columns):
        self.catalog = self.catalog.create(name, Table(name, columns))

    def create_index(self, name, column):
        table = self.catalog.table(name).copy()
        table.add_index(column)
        self.store(table, [], [])

    def create_view(self, name, query):
        plan_query(self.catalog, query)
        self.catalog = self.catalog.create(name, query)

    def add_column(self, name, column):
        table = self.catalog.table(name).copy()
        table.add_column(column, self.default_value(column))
        self.store(table, table.rows.values(), [])

    def drop(self, name):
        self.catalog = self.catalog.drop(name)

    def begin(self):
        if self.saved:
            raise Problem("a transaction is open")
        self.saved = self.catalog

    def commit(self):
        if not self.saved:
            raise Problem("no transaction is open")
        self.saved = None

    def rollback(self):
        self.catalog = self.saved or self.catalog
        self.commit()

    def set_format(self, name):
        if name not in FORMATS:
            raise unknown("format", name)
        self.format = FORMATS[name]
