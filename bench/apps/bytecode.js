// Compiles a small imperative language to bytecode, and runs that on a stack machine.
const TEMPLATE = `fun gcd(a, b) { while (b != 0) { t = b; b = a % b; a = t; } return a; }
fun fib(n) { if (n < 2) { return n; } return fib(n - 1) + fib(n - 2); }
fun prime(n) {
    d = 2;
    while (d * d <= n) { if (n % d == 0) { return 0; } d = d + 1; }
    return 1;
}
fun steps(n) {
    count = 0;
    while (n != 1) {
        if (n % 2 == 0) { n = n / 2; } else { n = 3 * n + 1; }
        count = count + 1;
    }
    return count;
}
fun main() {
    i = 2; total = 0;
    while (i < LIMIT * (1 + 1)) {
        if (prime(i)) { total = total + gcd(i * START, 60 * 7) * 1; } else { total = total + 0 + 1; }
        i = i + 1;
    }
    print total;
    print fib(2 * 4 + 1);
    print steps(START);
    if (1 > 2) { print 0; }
    return total % 256;
}
`;

const sampleSource = (seed) => TEMPLATE.replaceAll("LIMIT", 12 + (seed % 5)).replaceAll("START", 7 + (seed % 23));
const isDigit = (char) => char >= "0" && char <= "9";
const isLetter = (char) => char >= "a" && char <= "z";

function skipWhile(source, at, test) {
  while (at < source.length && test(source[at])) at++;
  return at;
}

function scan(source) {
  const tokens = [];
  for (let at = 0, end; at < source.length; at = end) {
    const char = source[at];
    end = at + 1;
    if (char === " " || char === "\n") continue;
    if (isDigit(char)) end = skipWhile(source, at, isDigit);
    else if (isLetter(char)) end = skipWhile(source, at, isLetter);
    else if ("<>=!".includes(char) && source[at + 1] === "=") end++;
    tokens.push(classify(source.slice(at, end)));
  }
  return [...tokens, { kind: "end", text: "" }];
}

const classify = (text) => ({ kind: isDigit(text[0]) ? "number" : isLetter(text[0]) ? "word" : "symbol", text });
const PRECEDENCE = new Map([["*", 3], ["/", 3], ["%", 3], ["+", 2], ["-", 2]]);
for (const op of ["<", "<=", ">", ">=", "==", "!="]) PRECEDENCE.set(op, 1);

class Parser {
  constructor(tokens) {
    this.tokens = tokens;
    this.position = 0;
  }
  peek() { return this.tokens[this.position]; }
  next() { return this.tokens[this.position++]; }
  accept(text) {
    const found = this.peek().text === text;
    if (found) this.next();
    return found;
  }
  expect(symbol) {
    if (!this.accept(symbol)) throw new SyntaxError(`expected ${symbol}`);
  }
  list(item) {
    const items = [];
    this.expect("(");
    while (!this.accept(")")) {
      items.push(item());
      this.accept(",");
    }
    return items;
  }
  primary() {
    const { kind, text } = this.next();
    if (kind === "number") return { kind: "constant", value: Number(text) };
    if (text === "(") return this.closedBy(")");
    if (kind !== "word") throw new SyntaxError(`unexpected ${text}`);
    if (this.peek().text === "(") return { kind: "call", name: text, args: this.list(() => this.expression()) };
    return { kind: "variable", name: text };
  }
  expression(floor = 1) {
    let left = this.primary();
    while ((PRECEDENCE.get(this.peek().text) ?? 0) >= floor) {
      const op = this.next().text;
      left = { kind: "binary", op, left, right: this.expression(PRECEDENCE.get(op) + 1) };
    }
    return left;
  }
  closedBy(symbol) {
    const value = this.expression();
    this.expect(symbol);
    return value;
  }
  block() {
    const statements = [];
    this.expect("{");
    while (!this.accept("}")) statements.push(this.statement());
    return statements;
  }
  statement() {
    const kind = this.next().text;
    if (kind === "print" || kind === "return") return { kind, value: this.closedBy(";") };
    if (kind === "while") return { kind, test: this.primary(), body: this.block() };
    if (kind === "if") return { kind, test: this.primary(), yes: this.block(), no: this.accept("else") ? this.block() : [] };
    this.expect("=");
    return { kind: "assign", name: kind, value: this.closedBy(";") };
  }
  program() {
    const definitions = [];
    while (this.accept("fun")) {
      definitions.push({ name: this.next().text, parameters: this.list(() => this.next().text), body: this.block() });
    }
    return definitions;
  }
}

