// SQL's values, their kinds, and the problems that a statement can have.
const NUMERIC = "a number", TEXTUAL = "text", LOGICAL = "a truth value", OPEN = "anything";
const COLUMN_KINDS = { INT: NUMERIC, REAL: NUMERIC, TEXT: TEXTUAL, BOOL: LOGICAL };
const VALUE_KINDS = { number: NUMERIC, string: TEXTUAL, boolean: LOGICAL, object: OPEN };

class Problem extends Error {}

function fail(message) { throw new Problem(message); }

function unknown(what, name, known = []) {
  const letters = (text) => [...text].sort().join(""), suggestion = known.find((other) => letters(other) === letters(name));
  fail(`no ${what} called ${name}${suggestion ? `; try ${suggestion}` : ""}`);
}

function checkCount(context, expected, found) {
  if (expected !== found) fail(`${context} needs ${expected} values, not ${found}`);
}

const meet = (kind, other, context) =>
  kind === OPEN ? other : other === OPEN || other === kind ? kind : fail(`${context} needs ${kind}, not ${other}`);

function convert(holds, value) {
  if (value === null) return null;
  if (holds === "TEXT") return display(value);
  if (holds === "BOOL") {
    if (["true", "false"].includes(`${value}`)) return `${value}` === "true";
  } else if (typeof value !== "boolean" && !Number.isNaN(Number(value))) {
    return holds === "INT" ? Math.floor(value) : Number(value);
  }
  fail(`${quote(value)} is no ${holds}`);
}

function display(value) {
  if (typeof value !== "number") return `${value ?? "NULL"}`;
  const hundredths = Math.floor(Math.abs(value) * 100 + 0.5);
  const whole = (value < 0 && hundredths ? "-" : "") + Math.floor(hundredths / 100);
  return hundredths % 100 ? `${whole}.${`${hundredths % 100}`.padStart(2, "0")}` : whole;
}

const quote = (value) => (typeof value === "string" ? `'${value.replaceAll("'", "''")}'` : display(value));
const compare = (a, b) => (a === b ? 0 : a === null ? -1 : b === null ? 1 : a < b ? -1 : 1);

function like(text, pattern) {
  if (!pattern) return !text;
  if (pattern[0] === "%") return like(text, pattern.slice(1)) || (text !== "" && like(text.slice(1), pattern));
  return text !== "" && (pattern[0] === "_" || pattern[0] === text[0]) && like(text.slice(1), pattern.slice(1));
}

const DAY = 86400000;
const toDate = (text) => (Number.isNaN(Date.parse(text)) ? fail(`${quote(text)} is no date`) : new Date(text));
const addDays = (text, days) => new Date(toDate(text).getTime() + days * DAY).toISOString().slice(0, 10);
const daysBetween = (first, second) => (toDate(second) - toDate(first)) / DAY;
const present = (values) => values.filter((value) => value !== null);

function partition(items, test) {
  const passed = [], failed = [];
  for (const item of items) (test(item) ? passed : failed).push(item);
  return [passed, failed];
}

// Keyed by JSON, since a map compares arrays by identity.
function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item), text = JSON.stringify(key);
    if (!groups.has(text)) groups.set(text, { key, members: [] });
    groups.get(text).members.push(item);
  }
  return groups;
}

const distinct = (items, keyOf = (item) => item) => [...groupBy(items, keyOf).values()].map((group) => group.members[0]);

module.exports = {
  NUMERIC, TEXTUAL, LOGICAL, OPEN, COLUMN_KINDS, VALUE_KINDS, Problem, fail, unknown, checkCount, meet, convert, display,
  quote, compare, like, toDate, addDays, daysBetween, present, partition, groupBy, distinct,
};
