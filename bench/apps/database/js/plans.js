// The steps of a plan. `push` optimises one, given the conditions from above, and `run` gives its rows.
const { allOf, binary, compile, compileAll, kindOf, orderText, simplify } = require("./expressions.js");
const { COLUMN_KINDS, compare, display, distinct, groupBy, partition, present, quote, unknown } = require("./values.js");

const field = (table, name, kind) => ({ table, name, kind, label: table ? `${table}.${name}` : name });
const computed = (expr) => field(null, `${expr}`, kindOf(expr));

class Plan {
  constructor(inputs, details = {}) { Object.assign(this, details, { inputs }); }
  get input() { return this.inputs[0]; }
  fields() { return this.input.fields(); }
  estimate() { return this.input.estimate(); }
  where(conditions) { return conditions.length ? new Filter([this], { condition: allOf(conditions) }) : this; }
  push(conditions) { return new this.constructor(this.inputs.map((each) => each.push([])), this).where(conditions); }
  answer() { return this.push([]).run(); }
  explain(depth = 0) {
    return [`${"  ".repeat(depth)}${this.title()} ~${this.estimate()}`, ...this.inputs.flatMap((each) => each.explain(depth + 1))];
  }
}

class OneRow extends Plan {
  fields() { return []; }
  estimate() { return 1; }
  title() { return "One row"; }
  run() { return [[]]; }
}

function bounds(position, label, conditions) {
  let low = null, high = null;
  for (const { form, detail: op, children: [left, right] } of conditions) {
    if (form !== "binary" || left.form !== "column" || left.detail.label !== label || right.form !== "literal") continue;
    if (["=", ">", ">="].includes(op)) low = right.detail;
    if (["=", "<", "<="].includes(op)) high = right.detail;
  }
  return { position, low, high, merit: low !== null && low === high ? 3 : present([low, high]).length };
}

class Scan extends Plan {
  fields() { return this.table.columns.map((column) => field(this.alias, column.name, COLUMN_KINDS[column.holds])); }
  estimate() { return this.table.rows.size; }
  title() { return `Scan ${this.table.name}`; }
  push(conditions) {
    const best = this.fields()
      .flatMap(({ label }, at) => (this.table.indexes.has(at) ? [bounds(at, label, conditions)] : []))
      .reduce((soFar, next) => (next.merit > soFar.merit ? next : soFar), { merit: 0 });
    return (best.merit ? new IndexScan([], { ...this, ...best }) : this).where(conditions);
  }
  run() { return [...this.table.rows.values()]; }
}

class IndexScan extends Scan {
  estimate() { return 1 + Math.floor(super.estimate() / (this.low === this.high ? 10 : 3)); }
  title() {
    return `Search ${this.table.name}.${this.table.columns[this.position].name} from ${quote(this.low)} to ${quote(this.high)}`;
  }
  run() { return this.table.rowsBetween(this.position, this.low, this.high); }
}

class Filter extends Plan {
  estimate() { return 1 + Math.floor(super.estimate() / 2); }
  title() { return `Filter ${this.condition}`; }
  push(conditions) { return this.input.push([...conditions, ...simplify(this.condition).conjuncts()]); }
  run() { return this.input.run().filter(compile(this.fields(), this.condition)); }
}

class Project extends Plan {
  fields() { return this.outputs; }
  title() { return `Project ${this.exprs.join(", ")}`; }
  push(conditions) { return new Project([this.input.push([])], { ...this, exprs: this.exprs.map(simplify) }).where(conditions); }
  run() { return this.input.run().map(compileAll(super.fields(), this.exprs)); }
}

class Rename extends Plan {
  fields() { return super.fields().map(({ name, kind }) => field(this.alias, name, kind)); }
  title() { return `Rename ${this.alias}`; }
  run() { return this.input.run(); }
}

function coveredBy(plan) {
  const known = new Set(plan.fields().map(({ label }) => label));
  return (expr) => expr.collect("column").every((column) => known.has(column.detail.label));
}

function keyedJoin(outer, left, right, conditions) {
  const onLeft = coveredBy(left), onRight = coveredBy(right), keys = [], others = [];
  for (const condition of conditions) {
    const [a, b] = condition.children, equates = condition.is("binary", "=");
    if (equates && onLeft(a) && onRight(b)) keys.push([a, b]);
    else if (equates && onLeft(b) && onRight(a)) keys.push([b, a]);
    else others.push(condition);
  }
  return new Join([left, right], { outer, keys, condition: allOf(others) });
}

