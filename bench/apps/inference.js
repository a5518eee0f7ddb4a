// Infers the types of a small functional language, written as S-expressions, in the manner of Hindley and Milner.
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

const LIBRARY = `(define id (fn (x) x))
(define compose (fn (f g x) (f (g x))))
(define twice (fn (f) (compose f f)))
(define fold (fn (f z xs) (if (empty xs) z (fold f (f z (head xs)) (tail xs)))))
(define map (fn (f xs) (if (empty xs) nil (cons (f (head xs)) (map f (tail xs))))))
(define reverse (fold (fn (acc x) (cons x acc)) nil))
(define length (fold (fn (n x) (add n 1)) 0))
(define swap (fn (p) (pair (second p) (first p))))
(define zip (fn (xs ys) (if (empty xs) nil (cons (pair (head xs) (head ys)) (zip (tail xs) (tail ys))))))
(define both (let same (fn (x) x) (pair (same 1) (same true))))
`;

function numberSource(dice, depth) {
  if (depth === 0) return dice.choose(["n", "1", "42"]);
  const inner = () => numberSource(dice, depth - 1), roll = dice.roll(40);
  if (roll === 0) return dice.choose(["true", "missing", "(n n)", "(fn (w) (w w))"]);
  switch (roll % 6) {
    case 0: return `(add ${inner()} ${inner()})`;
    case 1: return `(if (less ${inner()} n) ${inner()} 0)`;
    case 2: return `(length ${listSource(dice, depth - 1)})`;
    case 3: return `(let n ${inner()} (twice id ${inner()}))`;
    case 4: return `(fold add ${inner()} ${listSource(dice, depth - 1)})`;
    default: return `(second (swap (pair ${inner()} extra)))`;
  }
}

function listSource(dice, depth) {
  if (depth === 0) return dice.choose(["xs", "nil"]);
  switch (dice.roll(4)) {
    case 0: return `(cons ${numberSource(dice, depth - 1)} ${listSource(dice, depth - 1)})`;
    case 1: return `(map (fn (n) ${numberSource(dice, depth - 1)}) ${listSource(dice, depth - 1)})`;
    case 2: return `(reverse ${listSource(dice, depth - 1)})`;
    default: return `(map first (zip ${listSource(dice, depth - 1)} xs))`;
  }
}

const exercise = (dice, index) =>
  `(define task${index} (fn (n xs extra) ${dice.roll(2) === 0 ? numberSource(dice, 4) : listSource(dice, 4)}))`;

function readForms(source) {
  const stack = [[]];
  for (const token of source.replaceAll("(", " ( ").replaceAll(")", " ) ").trim().split(/\s+/)) {
    if (token === "(") stack.push([]);
    else {
      const item = token === ")" ? stack.pop() : token;
      stack.at(-1).push(item);
    }
  }
  return stack[0];
}

function toTerm(sexp) {
  if (sexp === "true" || sexp === "false") return { kind: "literal", type: BOOLEAN };
  if (typeof sexp === "string") return /^\d/.test(sexp) ? { kind: "literal", type: INTEGER } : { kind: "name", text: sexp };
  switch (sexp[0]) {
    case "fn": return sexp[1].reduceRight((body, parameter) => ({ kind: "lambda", parameter, body }), toTerm(sexp[2]));
    case "let": return { kind: "let", name: sexp[1], value: toTerm(sexp[2]), body: toTerm(sexp[3]) };
    case "if": return { kind: "if", test: toTerm(sexp[1]), yes: toTerm(sexp[2]), no: toTerm(sexp[3]) };
    default: return sexp.map(toTerm).reduce((callee, argument) => ({ kind: "apply", callee, argument }));
  }
}

class Unknown { link = null; }
const named = (name, ...args) => ({ name, args });
const arrow = (a, b) => named("->", a, b);
const INTEGER = named("Int"), BOOLEAN = named("Bool");
const resolved = (type) => (type instanceof Unknown && type.link ? resolved(type.link) : type);
const distinct = (items) => [...new Set(items)];
const show = (type) => render(type, distinct(unknowns(type)), false);

function unknowns(given) {
  const type = resolved(given);
  return type instanceof Unknown ? [type] : type.args.flatMap(unknowns);
}

function substitute(given, table) {
  const type = resolved(given);
  return type instanceof Unknown ? table.get(type) ?? type : named(type.name, ...type.args.map((each) => substitute(each, table)));
}

