"""How tightly each operator binds."""

from __future__ import annotations


class Precedence:
    __slots__ = ("level", "right_associative", "on_values")

    def __init__(self, level: int, right_associative: bool = False, on_values: bool = False) -> None:
        self.level = level  # higher binds tighter
        self.right_associative = right_associative
        self.on_values = on_values  # between two such operators, spacing does not count


APPLICATION = Precedence(80)
NEGATION = Precedence(79, on_values=True)
ANNOTATION = Precedence(79)

_FIXED = {
    spelling: precedence
    for spellings, precedence in (
        ("<= >=", Precedence(14, on_values=True)),
        ("|> |>>", Precedence(6)),
        ("<| <<|", Precedence(6, right_associative=True)),
        ("== !=", Precedence(5, on_values=True)),
        (">> <<", Precedence(5)),
        ("&& ||", Precedence(4, on_values=True)),
        ("!", Precedence(3, on_values=True)),
        (": ->", Precedence(2, right_associative=True)),
    )
    for spelling in spellings.split()
}
_LEVELS = {"!": 10, "|": 11, "&": 13, "<": 14, ">": 14, "+": 15, "-": 15, "*": 16, "/": 16, "%": 16, "^": 17}
_OTHER_LEVEL = 18


def precedence_of(operator: str) -> Precedence:
    """Outside a short list, an operator takes its level from its first character that is no arrow head."""
    if operator in _FIXED:
        return _FIXED[operator]
    points_left = operator.startswith("<-")
    points_right = operator.endswith("->")
    skipped = 2 if points_left else 1 if operator[0] in "<-" else 0
    level = _LEVELS.get(operator[min(skipped, len(operator) - 1)], _OTHER_LEVEL)
    return Precedence(level, points_right and not points_left, not points_left and not points_right)
