"""Syntax tree to IR: a module's types, methods and conversions. Their bodies go to `expressions`."""

from __future__ import annotations

from interp.ir import tree
from interp.ir.checks import Checks, check_for
from interp.ir.diagnostics import ERROR, WARNING, Diagnostic
from interp.ir.expressions import Expressions
from interp.ir.names import Names, Report, kind_of, parts_of, path_of, path_span, spelling, ungrouped
from interp.ir.record import Lazy, LazyMap
from interp.ir.variables import ARGUMENT
from interp.pauses import without_collector
from interp.syntax import tree as syntax
from interp.syntax.limits import MAX_DIAGNOSTICS, TOO_DEEP

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from interp.ir.scope import Scope


def lower(
    syntax_tree: syntax.Module, module_name: str, scope: Scope, debug: bool = False
) -> tuple[tree.Module, tuple[Diagnostic, ...]]:
    """The module's IR and its diagnostics in source order, syntax errors included.

    Import and export lines are the scope's to check. If there is an error, the IR must not be run.
    With `debug`, a panic takes along the variables of the line that it leaves.
    """
    report = Report()
    module = without_collector(_ModuleLowering(module_name, scope, report, debug).module, syntax_tree)
    parsed = [Diagnostic(ERROR if each.is_error else WARNING, each.message, each.span) for each in syntax_tree.problems]
    return module, _first_of_each_severity(sorted(parsed + report.diagnostics, key=lambda each: each.span))


def _first_of_each_severity(diagnostics: list[Diagnostic]) -> tuple[Diagnostic, ...]:
    kept = []
    counts = {ERROR: 0, WARNING: 0}
    for diagnostic in diagnostics:
        severity = diagnostic.severity
        counts[severity] += 1
        if counts[severity] <= MAX_DIAGNOSTICS:
            kept.append(diagnostic)
        elif counts[severity] == MAX_DIAGNOSTICS + 1:
            kept.append(Diagnostic(severity, f"There are more {severity}s from here on.", diagnostic.span))
    return tuple(kept)


