"""Expressions to IR, within one top-level definition.

Every method here takes `tail`, which tells whether its expression is in tail position. Calls take a
list of `holes` as well: the parameters made for the `_` that they hold directly, which become a lambda
around that one call.
"""

from __future__ import annotations

from interp.ir import tree
from interp.ir.debugging import inspectable, scope_argument
from interp.ir.names import ungrouped
from interp.ir.patterns import Patterns, literal_of
from interp.ir.variables import ARGUMENT, BINDING, Variables
from interp.syntax import tree as syntax
from interp.syntax.problems import UNEXPECTED, cover

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from interp.ir.checks import Checks
    from interp.ir.names import Names, Report

    Holes = list[tree.Parameter]

_IN_ERROR = tree.Literal("")
"""Stands for code with a compile error, which is never run."""

_TYPE_OPERATORS = frozenset(("|", "&", "!", "<:", ";"))
_MISPLACED = {
    syntax.Ellipsis: "`...` only goes among the arguments of a call.",
    syntax.Named: "`name = value` here is not an argument of a call.",
    syntax.Suspended: "`~` only goes before the name of a parameter.",
}


class Expressions:
    def __init__(self, names: Names, checks: Checks, report: Report, debug: bool = False) -> None:
        self._debug = debug
        self.variables = Variables(report)
        self.complete = True  # no part was lost to a syntax error
        self._names = names
        self._checks = checks
        self._report = report
        self._patterns = Patterns(names, checks, self.variables, report)

    def lower(self, expression: syntax.Expr, tail: bool = False) -> tree.Expr:
        return _LOWERINGS[type(expression)](self, expression, tail)

    # Functions

    def parameters(self, parameters: Sequence[syntax.Parameter], lazy: set[int] | None = None) -> list[tree.Parameter]:
        """Declares them in the current scope. A default sees the parameters before its own."""
        lowered = []
        for position, parameter in enumerate(parameters):
            check = self._checks.check(parameter.type) if parameter.type else None
            default = self.lower(parameter.default) if parameter.default else None
            name = parameter.name
            variable = self.variables.declare(name.text, ARGUMENT, name.span)
            suspended = variable.is_lazy = parameter.suspended or (lazy is not None and position in lazy)
            lowered.append(tree.Parameter(variable.number, name.text, suspended, default, check))
        return lowered

    def result(self, definition: syntax.Definition, tail: bool) -> tree.Expr:
        """The body of a definition, in the current scope, under its `-> T`."""
        check = self._checks.check(definition.result) if definition.result else None
        body = self._in_current_scope(definition.body, tail)
        return body if check is None else tree.Ascribe(body, check, definition.name.text, definition.body.span)

    def function(self, name: str | None, parameters: Holes, body: tree.Expr, span: tree.Span) -> tree.Lambda:
        """A lambda, which takes over the parameters of one that is its whole body."""
        if isinstance(body, tree.Lambda):
            inner = {parameter.name for parameter in body.parameters} - {"_", "self"}
            parameters = [self._shadowed(each) if each.name in inner else each for each in parameters]
            return tree.Lambda(name, (*parameters, *body.parameters), body.body, span)
        return tree.Lambda(name, tuple(parameters), body, span)

    def _shadowed(self, parameter: tree.Parameter) -> tree.Parameter:
        """The parameter without its name, so that a named argument reaches the one that the body sees."""
        variable = self.variables.all[parameter.variable]
        variable.used = True
        message = f"The argument '{parameter.name}' is shadowed by another one with the same name."
        self._report.warning(message, variable.span)
        return tree.Parameter(parameter.variable, "_", parameter.suspended, parameter.default, parameter.check)

    def _lambda(self, expression: syntax.Lambda, tail: bool) -> tree.Expr:
        with self.variables:
            parameters = self.parameters(expression.parameters)
            return self.function(None, parameters, self._in_current_scope(expression.body, True), expression.span)

    def _arrow(self, arrow: syntax.Arrow, tail: bool) -> tree.Expr:
        left = ungrouped(arrow.left)
        suspended, default = False, None
        if isinstance(left, syntax.Suspended):
            left, suspended = left.name, True
        elif isinstance(left, syntax.Named):
            default, left = left.value, left.name
        elif isinstance(left, syntax.Wildcard):
            left = syntax.Name("_", left.span)
        if not isinstance(left, syntax.Name) or left.text[0].isupper():
            self.complete = False
            hint = "Before `->` goes one parameter with no type. For more, write `\\a (b : T) -> body`."
            return self._error(f"{UNEXPECTED} {hint}", arrow.left.span)
        parameter = syntax.Parameter(left, suspended, None, default, arrow.left.span)
        return self._lambda(syntax.Lambda([parameter], arrow.right, arrow.span), tail)

    # Blocks

    def _block(self, block: syntax.Block, tail: bool) -> tree.Expr:
        with self.variables:
            return self._in_current_scope(block, tail)

    def _in_current_scope(self, body: syntax.Expr, tail: bool) -> tree.Expr:
        if not isinstance(body, syntax.Block):
            return self._line(body, tail)
        last = body.lines[-1]
        lines = [
            self._binding(line) if isinstance(line, syntax.Definition) else self._line(line, tail and line is last)
            for line in body.lines
        ]
        for at, line in enumerate(lines):
            if isinstance(line, tree.Local | tree.ConstructorRef) and at < len(lines) - 1:
                lines[at] = tree.Apply(line, (), False, False, body.lines[at].span)  # for a dropped error
            elif isinstance(line, tree.Bind) and line.name != "_" and not self.variables.all[line.variable].used:
                lines[at] = tree.Bind(line.variable, line.name, line.value, line.suspended, False, True, line.span)
        return lines[0] if len(lines) == 1 and not isinstance(lines[0], tree.Bind) else tree.Block(tuple(lines))

    def _line(self, line: syntax.Expr, tail: bool) -> tree.Expr:
        value = self.lower(line, tail)
        return inspectable(value, self.variables, line.span) if self._debug else value

    def _binding(self, definition: syntax.Definition) -> tree.Expr:
        name = definition.name.text
        if isinstance(definition.body, syntax.Invalid) and self.variables.find(name):
            return self.lower(definition.body)  # perhaps never meant as a definition
        lazy = self._checks.suspended_positions(definition.signature)
        variable = self.variables.declare(name, BINDING, definition.name.span)
        suspended, variable.is_pending = False, True
        value: tree.Expr
        with self.variables:
            if definition.parameters:
                parameters = self.parameters(definition.parameters, lazy)
                value = self.function(name, parameters, self.result(definition, tail=True), definition.span)
            else:
                value = self.result(definition, tail=False)
                suspended = isinstance(definition.body, syntax.Block) and name != "_"
                if isinstance(value, tree.Lambda):
                    value = tree.Lambda(name, value.parameters, value.body, value.span)
        variable.is_lazy, variable.is_pending = suspended, False
        return tree.Bind(variable.number, name, value, suspended, variable.used, False, definition.span)

    def _case(self, case: syntax.Case, tail: bool) -> tree.Expr:
        holes: Holes = []
        scrutinee = self._operand(case.scrutinee, holes, False)
        branches = []
        for branch in case.branches:
            with self.variables:
                pattern = self._patterns.pattern(branch.pattern)
                branches.append(tree.Branch(pattern, self._in_current_scope(branch.body, tail or bool(holes))))
        for branch_before, unreachable in zip(branches, case.branches[1:], strict=False):
            if isinstance(branch_before.pattern, tree.AnyPattern):
                self._report.warning("Unreachable case branches", cover(unreachable.span, case.span))
                break
        return self._around(holes, tree.Case(scrutinee, tuple(branches), case.span), case.span)

    # Calls

    def _name(self, name: syntax.Name, tail: bool) -> tree.Expr:
        variable = self.variables.find(name.text)
        if variable is None:
            return self._application(name, [], name.span)
        variable.used = True
        return tree.Local(variable.number)

    def _access(self, access: syntax.Access, tail: bool) -> tree.Expr:
        return self._application(access, [], access.span)

    def _call(self, call: syntax.Call, tail: bool) -> tree.Expr:
        return self._application(call.function, call.arguments, call.span)

    def _application(self, function: syntax.Expr, arguments: list[syntax.Expr], span: tree.Span) -> tree.Expr:
        """`base.a.b arguments`, where the last method, if there is one, takes the arguments."""
        holes: Holes = []
        value, methods = self._base(function, holes)
        for name, method_span in methods[:-1]:
            given = tuple(scope_argument(value, name, self.variables, method_span))
            value = self._around(holes, tree.Invoke(name, value, given, False, False, method_span), method_span)
            holes = []
        lowered = scope_argument(value, methods[-1][0], self.variables, span) if methods else []
        hold_defaults = False
        for argument in arguments:
            bare = ungrouped(argument)
            if isinstance(bare, syntax.Ellipsis):
                hold_defaults = True
            elif isinstance(bare, syntax.Named):
                lowered.append(tree.Argument(bare.name.text, self._operand(bare.value, holes, True)))
            else:
                lowered.append(tree.Argument(None, self._operand(bare, holes, True)))
        if methods:
            value = tree.Invoke(methods[-1][0], value, tuple(lowered), hold_defaults, False, span)
        elif arguments:
            value = tree.Apply(value, tuple(lowered), hold_defaults, False, span)
        return self._around(holes, value, span)

    def _base(self, base: syntax.Expr, holes: Holes) -> tuple[tree.Expr, list[tuple[str, tree.Span]]]:
        """Splits `base.a.b` into a value, resolved as far as names go, and the methods then called on it."""
        links: list[syntax.Access] = []
        while isinstance(base, syntax.Access):
            links.append(base)
            base = base.receiver
        links.reverse()
        methods = [(link.name.text, link.span) for link in links]
        if not isinstance(base, syntax.Name) or self.variables.find(base.text):
            return self._operand(base, holes, False), methods
        if base.text == "self":
            return self._error("Self argument cannot be used in static methods.", base.span), methods
        entity, taken = self._names.resolve_prefix([base, *[link.name for link in links]], self.variables.names())
        if isinstance(entity, tuple):
            span = links[taken - 2].span if taken > 1 else base.span
            return tree.ModuleRef(entity[0]), [(entity[1], span), *methods[taken - 1 :]]
        return entity or _IN_ERROR, methods[taken - 1 :]

    def _operation(self, operation: syntax.Operation, tail: bool) -> tree.Expr:
        operator, span = operation.operator, operation.span
        if operator.text in _TYPE_OPERATORS:
            self.complete = False
            return self._error(f"The operator `{operator.text}` only combines types.", operator.span)
        holes: Holes = []
        left = self._operand(operation.left, holes, False) if operation.left else None
        right = self._operand(operation.right, holes, True) if operation.right else None
        if left is None:
            left = self._hole(holes, span)
        if right is None and holes:
            right = self._hole(holes, span)
        return self._invoke(operator.text, left, [right] if right else [], holes, span)

    def _negation(self, negation: syntax.Negation, tail: bool) -> tree.Expr:
        holes: Holes = []
        return literal_of(negation) or self._invoke(
            "negate", self._operand(negation.operand, holes, False), [], holes, negation.span
        )

    def _if(self, conditional: syntax.If, tail: bool) -> tree.Expr:
        holes: Holes = []
        condition = self._operand(conditional.condition, holes, False)
        arms = [self._operand(arm, holes, True) for arm in conditional.arms]
        return self._invoke("if_then_else" if len(arms) == 2 else "if_then", condition, arms, holes, conditional.span)

    def _invoke(
        self, name: str, receiver: tree.Expr, operands: list[tree.Expr], holes: Holes, span: tree.Span
    ) -> tree.Expr:
        arguments = tuple([tree.Argument(None, operand) for operand in operands])
        return self._around(holes, tree.Invoke(name, receiver, arguments, False, False, span), span)

    def _annotated(self, annotated: syntax.Annotated, tail: bool) -> tree.Expr:
        value = self.lower(annotated.operand, tail)
        if annotated.name == "Tail_Call":
            if tail:
                return _as_tail_call(value, annotated.span)
            self._report.warning("A @Tail_Call annotation was placed in a non-tail-call position.", annotated.span)
        elif annotated.name == "Builtin_Method":
            self._report.error("`@Builtin_Method` and a text must be the whole body of a method.", annotated.span)
        elif annotated.name != "Auto_Parallel":
            self._report.error(f"The annotation `@{annotated.name}` could not be resolved.", annotated.span)
        return value

    # `_`

    def _operand(self, expression: syntax.Expr, holes: Holes, tail: bool) -> tree.Expr:
        """A direct part of a call, `case` or vector, where a `_` becomes one of its holes."""
        expression = ungrouped(expression)
        if isinstance(expression, syntax.Wildcard):
            return self._hole(holes, expression.span)
        return _LOWERINGS[type(expression)](self, expression, tail)

    def _hole(self, holes: Holes, span: tree.Span) -> tree.Expr:
        variable = self.variables.declare("_", ARGUMENT, span)
        holes.append(tree.Parameter(variable.number, "_", False, None, None))
        return tree.Local(variable.number)

    def _around(self, holes: Holes, body: tree.Expr, span: tree.Span) -> tree.Expr:
        return tree.Lambda(None, tuple(holes), body, span) if holes else body

    def _wildcard(self, wildcard: syntax.Wildcard, tail: bool) -> tree.Expr:
        holes: Holes = []
        return self._around(holes, self._hole(holes, wildcard.span), wildcard.span)

    # The rest

    def _vector(self, vector: syntax.Vector, tail: bool) -> tree.Expr:
        holes: Holes = []
        items = tuple([self._operand(item, holes, False) for item in vector.items])
        return self._around(holes, tree.VectorLiteral(items), vector.span)

    def _ascription(self, ascription: syntax.Ascription, tail: bool) -> tree.Expr:
        value = self.lower(ascription.value)
        check = self._checks.check(ascription.type)
        return value if check is None else tree.Ascribe(value, check, None, ascription.span)

    def _group(self, group: syntax.Group, tail: bool) -> tree.Expr:
        return self.lower(ungrouped(group), tail)

    def _literal(self, literal: syntax.Literal, tail: bool) -> tree.Expr:
        return tree.Literal(literal.value)

    def _symbol(self, symbol: syntax.Symbol, tail: bool) -> tree.Expr:
        return tree.Symbol(symbol.name)

    def _autoscope(self, autoscope: syntax.Autoscope, tail: bool) -> tree.Expr:
        return tree.Autoscope(autoscope.name)

    def _invalid(self, invalid: syntax.Invalid, tail: bool) -> tree.Expr:
        self.complete = False
        return _IN_ERROR

    def _misplaced(self, expression: syntax.Expr, tail: bool) -> tree.Expr:
        self.complete = False
        return self._error(f"{UNEXPECTED} {_MISPLACED[type(expression)]}", expression.span)

    def _error(self, message: str, span: tree.Span) -> tree.Expr:
        self._report.error(message, span)
        return _IN_ERROR


