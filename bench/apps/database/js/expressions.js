// Expressions: their text, their kinds, their simplification, and their compilation to functions of a row.
const {
  NUMERIC, TEXTUAL, LOGICAL, OPEN, COLUMN_KINDS, VALUE_KINDS, addDays, checkCount, compare, convert, daysBetween, fail, like,
  meet, present, quote, toDate, unknown,
} = require("./values.js");

class Expr {
  constructor(form, detail = null, children = []) {
    this.form = form;
    this.detail = detail;
    this.children = children;
  }
  is(form, detail) { return this.form === form && this.detail === detail; }
  mapChildren(change) { return this.children.length ? new Expr(this.form, this.detail, this.children.map(change)) : this; }
  collect(...forms) { return forms.includes(this.form) ? [this] : this.children.flatMap((child) => child.collect(...forms)); }
  conjuncts() {
    if (this.is("binary", "AND")) return this.children.flatMap((child) => child.conjuncts());
    return this.is("literal", true) ? [] : [this];
  }
  windowParts() {
    const first = this.detail.argumentCount, second = first + this.detail.partitionCount;
    return [this.children.slice(0, first), this.children.slice(first, second), this.children.slice(second)];
  }
  toString() {
    const { detail, children } = this;
    switch (this.form) {
      case "literal": return quote(detail);
      case "name": return detail.table ? `${detail.table}.${detail.name}` : detail.name;
      case "column": return detail.label;
      case "star": return "*";
      case "not": return `NOT ${children[0]}`;
      case "negate": return `-${children[0]}`;
      case "isNull": return `${children[0]} IS NULL`;
      case "binary": return `(${children[0]} ${detail} ${children[1]})`;
      case "inList": return `${children[0]} IN (${children.slice(1).join(", ")})`;
      case "inQuery": return `${children[0]} IN (query)`;
      case "scalar": return "(query)";
      case "choice": return `CASE(${children.join(", ")})`;
      case "cast": return `CAST(${children[0]} AS ${detail})`;
      case "call": return `${detail}(${children.join(", ")})`;
      case "aggregate": return `${detail.name}(${detail.distinct ? "DISTINCT " : ""}${children[0]})`;
    }
    const [args, partition, order] = this.windowParts();
    return `${detail.name}(${args.join(", ")}) OVER (${partition.join(", ")}; ${orderText(order, detail.descending)})`;
  }
}

const TRUE = new Expr("literal", true), NULL = new Expr("literal", null);
const binary = (op, left, right) => new Expr("binary", op, [left, right]);
const allOf = (conditions) => (conditions.length ? conditions.reduce((a, b) => binary("AND", a, b)) : TRUE);
const orderText = (keys, descending) => keys.map((key, at) => (descending[at] ? `${key} DESC` : key)).join(", ");

const ROUTINES = {
  UPPER: [[TEXTUAL], TEXTUAL, (text) => text.toUpperCase()],
  LOWER: [[TEXTUAL], TEXTUAL, (text) => text.toLowerCase()],
  LENGTH: [[TEXTUAL], NUMERIC, (text) => text.length],
  SUBSTR: [[TEXTUAL, NUMERIC, NUMERIC], TEXTUAL, (text, start, count) => text.slice(start - 1, start - 1 + count)],
  LPAD: [[TEXTUAL, NUMERIC, TEXTUAL], TEXTUAL, (text, width, filler) => text.padStart(width, filler)],
  ABS: [[NUMERIC], NUMERIC, Math.abs],
  FLOOR: [[NUMERIC], NUMERIC, Math.floor],
  ROUND: [[NUMERIC, NUMERIC], NUMERIC, (number, places) => Math.floor(number * 10 ** places + 0.5) / 10 ** places],
  YEAR: [[TEXTUAL], NUMERIC, (text) => toDate(text).getUTCFullYear()],
  MONTH: [[TEXTUAL], NUMERIC, (text) => toDate(text).getUTCMonth() + 1],
  WEEKDAY: [[TEXTUAL], TEXTUAL, (text) => toDate(text).toUTCString().slice(0, 3)],
  ADD_DAYS: [[TEXTUAL, NUMERIC], TEXTUAL, addDays],
  DAYS_BETWEEN: [[TEXTUAL, TEXTUAL], NUMERIC, daysBetween],
  COALESCE: [null, null, (...values) => present(values)[0] ?? null],
  NULLIF: [null, null, (...values) => (values[0] === values.at(-1) ? null : values[0])],
  LEAST: [null, null, (...values) => present(values).sort(compare)[0] ?? null],
  GREATEST: [null, null, (...values) => present(values).sort(compare).at(-1) ?? null],
};

const common = (context, exprs, start = OPEN) => exprs.reduce((kind, expr) => meet(kind, kindOf(expr), context), start);

function comparable(context, exprs, start = OPEN) {
  common(context, exprs, start);
  return LOGICAL;
}

function onlyColumn(plan) {
  checkCount("a subquery", 1, plan.fields().length);
  return new Expr("column", plan.fields()[0]);
}

