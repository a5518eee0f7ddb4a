"""One line of text to tokens. A malformed token is INVALID and carries its message."""

from __future__ import annotations

import re
from itertools import islice
from sys import intern

from interp.syntax.limits import MAX_LINE_TOKENS
from interp.syntax.literals import number_value, unescape
from interp.syntax.tokens import Item

SPACES = " \t\u00a0\u1680\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))

# ASCII apart from letters, digits, `_` and `'`. Any wider space is a plain one by the time this is used.
_NOT_IN_NAME = r"\x00-&(-/:-@\[-^`{-\x7f"
_NAME = rf"[^{_NOT_IN_NAME}0-9'][^{_NOT_IN_NAME}]*+"
_OPERATOR_PART = r"[-!$%&*+,./:;<=>?@\\^|~]"
_TOKEN = re.compile(
    rf"""([ \t]*+)(?:
      (?:(?P<AUTOSCOPE>\.\.)|(?P<ANNOTATION>@)|(?P<NAME>)){_NAME}
    | (?P<PUNCTUATION>[][(),\\]|\.\.\.(?!\.))
    | (?P<OPERATOR>\.+|=+|:|\+(?=-(?!{_OPERATOR_PART}))|{_OPERATOR_PART}+)
    | (?P<NUMBER>(?>0x[0-9a-fA-F]+|0o[0-7]+|0b[01]+|[0-9]+(?:\.[0-9]+)?)(?![^{_NOT_IN_NAME}]))
    | (?P<TEXT_BLOCK>(?:"{{3}}|'{{3}}).*)
    | (?P<TEXT>"[^"]*+"|'(?:[^'\\]++|\\.)*+')
    | (?P<COMMENT>\#.*)
    | (?P<INVALID>["'].*|[0-9][0-9.]*+[^{_NOT_IN_NAME}]*|.)
    )""",
    re.VERBOSE,
)
_KINDS: dict[int | None, str] = {index: intern(kind) for kind, index in _TOKEN.groupindex.items()}
_PLAIN_SPACES = dict.fromkeys(map(ord, SPACES), " ")
_PUNCTUATION = {
    "(": "LPAREN",
    ")": "RPAREN",
    "[": "LBRACKET",
    "]": "RBRACKET",
    ",": "COMMA",
    "\\": "BACKSLASH",
    "...": "ELLIPSIS",
}


def scan(line: str, number: int) -> list[Item]:
    """The tokens of a line. A final TEXT_BLOCK is only the opener and the rest of its line."""
    tokens: list[Item] = []
    previous_end = -1
    plain = line if line.isascii() else line.translate(_PLAIN_SPACES)
    for match in islice(_TOKEN.finditer(plain.rstrip(" \t")), MAX_LINE_TOKENS + 1):
        kind = _KINDS[match.lastindex]
        start, end = match.end(1), match.end()
        token = Item(kind, line[start:end], start != previous_end, (number, start + 1, number, end))
        if kind == "NAME" or kind == "OPERATOR":
            pass
        elif kind == "PUNCTUATION":
            token.kind = _PUNCTUATION[token.text]
        elif kind == "NUMBER" or kind == "TEXT":
            evaluate(token, token.text[1:-1])
        elif kind == "COMMENT":
            break
        elif kind == "TEXT_BLOCK":
            token.text = line[start:]
        elif kind == "INVALID":
            token.value = _complaint(token.text)
        tokens.append(token)
        previous_end = end
    if len(tokens) > MAX_LINE_TOKENS:
        return [Item("INVALID", "", True, tokens[0].span, f"The line has more than {MAX_LINE_TOKENS:,} tokens.")]
    return tokens


def evaluate(token: Item, content: str) -> None:
    """Gives a literal its value, or makes it INVALID. `content` is a text's, without the quotes."""
    try:
        if token.kind == "NUMBER":
            token.value = number_value(token.text)
        else:
            token.value = unescape(content) if token.text[0] == "'" else content
    except ValueError as error:
        token.kind, token.value = "INVALID", str(error)


def _complaint(text: str) -> str:
    if text[0] in "\"'":
        return "Unclosed text literal."
    if text[0] in "0123456789":
        return f"Invalid number `{text[:40]}`. A number has no exponent, digit separators or suffix."
    if text in "{}":
        return "Unrecognized token. There are no tuples or records."
    return "Unrecognized token."
