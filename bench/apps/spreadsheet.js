// A spreadsheet: reads formulas with parser combinators, fills them down, and recalculates only what an edit affects.
class Dice {
  constructor(seed) { this.state = seed; }
  roll(sides) {
    this.state = (this.state * 16807) % 2147483647;
    return this.state % sides;
  }
  between(low, high) { return low + this.roll(high - low + 1); }
  choose(options) { return options[this.roll(options.length)]; }
}

const digest = (sum, text) => Buffer.from(text).reduce((total, byte) => (total * 131 + byte) % 998244353, sum);

// `parse(tokens, at)` gives a value and the next position, or null.
class Parser {
  constructor(parse) { this.parse = parse; }
  andThen(next) {
    return new Parser((tokens, at) => {
      const found = this.parse(tokens, at);
      return found && next(found.value).parse(tokens, found.at);
    });
  }
  map(change) { return this.andThen((value) => always(change(value))); }
  orElse(other) { return new Parser((tokens, at) => this.parse(tokens, at) ?? other.parse(tokens, at)); }
  before(other) { return this.andThen((value) => other.map(() => value)); }
  many() { return this.andThen((first) => this.many().map((rest) => [first, ...rest])).orElse(always([])); }
  separatedBy(comma) { return this.andThen((first) => comma.andThen(() => this).many().map((rest) => [first, ...rest])); }
}

const token = (test) => new Parser((tokens, at) => (at < tokens.length && test(tokens[at]) ? { value: tokens[at], at: at + 1 } : null));
const symbol = (text) => token((found) => found === text);
const always = (value) => new Parser((_, at) => ({ value, at }));

// An address is one number, so that it can be the key of a map.
const addressAt = (column, row) => row * 26 + column;
const parseAddress = (text) => addressAt(text.charCodeAt(0) - 65, Number(text.slice(1)));

function through(start, end) {
  const addresses = [];
  for (let row = Math.floor(start / 26); row <= Math.floor(end / 26); row++) {
    for (let column = start % 26; column <= end % 26; column++) addresses.push(addressAt(column, row));
  }
  return addresses;
}

const constant = (value) => ({ kind: "constant", value });

function movedDown(formula, rows) {
  switch (formula.kind) {
    case "cell": return formula.fixed ? formula : { ...formula, address: formula.address + addressAt(0, rows) };
    case "area": return { ...formula, start: movedDown(formula.start, rows), end: movedDown(formula.end, rows) };
    case "operation": return { ...formula, left: movedDown(formula.left, rows), right: movedDown(formula.right, rows) };
    case "call": return { ...formula, args: formula.args.map((argument) => movedDown(argument, rows)) };
    default: return formula;
  }
}

function inputs(formula) {
  switch (formula.kind) {
    case "cell": return [formula.address];
    case "area": return through(formula.start.address, formula.end.address);
    case "operation": return [...inputs(formula.left), ...inputs(formula.right)];
    case "call": return formula.args.flatMap(inputs);
    default: return [];
  }
}

function chain(operand, signs) {
  const step = token((text) => signs.includes(text)).andThen((sign) => operand.map((right) => ({ sign, right })));
  const combine = (left, { sign, right }) => ({ kind: "operation", sign, left, right });
  return operand.andThen((first) => step.many().map((steps) => steps.reduce(combine, first)));
}