function render(given, order, nested) {
  const type = resolved(given);
  if (type instanceof Unknown) return String.fromCharCode(97 + order.indexOf(type));
  if (type.name === "->") {
    const text = `${render(type.args[0], order, true)} -> ${render(type.args[1], order, false)}`;
    return nested ? `(${text})` : text;
  }
  return type.args.length ? `${type.name}[${type.args.map((each) => render(each, order, false)).join(", ")}]` : type.name;
}

class Scheme {
  constructor(general, body) {
    this.general = general;
    this.body = body;
  }
  free() { return unknowns(this.body).filter((each) => !this.general.includes(each)); }
  instantiate() {
    return this.general.length ? substitute(this.body, new Map(this.general.map((each) => [each, new Unknown()]))) : this.body;
  }
}

class Mistake extends Error {}

function bind(unknown, other) {
  if (other === unknown) return;
  if (unknowns(other).includes(unknown)) throw new Mistake(`infinite type in ${show(other)}`);
  unknown.link = other;
}

function unify(expected, found) {
  const a = resolved(expected), b = resolved(found);
  if (a instanceof Unknown) bind(a, b);
  else if (b instanceof Unknown) bind(b, a);
  else if (a.name !== b.name) throw new Mistake(`expected ${show(a)}, found ${show(b)}`);
  else a.args.forEach((argument, i) => unify(argument, b.args[i]));
}

class Global {
  constructor(table) { this.table = table; }
  lookup(name) {
    if (!this.table.has(name)) throw new Mistake(`unbound name ${name}`);
    return this.table.get(name);
  }
  free() { return []; }
}

class Local {
  constructor(name, scheme, outer) {
    this.name = name;
    this.scheme = scheme;
    this.outer = outer;
  }
  lookup(name) { return name === this.name ? this.scheme : this.outer.lookup(name); }
  free() { return [...this.scheme.free(), ...this.outer.free()]; }
}

function generalise(scope, body) {
  const fixed = scope.free();
  return new Scheme(distinct(unknowns(body)).filter((each) => !fixed.includes(each)), body);
}

function infer(scope, term) {
  switch (term.kind) {
    case "literal": return term.type;
    case "name": return scope.lookup(term.text).instantiate();
    case "lambda": {
      const input = new Unknown();
      return arrow(input, infer(new Local(term.parameter, new Scheme([], input), scope), term.body));
    }
    case "apply": {
      const result = new Unknown();
      unify(infer(scope, term.callee), arrow(infer(scope, term.argument), result));
      return result;
    }
    case "let": return infer(new Local(term.name, generalise(scope, infer(scope, term.value)), scope), term.body);
    case "if": {
      unify(BOOLEAN, infer(scope, term.test));
      const result = infer(scope, term.yes);
      unify(result, infer(scope, term.no));
      return result;
    }
  }
}

function primitives() {
  const a = new Unknown(), b = new Unknown(), items = named("List", a), pair = named("Pair", a, b);
  const types = {
    add: arrow(INTEGER, arrow(INTEGER, INTEGER)), less: arrow(INTEGER, arrow(INTEGER, BOOLEAN)),
    nil: items, cons: arrow(a, arrow(items, items)),
    head: arrow(items, a), tail: arrow(items, items), empty: arrow(items, BOOLEAN),
    pair: arrow(a, arrow(b, pair)), first: arrow(pair, a), second: arrow(pair, b),
  };
  return new Map(Object.entries(types).map(([name, body]) => [name, new Scheme(distinct(unknowns(body)), body)]));
}

function checkDefinition(table, name, term) {
  const own = new Unknown(), top = new Global(table);
  unify(own, infer(new Local(name, new Scheme([], own), top), term));
  return generalise(top, own);
}

function checkModule(source) {
  const table = primitives();
  return readForms(source).map(([, name, body]) => {
    try {
      table.set(name, checkDefinition(table, name, toTerm(body)));
      return `${name} : ${show(table.get(name).body)}`;
    } catch (error) {
      if (!(error instanceof Mistake)) throw error;
      return `${name} ! ${error.message}`;
    }
  });
}

function main(n) {
  const dice = new Dice(1978);
  let mistakes = 0, checksum = 0, report;
  for (let done = 0; done < 3 * n; done++) {
    report = checkModule(LIBRARY + Array.from({ length: 10 }, (_, index) => exercise(dice, index)).join("\n"));
    mistakes += report.filter((line) => line.includes(" ! ")).length;
    checksum = report.reduce(digest, checksum);
  }
  console.log(report.join("\n"));
  console.log(`${mistakes} mistakes, checksum ${checksum}`);
}

main(Number(process.argv[2]));
