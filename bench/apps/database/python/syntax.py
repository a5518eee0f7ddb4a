"""From a script to statements, each a tuple that starts with its kind."""

import re
from collections import namedtuple

from expressions import NULL, TRUE, Expr, WindowSpec, binary
from values import COLUMN_KINDS, Problem, check_count, unknown

KEYWORDS = set(
    """SELECT DISTINCT FROM WHERE GROUP BY HAVING ORDER ASC DESC LIMIT OFFSET AS WITH JOIN LEFT ON
    UNION ALL INTERSECT EXCEPT OVER PARTITION
    AND OR NOT IS NULL IN LIKE BETWEEN CASE WHEN THEN ELSE END CAST TRUE FALSE
    INSERT INTO VALUES UPDATE SET DELETE COPY BEGIN COMMIT ROLLBACK EXPLAIN DESCRIBE FORMAT
    CREATE DROP ALTER ADD TABLE INDEX VIEW PRIMARY KEY UNIQUE DEFAULT CHECK REFERENCES""".split()
)
PATTERN = re.compile(r"--.*|'(?:[^']|'')*'|[0-9]+(?:[.][0-9]+)?|[A-Za-z_][A-Za-z_0-9]*|<=|>=|<>|[|][|]|\S")
AGGREGATES = {"COUNT", "SUM", "AVG", "MIN", "MAX", "MEDIAN", "GROUP_CONCAT"}

Token = namedtuple("Token", "kind text value", defaults=[None])
Item = namedtuple("Item", "expr alias")
Select = namedtuple("Select", "distinct items source condition groups having order limit offset")
Column = namedtuple("Column", "name holds rules")
END = Token("end", "the end")


def classify(text):
    if text[0] == "'" and len(text) > 1:
        return Token("literal", text, text[1:-1].replace("''", "'"))
    if text[0].isdigit():
        return Token("literal", text, float(text) if "." in text else int(text))
    if text[0].isalpha() or text[0] == "_":
        return Token("fixed", text.upper()) if text.upper() in KEYWORDS else Token("name", text.lower())
    return Token("fixed", text)


def statements(script):
    tokens = []
    for piece in [*PATTERN.findall(script), ";"]:
        if piece == ";":
            if tokens:
                yield [*tokens, END]
            tokens = []
        elif not piece.startswith("--"):
            tokens.append(classify(piece))


class Cursor:
    def __init__(self, tokens):
        self.tokens = iter(tokens)
        self.peek = next(self.tokens)

    def advance(self):
        token, self.peek = self.peek, next(self.tokens, END)
        return token

    def fail(self, expected):
        raise Problem(f"expected {expected} but found {self.peek.text}")

    def sees(self, text):
        return self.peek.kind == "fixed" and self.peek.text == text

    def accept(self, *options):
        return self.advance().text if self.peek.kind == "fixed" and self.peek.text in options else None

    def expect(self, text):
        return self.accept(text) or self.fail(text)

    def after(self, keyword, read, otherwise=None):
        return read() if self.accept(keyword) else otherwise

    def following(self, keyword, read):
        self.expect(keyword)
        return read()

    def name(self):
        return self.advance().text if self.peek.kind == "name" else self.fail("a name")

    def literal(self):
        return self.advance().value if self.peek.kind == "literal" else self.fail("a literal")

    def separated(self, read):
        items = [read()]
        while self.accept(","):
            items.append(read())
        return items

    def closing(self, read):
        inside = read()
        self.expect(")")
        return inside

    def bracketed(self, read):
        self.expect("(")
        return self.closing(read)

    def bracketed_list(self, read):
        return self.bracketed(lambda: self.separated(read))