function makeGrammar() {
  const matching = (pattern) => token((text) => pattern.test(text));
  const inner = new Parser((tokens, at) => GRAMMAR.parse(tokens, at));
  const number = matching(/^\d/).map((text) => constant(Number(text)));
  const label = matching(/^'/).map((text) => constant(text.slice(1, -1)));
  const cell = matching(/^[$]?[A-Z][0-9]+$/)
    .map((text) => ({ kind: "cell", address: parseAddress(text.replace("$", "")), fixed: text.startsWith("$") }));
  const area = cell.before(symbol(":")).andThen((start) => cell.map((end) => ({ kind: "area", start, end })));
  const given = inner.separatedBy(symbol(",")).before(symbol(")"));
  const call = matching(/^[A-Z]+$/).before(symbol("(")).andThen((name) => given.map((args) => ({ kind: "call", name, args })));
  const group = symbol("(").andThen(() => inner).before(symbol(")"));
  const primary = [number, label, area, cell, call, group].reduce((a, b) => a.orElse(b));
  return chain(chain(chain(primary, ["*", "/"]), ["+", "-", "&"]), ["<", ">", "="]);
}

const GRAMMAR = makeGrammar();

function readEntry(text) {
  if (!text.startsWith("=")) return constant(Number.isNaN(Number(text)) ? text : Number(text));
  const tokens = text.slice(1).match(/'[^']*'|[$A-Z0-9.]+|[^ ]/g), found = GRAMMAR.parse(tokens, 0);
  return found?.at === tokens.length ? found.value : { kind: "call", name: "SYNTAX", args: [] };
}

class Fault {
  constructor(code) { this.code = code; }
}

const isFault = (value) => value instanceof Fault;
const toNumber = (value) => (typeof value === "string" ? new Fault("#VALUE") : value ?? 0);

function display(value) {
  if (typeof value !== "number") return isFault(value) ? value.code : value ?? "";
  const cents = Math.floor(Math.abs(value) * 100 + 0.5);
  return (value < 0 ? "-" : "") + Math.floor(cents / 100) + (cents % 100 ? "." + String(cents % 100).padStart(2, "0") : "");
}

function operate(sign, left, right) {
  if (isFault(left) || isFault(right)) return isFault(left) ? left : right;
  if (sign === "&") return display(left) + display(right);
  if (sign === "=") return Number(left === right);
  const a = toNumber(left), b = toNumber(right);
  if (isFault(a) || isFault(b)) return isFault(a) ? a : b;
  switch (sign) {
    case "+": return a + b;
    case "-": return a - b;
    case "*": return a * b;
    case "/": return b === 0 ? new Fault("#DIV0") : a / b;
    case "<": return Number(a < b);
    case ">": return Number(a > b);
  }
}

function aggregate(name, values) {
  const numbers = values.filter((value) => typeof value === "number");
  const sum = () => numbers.reduce((a, b) => a + b, 0);
  switch (name) {
    case "SUM": return sum();
    case "COUNT": return numbers.length;
    case "AVERAGE": return operate("/", sum(), numbers.length);
    case "MAX": return numbers.length ? Math.max(...numbers) : 0;
    case "MIN": return numbers.length ? Math.min(...numbers) : 0;
    default: return new Fault("#NAME");
  }
}

class Sheet {
  formulas = new Map();
  values = new Map();
  readers = new Map();
  evaluated = 0;
  readersOf(address) {
    if (!this.readers.has(address)) this.readers.set(address, new Set());
    return this.readers.get(address);
  }
  formulaAt(address) { return this.formulas.get(address) ?? constant(null); }
  put(address, formula) {
    for (const input of inputs(this.formulaAt(address))) this.readersOf(input).delete(address);
    for (const input of inputs(formula)) this.readersOf(input).add(address);
    this.formulas.set(address, formula);
    this.forget(address);
  }
  enter(name, text) { this.put(parseAddress(name), readEntry(text)); }
  fillDown(name, text, count) {
    const top = parseAddress(name), formula = readEntry(text);
    for (let offset = 0; offset < count; offset++) this.put(top + addressAt(0, offset), movedDown(formula, offset));
  }
  forget(address) {
    if (this.values.delete(address)) for (const reader of this.readersOf(address)) this.forget(reader);
  }
  valueAt(address) {
    if (!this.values.has(address)) {
      this.evaluated++;
      this.values.set(address, new Fault("#CYCLE"));
      this.values.set(address, this.evaluate(this.formulaAt(address)));
    }
    return this.values.get(address);
  }
  evaluate(formula) {
    switch (formula.kind) {
      case "constant": return formula.value;
      case "cell": return this.valueAt(formula.address);
      case "area": return new Fault("#VALUE");
      case "operation": return operate(formula.sign, this.evaluate(formula.left), this.evaluate(formula.right));
      case "call": return this.call(formula);
    }
  }
  call({ name, args }) {
    if (name === "IF") {
      const condition = toNumber(this.evaluate(args[0]));
      return isFault(condition) ? condition : this.evaluate(args[condition ? 1 : 2]);
    }
    if (name === "IFERROR") {
      const value = this.evaluate(args[0]);
      return isFault(value) ? this.evaluate(args[1]) : value;
    }
    const values = args.flatMap((argument) => this.spread(argument));
    return values.find(isFault) ?? aggregate(name, values);
  }
  spread(formula) {
    return formula.kind === "area" ? inputs(formula).map((address) => this.valueAt(address)) : [this.evaluate(formula)];
  }
  rowText(row) {
    return through(addressAt(0, row), addressAt(6, row)).map((address) => display(this.valueAt(address)).padStart(11)).join("");
  }
}

function buildForecast(dice) {
  const sheet = new Sheet();
  sheet.enter("A1", "growth");
  sheet.enter("B1", `1.0${dice.between(1, 9)}`);
  for (let row = 2; row < 22; row++) {
    sheet.enter(`A${row}`, dice.choose(["bolts", "nuts", "nails", "hinges"]));
    sheet.enter(`B${row}`, `${dice.roll(40)}`);
    sheet.enter(`C${row}`, `${dice.between(1, 30)}.25`);
  }
  sheet.fillDown("D2", "=B2 * C2 * IF(B2 > 25, 0.9, 1)", 20);
  sheet.fillDown("E2", "=IFERROR(D2 * $B1 / B2, 0) + SUM(E1)", 20);
  sheet.fillDown("F2", "=IFERROR(100 * D2 / SUM($D2:$D21), 'n/a')", 20);
  sheet.fillDown("G2", "=IF(A2 = 'nuts', A2 & '-' & B2, MAX(B2:C2) - MIN(B2:C2))", 20);
  ["='total'", "=SUM(B2:B21)", "=AVERAGE(C2:C21)", "=SUM(D2:D21)", "=(E21 - D22) / 2", "=COUNT(F2:F21)", "=G22 + 1"]
    .forEach((text, column) => sheet.put(addressAt(column, 22), readEntry(text)));
  return sheet;
}

function edit(dice, sheet) {
  const row = dice.between(2, 21);
  switch (dice.roll(12)) {
    case 0: return sheet.enter("B1", `1.1${row}`);
    case 1: return sheet.enter(`G${row}`, dice.choose(["=A2 * 2", "=1 / 0", "=(B2", "=MEDIAN(B2:B9)"]));
    case 2: return sheet.enter(`C${row}`, "=AVERAGE(B2:B6) + 0.5");
    default: return sheet.enter(`B${row}`, `${dice.roll(40)}`);
  }
}

function workOnForecast(dice) {
  const sheet = buildForecast(dice), lines = [];
  for (let done = 0; done < 5; done++) {
    edit(dice, sheet);
    lines.push(sheet.rowText(22));
  }
  for (let row = 1; row < 23; row++) lines.push(sheet.rowText(row));
  return [...lines, `${sheet.evaluated} evaluations`];
}

function main(n) {
  const dice = new Dice(1979);
  let checksum = 0, lines;
  for (let done = 0; done < n; done++) {
    lines = workOnForecast(dice);
    checksum = lines.reduce(digest, checksum);
  }
  console.log(lines.slice(17).join("\n"));
  console.log(`checksum ${checksum}`);
}

main(Number(process.argv[2]));
