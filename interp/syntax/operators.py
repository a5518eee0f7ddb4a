"""Operator resolution: the shunting yard that turns a flat expression into a tree.

When two operators compete for the operand between them, the one that touches it beats the one that is
spaced from it, unless both work on values. Otherwise levels decide. That order is not transitive (in
`f a+b * c`, `+` beats application, application beats `*`, and `*` beats `+`), so operators are only
ever compared in pairs.
"""

from __future__ import annotations

from interp.syntax import tree
from interp.syntax.precedence import ANNOTATION, APPLICATION, NEGATION, Precedence, precedence_of
from interp.syntax.problems import Problem, cover
from interp.syntax.tokens import Item

_MISLEADING = "Spacing is inconsistent with operator precedence"


class Yard:
    """The operators that still lack their right operand, and the operand most recently read."""

    __slots__ = ("operand", "_waiting", "_problems")

    def __init__(self, operand: tree.Expr | None, problems: list[Problem]) -> None:
        self.operand = operand
        # Precedence, whether it touches what follows, its token (an argument's, for application), left operand.
        self._waiting: list[tuple[Precedence, bool, Item, tree.Expr | None]] = []
        self._problems = problems

    def at_start(self) -> bool:
        """Whether the next operand begins an expression: nothing is before it, or a `->` is."""
        return not self._waiting or self._waiting[-1][2].text == "->"

    def application(self, argument: Item) -> None:
        """The space before `argument`."""
        self._waiting.append((APPLICATION, False, argument, self.take(APPLICATION, argument)))

    def infix(self, token: Item, touches_right: bool) -> None:
        precedence = precedence_of(token.text)
        self._waiting.append((precedence, touches_right, token, self.take(precedence, token)))

    def prefix(self, precedence: Precedence, token: Item, touches_right: bool) -> None:
        self._waiting.append((precedence, touches_right, token, None))

    def right_section(self, token: Item, touches_right: bool) -> None:
        """`+ operand`."""
        self.prefix(_as_section(token), token, touches_right)

    def left_section(self, token: Item) -> None:
        """`operand +`."""
        left = self.take(_as_section(token), token)
        self.operand = tree.Operation(name_of(token), left, None, cover(left.span, token.span))

    def take(self, precedence: Precedence, token: Item) -> tree.Expr:
        """Gives up the left operand of `token`, once every operator that beats it has been applied."""
        operand = self.operand
        assert operand is not None
        self.operand = None
        waiting = self._waiting
        while waiting:
            rival, rival_touches, _, _ = waiting[-1]
            rival_wins = rival.level > precedence.level or (
                rival.level == precedence.level and not rival.right_associative
            )
            if rival_touches == token.spaced:  # exactly one of the two touches the operand
                if not (rival.on_values and precedence.on_values):
                    rival_wins = rival_touches
                elif rival_wins != rival_touches and rival is not NEGATION:
                    self._problems.append(Problem(_MISLEADING, token.span, is_error=False))
            if not rival_wins:
                break
            operand = self._apply_last(operand)
        return operand

    def finish(self) -> tree.Expr:
        operand = self.operand
        assert operand is not None
        while self._waiting:
            operand = self._apply_last(operand)
        return operand

    def _apply_last(self, right: tree.Expr) -> tree.Expr:
        precedence, _, token, left = self._waiting.pop()
        span = cover((left or token).span, right.span)
        if left is None:
            if precedence is NEGATION:
                return tree.Negation(right, span)
            if precedence is ANNOTATION:
                return tree.Annotated(token.text[1:], right, span)
        elif precedence is APPLICATION:
            return apply(left, right)
        elif token.text == "->":
            return tree.Arrow(left, right, span)
        elif token.text == ":":
            return tree.Ascription(left, right, span)
        return tree.Operation(name_of(token), left, right, span)


def apply(function: tree.Expr, argument: tree.Expr) -> tree.Expr:
    """Adds an argument to the application chain that `function` is or begins."""
    span = cover(function.span, argument.span)
    if not isinstance(function, tree.Call):
        return tree.Call(function, [argument], span)
    function.arguments.append(argument)
    function.span = span
    return function


def _as_section(token: Item) -> Precedence:
    """Spacing always counts against a section, so that `+1 * 2` is `(+1) * 2`."""
    precedence = precedence_of(token.text)
    return Precedence(precedence.level, precedence.right_associative)


def name_of(token: Item) -> tree.Name:
    return tree.Name(token.text, token.span)
