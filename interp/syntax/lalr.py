"""Runs the LALR tables over one line.

A state maps a symbol to the state to shift to or, complemented, to the rule to reduce by. A rule is its
name, its length and its alias. A start symbol has a first state and an accepting one.
"""

from __future__ import annotations

from interp.syntax.automaton import RULES, STARTS, STATES
from interp.syntax.problems import ParseError, cover, unexpected
from interp.syntax.tokens import Item

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_END = "$END"
_HINTS = {
    "COMMA": "A comma only separates the elements of a vector.",
    "PRIVATE": "`private` goes before a method or constructor, or alone at the top of a module.",
    "EXPORT": "An export lists its names: there is no `all` or `hiding`.",
}


def parse_line(start: str, tokens: list[Item]) -> Any:
    """What the grammar makes of the tokens: a phrase, or for an `expression` a list of items."""
    state, accepting = STARTS[start]
    states = [state]
    values: list[Any] = []
    for token in (*tokens, Item(_END, "", True, tokens[-1].span)):
        kind = token.kind
        while True:
            action = STATES[state].get(kind)
            if action is None:
                if state == accepting and kind == _END:
                    return values[0]
                raise _stuck(token, tokens)
            if action >= 0:
                break
            name, length, alias = RULES[~action]
            base = len(values) - length
            if not alias:
                value = values[-1] if length else None
            elif alias == "append":
                value = values[base]
                value.append(values[-1])
            elif alias == "first":
                value = values[base:]
            else:
                value = _phrase(alias, values[base:])
            state = STATES[states[base]][name]
            if length == 2:  # slices are slow
                del values[-1], states[-1]
            if 0 < length <= 2:
                values[-1], states[-1] = value, state
            else:
                values[base:], states[base + 1 :] = (value,), (state,)
        state = action
        states.append(state)
        values.append(token)
    raise AssertionError("the end of a line is never shifted")


def _phrase(kind: str, parts: list[Any]) -> Item:
    present = [part for part in parts if part is not None]
    first, last = present[0], present[-1]
    if isinstance(first, list):
        first = first[0]
    if isinstance(last, list):
        last = last[-1]
    return Item(kind, "", first.spaced, cover(first.span, last.span), parts)


def _stuck(token: Item, tokens: list[Item]) -> ParseError:
    if token.kind == _END:
        return unexpected(token.span, "The line is incomplete.")
    if token.kind == "BLOCK":
        return unexpected(token.value[0].tokens[0].span, "The line above takes no indented block.")
    exports = token.kind in ("ALL", "HIDING") and any(other.kind == "EXPORT" for other in tokens)
    return unexpected(token.span, _HINTS.get("EXPORT" if exports else token.kind, ""))
