"""From Tally's text to its nodes, by recursive descent. Each variable becomes an index in its function's frame."""

import re
from collections.abc import Callable, Iterator
from operator import add, eq, ge, gt, le, lt, mul, ne, sub
from typing import Any, NamedTuple, TypeVar

from interp.framework import DirectCall, Engine, Node, truncated_quotient, truncated_remainder

from . import nodes
from .nodes import RESULT, Function, Location, error_at

T = TypeVar("T")
N = TypeVar("N", bound=Node)

_TOKEN = re.compile(r"#.*|(?P<number>[0-9]+)|(?P<name>[A-Za-z_]\w*)|(?P<symbol>[<>=!]=|\S)")
_KEYWORDS = {"and", "else", "false", "fn", "if", "let", "or", "print", "return", "true", "while"}
_COMPARISONS = {"<": lt, "<=": le, ">": gt, ">=": ge, "==": eq, "!=": ne}
_OPERATIONS = _COMPARISONS | {"+": add, "-": sub, "*": mul, "/": truncated_quotient, "%": truncated_remainder}
_LEVELS = (("or",), ("and",), tuple(_COMPARISONS), ("+", "-"), ("*", "/", "%"))
"""The operators, from the loosest."""


class Token(NamedTuple):
    kind: str
    """`a number`, `a name`, `the end`, or else the text in quotes."""
    text: str
    location: Location


def tokens_of(source: str, path: str) -> Iterator[Token]:
    lines = source.splitlines() or [""]
    for row, line in enumerate(lines, 1):
        for match in _TOKEN.finditer(line):
            if match.lastgroup is not None:
                is_fixed = match.lastgroup == "symbol" or match[0] in _KEYWORDS
                kind = f"'{match[0]}'" if is_fixed else f"a {match.lastgroup}"
                yield Token(kind, match[0], (path, row, match.start() + 1, row, match.end()))
    yield Token("the end", "", (path, len(lines), len(lines[-1]) + 1, len(lines), len(lines[-1]) + 1))


class Parser:
    def __init__(self, engine: Engine, source: str, path: str) -> None:
        self.engine = engine
        self.tokens = tokens_of(source, path)
        self.next = next(self.tokens)
        self.functions: dict[str, Function] = {}
        self.calls: list[tuple[Function, nodes.Call, Token]] = []
        self.scope: dict[str, int] = {}

    def program(self) -> dict[str, Function]:
        while self.next.kind != "the end":
            self.definition()
        for caller, call, name in self.calls:
            if (callee := self.functions.get(name.text)) is None:
                raise error_at(name.location, f"there is no function {name.text}")
            if callee.arity != len(call.operands):
                wanted = f"{callee.arity} argument{'s' * (callee.arity != 1)}"
                raise error_at(name.location, f"{name.text} takes {wanted}, but is given {len(call.operands)}")
            call.site = DirectCall(caller, name.location, callee.target)
        return self.functions

    def take(self, kind: str) -> Token:
        if self.next.kind != kind:
            raise error_at(self.next.location, f"expected {kind}, but found {self.next.kind}")
        taken, self.next = self.next, next(self.tokens)
        return taken

    def skip(self, text: str) -> bool:
        return self.next.text == text and bool(self.take(self.next.kind))

    def listed(self, item: Callable[[], T]) -> tuple[T, ...]:
        self.take("'('")
        items = [] if self.next.text == ")" else [item()]
        while self.skip(","):
            items.append(item())
        self.take("')'")
        return tuple(items)

    def counted(self, node: N) -> N:
        """The inliner goes by how many operators, calls and branches a function has."""
        self.function.size += 1
        return node

    def definition(self) -> None:
        self.take("'fn'")
        name, parameters = self.take("a name"), self.listed(lambda: self.take("a name"))
        if name.text in self.functions:
            raise error_at(name.location, f"{name.text} is defined twice")
        self.function = self.functions[name.text] = Function(self.engine, name.text, name.location, len(parameters))
        self.scope = {}
        for index, parameter in enumerate(parameters, RESULT + 1):
            if self.scope.setdefault(parameter.text, index) != index:
                raise error_at(parameter.location, f"{parameter.text} is defined twice")
        self.function.block = self.block()

    def block(self) -> nodes.Block:
        outer, statements = dict(self.scope), []
        self.take("'{'")
        while self.next.text not in ("}", ""):
            statements.append(self.statement())
        self.take("'}'")
        self.scope = outer
        return nodes.Block(tuple(statements))

    def statement(self) -> Any:
        location = self.next.location
        if self.skip("while"):
            return self.counted(nodes.While(self.function, location, self.checked(bool), self.block()))
        if self.skip("if"):
            condition, yes, no = self.checked(bool), self.block(), nodes.Block(())
            if self.skip("else"):
                no = self.statement() if self.next.text == "if" else self.block()
            return self.counted(nodes.If(condition, yes, no))
        if self.skip("print"):
            return nodes.Print(self.expression())
        if self.skip("return"):
            return nodes.Assign(RESULT, self.expression())
        if self.next.kind not in ("'let'", "a name"):
            raise error_at(location, f"expected a statement, but found {self.next.kind}")
        is_new, name, _, value = self.skip("let"), self.take("a name"), self.take("'='"), self.expression()
        if is_new:
            self.function.blanks += (0,)
            self.scope[name.text] = self.function.arity + len(self.function.blanks)
        return nodes.Assign(self.index_of(name), value)

    def index_of(self, name: Token) -> int:
        if name.text not in self.scope:
            raise error_at(name.location, f"there is no variable {name.text}")
        return self.scope[name.text]

    def checked(self, cls: type, level: int = 0) -> nodes.Checked:
        location = self.next.location
        return nodes.Checked(cls, self.expression(level), location)

    def expression(self, level: int = 0) -> Any:
        if level == len(_LEVELS):
            return self.operand()
        location, node = self.next.location, self.expression(level + 1)
        while (symbol := self.next.text) in _LEVELS[level] and self.skip(symbol):
            cls = int if symbol in _OPERATIONS else bool
            left, right = nodes.Checked(cls, node, location), self.checked(cls, level + 1)
            if symbol == "and":
                node = nodes.If(left, right, nodes.Constant(False))
            elif symbol == "or":
                node = nodes.If(left, nodes.Constant(True), right)
            else:
                make = nodes.Division if symbol in ("/", "%") else nodes.Binary
                node = make(_OPERATIONS[symbol], left, right)
            self.counted(node)
        return node

    def operand(self) -> Any:
        first = self.next
        if self.skip("("):
            node, _ = self.expression(), self.take("')'")
            return node
        if self.skip("-"):
            zero = nodes.Checked(int, nodes.Constant(0), first.location)
            return self.counted(nodes.Binary(sub, zero, self.checked(int, len(_LEVELS))))
        if self.skip("true") or self.skip("false"):
            return nodes.Constant(first.text == "true")
        if first.kind == "a number":
            return nodes.Constant(int(self.take("a number").text))
        if first.kind != "a name":
            raise error_at(first.location, f"expected an expression, but found {first.kind}")
        self.take("a name")
        if self.next.text != "(":
            return nodes.Variable(self.index_of(first))
        call = self.counted(nodes.Call(self.listed(self.expression)))
        self.calls.append((self.function, call, first))
        return call
