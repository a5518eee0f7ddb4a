"""Infers the types of a small functional language, written as S-expressions, in the manner of Hindley and Milner."""

import sys
from collections import namedtuple
from functools import reduce


class Dice:
    def __init__(self, seed):
        self.state = seed

    def roll(self, sides):
        self.state = self.state * 16807 % 2147483647
        return self.state % sides

    def between(self, low, high):
        return low + self.roll(high - low + 1)

    def choose(self, options):
        return options[self.roll(len(options))]


def digest(total, text):
    for byte in text.encode():
        total = (total * 131 + byte) % 998244353
    return total


LIBRARY = """\
(define id (fn (x) x))
(define compose (fn (f g x) (f (g x))))
(define twice (fn (f) (compose f f)))
(define fold (fn (f z xs) (if (empty xs) z (fold f (f z (head xs)) (tail xs)))))
(define map (fn (f xs) (if (empty xs) nil (cons (f (head xs)) (map f (tail xs))))))
(define reverse (fold (fn (acc x) (cons x acc)) nil))
(define length (fold (fn (n x) (add n 1)) 0))
(define swap (fn (p) (pair (second p) (first p))))
(define zip (fn (xs ys) (if (empty xs) nil (cons (pair (head xs) (head ys)) (zip (tail xs) (tail ys))))))
(define both (let same (fn (x) x) (pair (same 1) (same true))))
"""


def number_source(dice, depth):
    if depth == 0:
        return dice.choose(["n", "1", "42"])

    def inner():
        return number_source(dice, depth - 1)

    roll = dice.roll(40)
    if roll == 0:
        return dice.choose(["true", "missing", "(n n)", "(fn (w) (w w))"])
    match roll % 6:
        case 0:
            return f"(add {inner()} {inner()})"
        case 1:
            return f"(if (less {inner()} n) {inner()} 0)"
        case 2:
            return f"(length {list_source(dice, depth - 1)})"
        case 3:
            return f"(let n {inner()} (twice id {inner()}))"
        case 4:
            return f"(fold add {inner()} {list_source(dice, depth - 1)})"
    return f"(second (swap (pair {inner()} extra)))"


def list_source(dice, depth):
    if depth == 0:
        return dice.choose(["xs", "nil"])
    match dice.roll(4):
        case 0:
            return f"(cons {number_source(dice, depth - 1)} {list_source(dice, depth - 1)})"
        case 1:
            return f"(map (fn (n) {number_source(dice, depth - 1)}) {list_source(dice, depth - 1)})"
        case 2:
            return f"(reverse {list_source(dice, depth - 1)})"
    return f"(map first (zip {list_source(dice, depth - 1)} xs))"


def exercise(dice, index):
    body = number_source(dice, 4) if dice.roll(2) == 0 else list_source(dice, 4)
    return f"(define task{index} (fn (n xs extra) {body}))"


def read_forms(source):
    stack = [[]]
    for token in source.replace("(", " ( ").replace(")", " ) ").split():
        if token == "(":
            stack.append([])
        else:
            item = stack.pop() if token == ")" else token
            stack[-1].append(item)
    return stack[0]


def to_term(sexp):
    match sexp:
        case "true" | "false":
            return "literal", BOOLEAN
        case str():
            return ("literal", INTEGER) if sexp[0].isdigit() else ("name", sexp)
        case "fn", names, body:
            return reduce(lambda inner, name: ("lambda", name, inner), reversed(names), to_term(body))
        case "let", name, value, body:
            return "let", name, to_term(value), to_term(body)
        case "if", test, yes, no:
            return "if", to_term(test), to_term(yes), to_term(no)
    return reduce(lambda function, argument: ("apply", function, argument), map(to_term, sexp))


class Unknown:
    link = None


class Named:
    def __init__(self, name, *arguments):
        self.name = name
        self.arguments = arguments


def resolved(type):
    while isinstance(type, Unknown) and type.link:
        type = type.link
    return type


def unknowns(type):
    type = resolved(type)
    return [type] if isinstance(type, Unknown) else [each for argument in type.arguments for each in unknowns(argument)]


def substitute(type, table):
    type = resolved(type)
    if isinstance(type, Unknown):
        return table.get(type, type)
    return Named(type.name, *(substitute(argument, table) for argument in type.arguments))


def show(type):
    return render(type, list(dict.fromkeys(unknowns(type))), False)


