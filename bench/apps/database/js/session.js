// One connection, and the statements that write.
const { bindPlain, planQuery } = require("./binder.js");
const { NULL, compile, constant, simplify } = require("./expressions.js");
const { FORMATS, countOf, readCsv } = require("./formats.js");
const { Scan } = require("./plans.js");
const { Catalog, Table } = require("./storage.js");
const { Parser, statements } = require("./syntax.js");
const { COLUMN_KINDS, LOGICAL, OPEN, Problem, checkCount, convert, fail, unknown } = require("./values.js");

const ruleText = ([rule, detail]) => (detail === null ? rule : `${rule} ${detail}`);

function rowFunction(catalog, table, context, expr, kind = LOGICAL) {
  const fields = new Scan([], { table, alias: table.name }).fields();
  return compile(fields, simplify(bindPlain(catalog, fields, context, expr, kind)));
}

function tester(catalog, table, at, [rule, detail]) {
  switch (rule) {
    case "NOT NULL": return (row) => row[at] !== null;
    case "UNIQUE": return (row) => row[at] === null || table.countOf(at, row[at]) === 1;
    case "PRIMARY KEY": return (row) => row[at] !== null && table.countOf(at, row[at]) === 1;
    case "CHECK": {
      const test = rowFunction(catalog, table, "CHECK", detail);
      return (row) => test(row) !== false;
    }
    case "REFERENCES": {
      const parent = catalog.table(detail), key = parent.primaryPosition();
      return (row) => row[at] === null || parent.countOf(key, row[at]) > 0;
    }
    default: return () => true;
  }
}

function checkRows(catalog, table, rows) {
  table.columns.forEach((column, at) => {
    for (const rule of column.rules) {
      if (!rows.every(tester(catalog, table, at, rule))) fail(`${ruleText(rule)} fails for ${table.name}.${column.name}`);
    }
  });
}

function checkOrphans(catalog, table, removed) {
  for (const child of catalog.tables()) {
    child.columns.forEach((column, at) => {
      if (column.rules.get("REFERENCES") !== table.name) return;
      const key = table.primaryPosition();
      if (removed.some((row) => !table.countOf(key, row[key]) && child.countOf(at, row[key]))) {
        fail(`REFERENCES ${table.name} fails for ${child.name}.${column.name}`);
      }
    });
  }
}

class Session {
  catalog = new Catalog();
  saved = null;
  format = FORMATS.grid;
  statementsRun = 0;

  runScript(script) {
    return statements(script).flatMap((tokens) => {
      this.statementsRun++;
      try {
        const [kind, ...details] = new Parser(tokens).wholeStatement();
        return this[kind](...details) ?? [];
      } catch (error) {
        if (!(error instanceof Problem)) throw error;
        return [`error: ${error.message}`];
      }
    });
  }
  evaluate(expr) { return constant(bindPlain(this.catalog, [], "VALUES", expr, OPEN)); }
  defaultValue(column) { return convert(column.holds, this.evaluate(column.rules.get("DEFAULT") ?? NULL)); }
  store(table, added, removed) {
    const changed = this.catalog.store(table.name, table);
    if (added.length) checkRows(changed, table, added);
    if (removed.length) checkOrphans(changed, table, removed);
    this.catalog = changed;
  }
  matching(table, condition) {
    const test = rowFunction(this.catalog, table, "WHERE", condition);
    return [...table.rows].filter(([, row]) => test(row));
  }
  addRows(verb, name, columns, records) {
    const table = this.catalog.table(name).copy();
    const positions = (columns ?? table.columnNames()).map((column) => table.positionOf(column));
    const defaults = table.columns.map((column) => this.defaultValue(column));
    const rows = records.map((values) => {
      checkCount("INSERT", positions.length, values.length);
      const row = [...defaults];
      positions.forEach((at, given) => (row[at] = convert(table.columns[at].holds, values[given])));
      table.append(row);
      return row;
    });
    this.store(table, rows, []);
    return [`${verb} ${countOf(rows.length, "row")}`];
  }

  ask(query) {
    const plan = planQuery(this.catalog, query);
    return this.format(plan.fields().map(({ name }) => name), plan.answer());
  }
  explain(query) { return planQuery(this.catalog, query).push([]).explain(); }
  describe(name) {
    const table = this.catalog.table(name);
    const rows = table.columns.map((each, at) => [each.name, each.holds, table.indexes.has(at), [...each.rules].map(ruleText).join(", ")]);
    return this.format(["column", "type", "indexed", "rules"], rows);
  }
  insertValues(name, columns, rows) {
    return this.addRows("inserted", name, columns, rows.map((row) => row.map((expr) => this.evaluate(expr))));
  }
  insertQuery(name, columns, query) { return this.addRows("inserted", name, columns, planQuery(this.catalog, query).answer()); }
  copy(name, text) { return this.addRows("copied", name, null, readCsv(text)); }
  update(name, assignments, condition) {
    const table = this.catalog.table(name).copy();
    const steps = assignments.map(([column, expr]) => {
      const at = table.positionOf(column), { holds } = table.columns[at];
      return { at, holds, value: rowFunction(this.catalog, table, "SET", expr, COLUMN_KINDS[holds]) };
    });
    const targets = this.matching(table, condition);
    const after = targets.map(([id, old]) => {
      const row = [...old];
      for (const { at, holds, value } of steps) row[at] = convert(holds, value(old));
      table.replace(id, row);
      return row;
    });
    this.store(table, after, targets.map(([, row]) => row));
    return [`updated ${countOf(targets.length, "row")}`];
  }
  delete(name, condition) {
    const table = this.catalog.table(name).copy(), targets = this.matching(table, condition);
    for (const [id] of targets) table.delete(id);
    this.store(table, [], targets.map(([, row]) => row));
    return [`deleted ${countOf(targets.length, "row")}`];
  }
  createTable(name, columns) { this.catalog = this.catalog.create(name, new Table(name, columns)); }
  createIndex(name, column) {
    const table = this.catalog.table(name).copy();
    table.addIndex(column);
    this.store(table, [], []);
  }
  createView(name, query) {
    planQuery(this.catalog, query);
    this.catalog = this.catalog.create(name, query);
  }
  addColumn(name, column) {
    const table = this.catalog.table(name).copy();
    table.addColumn(column, this.defaultValue(column));
    this.store(table, [...table.rows.values()], []);
  }
  drop(name) { this.catalog = this.catalog.drop(name); }
  begin() { this.saved = this.saved ? fail("a transaction is open") : this.catalog; }
  commit() { this.saved = this.saved ? null : fail("no transaction is open"); }
  rollback() {
    this.catalog = this.saved ?? this.catalog;
    this.commit();
  }
  setFormat(name) { this.format = FORMATS[name] ?? unknown("format", name); }
}

module.exports = { Session };