class _ModuleLowering:
    def __init__(self, name: str, scope: Scope, report: Report, debug: bool) -> None:
        self._debug = debug
        self._name = name
        self._report = report
        self._names = Names(scope, report)
        self._checks = Checks(self._names, report)
        self._types: dict[str, tree.TypeDef] = {}
        self._methods: dict[str, list[tree.Method]] = {}
        self._conversions: dict[str, list[tree.Conversion]] = {}
        self._defined: set[tuple[Any, ...]] = set()

    def module(self, module: syntax.Module) -> tree.Module:
        for definition in module.types:
            self._guarded(self._type, definition)
        for method in module.methods:
            self._guarded(self._top_level_method, method)
        for conversion in module.conversions:
            self._guarded(self._conversion, conversion)
        return tree.Module(
            self._name,
            LazyMap(self._types),
            LazyMap({name: tuple(methods) for name, methods in self._methods.items()}),
            LazyMap({name: tuple(conversions) for name, conversions in self._conversions.items()}),
        )

    def _guarded(self, lower_one: Callable[[Any], None], declaration: syntax.Declaration) -> None:
        self._names.own_type = None
        self._checks.type_parameters = frozenset()
        try:
            lower_one(declaration)
        except RecursionError:  # the host's limit is lower than the parser's
            self._report.error(TOO_DEEP, declaration.name.span)

    def _define(self, key: tuple[Any, ...], message: str, name: syntax.Name) -> None:
        """Reports the second definition of anything."""
        if key in self._defined:
            self._report.error(f"{message} is defined multiple times in this module.", name.span)
        self._defined.add(key)

    def _expressions(self) -> Expressions:
        return Expressions(self._names, self._checks, self._report, self._debug)

    # Types

    def _type(self, definition: syntax.TypeDefinition) -> None:
        name = definition.name.text
        self._define(("type", name), f"Redefining atoms is not supported: {name}", definition.name)
        if name in self._types:
            return
        owner = self._names.own_type = tree.TypeRef(self._name, name)
        self._checks.type_parameters = frozenset(parameter.text for parameter in definition.parameters)
        if len({constructor.private for constructor in definition.constructors}) > 1:
            message = "Private and public constructors cannot be mixed within a single type."
            self._report.error(message, definition.name.span)
        constructors = tuple([self._constructor(name, constructor) for constructor in definition.constructors])
        metadata: Lazy[tree.Metadata] = Lazy(tree.Metadata("", definition.doc, ()))
        self._types[name] = tree.TypeDef(name, constructors, bool(definition.annotations), metadata, definition.span)
        for method in definition.methods:
            self._method(method, owner)

    def _constructor(self, type_name: str, definition: syntax.Constructor) -> tree.Constructor:
        name = definition.name.text
        message = f"Redefining constructors is not supported: {type_name}.{name}"
        self._define(("constructor", type_name, name), message, definition.name)
        expressions = self._expressions()
        with expressions.variables:
            parameters = tuple(expressions.parameters(definition.parameters))
        names = tuple(parameter.name for parameter in parameters)
        metadata = self._metadata(definition, expressions)
        return tree.Constructor(name, names, definition.private, Lazy(parameters), metadata, definition.span)

    def _metadata(self, declaration: syntax.Declaration, expressions: Expressions) -> Lazy[tree.Metadata]:
        annotations = []
        for annotation in declaration.annotations:
            assert annotation.value is not None
            with expressions.variables:
                receiver = _receiver(expressions, "self", annotation.span)
                value = tree.Lambda(None, (receiver,), expressions.lower(annotation.value), annotation.span)
            annotations.append(tree.Annotation(annotation.name, value))
        signature = declaration.signature.text if declaration.signature else ""
        return Lazy(tree.Metadata(signature, declaration.doc, tuple(annotations)))

    # Methods

    def _top_level_method(self, definition: syntax.Definition) -> None:
        if not definition.owner:
            self._method(definition, None)
            return
        owner = self._names.resolve(definition.owner)
        if isinstance(owner, tree.TypeRef):
            self._names.own_type = owner
            self._method(definition, owner)
        elif isinstance(owner, tree.ModuleRef):
            self._method(definition, None if owner.module == self._name else owner)
        elif owner is not None:
            message = f"Cannot define a method on the {kind_of(owner)} `{spelling(definition.owner)}`."
            self._report.error(message, path_span(definition.owner))

    def _method(self, definition: syntax.Definition, owner: tree.TypeRef | tree.ModuleRef | None) -> None:
        name = definition.name.text
        owner_parts = parts_of(owner) if owner else (self._name,)
        message = f"Method overloads are not supported: {owner_parts[-1].rpartition('.')[2]}.{name}"
        self._define(("method", owner_parts, name), message, definition.name)
        if syntax.is_operator(name) and len(definition.parameters) != 2:
            self._report.error("Operator must have two arguments.", definition.name.span)
        static = not definition.parameters or definition.parameters[0].name.text != "self"
        expressions = self._expressions()
        code = self._code(definition, static, expressions)
        metadata = self._metadata(definition, expressions)
        method = tree.Method(name, owner, static, definition.private, Lazy(code), metadata, definition.span)
        self._methods.setdefault(name, []).append(method)

    def _code(
        self, definition: syntax.Definition, static: bool, expressions: Expressions, result: tree.Check | None = None
    ) -> tree.Lambda:
        """`result` is checked besides the definition's own `-> T`."""
        name = definition.name.text
        for parameter in definition.parameters[1:]:
            if parameter.name.text == "self":
                self._report.error("`self` must be the first parameter of a method.", parameter.span)
        lazy = {position + (not static) for position in self._checks.suspended_positions(definition.signature)}
        with expressions.variables:
            parameters = [_receiver(expressions, "_", definition.span)] if static else []
            parameters += expressions.parameters(definition.parameters, lazy)
            body = _external_body(definition.body)
            if body is not None:
                if definition.result:
                    self._checks.mention(definition.result)
                return tree.Lambda(None, tuple(parameters), body, definition.span)
            body = expressions.result(definition, tail=True)
        if result is not None:
            body = tree.Ascribe(body, result, name, definition.body.span)
        code = expressions.function(None, parameters, body, definition.span)
        if expressions.complete:
            expressions.variables.warn_of_unused()
        return code

    # Conversions

    def _conversion(self, definition: syntax.Definition) -> None:
        target = self._names.own_type = self._checks.named_type(definition.owner)
        source = self._conversion_source(definition)
        if target is None or source is None:
            return
        target_name, source_name = (parts_of(each)[-1].rpartition(".")[2] for each in (target, source))
        message = f"Ambiguous conversion: {target_name}.from {source_name}"
        self._define(("conversion", parts_of(target), parts_of(source)), message, definition.name)
        code = self._code(definition, True, self._expressions(), check_for(target))
        conversion = tree.Conversion(target, source, Lazy(code), definition.span)
        self._conversions.setdefault(target_name, []).append(conversion)

    def _conversion_source(self, definition: syntax.Definition) -> tree.Global | None:
        """The type that a conversion starts from, if its head is as it must be."""
        that = definition.parameters[0] if definition.parameters else None
        ascribed = ungrouped(that.type) if that and that.type else syntax.Invalid(definition.span)
        path = path_of(ascribed.function if isinstance(ascribed, syntax.Call) else ascribed)
        required = [parameter for parameter in definition.parameters[1:] if parameter.default is None]
        if definition.private:
            problem, span = "It cannot be private.", definition.name.span
        elif that is None or that.name.text not in ("that", "_"):
            problem, span = "Its first parameter must be `that` or `_`.", (that or definition.name).span
        elif that.suspended:
            problem, span = "Its first parameter cannot be suspended.", that.span
        elif path is None:
            problem, span = "Its first parameter must be ascribed with one type.", that.span
        elif required:
            problem, span = "Its further parameters need defaults.", required[0].span
        else:
            return self._checks.named_type(path)
        self._report.error(f"Invalid conversion definition. {problem}", span)
        return None


def _receiver(expressions: Expressions, visible_as: str, span: tree.Span) -> tree.Parameter:
    """A `self` that the source does not list."""
    return tree.Parameter(expressions.variables.declare(visible_as, ARGUMENT, span).number, "self", False, None, None)


def _external_body(body: syntax.Expr) -> tree.Expr | None:
    """The body of a method that is not written in Enso."""
    if isinstance(body, syntax.Foreign):
        return tree.ForeignBody(body.language, body.code)
    line = body.lines[0] if isinstance(body, syntax.Block) and len(body.lines) == 1 else body
    if isinstance(line, syntax.Annotated) and line.name == "Builtin_Method":
        if isinstance(line.operand, syntax.Literal) and isinstance(line.operand.value, str):
            return tree.BuiltinBody(line.operand.value)
    return None