_LOWERINGS: dict[type, Callable[[Expressions, Any, bool], tree.Expr]] = {
    syntax.Access: Expressions._access,
    syntax.Annotated: Expressions._annotated,
    syntax.Arrow: Expressions._arrow,
    syntax.Ascription: Expressions._ascription,
    syntax.Autoscope: Expressions._autoscope,
    syntax.Block: Expressions._block,
    syntax.Call: Expressions._call,
    syntax.Case: Expressions._case,
    syntax.Group: Expressions._group,
    syntax.If: Expressions._if,
    syntax.Invalid: Expressions._invalid,
    syntax.Lambda: Expressions._lambda,
    syntax.Literal: Expressions._literal,
    syntax.Name: Expressions._name,
    syntax.Negation: Expressions._negation,
    syntax.Operation: Expressions._operation,
    syntax.Symbol: Expressions._symbol,
    syntax.Vector: Expressions._vector,
    syntax.Wildcard: Expressions._wildcard,
    **dict.fromkeys(_MISPLACED, Expressions._misplaced),
}


def _as_tail_call(value: tree.Expr, span: tree.Span) -> tree.Expr:
    if isinstance(value, tree.Local):  # reading it may force a thunk, or run a function on its defaults
        return tree.Apply(value, (), False, True, span)
    if isinstance(value, tree.Invoke):
        return tree.Invoke(value.name, value.receiver, value.arguments, value.hold_defaults, True, value.span)
    if isinstance(value, tree.Apply):
        return tree.Apply(value.function, value.arguments, value.hold_defaults, True, value.span)
    return value
