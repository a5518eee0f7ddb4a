"""Type expressions: the checks that ascriptions make, and the names that signatures mention."""

from __future__ import annotations

from interp.ir import tree
from interp.ir.names import kind_of, path_of, path_span, spelling, ungrouped
from interp.syntax import tree as syntax

TYPE_CHECKING = False
if TYPE_CHECKING:
    from interp.ir.names import Names, Report

_ANY = ("Standard.Base.Any", "Any")
_FUNCTION = tree.TypeRef("Standard.Base.Function", "Function")
_VECTOR = tree.TypeRef("Standard.Base.Data.Vector", "Vector")
_SUSPENDED = "Suspended"


class Checks:
    def __init__(self, names: Names, report: Report) -> None:
        self.type_parameters: frozenset[str] = frozenset()  # of the type being defined
        self._names = names
        self._report = report

    def check(self, expression: syntax.Expr) -> tree.Check | None:
        """What the head of a type accepts, or None for everything. The rest only has to resolve."""
        expression = ungrouped(expression)
        path = path_of(expression)
        if path is not None:
            return None if path[0].text in self.type_parameters else check_for(self.named_type(path))
        if isinstance(expression, syntax.Call):
            self._mention_all(expression.arguments)
            return self.check(expression.function)
        if isinstance(expression, syntax.Arrow | syntax.Vector):
            self.mention(expression)
            return tree.IsType(_FUNCTION if isinstance(expression, syntax.Arrow) else _VECTOR)
        if isinstance(expression, syntax.Operation) and expression.left and expression.right:
            operator = expression.operator.text
            if operator == "!":
                self.mention(expression.right)
                return self.check(expression.left)
            if operator in ("|", "&"):
                return self._combination(expression, operator)
        if not isinstance(expression, syntax.Invalid | syntax.Wildcard):
            self._report.error("Unexpected expression. Expected a type.", expression.span)
        return None

    def named_type(self, path: list[syntax.Name]) -> tree.Global | None:
        """The type or host class that a path names."""
        entity = self._names.resolve(path)
        if entity is None or isinstance(entity, tree.TypeRef | tree.HostRef):
            return entity
        message = f"The name `{spelling(path)}` resolved to a {kind_of(entity)}, but a type is expected."
        self._report.error(message, path_span(path))
        return None

    def mention(self, expression: syntax.Expr) -> None:
        """Reports the names that do not resolve in a type that is not checked."""
        expression = ungrouped(expression)
        path = path_of(expression)
        if path is not None:
            root = path[0].text
            if root not in ("in", _SUSPENDED) and root not in self.type_parameters:
                self.named_type(path)
        elif isinstance(expression, syntax.Call):
            self._mention_all([expression.function, *expression.arguments])
        elif isinstance(expression, syntax.Arrow | syntax.Operation):
            self._mention_all([side for side in (expression.left, expression.right) if side])
        elif isinstance(expression, syntax.Vector):
            self._mention_all(expression.items)
        elif isinstance(expression, syntax.Ascription):  # `(name : Type) -> ...`
            self.mention(expression.type)

    def suspended_positions(self, signature: syntax.Signature | None) -> set[int]:
        """Resolves a signature line, and tells which parameters, not counting `self`, it makes lazy."""
        positions: set[int] = set()
        if signature is not None:
            self.mention(signature.type)
            rest, position = signature.type, 0
            while isinstance(rest, syntax.Arrow):
                if _is_suspended(ungrouped(rest.left)):
                    positions.add(position)
                rest, position = rest.right, position + 1
        return positions

    def _mention_all(self, expressions: list[syntax.Expr]) -> None:
        for expression in expressions:
            self.mention(expression)

    def _combination(self, expression: syntax.Expr, operator: str) -> tree.Check | None:
        """`A | B | C` or `A & B & C`, flattened."""
        members: list[tree.Check | None] = []
        pending = [expression]
        while pending:
            part = ungrouped(pending.pop())
            if isinstance(part, syntax.Operation) and part.operator.text == operator and part.left and part.right:
                pending += (part.right, part.left)
            else:
                members.append(self.check(part))
        checked = tuple(member for member in members if member is not None)
        if operator == "|":
            return tree.AnyOf(checked) if len(checked) == len(members) else None
        return tree.AllOf(checked) if len(checked) > 1 else next(iter(checked), None)


def check_for(target: tree.Global | None) -> tree.Check | None:
    """The check for one type. `Any` needs none."""
    if target is None or (isinstance(target, tree.TypeRef) and (target.module, target.name) == _ANY):
        return None
    return tree.IsType(target)


def _is_suspended(expression: syntax.Expr) -> bool:
    """`Suspended` or `Suspended T`."""
    head = expression.function if isinstance(expression, syntax.Call) else expression
    return isinstance(head, syntax.Name) and head.text == _SUSPENDED
