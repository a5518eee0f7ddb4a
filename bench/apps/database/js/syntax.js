// From a script to statements, each an array that starts with its kind.
const { Expr, NULL, TRUE, binary } = require("./expressions.js");
const { COLUMN_KINDS, checkCount, fail, unknown } = require("./values.js");

const KEYWORDS = new Set(`SELECT DISTINCT FROM WHERE GROUP BY HAVING ORDER ASC DESC LIMIT OFFSET AS WITH JOIN LEFT ON
  UNION ALL INTERSECT EXCEPT OVER PARTITION AND OR NOT IS NULL IN LIKE BETWEEN CASE WHEN THEN ELSE END CAST TRUE FALSE
  INSERT INTO VALUES UPDATE SET DELETE COPY BEGIN COMMIT ROLLBACK EXPLAIN DESCRIBE FORMAT
  CREATE DROP ALTER ADD TABLE INDEX VIEW PRIMARY KEY UNIQUE DEFAULT CHECK REFERENCES`.split(/\s+/));
const PATTERN = /--.*|'(?:[^']|'')*'|[0-9]+(?:[.][0-9]+)?|[A-Za-z_][A-Za-z_0-9]*|<=|>=|<>|[|][|]|\S/g;
const AGGREGATES = new Set(["COUNT", "SUM", "AVG", "MIN", "MAX", "MEDIAN", "GROUP_CONCAT"]);
const END = { kind: "end", text: "the end" }, NO_ORDER = { keys: [], descending: [] };

function classify(text) {
  if (text[0] === "'" && text.length > 1) return { kind: "literal", text, value: text.slice(1, -1).replaceAll("''", "'") };
  if (/^\d/.test(text)) return { kind: "literal", text, value: Number(text) };
  const upper = text.toUpperCase();
  return /^\w/.test(text) && !KEYWORDS.has(upper) ? { kind: "name", text: text.toLowerCase() } : { kind: "fixed", text: upper };
}

function statements(script) {
  const found = [[]];
  for (const piece of script.match(PATTERN)) {
    if (piece === ";") found.push([]);
    else if (!piece.startsWith("--")) found.at(-1).push(classify(piece));
  }
  return found.filter((tokens) => tokens.length);
}

class Cursor {
  position = 0;
  constructor(tokens) { this.tokens = tokens; }
  get peek() { return this.tokens[this.position] ?? END; }
  advance() { return this.tokens[this.position++]; }
  fail(expected) { fail(`expected ${expected} but found ${this.peek.text}`); }
  sees(...options) { return this.peek.kind === "fixed" && options.includes(this.peek.text); }
  accept(...options) { return this.sees(...options) ? this.advance().text : null; }
  expect(text) { return this.accept(text) ?? this.fail(text); }
  after(keyword, read, otherwise = null) { return this.accept(keyword) ? read.call(this) : otherwise; }
  following(keyword, read) {
    this.expect(keyword);
    return read.call(this);
  }
  name() { return this.peek.kind === "name" ? this.advance().text : this.fail("a name"); }
  literal() { return this.peek.kind === "literal" ? this.advance().value : this.fail("a literal"); }
  separated(read) {
    const items = [read.call(this)];
    while (this.accept(",")) items.push(read.call(this));
    return items;
  }
  closing(read) {
    const inside = read.call(this);
    this.expect(")");
    return inside;
  }
  bracketed(read) { return this.following("(", () => this.closing(read)); }
  bracketedList(read) { return this.bracketed(() => this.separated(read)); }
}

const not = (operand) => new Expr("not", null, [operand]);