function kindOf(expr) {
  const { detail, children } = expr;
  switch (expr.form) {
    case "literal": return VALUE_KINDS[typeof detail];
    case "column": return detail.kind;
    case "star": return OPEN;
    case "not": return common("NOT", children, LOGICAL);
    case "negate": return common("-", children, NUMERIC);
    case "isNull": return comparable("IS", children);
    case "binary": return binaryKind(detail, children);
    case "inList": return comparable("IN", children);
    case "inQuery": return comparable("IN", [children[0], onlyColumn(detail)]);
    case "scalar": return kindOf(onlyColumn(detail));
    case "choice":
      common("WHEN", children.slice(0, detail), LOGICAL);
      return common("CASE", children.slice(detail));
    case "cast":
      kindOf(children[0]);
      return COLUMN_KINDS[detail];
    case "call": return callKind(detail, children);
    case "aggregate": return summaryKind(detail.name, children);
    case "window": return summaryKind(detail.name, expr.windowParts()[0]);
  }
}

function binaryKind(op, operands) {
  if (["+", "-", "*", "/"].includes(op)) return common(op, operands, NUMERIC);
  if (op === "AND" || op === "OR") return common(op, operands, LOGICAL);
  return op === "||" ? common(op, operands, TEXTUAL) : comparable(op, operands, op === "LIKE" ? TEXTUAL : OPEN);
}

function callKind(name, args) {
  const [parameters, result] = ROUTINES[name] ?? unknown("function", name);
  if (!parameters) return common(name, args);
  checkCount(name, parameters.length, args.length);
  parameters.forEach((kind, at) => common(name, [args[at]], kind));
  return result;
}

function summaryKind(name, args) {
  const kind = common(name, args, ["SUM", "AVG", "MEDIAN"].includes(name) ? NUMERIC : OPEN);
  return ["MIN", "MAX", "LAG"].includes(name) ? kind : name === "GROUP_CONCAT" ? TEXTUAL : NUMERIC;
}

const NEGATED = { "=": "<>", "<>": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<" };
const MIRRORED = { "=": "=", "<>": "<>", "<": ">", "<=": ">=", ">": "<", ">=": "<=" };

function simplify(original) {
  const expr = original.mapChildren(simplify), [left, right] = expr.children;
  if (expr.form !== "inQuery" && left && expr.children.every((child) => child.form === "literal")) {
    return new Expr("literal", constant(expr));
  }
  if (expr.form === "not") {
    if (left.form === "not") return left.children[0];
    if (left.form === "binary" && NEGATED[left.detail]) return binary(NEGATED[left.detail], ...left.children);
  } else if (expr.is("binary", "AND") || expr.is("binary", "OR")) {
    const neutral = expr.detail === "AND";
    if (left.is("literal", neutral)) return right;
    if (right.is("literal", neutral)) return left;
  } else if (expr.form === "binary" && left.form === "literal" && MIRRORED[expr.detail]) {
    return binary(MIRRORED[expr.detail], right, left);
  }
  return expr;
}

const OPERATORS = {
  "+": (a, b) => a + b, "-": (a, b) => a - b, "*": (a, b) => a * b, "/": (a, b) => (b ? a / b : null), "||": (a, b) => a + b,
  "=": (a, b) => a === b, "<>": (a, b) => a !== b, "<": (a, b) => a < b, "<=": (a, b) => a <= b, ">": (a, b) => a > b,
  ">=": (a, b) => a >= b, LIKE: like,
};

const constant = (expr) => compile([], expr)([]);
const isMember = (value, members) => (value === null ? null : members.has(value) || (members.has(null) ? null : false));

const unlessNull = (operand, change) => (row) => {
  const value = operand(row);
  return value === null ? null : change(value);
};

function compileAll(fields, exprs) {
  const parts = exprs.map((expr) => compile(fields, expr));
  return (row) => parts.map((part) => part(row));
}

function compile(fields, expr) {
  const detail = expr.detail, parts = expr.children.map((child) => compile(fields, child));
  switch (expr.form) {
    case "literal": return () => detail;
    case "star": return () => 1;
    case "column": {
      const at = fields.findIndex((field) => field.label === detail.label);
      return (row) => row[at];
    }
    case "not": return unlessNull(parts[0], (value) => !value);
    case "negate": return unlessNull(parts[0], (value) => -value);
    case "isNull": return (row) => parts[0](row) === null;
    case "binary": return compileBinary(detail, ...parts);
    case "inList": return (row) => isMember(parts[0](row), new Set(parts.slice(1).map((part) => part(row))));
    case "inQuery": {
      const members = new Set(detail.answer().map((row) => row[0]));
      return (row) => isMember(parts[0](row), members);
    }
    case "scalar": {
      const rows = detail.answer();
      if (rows.length > 1) fail("a subquery gave several rows");
      return () => rows[0]?.[0] ?? null;
    }
    case "choice": return (row) => {
      const at = parts.slice(0, detail).findIndex((test) => test(row));
      return parts.at(at < 0 ? -1 : detail + at)(row);
    };
    case "cast": return (row) => convert(detail, parts[0](row));
    case "call": {
      const [parameters, , body] = ROUTINES[detail];
      return (row) => {
        const values = parts.map((part) => part(row));
        return parameters && values.includes(null) ? null : body(...values);
      };
    }
    default: fail(`${expr} is out of place`);
  }
}

function compileBinary(op, left, right) {
  const operate = OPERATORS[op], decisive = op === "OR";
  return (row) => {
    const a = left(row);
    if (!operate && a === decisive) return decisive;
    const b = right(row);
    if (!operate) return b === decisive || a !== null ? b : null;
    return a === null || b === null ? null : operate(a, b);
  };
}

module.exports = { Expr, TRUE, NULL, allOf, binary, common, compile, compileAll, constant, kindOf, orderText, simplify };
