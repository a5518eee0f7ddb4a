// Resolves the names in a query, and turns it into a first, naive plan.
const { Expr, common, kindOf } = require("./expressions.js");
const { Combine, Distinct, Group, Join, Limit, OneRow, Plan, Project, Rename, Scan, Sort, Window, computed, field } = require("./plans.js");
const { Table } = require("./storage.js");
const { LOGICAL, OPEN, checkCount, distinct, fail, meet, unknown } = require("./values.js");

function resolve(fields, { table, name }) {
  const matches = fields.filter((each) => each.name === name && (!table || each.table === table));
  if (!matches.length) unknown("column", name, fields.map((each) => each.name));
  return matches.length > 1 ? fail(`${name} is ambiguous`) : new Expr("column", matches[0]);
}

function bind(catalog, fields, expr) {
  if (expr.form === "name") return resolve(fields, expr.detail);
  const bound = expr.mapChildren((child) => bind(catalog, fields, child));
  return expr.form === "scalar" || expr.form === "inQuery" ? new Expr(expr.form, planQuery(catalog, expr.detail), bound.children) : bound;
}

function bindPlain(catalog, fields, context, expr, kind = LOGICAL) {
  const bound = bind(catalog, fields, expr);
  if (bound.collect("aggregate", "window").length) fail(`${context} cannot look at other rows`);
  common(context, [bound], kind);
  return bound;
}

function planSource(catalog, source) {
  if (!source) return new OneRow([]);
  const { alias } = source;
  if (source.kind === "derived") return new Rename([planQuery(catalog, source.query)], { alias });
  if (source.kind === "named") {
    const entry = catalog.lookup(source.name);
    if (entry instanceof Table) return new Scan([], { table: entry, alias });
    return new Rename([entry instanceof Plan ? entry : planQuery(catalog, entry)], { alias });
  }
  const sides = [planSource(catalog, source.left), planSource(catalog, source.right)];
  const condition = bindPlain(catalog, sides.flatMap((side) => side.fields()), "ON", source.condition);
  return new Join(sides, { outer: source.outer, keys: [], condition });
}

function planQuery(catalog, query) {
  if (query.kind === "select") return planSelect(catalog, query);
  if (query.kind === "with") return planQuery(catalog.store(query.name, planQuery(catalog, query.definition)), query.body);
  const sides = [planQuery(catalog, query.left), planQuery(catalog, query.right)];
  const [first, second] = sides.map((side) => side.fields());
  checkCount(query.op, first.length, second.length);
  first.forEach(({ kind }, at) => meet(kind, second[at].kind, query.op));
  return new Combine(sides, { op: query.op });
}

const expandStars = (fields, items) =>
  items.flatMap((item) => (item.expr.form === "star" ? fields.map((each) => ({ expr: new Expr("name", each), alias: null })) : [item]));
const unalias = (items, key) =>
  (key.form === "name" && !key.detail.table && items.find((item) => item.alias === key.detail.name)?.expr) || key;
const heading = ({ expr, alias }) => alias ?? (expr.form === "name" ? expr.detail.name : `${expr}`);
const parts = (exprs, form) => distinct(exprs.flatMap((expr) => expr.collect(form)), String);

function useComputed(fields, strict, exprs) {
  function change(expr) {
    const text = `${expr}`, found = fields.find(({ name }) => name === text);
    if (found) return new Expr("column", found);
    return strict && expr.form === "column" ? fail(`${text} is neither grouped nor aggregated`) : expr.mapChildren(change);
  }
  return exprs.map(change);
}

function planSelect(catalog, select) {
  let plan = planSource(catalog, select.source);
  const fields = plan.fields(), items = expandStars(fields, select.items);
  plan = plan.where(bindPlain(catalog, fields, "WHERE", select.condition).conjuncts());
  const written = [...items.map((item) => item.expr), select.having, ...select.order.keys.map((key) => unalias(items, key))];
  let exprs = written.map((expr) => bind(catalog, fields, expr));
  const keys = select.groups.map((key) => bindPlain(catalog, fields, "GROUP BY", key, OPEN)), aggregates = parts(exprs, "aggregate");
  if (keys.length || aggregates.length) {
    plan = new Group([plan], { keys, aggregates });
    exprs = useComputed(plan.fields(), true, exprs);
  }
  const [having] = exprs.splice(items.length, 1), calls = parts(exprs, "window");
  common("HAVING", [having], LOGICAL);
  plan = calls.reduce((input, call) => new Window([input], { call }), plan.where(having.conjuncts()));
  if (calls.length) exprs = useComputed(calls.map(computed), false, exprs);
  const order = exprs.splice(items.length);
  if (order.length) plan = new Sort([plan], { keys: order, descending: select.order.descending });
  plan = new Project([plan], { exprs, outputs: items.map((item, at) => field(null, heading(item), kindOf(exprs[at]))) });
  if (select.distinct) plan = new Distinct([plan]);
  return select.limit === null ? plan : new Limit([plan], { count: select.limit, offset: select.offset });
}

module.exports = { bindPlain, planQuery };