def render(type, order, nested):
    type = resolved(type)
    if isinstance(type, Unknown):
        return chr(97 + order.index(type))
    if type.name == "->":
        text = f"{render(type.arguments[0], order, True)} -> {render(type.arguments[1], order, False)}"
        return f"({text})" if nested else text
    arguments = ", ".join(render(argument, order, False) for argument in type.arguments)
    return f"{type.name}[{arguments}]" if arguments else type.name


INTEGER, BOOLEAN = Named("Int"), Named("Bool")


def arrow(a, b):
    return Named("->", a, b)


class Scheme(namedtuple("Scheme", "general body")):
    def free(self):
        return [each for each in unknowns(self.body) if each not in self.general]

    def instantiate(self):
        return substitute(self.body, {each: Unknown() for each in self.general}) if self.general else self.body


class Mistake(Exception):
    pass


def bind(unknown, other):
    if other is not unknown:
        if unknown in unknowns(other):
            raise Mistake(f"infinite type in {show(other)}")
        unknown.link = other


def unify(expected, found):
    a, b = resolved(expected), resolved(found)
    if isinstance(a, Unknown):
        bind(a, b)
    elif isinstance(b, Unknown):
        bind(b, a)
    elif a.name != b.name:
        raise Mistake(f"expected {show(a)}, found {show(b)}")
    else:
        for left, right in zip(a.arguments, b.arguments, strict=True):
            unify(left, right)


class Scope:
    def generalise(self, body):
        return Scheme(set(unknowns(body)).difference(self.free()), body)


class Global(Scope):
    def __init__(self, table):
        self.table = table

    def lookup(self, name):
        if name not in self.table:
            raise Mistake(f"unbound name {name}")
        return self.table[name]

    def free(self):
        return []


class Local(Scope):
    def __init__(self, name, scheme, outer):
        self.name = name
        self.scheme = scheme
        self.outer = outer

    def lookup(self, name):
        return self.scheme if name == self.name else self.outer.lookup(name)

    def free(self):
        return self.scheme.free() + self.outer.free()


def infer(scope, term):
    match term:
        case "literal", kind:
            return kind
        case "name", text:
            return scope.lookup(text).instantiate()
        case "lambda", parameter, body:
            given = Unknown()
            return arrow(given, infer(Local(parameter, Scheme((), given), scope), body))
        case "apply", function, argument:
            result = Unknown()
            unify(infer(scope, function), arrow(infer(scope, argument), result))
            return result
        case "let", name, value, body:
            return infer(Local(name, scope.generalise(infer(scope, value)), scope), body)
        case "if", test, yes, no:
            unify(BOOLEAN, infer(scope, test))
            result = infer(scope, yes)
            unify(result, infer(scope, no))
            return result


def primitives():
    a, b = Unknown(), Unknown()
    items, pair = Named("List", a), Named("Pair", a, b)
    types = {
        "add": arrow(INTEGER, arrow(INTEGER, INTEGER)),
        "less": arrow(INTEGER, arrow(INTEGER, BOOLEAN)),
        "nil": items,
        "cons": arrow(a, arrow(items, items)),
        "head": arrow(items, a),
        "tail": arrow(items, items),
        "empty": arrow(items, BOOLEAN),
        "pair": arrow(a, arrow(b, pair)),
        "first": arrow(pair, a),
        "second": arrow(pair, b),
    }
    return {name: Scheme(set(unknowns(body)), body) for name, body in types.items()}


def check_definition(table, name, term):
    own, top = Unknown(), Global(table)
    unify(own, infer(Local(name, Scheme((), own), top), term))
    return top.generalise(own)


def check_module(source):
    table = primitives()
    for _, name, body in read_forms(source):
        try:
            table[name] = check_definition(table, name, to_term(body))
            yield f"{name} : {show(table[name].body)}"
        except Mistake as mistake:
            yield f"{name} ! {mistake}"


def main(n):
    dice, mistakes, checksum = Dice(1978), 0, 0
    for _ in range(3 * n):
        report = list(check_module(LIBRARY + "\n".join(exercise(dice, index) for index in range(10))))
        mistakes += sum(" ! " in line for line in report)
        checksum = reduce(digest, report, checksum)
    print(*report, sep="\n")
    print(f"{mistakes} mistakes, checksum {checksum}")


if __name__ == "__main__":
    main(int(sys.argv[1]))
