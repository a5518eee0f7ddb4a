"""Compiles a small imperative language to bytecode, and runs that on a stack machine."""

import operator
import sys
from collections import namedtuple

TEMPLATE = """\
fun gcd(a, b) { while (b != 0) { t = b; b = a % b; a = t; } return a; }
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
"""


def sample_source(seed):
    return TEMPLATE.replace("LIMIT", str(12 + seed % 5)).replace("START", str(7 + seed % 23))


def skip_while(source, at, test):
    while at < len(source) and test(source[at]):
        at += 1
    return at


def scan(source):
    tokens, at = [], 0
    while at < len(source):
        char = source[at]
        if char.isspace():
            at += 1
            continue
        if char.isdigit():
            end = skip_while(source, at, str.isdigit)
        elif char.isalpha():
            end = skip_while(source, at, str.isalpha)
        else:
            end = at + 2 if char in "<>=!" and source[at + 1 : at + 2] == "=" else at + 1
        tokens.append(classify(source[at:end]))
        at = end
    return [*tokens, ("end", None)]


def classify(text):
    if text[0].isdigit():
        return "number", int(text)
    return ("word" if text[0].isalpha() else "symbol"), text


Definition = namedtuple("Definition", "name parameters body")
PRECEDENCE = {"*": 3, "/": 3, "%": 3, "+": 2, "-": 2, "<": 1, "<=": 1, ">": 1, ">=": 1, "==": 1, "!=": 1}


class Parser:
    def __init__(self, tokens):
        self.tokens = tokens
        self.position = 0

    def peek(self):
        return self.tokens[self.position]

    def next(self):
        self.position += 1
        return self.tokens[self.position - 1]

    def accept(self, kind, text):
        found = self.peek() == (kind, text)
        if found:
            self.next()
        return found

    def expect(self, symbol):
        if not self.accept("symbol", symbol):
            raise SyntaxError(f"expected {symbol}")

    def list(self, item):
        items = []
        self.expect("(")
        while not self.accept("symbol", ")"):
            items.append(item())
            self.accept("symbol", ",")
        return items

    def primary(self):
        match self.next():
            case "number", value:
                return "constant", value
            case "word", name:
                return (
                    ("call", name, self.list(self.expression)) if self.peek() == ("symbol", "(") else ("variable", name)
                )
            case "symbol", "(":
                return self.closed_by(")")
            case other:
                raise SyntaxError(f"unexpected {other}")

    def expression(self, floor=1):
        left = self.primary()
        while PRECEDENCE.get(self.peek()[1], 0) >= floor:
            op = self.next()[1]
            left = "binary", op, left, self.expression(PRECEDENCE[op] + 1)
        return left

    def closed_by(self, symbol):
        value = self.expression()
        self.expect(symbol)
        return value

    def block(self):
        statements = []
        self.expect("{")
        while not self.accept("symbol", "}"):
            statements.append(self.statement())
        return statements

    def statement(self):
        match self.next()[1]:
            case "print" | "return" as keyword:
                return keyword, self.closed_by(";")
            case "while":
                return "while", self.primary(), self.block()
            case "if":
                return "if", self.primary(), self.block(), self.block() if self.accept("word", "else") else []
            case name:
                self.expect("=")
                return "assign", name, self.closed_by(";")

    def program(self):
        definitions = []
        while self.accept("word", "fun"):
            definitions.append(Definition(self.next()[1], self.list(lambda: self.next()[1]), self.block()))
        return definitions


OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "%": operator.mod,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}


def calculate(op, a, b):
    return int(OPERATORS[op](a, b))


def simplify(expr):
    match expr:
        case "binary", op, left, right:
            match op, simplify(left), simplify(right):
                case _, ("constant", a), ("constant", b):
                    return "constant", calculate(op, a, b)
                case ("+", other, ("constant", 0)) | ("*", other, ("constant", 1)):
                    return other
                case parts:
                    return "binary", *parts
        case "call", name, arguments:
            return "call", name, [simplify(argument) for argument in arguments]
    return expr


def emit_expr(expr):
    match expr:
        case "constant", value:
            return [("push", value)]
        case "variable", name:
            return [("load", name)]
        case "binary", op, left, right:
            return emit_expr(left) + emit_expr(right) + [("apply", op)]
        case "call", name, arguments:
            return [op for argument in arguments for op in emit_expr(argument)] + [("call", name)]


def emit_value(expr):
    return emit_expr(simplify(expr))


def emit_block(statements):
    return [op for statement in statements for op in emit_statement(statement)]


def emit_statement(statement):
    match statement:
        case "assign", name, value:
            return emit_value(value) + [("store", name)]
        case "print" | "return" as keyword, value:
            return emit_value(value) + [(keyword, None)]
        case "if", test, yes, no:
            condition = simplify(test)
            if condition[0] == "constant":
                return emit_block(yes if condition[1] else no)
            otherwise = emit_block(no)
            taken = emit_block(yes) + ([("jump", len(otherwise))] if otherwise else [])
            return emit_expr(condition) + [("jump_unless", len(taken))] + taken + otherwise
        case "while", test, body:
            check, inside = emit_value(test), emit_block(body)
            return check + [("jump_unless", len(inside) + 1)] + inside + [("jump", -(len(check) + len(inside) + 2))]


def compile_source(source):
    functions = {}
    for definition in Parser(scan(source)).program():
        prologue = [("store", name) for name in reversed(definition.parameters)]
        functions[definition.name] = prologue + emit_block(definition.body) + [("push", 0), ("return", None)]
    return functions


class Machine:
    def __init__(self, functions):
        self.functions = functions
        self.stack = []
        self.output = []
        self.steps = 0

    def call(self, name):
        code, stack, variables, at = self.functions[name], self.stack, {}, 0
        while True:
            self.steps += 1
            op, operand = code[at]
            at += 1
            match op:
                case "push":
                    stack.append(operand)
                case "load":
                    stack.append(variables[operand])
                case "store":
                    variables[operand] = stack.pop()
                case "apply":
                    b = stack.pop()
                    stack.append(calculate(operand, stack.pop(), b))
                case "jump":
                    at += operand
                case "jump_unless":
                    if stack.pop() == 0:
                        at += operand
                case "call":
                    self.call(operand)
                case "print":
                    self.output.append(stack.pop())
                case "return":
                    return


def main(n):
    size = steps = checksum = 0
    printed = []
    for seed in range(8 * n):
        machine = Machine(compile_source(sample_source(seed)))
        machine.call("main")
        printed = [*machine.output, machine.stack.pop()]
        for value in printed:
            checksum = (checksum * 131 + value) % 998244353
        size += sum(map(len, machine.functions.values()))
        steps += machine.steps
    print(f"compiled {size} instructions, ran {steps}")
    print("last output", *printed)
    print("checksum", checksum)


if __name__ == "__main__":
    main(int(sys.argv[1]))
