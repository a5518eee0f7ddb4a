"""The left side of a `case` branch, from the expression that it was parsed as."""

from __future__ import annotations

from interp.ir import tree
from interp.ir.names import path_of, path_span, spelling, ungrouped
from interp.ir.variables import PATTERN
from interp.syntax import tree as syntax

TYPE_CHECKING = False
if TYPE_CHECKING:
    from interp.ir.checks import Checks
    from interp.ir.names import Names, Report
    from interp.ir.variables import Variables

_IN_ERROR = tree.LiteralPattern("")  # never run; unlike a catch-all, it leaves later branches reachable


class Patterns:
    def __init__(self, names: Names, checks: Checks, variables: Variables, report: Report) -> None:
        self._names = names
        self._checks = checks
        self._variables = variables
        self._report = report

    def pattern(self, expression: syntax.Expr) -> tree.Pattern:
        """The pattern. Its variables are declared in the current scope."""
        expression = ungrouped(expression)
        if _is_binder(expression):
            return tree.AnyPattern(self._bind(expression))
        literal = literal_of(expression)
        if literal is not None:
            return tree.LiteralPattern(literal.value)
        if isinstance(expression, syntax.Ascription) and _is_binder(expression.value):
            return self._typed(expression)
        head, fields = (
            (expression.function, expression.arguments) if isinstance(expression, syntax.Call) else (expression, [])
        )
        parts = tuple([self.pattern(field) for field in fields])
        path = path_of(head)
        if path is not None:
            return self._named(path, parts, expression.span)
        if not isinstance(expression, syntax.Invalid):
            self._report.error("Unexpected expression. Expected a pattern.", head.span)
        return _IN_ERROR

    def _bind(self, binder: syntax.Expr) -> int | None:
        if isinstance(binder, syntax.Name):
            return self._variables.declare(binder.text, PATTERN, binder.span).number
        return None

    def _typed(self, expression: syntax.Ascription) -> tree.Pattern:
        variable = self._bind(expression.value)
        path = path_of(ungrouped(expression.type))
        if path is None:
            self._report.error("The type in a pattern must be a single name.", expression.type.span)
            return _IN_ERROR
        target = self._checks.named_type(path)
        return _IN_ERROR if target is None else tree.TypePattern(variable, target)

    def _named(self, path: list[syntax.Name], parts: tuple[tree.Pattern, ...], span: tree.Span) -> tree.Pattern:
        entity = self._names.resolve(path)
        if entity is None:
            return _IN_ERROR
        name = path[-1].text
        if isinstance(entity, tuple):
            self._report.error(f"`{spelling(path)}` is a method, which cannot be matched on.", path_span(path))
            return _IN_ERROR
        arity = 0
        if isinstance(entity, tree.ConstructorRef):
            constructor = self._names.constructor(entity)
            arity = constructor.arity
            if constructor.private and not self._names.scope.same_project(entity.module):
                self._report.error(f"Project-private constructor '{name}' cannot be matched on here.", path_span(path))
        if len(parts) != arity:
            counts = f"Expected {arity} fields, but provided {len(parts)}"
            self._report.error(f"Wrong number of fields when matching on {name}. {counts}", span)
        if isinstance(entity, tree.ConstructorRef):
            return tree.ConstructorPattern(entity, parts)
        return tree.IdentityPattern(entity)


def literal_of(expression: syntax.Expr) -> tree.Literal | None:
    """The value of a literal, or of a negated number."""
    if isinstance(expression, syntax.Literal):
        return tree.Literal(expression.value)
    if isinstance(expression, syntax.Negation) and isinstance(expression.operand, syntax.Literal):
        if not isinstance(expression.operand.value, str):
            return tree.Literal(-expression.operand.value)
    return None


def _is_binder(expression: syntax.Expr) -> bool:
    if isinstance(expression, syntax.Name):
        return not expression.text[0].isupper()
    return isinstance(expression, syntax.Wildcard)