class Parser extends Cursor {
  leftToRight(operators, operand) {
    let left = operand.call(this);
    for (let op; (op = this.accept(...operators)); ) left = binary(op, left, operand.call(this));
    return left;
  }
  expression() { return this.leftToRight(["OR"], this.conjunction); }
  expressions() { return this.separated(this.expression); }
  conjunction() { return this.leftToRight(["AND"], this.negation); }
  negation() { return this.accept("NOT") ? not(this.negation()) : this.comparison(); }
  comparison() {
    const left = this.sum(), op = this.accept("=", "<>", "<", "<=", ">", ">=", "IS", "NOT");
    if (!op) return this.membership(left) ?? left;
    if (op === "NOT") return not(this.membership(left) ?? this.fail("IN, LIKE or BETWEEN"));
    if (op !== "IS") return binary(op, left, this.sum());
    const negated = this.accept("NOT"), test = new Expr("isNull", null, [left]);
    this.expect("NULL");
    return negated ? not(test) : test;
  }
  membership(left) {
    switch (this.accept("IN", "LIKE", "BETWEEN")) {
      case "LIKE": return binary("LIKE", left, this.sum());
      case "IN": return this.bracketed(() =>
        this.sees("SELECT") ? new Expr("inQuery", this.query(), [left]) : new Expr("inList", null, [left, ...this.expressions()]));
      case "BETWEEN": return binary("AND", binary(">=", left, this.sum()), binary("<=", left, this.following("AND", this.sum)));
    }
  }
  sum() { return this.leftToRight(["+", "-", "||"], this.product); }
  product() { return this.leftToRight(["*", "/"], this.signed); }
  signed() { return this.accept("-") ? new Expr("negate", null, [this.signed()]) : this.primary(); }
  primary() {
    if (this.peek.kind === "literal") return new Expr("literal", this.literal());
    if (this.peek.kind === "name") return this.named(this.name());
    switch (this.accept("(", "NULL", "TRUE", "FALSE", "CASE", "CAST", "*")) {
      case "(": return this.closing(() => (this.sees("SELECT") ? new Expr("scalar", this.query()) : this.expression()));
      case "NULL": return NULL;
      case "TRUE": return TRUE;
      case "FALSE": return new Expr("literal", false);
      case "CASE": return this.choice();
      case "CAST": return this.bracketed(this.cast);
      case "*": return new Expr("star");
      default: this.fail("an expression");
    }
  }
  named(name) {
    if (this.accept("(")) return this.invocation(name.toUpperCase());
    return new Expr("name", this.accept(".") ? { table: name, name: this.name() } : { table: null, name });
  }
  invocation(name) {
    const distinct = this.accept("DISTINCT"), args = this.accept(")") ? [] : this.closing(this.expressions);
    if (this.accept("OVER")) return this.bracketed(() => this.window(name, args));
    if (!AGGREGATES.has(name)) return new Expr("call", name, args);
    checkCount(name, 1, args.length);
    return new Expr("aggregate", { name, distinct }, args);
  }
  window(name, args) {
    const partition = this.after("PARTITION", this.byList, []), { keys, descending } = this.after("ORDER", this.ordering, NO_ORDER);
    const spec = { name, argumentCount: args.length, partitionCount: partition.length, descending };
    return new Expr("window", spec, [...args, ...partition, ...keys]);
  }
  byList() { return this.following("BY", this.expressions); }
  ordering() {
    this.expect("BY");
    const pairs = this.separated(() => [this.expression(), this.accept("ASC", "DESC") === "DESC"]);
    return { keys: pairs.map(([key]) => key), descending: pairs.map(([, down]) => down) };
  }
  choice() {
    const tests = [], results = [];
    while (this.accept("WHEN")) {
      tests.push(this.expression());
      results.push(this.following("THEN", this.expression));
    }
    const otherwise = this.after("ELSE", this.expression, NULL);
    this.expect("END");
    return new Expr("choice", tests.length, [...tests, ...results, otherwise]);
  }
  cast() {
    const operand = this.expression();
    return new Expr("cast", this.following("AS", this.columnType), [operand]);
  }
  columnType() {
    const name = this.name().toUpperCase();
    return COLUMN_KINDS[name] ? name : unknown("type", name);
  }