class Join extends Plan {
  fields() { return this.inputs.flatMap((each) => each.fields()); }
  estimate() {
    const [left, right] = this.inputs.map((each) => each.estimate());
    return this.keys.length ? Math.max(left, right) : left * right;
  }
  title() {
    const tests = [...this.keys.map((pair) => binary("=", ...pair)), ...this.condition.conjuncts()];
    return `${this.outer ? "Left join" : "Join"} ${tests.join(", ")}`;
  }
  push(conditions) {
    const own = simplify(this.condition).conjuncts();
    const [forLeft, rest] = partition(this.outer ? conditions : [...conditions, ...own], coveredBy(this.inputs[0]));
    const [forRight, here] = partition(this.outer ? own : rest, coveredBy(this.inputs[1]));
    const left = this.inputs[0].push(forLeft), right = this.inputs[1].push(forRight);
    if (this.outer) return keyedJoin(true, left, right, here).where(rest);
    return left.estimate() < right.estimate() ? keyedJoin(false, right, left, here) : keyedJoin(false, left, right, here);
  }
  run() {
    const [left, right] = this.inputs, leftKey = compileAll(left.fields(), this.keys.map(([a]) => a));
    const groups = groupBy(right.run(), compileAll(right.fields(), this.keys.map(([, b]) => b)));
    const test = compile(this.fields(), this.condition), padding = right.fields().map(() => null);
    return left.run().flatMap((row) => {
      const key = leftKey(row), partners = key.includes(null) ? [] : groups.get(JSON.stringify(key))?.members ?? [];
      const matches = partners.map((other) => [...row, ...other]).filter(test);
      return this.outer && !matches.length ? [[...row, ...padding]] : matches;
    });
  }
}

const SUMMARIES = {
  COUNT: (values) => values.length,
  SUM: (values) => values.reduce((a, b) => a + b),
  AVG: (values) => SUMMARIES.SUM(values) / values.length,
  MIN: (values) => values.reduce((a, b) => (b < a ? b : a)),
  MAX: (values) => values.reduce((a, b) => (b > a ? b : a)),
  MEDIAN: (values) => (values.sort(compare)[values.length >> 1] + values[(values.length - 1) >> 1]) / 2,
  GROUP_CONCAT: (values) => values.map(display).join(","),
};

function summarise(name, given) {
  const summary = SUMMARIES[name] ?? unknown("aggregate", name), values = present(given);
  return values.length || name === "COUNT" ? summary(values) : null;
}

function summariser(fields, { detail, children }) {
  const operand = compile(fields, children[0]);
  return (rows) => summarise(detail.name, detail.distinct ? [...new Set(rows.map(operand))] : rows.map(operand));
}

class Group extends Plan {
  fields() { return [...this.keys, ...this.aggregates].map(computed); }
  estimate() { return this.keys.length ? 1 + Math.floor(super.estimate() / 4) : 1; }
  title() { return `Group ${[...this.keys, ...this.aggregates].join(", ")}`; }
  run() {
    const fields = super.fields(), rows = this.input.run(), summaries = this.aggregates.map((each) => summariser(fields, each));
    const groups = this.keys.length ? [...groupBy(rows, compileAll(fields, this.keys)).values()] : [{ key: [], members: rows }];
    return groups.map(({ key, members }) => [...key, ...summaries.map((summary) => summary(members))]);
  }
}

function sortRows(rows, keyOf, descending) {
  const order = (a, b) => descending.reduce((decided, down, at) => decided || compare(a.key[at], b.key[at]) * (down ? -1 : 1), 0);
  return rows.map((row) => ({ key: keyOf(row), row })).sort(order).map(({ row }) => row);
}

function windowValues({ name, descending }, keys, values) {
  switch (name) {
    case "ROW_NUMBER": return keys.map((_, at) => at + 1);
    case "RANK": return keys.map((key) => keys.indexOf(key) + 1);
    case "LAG": return [null, ...values.slice(0, -1)];
  }
  if (descending.length) return values.map((_, at) => summarise(name, values.slice(0, at + 1)));
  return Array(values.length).fill(summarise(name, values));
}

class Window extends Plan {
  fields() { return [...super.fields(), computed(this.call)]; }
  title() { return `Window ${this.call}`; }
  run() {
    const fields = super.fields(), spec = this.call.detail;
    const [args, partitionKey, orderKey] = this.call.windowParts().map((exprs) => compileAll(fields, exprs));
    return [...groupBy(this.input.run(), partitionKey).values()].flatMap(({ members }) => {
      const rows = sortRows(members, orderKey, spec.descending);
      const column = windowValues(spec, rows.map((row) => JSON.stringify(orderKey(row))), rows.map((row) => args(row)[0] ?? null));
      return rows.map((row, at) => [...row, column[at]]);
    });
  }
}

class Sort extends Plan {
  title() { return `Sort ${orderText(this.keys, this.descending)}`; }
  run() { return sortRows(this.input.run(), compileAll(this.fields(), this.keys), this.descending); }
}

class Distinct extends Plan {
  title() { return "Distinct"; }
  run() { return distinct(this.input.run()); }
}

class Limit extends Plan {
  estimate() { return Math.min(super.estimate(), this.count); }
  title() { return `Limit ${this.count} after ${this.offset}`; }
  run() { return this.input.run().slice(this.offset, this.offset + this.count); }
}

class Combine extends Plan {
  estimate() { return this.inputs[0].estimate() + this.inputs[1].estimate(); }
  title() { return this.op; }
  run() {
    const [first, second] = this.inputs.map((each) => each.run());
    if (this.op === "UNION ALL") return [...first, ...second];
    if (this.op === "UNION") return distinct([...first, ...second]);
    const others = new Set(second.map((row) => JSON.stringify(row)));
    return distinct(first).filter((row) => others.has(JSON.stringify(row)) === (this.op === "INTERSECT"));
  }
}

module.exports = { Combine, Distinct, Group, Join, Limit, OneRow, Plan, Project, Rename, Scan, Sort, Window, computed, field };
