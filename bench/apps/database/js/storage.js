// Tables and the catalog. A statement changes a copy, so one that fails has changed nothing.
const { compare, fail, unknown } = require("./values.js");

// Where an entry belongs in an index, which is sorted by value and then by row number.
function bisect(index, value, id) {
  let low = 0, high = index.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((compare(index[middle].value, value) || index[middle].id - id) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}

class Table {
  columns = [];
  rows = new Map();
  indexes = new Map();
  nextId = 1;
  constructor(name, columns) {
    this.name = name;
    for (const column of columns) this.addColumn(column, null);
  }
  copy() {
    const indexes = new Map([...this.indexes].map(([at, index]) => [at, [...index]]));
    return Object.assign(new Table(this.name, []), { columns: [...this.columns], rows: new Map(this.rows), indexes, nextId: this.nextId });
  }
  columnNames() { return this.columns.map((column) => column.name); }
  positionOf(name) {
    const at = this.columnNames().indexOf(name);
    return at < 0 ? unknown("column", name, this.columnNames()) : at;
  }
  primaryPosition() {
    const at = this.columns.findIndex((column) => column.rules.has("PRIMARY KEY"));
    return at < 0 ? unknown("key in table", this.name) : at;
  }
  addIndex(name) {
    const at = this.positionOf(name), entries = [...this.rows].map(([id, row]) => ({ value: row[at], id }));
    this.indexes.set(at, entries.filter(({ value }) => value !== null).sort((a, b) => compare(a.value, b.value)));
  }
  addColumn(column, value) {
    if (this.columnNames().includes(column.name)) fail(`${column.name} exists already`);
    this.columns.push(column);
    for (const [id, row] of this.rows) this.rows.set(id, [...row, value]);
    if (column.rules.has("PRIMARY KEY") || column.rules.has("UNIQUE")) this.addIndex(column.name);
  }
  rowsBetween(at, low, high) {
    const index = this.indexes.get(at);
    const end = high === null ? index.length : bisect(index, high, Infinity);
    return index.slice(bisect(index, low, 0), end).map(({ id }) => this.rows.get(id));
  }
  countOf(at, value) {
    return (this.indexes.has(at) ? this.rowsBetween(at, value, value) : [...this.rows.values()].filter((row) => row[at] === value)).length;
  }
  unindex(id) {
    const row = this.rows.get(id);
    for (const [at, index] of this.indexes) if (row[at] !== null) index.splice(bisect(index, row[at], id), 1);
  }
  put(id, row) {
    this.rows.set(id, row);
    for (const [at, index] of this.indexes) if (row[at] !== null) index.splice(bisect(index, row[at], id), 0, { value: row[at], id });
  }
  append(row) { this.put(this.nextId++, row); }
  delete(id) {
    this.unindex(id);
    this.rows.delete(id);
  }
  replace(id, row) {
    this.unindex(id);
    this.put(id, row);
  }
}

class Catalog {
  constructor(entries = []) { this.entries = new Map(entries); }
  names() { return [...this.entries.keys()].sort(); }
  tables() { return this.names().map((name) => this.lookup(name)).filter((entry) => entry instanceof Table); }
  lookup(name) { return this.entries.get(name) ?? unknown("table", name, this.names()); }
  table(name) {
    const found = this.lookup(name);
    return found instanceof Table ? found : fail(`${name} is a view`);
  }
  store(name, entry) { return new Catalog([...this.entries, [name, entry]]); }
  create(name, entry) { return this.entries.has(name) ? fail(`${name} exists already`) : this.store(name, entry); }
  drop(name) {
    this.lookup(name);
    return new Catalog([...this.entries].filter(([key]) => key !== name));
  }
}

module.exports = { Catalog, Table };