  query() {
    if (this.accept("WITH")) return this.withClause();
    let left = this.select();
    for (let op; (op = this.accept("UNION", "INTERSECT", "EXCEPT")); ) {
      left = { kind: "combine", op: op === "UNION" && this.accept("ALL") ? "UNION ALL" : op, left, right: this.select() };
    }
    return left;
  }
  withClause() {
    const name = this.name(), definition = this.following("AS", () => this.bracketed(this.query));
    return { kind: "with", name, definition, body: this.accept(",") ? this.withClause() : this.query() };
  }
  select() {
    this.expect("SELECT");
    return {
      kind: "select",
      distinct: this.accept("DISTINCT"),
      items: this.separated(() => ({ expr: this.expression(), alias: this.alias() })),
      source: this.after("FROM", this.sources),
      condition: this.whereClause(),
      groups: this.after("GROUP", this.byList, []),
      having: this.after("HAVING", this.expression, TRUE),
      order: this.after("ORDER", this.ordering, NO_ORDER),
      limit: this.after("LIMIT", this.literal),
      offset: this.after("OFFSET", this.literal, 0),
    };
  }
  whereClause() { return this.after("WHERE", this.expression, TRUE); }
  alias() { return this.accept("AS") || this.peek.kind === "name" ? this.name() : null; }
  sources() {
    let left = this.singleSource();
    for (let word; (word = this.accept(",", "JOIN", "LEFT")); ) {
      if (word === "LEFT") this.expect("JOIN");
      const right = this.singleSource(), condition = word === "," ? TRUE : this.following("ON", this.expression);
      left = { kind: "join", outer: word === "LEFT", left, right, condition };
    }
    return left;
  }
  singleSource() {
    if (this.accept("(")) return { kind: "derived", query: this.closing(this.query), alias: this.alias() ?? this.fail("an alias") };
    const name = this.name();
    return { kind: "named", name, alias: this.alias() ?? name };
  }

  wholeStatement() {
    const result = this.statement();
    return this.peek === END ? result : this.fail("the end");
  }
  statement() {
    const changes = ["INSERT", "UPDATE", "DELETE", "COPY", "CREATE", "ALTER", "DROP"];
    const word = this.accept(...changes, "BEGIN", "COMMIT", "ROLLBACK", "EXPLAIN", "DESCRIBE", "SET");
    switch (word) {
      case null: return ["ask", this.query()];
      case "INSERT": return this.insert();
      case "UPDATE": return ["update", this.name(), this.following("SET", () => this.separated(this.assignment)), this.whereClause()];
      case "DELETE": return ["delete", this.following("FROM", this.name), this.whereClause()];
      case "COPY": return ["copy", this.name(), this.following("FROM", this.literal)];
      case "CREATE": return this.create();
      case "ALTER": return ["addColumn", this.following("TABLE", this.name), this.following("ADD", this.columnDefinition)];
      case "DROP": return ["drop", this.accept("VIEW") ? this.name() : this.following("TABLE", this.name)];
      case "EXPLAIN": return ["explain", this.query()];
      case "DESCRIBE": return ["describe", this.name()];
      case "SET": return ["setFormat", this.following("FORMAT", this.name)];
      default: return [word.toLowerCase()];
    }
  }
  insert() {
    const table = this.following("INTO", this.name), columns = this.sees("(") ? this.bracketedList(this.name) : null;
    if (!this.accept("VALUES")) return ["insertQuery", table, columns, this.query()];
    return ["insertValues", table, columns, this.separated(() => this.bracketed(this.expressions))];
  }
  assignment() { return [this.name(), this.following("=", this.expression)]; }
  create() {
    switch (this.accept("TABLE", "INDEX", "VIEW")) {
      case "TABLE": return ["createTable", this.name(), this.bracketedList(this.columnDefinition)];
      case "INDEX": return ["createIndex", this.following("ON", this.name), this.bracketed(this.name)];
      case "VIEW": return ["createView", this.name(), this.following("AS", this.query)];
      default: this.fail("TABLE, INDEX or VIEW");
    }
  }
  columnDefinition() {
    const column = { name: this.name(), holds: this.columnType(), rules: new Map() };
    for (let rule; (rule = this.rule()); ) column.rules.set(...rule);
    return column;
  }
  rule() {
    switch (this.accept("NOT", "PRIMARY", "UNIQUE", "DEFAULT", "CHECK", "REFERENCES")) {
      case "NOT": return [`NOT ${this.expect("NULL")}`, null];
      case "PRIMARY": return [`PRIMARY ${this.expect("KEY")}`, null];
      case "UNIQUE": return ["UNIQUE", null];
      case "DEFAULT": return ["DEFAULT", this.expression()];
      case "CHECK": return ["CHECK", this.bracketed(this.expression)];
      case "REFERENCES": return ["REFERENCES", this.name()];
    }
  }
}

module.exports = { Parser, statements };