function calculate(op, a, b) {
  switch (op) {
    case "+": return a + b;
    case "-": return a - b;
    case "*": return a * b;
    case "/": return Math.trunc(a / b);
    case "%": return a % b;
    case "<": return Number(a < b);
    case "<=": return Number(a <= b);
    case ">": return Number(a > b);
    case ">=": return Number(a >= b);
    case "==": return Number(a === b);
    case "!=": return Number(a !== b);
  }
}

function simplify(expr) {
  if (expr.kind === "call") return { ...expr, args: expr.args.map(simplify) };
  if (expr.kind !== "binary") return expr;
  const op = expr.op, left = simplify(expr.left), right = simplify(expr.right);
  if (right.kind === "constant") {
    if (left.kind === "constant") return { kind: "constant", value: calculate(op, left.value, right.value) };
    if ((op === "+" && right.value === 0) || (op === "*" && right.value === 1)) return left;
  }
  return { kind: "binary", op, left, right };
}

const instruction = (op, operand = null) => ({ op, operand });
const emitValue = (expr) => emitExpr(simplify(expr));
const emitBlock = (statements) => statements.flatMap(emitStatement);

function emitExpr(expr) {
  switch (expr.kind) {
    case "constant": return [instruction("push", expr.value)];
    case "variable": return [instruction("load", expr.name)];
    case "binary": return [...emitExpr(expr.left), ...emitExpr(expr.right), instruction("apply", expr.op)];
    case "call": return [...expr.args.flatMap(emitExpr), instruction("call", expr.name)];
  }
}

function emitStatement(statement) {
  switch (statement.kind) {
    case "assign": return [...emitValue(statement.value), instruction("store", statement.name)];
    case "if": {
      const condition = simplify(statement.test);
      if (condition.kind === "constant") return emitBlock(condition.value ? statement.yes : statement.no);
      const otherwise = emitBlock(statement.no), taken = emitBlock(statement.yes);
      if (otherwise.length) taken.push(instruction("jump", otherwise.length));
      return [...emitExpr(condition), instruction("jumpUnless", taken.length), ...taken, ...otherwise];
    }
    case "while": {
      const check = emitValue(statement.test), inside = emitBlock(statement.body);
      const back = instruction("jump", -(check.length + inside.length + 2));
      return [...check, instruction("jumpUnless", inside.length + 1), ...inside, back];
    }
    default: return [...emitValue(statement.value), instruction(statement.kind)];
  }
}

function compile(source) {
  return new Map(new Parser(scan(source)).program().map(({ name, parameters, body }) => {
    const prologue = parameters.reverse().map((parameter) => instruction("store", parameter));
    return [name, [...prologue, ...emitBlock(body), instruction("push", 0), instruction("return")]];
  }));
}

class Machine {
  stack = [];
  output = [];
  steps = 0;
  constructor(functions) { this.functions = functions; }
  call(name) {
    const code = this.functions.get(name), stack = this.stack, variables = new Map();
    for (let at = 0; ; ) {
      this.steps++;
      const { op, operand } = code[at++];
      switch (op) {
        case "push": stack.push(operand); break;
        case "load": stack.push(variables.get(operand)); break;
        case "store": variables.set(operand, stack.pop()); break;
        case "apply": {
          const b = stack.pop();
          stack.push(calculate(operand, stack.pop(), b));
          break;
        }
        case "jump": at += operand; break;
        case "jumpUnless": if (stack.pop() === 0) at += operand; break;
        case "call": this.call(operand); break;
        case "print": this.output.push(stack.pop()); break;
        case "return": return;
      }
    }
  }
}

function main(n) {
  let size = 0, steps = 0, checksum = 0, printed = [];
  for (let seed = 0; seed < 8 * n; seed++) {
    const machine = new Machine(compile(sampleSource(seed)));
    machine.call("main");
    printed = [...machine.output, machine.stack.pop()];
    for (const value of printed) checksum = (checksum * 131 + value) % 998244353;
    for (const code of machine.functions.values()) size += code.length;
    steps += machine.steps;
  }
  console.log(`compiled ${size} instructions, ran ${steps}`);
  console.log(`last output ${printed.join(" ")}`);
  console.log(`checksum ${checksum}`);
}

main(Number(process.argv[2]));
