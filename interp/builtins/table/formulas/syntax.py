"""Parsing an expression. Every operator becomes a call of the `Column` method that does its work."""

from __future__ import annotations

import re
from dataclasses import dataclass
from decimal import Decimal

_TOKEN = re.compile(
    r"""(?P<space>\s+|//[^\n]*|/\*.*?\*/)
    |(?P<number>[0-9]+(?:_[0-9]+)*(?:\.[0-9]+(?:_[0-9]+)*)?)
    |(?P<column>\[(?:[^\]]|\]\])*+\])
    |(?P<text>"(?:[^"]|"")*+"|'(?:[^'\\]|\\.)*+')
    |(?P<regex>r/(?:[^/\\]|\\.)*+/)
    |(?P<time>\#[^#]*\#)
    |(?P<constructor>\.\.[A-Za-z]\w*)
    |(?P<word>[A-Za-z]\w*)
    |(?P<sign>==|!=|<>|<=|>=|&&|\|\||[-+*/%^=<>!(),])""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPES = dict(zip("abfnrtv0\\'\"", "\a\b\f\n\r\t\v\0\\'\"", strict=True))
_CONSTANTS = {"true": True, "false": False, "null": None, "nothing": None}
_OR, _AND, _NOT, _TEST, _COMPARISON, _SUM, _PRODUCT, _POWER, _SIGN = range(9)
_INFIX = {
    **{sign: (_OR, "||") for sign in ("or", "||")},
    **{sign: (_AND, "&&") for sign in ("and", "&&")},
    **{sign: (_COMPARISON, sign) for sign in ("==", "!=", "<", "<=", ">", ">=")},
    "=": (_COMPARISON, "=="),
    "<>": (_COMPARISON, "!="),
    **{sign: (_SUM, sign) for sign in "+-"},
    **{sign: (_PRODUCT, sign) for sign in "*/%"},
    "^": (_POWER, "^"),
}
_DEEPEST = 200


@dataclass(frozen=True)
class Token:
    kind: str
    text: str
    offset: int


@dataclass(frozen=True)
class Constant:
    value: bool | int | float | str | None


@dataclass(frozen=True)
class Call:
    name: str
    arguments: tuple[Node, ...]


Node = Constant | Call | Token
"""A token is a column, a time, a regular expression or a constructor, without its marks."""


class BadSyntax(Exception):
    """Its arguments are a message and an offset."""


def _tokens(source: str) -> list[Token]:
    tokens, offset = [], 0
    while offset < len(source):
        found = _TOKEN.match(source, offset)
        if found is None:
            is_opening = source[offset] in "[\"'#"
            raise BadSyntax(f"{source[offset]} is {'never closed' if is_opening else 'not expected here'}", offset)
        if found.lastgroup != "space":
            tokens.append(Token(found.lastgroup or "", found[0], offset))
        offset = found.end()
    return [*tokens, Token("end", "", offset)]


def _unquoted(literal: str) -> str:
    if literal[0] == '"':
        return literal[1:-1].replace('""', '"')
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[0]), literal[1:-1])


class _Parser:
    def __init__(self, source: str) -> None:
        self.tokens = _tokens(source)[::-1]
        self.depth = 0

    def take(self, *words: str) -> bool:
        """Consumes the next token if it is one of these signs or keywords."""
        is_next = self.tokens[-1].text.lower() in words
        if is_next:
            self.tokens.pop()
        return is_next

    def expect(self, word: str) -> None:
        if not self.take(word):
            raise self.unexpected(self.tokens[-1], word.upper() or "the end")

    def unexpected(self, token: Token, expected: str) -> BadSyntax:
        return BadSyntax(f"expected {expected}, but found {token.text or 'the end'}", token.offset)

    def expression(self, weakest: int = _OR) -> Node:
        self.depth += 1
        if self.depth > _DEEPEST:
            raise BadSyntax(f"it is nested more than {_DEEPEST} levels deep", self.tokens[-1].offset)
        left = self.operand()
        while True:
            word = self.tokens[-1].text.lower()
            if word in _INFIX and _INFIX[word][0] >= weakest:
                self.tokens.pop()
                level, name = _INFIX[word]
                left = Call(name, (left, self.expression(level + 1)))
            elif word in ("is", "not", "in", "like", "between") and weakest <= _TEST:
                left = self.test(left)
            else:
                self.depth -= 1
                return left

    def test(self, subject: Node) -> Node:
        is_state, is_negated = self.take("is"), self.take("not")
        if is_state and self.take("null", "nothing"):
            call = Call("is_nothing", (subject,))
        elif is_state:
            self.expect("empty")
            call = Call("is_empty", (subject,))
        elif self.take("in"):
            self.expect("(")
            call = Call("is_in", (subject, *self.arguments()))
        elif self.take("like"):
            call = Call("like", (subject, self.expression(_COMPARISON)))
        else:
            self.expect("between")
            lower = self.expression(_COMPARISON)
            self.expect("and")
            call = Call("between", (subject, lower, self.expression(_COMPARISON)))
        return Call("not", (call,)) if is_negated else call

    def arguments(self) -> tuple[Node, ...]:
        if self.take(")"):
            return ()
        arguments = [self.expression()]
        while self.take(","):
            arguments.append(self.expression())
        self.expect(")")
        return tuple(arguments)

    def operand(self) -> Node:
        if self.take("not", "!"):
            return Call("not", (self.expression(_NOT),))
        if self.take("-"):
            operand = self.expression(_SIGN)
            if isinstance(operand, Constant) and type(operand.value) in (int, float):
                return Constant(-operand.value)  # type: ignore[operator]
            return Call("*", (operand, Constant(-1)))
        if self.take("("):
            inner = self.expression()
            self.expect(")")
            return inner
        if self.take("if"):
            return self.conditional()
        token = self.tokens.pop()
        match token.kind:
            case "number":
                return Constant(float(token.text) if "." in token.text else int(Decimal(token.text)))
            case "text":
                return Constant(_unquoted(token.text))
            case "column":
                return Token(token.kind, token.text[1:-1].replace("]]", "]"), token.offset)
            case "time":
                return Token(token.kind, token.text[1:-1], token.offset)
            case "regex":
                return Token(token.kind, token.text[2:-1].replace(r"\/", "/"), token.offset)
            case "constructor":
                return Token(token.kind, token.text[2:].title(), token.offset)
            case "word" if token.text.lower() in _CONSTANTS:
                return Constant(_CONSTANTS[token.text.lower()])
            case "word" if self.take("("):
                return Call(token.text.lower(), self.arguments())
            case "word":
                raise BadSyntax(f"{token.text} is no function call; a column is written [{token.text}]", token.offset)
        raise self.unexpected(token, "a value")

    def conditional(self) -> Node:
        condition = self.expression()
        self.expect("then")
        when_true = self.expression()
        self.expect("else")
        when_false = self.expression()
        self.take("end", "endif")
        return Call("iif", (condition, when_true, when_false))


def parse(source: str) -> Node:
    parser = _Parser(source)
    tree = parser.expression()
    parser.expect("")
    return tree