class Parser(Cursor):
    def left_to_right(self, operators, operand):
        left = operand()
        while op := self.accept(*operators):
            left = binary(op, left, operand())
        return left

    def expression(self):
        return self.left_to_right(["OR"], self.conjunction)

    def expressions(self):
        return self.separated(self.expression)

    def conjunction(self):
        return self.left_to_right(["AND"], self.negation)

    def negation(self):
        return Expr("not", None, [self.negation()]) if self.accept("NOT") else self.comparison()

    def comparison(self):
        left = self.sum()
        match self.accept("=", "<>", "<", "<=", ">", ">=", "IS", "NOT"):
            case None:
                return self.membership(left) or left
            case "IS":
                negated, test = self.accept("NOT"), Expr("is_null", None, [left])
                self.expect("NULL")
                return Expr("not", None, [test]) if negated else test
            case "NOT":
                return Expr("not", None, [self.membership(left) or self.fail("IN, LIKE or BETWEEN")])
            case op:
                return binary(op, left, self.sum())

    def membership(self, left):
        match self.accept("IN", "LIKE", "BETWEEN"):
            case "LIKE":
                return binary("LIKE", left, self.sum())
            case "IN":
                self.expect("(")
                if self.sees("SELECT"):
                    return Expr("in_query", self.closing(self.query), [left])
                return Expr("in_list", None, [left, *self.closing(self.expressions)])
            case "BETWEEN":
                return binary(
                    "AND", binary(">=", left, self.sum()), binary("<=", left, self.following("AND", self.sum))
                )

    def sum(self):
        return self.left_to_right(["+", "-", "||"], self.product)

    def product(self):
        return self.left_to_right(["*", "/"], self.signed)

    def signed(self):
        return Expr("negate", None, [self.signed()]) if self.accept("-") else self.primary()

    def primary(self):
        if self.peek.kind == "literal":
            return Expr("literal", self.literal())
        if self.peek.kind == "name":
            return self.named(self.name())
        match self.accept("(", "NULL", "TRUE", "FALSE", "CASE", "CAST", "*"):
            case "(":
                return (
                    Expr("scalar", self.closing(self.query)) if self.sees("SELECT") else self.closing(self.expression)
                )
            case "NULL":
                return NULL
            case "TRUE" | "FALSE" as word:
                return Expr("literal", word == "TRUE")
            case "CASE":
                return self.choice()
            case "CAST":
                return self.bracketed(self.cast)
            case "*":
                return Expr("star")
        self.fail("an expression")

    def named(self, name):
        if self.accept("("):
            return self.call(name.upper())
        return Expr("name", (name, self.name()) if self.accept(".") else (None, name))

    def call(self, name):
        distinct = self.accept("DISTINCT")
        arguments = [] if self.accept(")") else self.closing(self.expressions)
        if self.accept("OVER"):
            return self.bracketed(lambda: self.window(name, arguments))
        if name not in AGGREGATES:
            return Expr("call", name, arguments)
        check_count(name, 1, len(arguments))
        return Expr("aggregate", (name, distinct), arguments)

    def window(self, name, arguments):
        partition = self.after("PARTITION", self.by_list, [])
        order, descending = self.after("ORDER", self.ordering, ((), ()))
        spec = WindowSpec(name, len(arguments), len(partition), descending)
        return Expr("window", spec, [*arguments, *partition, *order])

    def by_list(self):
        return self.following("BY", self.expressions)

    def ordering(self):
        self.expect("BY")
        keys = self.separated(lambda: (self.expression(), self.accept("ASC", "DESC") == "DESC"))
        return tuple(zip(*keys, strict=True))

    def choice(self):
        tests, results = [], []
        while self.accept("WHEN"):
            tests.append(self.expression())
            results.append(self.following("THEN", self.expression))
        otherwise = self.after("ELSE", self.expression, NULL)
        self.expect("END")
        return Expr("choice", len(tests), [*tests, *results, otherwise])

    def cast(self):
        operand = self.expression()
        return Expr("cast", self.following("AS", self.column_type), [operand])

    def column_type(self):
        name = self.name().upper()
        if name not in COLUMN_KINDS:
            raise unknown("type", name)
        return name

    def query(self):
        if self.accept("WITH"):
            return self.with_clause()
        left = self.select()
        while op := self.accept("UNION", "INTERSECT", "EXCEPT"):
            left = "combine", "UNION ALL" if op == "UNION" and self.accept("ALL") else op, left, self.select()
        return left

    def with_clause(self):
        name = self.name()
        self.expect("AS")
        return "with", name, self.bracketed(self.query), self.with_clause() if self.accept(",") else self.query()

    def select(self):
        self.expect("SELECT")
        return Select(
            self.accept("DISTINCT"),
            self.separated(lambda: Item(self.expression(), self.alias())),
            self.after("FROM", self.sources),
            self.where_clause(),
            self.after("GROUP", self.by_list, []),
            self.after("HAVING", self.expression, TRUE),
            self.after("ORDER", self.ordering, ((), ())),
            self.after("LIMIT", self.literal),
            self.after("OFFSET", self.literal, 0),
        )

    def where_clause(self):
        return self.after("WHERE", self.expression, TRUE)

    def alias(self):
        return self.name() if self.accept("AS") or self.peek.kind == "name" else None

    def sources(self):
        left = self.single_source()
        while word := self.accept(",", "JOIN", "LEFT"):
            if word == "LEFT":
                self.expect("JOIN")
            right = self.single_source()
            left = "join", word == "LEFT", left, right, TRUE if word == "," else self.following("ON", self.expression)
        return left

    def single_source(self):
        if self.accept("("):
            return "derived", self.closing(self.query), self.alias() or self.fail("an alias")
        name = self.name()
        return "named", name, self.alias() or name

    def whole_statement(self):
        result = self.statement()
        return result if self.peek is END else self.fail("the end")

    def statement(self):
        changes = "INSERT", "UPDATE", "DELETE", "COPY", "CREATE", "ALTER", "DROP"
        match self.accept(*changes, "BEGIN", "COMMIT", "ROLLBACK", "EXPLAIN", "DESCRIBE", "SET"):
            case None:
                return "ask", self.query()
            case "INSERT":
                return self.insert()
            case "UPDATE":
                table = self.name()
                self.expect("SET")
                return "update", table, self.separated(self.assignment), self.where_clause()
            case "DELETE":
                return "delete", self.following("FROM", self.name), self.where_clause()
            case "COPY":
                return "copy", self.name(), self.following("FROM", self.literal)
            case "CREATE":
                return self.create()
            case "ALTER":
                return "add_column", self.following("TABLE", self.name), self.following("ADD", self.column_definition)
            case "DROP":
                return "drop", self.name() if self.accept("VIEW") else self.following("TABLE", self.name)
            case "EXPLAIN":
                return "explain", self.query()
            case "DESCRIBE":
                return "describe", self.name()
            case "SET":
                return "set_format", self.following("FORMAT", self.name)
            case word:
                return (word.lower(),)

    def insert(self):
        table = self.following("INTO", self.name)
        columns = self.bracketed_list(self.name) if self.sees("(") else None
        if self.accept("VALUES"):
            return "insert_values", table, columns, self.separated(lambda: self.bracketed(self.expressions))
        return "insert_query", table, columns, self.query()

    def assignment(self):
        return self.name(), self.following("=", self.expression)

    def create(self):
        match self.accept("TABLE", "INDEX", "VIEW"):
            case "TABLE":
                return "create_table", self.name(), self.bracketed_list(self.column_definition)
            case "INDEX":
                return "create_index", self.following("ON", self.name), self.bracketed(self.name)
            case "VIEW":
                return "create_view", self.name(), self.following("AS", self.query)
        self.fail("TABLE, INDEX or VIEW")

    def column_definition(self):
        return Column(self.name(), self.column_type(), dict(iter(self.rule, None)))

    def rule(self):
        match self.accept("NOT", "PRIMARY", "UNIQUE", "DEFAULT", "CHECK", "REFERENCES"):
            case "NOT":
                return f"NOT {self.expect('NULL')}", None
            case "PRIMARY":
                return f"PRIMARY {self.expect('KEY')}", None
            case "UNIQUE":
                return "UNIQUE", None
            case "DEFAULT":
                return "DEFAULT", self.expression()
            case "CHECK":
                return "CHECK", self.bracketed(self.expression)
            case "REFERENCES":
                return "REFERENCES", self.name()
