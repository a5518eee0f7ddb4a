"""The post-lexer: gives each token of a line the terminal that its context calls for.

Most of Enso's keywords are ordinary names elsewhere, and whether `=`, `:` or `->` splits a line takes
unbounded lookahead. Settling both here leaves a grammar that one token of lookahead can parse.
"""

from __future__ import annotations

from interp.syntax.limits import MAX_NESTING, TOO_DEEP
from interp.syntax.problems import ParseError, unexpected
from interp.syntax.tokens import Item

SYNTACTIC_OPERATORS = frozenset(("=", ":", "->"))
"""Those that are no method's name, and that never form a section."""

# A token that opens a construct: its terminal, and the token that the construct then awaits.
_OPENERS = {
    "(": ("LPAREN", ")"),
    "[": ("LBRACKET", "]"),
    "if": ("IF", "then"),
    "case": ("CASE", "of"),
    "\\": ("BACKSLASH", "->"),
}
# An awaited token: its terminal, and what is awaited next.
_CONTINUATIONS = {
    ")": ("RPAREN", None),
    "]": ("RBRACKET", None),
    "then": ("THEN", "else"),
    "else": ("ELSE", None),
    "of": ("OF", "->"),
    "->": ("ARROW", None),
}
_RESERVED = {"private": "PRIVATE", "FREEZE": "FREEZE", "SKIP": "SKIP"}
_SIGNIFICANT = frozenset((*_OPENERS, *_CONTINUATIONS, *_RESERVED, "="))
_MISSING = {
    ")": "Unclosed parenthesis. It must close on the same line.",
    "]": "Unclosed bracket. It must close on the same line.",
    "then": "This `if` has no `then` on its line.",
    "of": "This `case` has no `of` on its line.",
    "->": "Expected `->` after this.",
}
_IMPORT_WORDS = frozenset(("import", "export", "as", "all", "hiding"))


def mark_statement(tokens: list[Item]) -> None:
    if _mark_import(tokens):
        return
    first = tokens[0]
    second = tokens[1] if len(tokens) > 1 else first
    if first.kind == "ANNOTATION" and (not first.text[1].isupper() or first.text == "@Builtin_Type"):
        first.kind = "PROPERTY"
        mark_expression(tokens)
    elif first.text == "type" and second.text[:1].isupper():
        first.kind = "TYPE"
        mark_expression(tokens)
    elif _mark(tokens, [], may_define=True):
        head = tokens[1:] if first.kind == "PRIVATE" else tokens
        if len(head) > 3 and head[0].text == "foreign" and head[1].kind == head[2].kind == "NAME":
            head[0].kind = "FOREIGN"
    else:
        _mark_first_run(tokens)


def mark_branch(tokens: list[Item]) -> None:
    _mark(tokens, [("->", tokens[0])], may_define=False)


def mark_expression(tokens: list[Item]) -> None:
    _mark(tokens, [], may_define=False)


def _mark(tokens: list[Item], awaited: list[tuple[str, Item]], may_define: bool) -> bool:
    """Marks the parts of brackets and forms. Tells whether a spaced `=` outside them made a definition."""
    defines = False
    previous = tokens[0]
    for token in tokens:
        text = token.text
        if text in _SIGNIFICANT:
            if text in _OPENERS:
                token.kind, closer = _OPENERS[text]
                may_define = may_define and (bool(awaited) or text in "([")
                awaited.append((closer, token))
                if len(awaited) > MAX_NESTING:
                    raise ParseError(TOO_DEEP, token.span)
            elif text in _CONTINUATIONS:
                _continue(token, awaited)
            elif text in _RESERVED:
                token.kind = _RESERVED[text]
            elif may_define and token.spaced and not awaited:
                token.kind = "DEFINE"
                defines, may_define = True, False
        elif token.kind == "OPERATOR":
            if previous.text == "." and not token.spaced and text != ":":
                token.kind = "NAME"
        elif token.kind == "INVALID":
            raise ParseError(token.value, token.span)
        previous = token
    if previous.kind == "BLOCK" and tokens[-2].kind == "OF":
        awaited.pop()
    for closer, opener in reversed(awaited):
        if closer != "else":
            raise _missing(closer, opener)
    return defines


def _continue(token: Item, awaited: list[tuple[str, Item]]) -> None:
    """Makes `token` a keyword if the innermost open construct awaits it. An `else` may be left out."""
    depth = len(awaited) - 1
    while depth >= 0 and awaited[depth][0] == "else" and token.text not in ("else", "->"):
        depth -= 1
    if depth >= 0 and awaited[depth][0] == token.text:
        token.kind, following = _CONTINUATIONS[token.text]
        del awaited[depth:]
        if following:
            awaited.append((following, token))
    elif token.text in ")]":
        raise _missing(*awaited[depth]) if depth >= 0 else ParseError("Unmatched delimiter.", token.span)


def _missing(closer: str, opener: Item) -> ParseError:
    if closer in ")]":
        return ParseError(_MISSING[closer], opener.span)
    return unexpected(opener.span, "Expected a branch after `of`." if opener.kind == "OF" else _MISSING[closer])


def _mark_first_run(tokens: list[Item]) -> None:
    """Finds `name=value` and `Owner.name : Type`."""
    index = 1
    while index + 1 < len(tokens) and tokens[index].text == "." and not tokens[index].spaced:
        index += 2
    if index >= len(tokens) or tokens[0].kind not in ("NAME", "OPERATOR"):
        return
    token = tokens[index]
    if token.text == "=":
        token.kind = "DEFINE"
    elif token.text == ":":
        if token.spaced or not any(later.kind == "OPERATOR" and later.spaced for later in tokens[index:]):
            token.kind = "HAS_TYPE"


def _mark_import(tokens: list[Item]) -> bool:
    """Marks the line if it is an import or export. With an `=` in it, it defines a namesake of the keyword."""
    word = tokens[0].text
    if word not in ("import", "export", "from", "polyglot") or len(tokens) < 2 or tokens[1].kind != "NAME":
        return False
    texts = {token.text for token in tokens}
    if "=" in texts or texts.isdisjoint(("import", "export")):
        return False
    tokens[0].kind = word.upper()
    previous = tokens[0]
    for token in tokens[1:]:
        if token.kind == "INVALID":
            raise ParseError(token.value, token.span)
        if token.text == "." and not token.spaced:
            token.kind = "DOT"
        elif token.kind == "OPERATOR" and previous.kind == "DOT":
            token.kind = "NAME"
        elif token.text in _IMPORT_WORDS and previous.kind not in ("DOT", "COMMA"):
            token.kind = token.text.upper()
        previous = token
    return True
