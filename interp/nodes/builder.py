"""IR to nodes. Branches, arguments and bodies are built when they first run."""

from __future__ import annotations

from interp.framework.records import Allocator, Family
from interp.ir import tree
from interp.ir.record import Record
from interp.nodes import basics
from interp.nodes.basics import Constant, ReadLocal
from interp.nodes.code import GuestCode, locate
from interp.nodes.sites import FORCE, Argument, Place, Site, value_site
from interp.nodes.world import BOOLEAN
from interp.values.functions import MISSING, Thunk
from interp.values.types import Constructor, Type

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from interp.framework.calls import RootNode

# What a variable's slot holds, and so what reading it does.
VALUE, PLAIN, THUNK, DEFAULTED, CELL = range(5)

_WIDE_CASE = 20
_COMPOSITE = Record, tuple
_CLOSED = {tree.Literal, tree.ModuleRef, tree.TypeRef, tree.ConstructorRef, tree.ConstructorPattern, tree.IsType}
"""These hold no expression."""
_ARMS: dict[tuple[str, int], tuple[Any, Any]] = {
    ("if_then_else", 2): (0, 1),
    ("if_then", 1): (0, Constant(None)),
    ("&&", 1): (0, Constant(False)),
    ("||", 1): (Constant(True), 0),
}
"""Boolean's lazy methods: which argument, or what constant, each gives for true and for false."""


class Variable:
    """`remake` is set for a local function inside itself, which has no slot. All uses share its two nodes."""

    __slots__ = ("check", "index", "kind", "read", "remake", "slot")

    def __init__(self, index: int, kind: int, check: Any = None, remake: Allocator | None = None) -> None:
        self.index = index
        self.kind = kind
        self.check = check
        self.remake = remake
        self.read: Any = None
        self.slot: Any = None

    def stored(self) -> Any:
        if self.slot is None:
            self.slot = ReadLocal(self.index) if self.remake is None else basics.RemakeClosure(self.remake)
        return self.slot


class Builder:
    """Builds the nodes of one root, at a point where the frame holds `depth` values.

    Builders of one root share `variables`, which may therefore list some that are deeper than `depth`.
    """

    __slots__ = ("depth", "place", "variables", "world")

    def __init__(self, place: Place, variables: dict[int, Variable] | None = None, depth: int = 0) -> None:
        self.place = place
        self.world = place.world
        self.variables = {} if variables is None else variables
        self.depth = depth

    def build(self, expression: tree.Expr, tail: bool = False) -> Any:
        return _BUILDS[type(expression)](self, expression, tail)

    def function(self, function: tree.Lambda) -> Any:
        inner, steps = self.parameters(function.parameters)
        body = inner.build(function.body, True)
        return basics.Block(steps, body) if steps else body

    def parameters(self, parameters: tuple[tree.Parameter, ...], wrap_checks: bool = False) -> tuple[Builder, Any]:
        """Declares parameters, and gives the steps that fill in their defaults and check them.

        A suspended one is checked where it is forced; or, with `wrap_checks`, is replaced by a thunk that checks.
        """
        inner = self._deeper(len(parameters))
        steps: list[Any] = []
        for index, parameter in enumerate(parameters, self.depth):
            kind = THUNK if parameter.suspended else PLAIN if parameter.name == "self" else VALUE
            check = parameter.check and (parameter.check, f"`{parameter.name}`")
            self.variables[parameter.variable] = Variable(index, kind, check if parameter.suspended else None)
            if parameter.default is not None or check:
                steps += inner._prologue(index, parameter, check, wrap_checks)
        return inner, tuple(steps)

    def _prologue(self, index: int, parameter: tree.Parameter, check: Any, wrap_checks: bool) -> list[Any]:
        from interp.nodes.checks import Check, CheckParameter, FillDefault, Rebind

        steps: list[Any] = []
        if (default := parameter.default) is not None and self.world.constant_default(parameter) is MISSING:
            steps.append(
                FillDefault(index, lambda: self.suspend(default) if parameter.suspended else self.build(default))
            )
        if check and not parameter.suspended:
            steps.append(CheckParameter(index, Check(self.place, *check)))
        elif check and wrap_checks:
            steps.append(Rebind(index, self.suspend(tree.Local(parameter.variable))))
        return steps

    def _deeper(self, count: int) -> Builder:
        return Builder(self.place, self.variables, self.depth + count)

    def _with_temporary(self) -> Builder:
        """For building a second time what may have been built already, with one more value in the frame."""
        visible = {key: variable for key, variable in self.variables.items() if variable.index < self.depth}
        return Builder(self.place, visible, self.depth + 1)

    def _at(self, span: tree.Span) -> Place:
        place = self.place
        return Place(self.world, place.module, place.root, locate(self.world, place.module, span))

    def _checked(self, value: Any, check: tree.Check, subject: str, place: Place | None = None) -> Any:
        from interp.nodes.checks import Ascribed, Check

        return Ascribed(value, Check(place or self.place, check, subject))

    def suspend(self, expression: tree.Expr, itself: int | None = None) -> Any:
        """A node that gives a thunk for the expression."""
        if isinstance(expression, tree.Local) and expression.variable != itself:
            variable = self.variables[expression.variable]
            if variable.kind == THUNK and variable.check is None:
                return variable.stored()
            if variable.kind == PLAIN:
                return basics.MakeReady(variable.stored())
            if variable.kind == VALUE:
                return basics.SuspendVariable(variable.index, lambda: self._thunk(expression, None))
        if isinstance(expression, (tree.Literal, tree.TypeRef, tree.ModuleRef, tree.Symbol)):
            return basics.MakeReady(self.build(expression))
        return self._thunk(expression, itself)

    def _thunk(self, expression: tree.Expr, itself: int | None) -> Any:
        place = self._at(expression.span) if hasattr(expression, "span") else self.place
        name = self.place.root.name.removesuffix("<arg>") + "<arg>"
        return self._closure(place, name, expression, (), lambda inner: inner.build(expression, True), itself, THUNK)

    def _closure(
        self,
        place: Place,
        name: str,
        expression: tree.Expr,
        parameters: tuple[tree.Parameter, ...],
        build: Callable[[Builder], Any],
        itself: int | None,
        kind: int,
    ) -> Any:
        visible = sorted((self.variables.keys() & _mentions(expression, set())) - {itself})
        captured = {key: self.variables[key] for key in visible if self.variables[key].index < self.depth}

        def build_in(root: RootNode) -> Any:
            inside = {key: Variable(at, old.kind, old.check) for at, (key, old) in enumerate(captured.items())}
            if itself is not None:
                inside[itself] = Variable(-1, kind, remake=allocator)
            return build(Builder(place.within(root), inside, len(captured)))

        code = GuestCode(place, name, parameters, len(captured), build_in, self.place.root)
        allocator = Allocator(Family(name, Thunk, len(captured), code=code) if kind == THUNK else code.functions())
        self.place.root.size += 1
        return basics.MakeRecord(allocator, basics.Values(tuple([old.stored() for old in captured.values()])))

    def _function_value(self, function: tree.Lambda, itself: int | None = None) -> Any:
        name = f"{self.place.root.owner.name}.{function.name or '<lambda>'}"
        place, kind = self._at(function.span), _kind_of_function(function)
        return self._closure(place, name, function, function.parameters, lambda b: b.function(function), itself, kind)

    def _Lambda(self, function: tree.Lambda, tail: bool) -> Any:
        value = self._function_value(function)
        return basics.Hold(value) if _kind_of_function(function) == DEFAULTED else value

    def _Literal(self, literal: tree.Literal, tail: bool) -> Any:
        return Constant(literal.value)

    def _Local(self, local: tree.Local, tail: bool, marked: bool = False) -> Any:
        variable = self.variables[local.variable]
        if variable.kind == VALUE and not marked:
            variable.read = variable.read or basics.Variable(variable.index, self._call_of_held)
            return variable.read
        if variable.kind == CELL:
            return basics.ReadCell(self.place, variable.index)
        if variable.kind in (VALUE, DEFAULTED):
            return Site(self.place, variable.stored(), None, tail=tail, marked=marked)
        if variable.kind == PLAIN:
            return variable.stored()
        tail = tail and variable.check is None
        forced = Site(self.place, variable.stored(), FORCE, tail=tail, marked=tail and marked)
        return forced if variable.check is None else self._checked(forced, *variable.check)

    def _call_of_held(self) -> Site:
        return value_site(self.place, ())

    def _callee(self, expression: tree.Expr) -> Any:
        """As `build`, but a function that could run on its defaults is left alone."""
        if isinstance(expression, tree.Local):
            variable = self.variables[expression.variable]
            if variable.kind in (VALUE, DEFAULTED):
                return variable.stored()
        if isinstance(expression, tree.Lambda):
            return self._function_value(expression)
        if isinstance(expression, tree.ConstructorRef) and (constructor := self.world.resolve(expression)).field_names:
            return Constant(self.world.constructor_code(constructor).functions().make(()))
        return self.build(expression)

    def _ModuleRef(self, reference: tree.Global, tail: bool) -> Any:
        return Constant(self.world.value_of(self.world.resolve(reference)))

    _TypeRef = _ModuleRef

    def _ConstructorRef(self, reference: tree.ConstructorRef, tail: bool) -> Any:
        if f"{reference.module}.{reference.type}" == BOOLEAN:
            return Constant(reference.name == "True")
        constructor = self.world.resolve(reference)
        if not constructor.field_names:
            return Constant(constructor.family.make(()))
        if all(field.default is not None for field in self.world.constructor_code(constructor).parameters):
            return Site(self.place, self._callee(reference), None)
        return self._callee(reference)

    def _HostRef(self, reference: tree.HostRef, tail: bool) -> Any:
        from interp.nodes.foreign import JavaClass

        return JavaClass(self.world, self.world.resolve(reference))

    def _ForeignBody(self, body: tree.ForeignBody, tail: bool) -> Any:
        from interp.nodes.foreign import foreign_body

        return foreign_body(self.place, body)

    def _Symbol(self, symbol: tree.Symbol, tail: bool) -> Any:
        return Constant(self.world.symbol(symbol.name, self.place.module))

    def _Autoscope(self, autoscope: tree.Autoscope, tail: bool) -> Any:
        return Constant(self.world.autoscoped(autoscope.name, ()).make(()))

    def _VectorLiteral(self, literal: tree.VectorLiteral, tail: bool) -> Any:
        from interp.nodes.literals import MakeVector

        items = tuple(map(self.build, literal.items))
        node = MakeVector(self.place, basics.Values(items))
        return Constant(node.execute(())) if all(type(item) is Constant for item in items) else node

    def _site(self, call: Any, callee: Any, method: str | None, tail: bool) -> Site:
        arguments = call.arguments and tuple([Argument(given.name, self, given.value) for given in call.arguments])
        marked = tail and call.tail
        site = Site(self._at(call.span), callee, method, arguments, tail=tail, marked=marked, hold=call.hold_defaults)
        site.is_written = True
        return site

    def _Apply(self, call: tree.Apply, tail: bool) -> Any:
        if isinstance(call.function, tree.Local) and not call.arguments and not call.hold_defaults:
            return self._Local(call.function, tail, tail and call.tail)
        return self._site(call, self._callee(call.function), None, tail)

    def _Invoke(self, call: tree.Invoke, tail: bool) -> Any:
        receiver, name, arguments = self.build(call.receiver), call.name, call.arguments
        if arguments and not call.hold_defaults:
            arms = _ARMS.get((name, len(arguments)))
            is_operator = len(arguments) == 1 and not name[0].isalpha() and name[0] != "_"
            if (arms or is_operator) and not (arguments[0].name or arguments[-1].name):
                return self._operator(call, receiver, arms, tail)
        return self._site(call, receiver, name, tail)

    def _operator(self, call: tree.Invoke, receiver: Any, arms: tuple[Any, Any] | None, tail: bool) -> Any:
        from interp.nodes.operators import Conditional, Operator

        def general() -> Any:
            return self._with_temporary()._site(call, ReadLocal(self.depth), call.name, tail)

        def arm(which: Any) -> Callable[[], Any]:
            return lambda: which if isinstance(which, Constant) else self.build(call.arguments[which].value, tail)

        if arms:
            self.place.root.size += 1
            return Conditional(receiver, arm(arms[0]), arm(arms[1]), general)
        return Operator(self._at(call.span), call.name, receiver, lambda: self.build(call.arguments[0].value), general)

    def _Ascribe(self, ascription: tree.Ascribe, tail: bool) -> Any:
        from interp.nodes.checks import result_of

        subject = result_of(ascription.result_of) if ascription.result_of else "expression"
        value = self.build(ascription.value, tail and _has_marked_call(ascription.value))
        return self._checked(value, ascription.check, subject, self._at(ascription.span))

    def _Block(self, block: tree.Block, tail: bool) -> Any:
        builder, lines = self, []
        ends_in_binding = isinstance(block.lines[-1], tree.Bind)
        watch = self.world.watch
        is_watched = watch is not None and watch.code is getattr(self.place.root.owner, "code", None)
        for line in block.lines if ends_in_binding else block.lines[:-1]:
            if isinstance(line, tree.Bind):
                lines.append(builder._binding(line, is_watched and line.is_dropped))
                builder = builder._deeper(1)
            else:
                lines.append(basics.Statement(builder._value(line, line, is_watched)))
        return basics.Block(tuple(lines), Constant(None) if ends_in_binding else builder.build(block.lines[-1], tail))

    def _value(self, value: tree.Expr, line: tree.Expr, is_dropped: bool) -> Any:
        if not is_dropped:
            return self.build(value)
        from interp.nodes.watching import Dropped

        place = self._at(line.span) if hasattr(line, "span") else self.place
        return Dropped(place, line.name if isinstance(line, tree.Bind) else None, self.build(value))

    def _binding(self, binding: tree.Bind, is_dropped: bool) -> Any:
        value, itself = binding.value, binding.variable if binding.recursive else None
        if binding.suspended:
            kind, node = THUNK, self.suspend(value, itself)
        elif isinstance(value, tree.Lambda):
            kind, node = _kind_of_function(value), self._function_value(value, itself)
        elif binding.recursive:
            self.variables[binding.variable] = Variable(self.depth, CELL)
            return basics.BindCell(self._deeper(1).build(value))
        else:
            kind, node = VALUE, self._value(value, binding, is_dropped)
        self.variables[binding.variable] = Variable(self.depth, kind)
        return basics.Bind(node)

    def _Inspectable(self, inspectable: tree.Inspectable, tail: bool) -> Any:
        from interp.nodes.watching import KeepScope

        return KeepScope(self._at(inspectable.span), self.build(inspectable.body, tail), self.build(inspectable.scope))

    def _Case(self, case: tree.Case, tail: bool, scrutinee: Any = None) -> Any:
        from interp.nodes.patterns import Branch, Case

        def branch(given: tree.Branch) -> Branch:
            pattern, inner = self._pattern(given.pattern, None)
            return Branch(pattern, lambda: inner.build(given.body, tail))

        def unwarned() -> Any:
            return self._with_temporary()._Case(case, tail, ReadLocal(self.depth))

        value = scrutinee or self.build(case.scrutinee)
        kind = Case
        if len(case.branches) >= _WIDE_CASE:
            from interp.nodes.wide_cases import WideCase

            kind = WideCase
        return kind(self._at(case.span), value, tuple(map(branch, case.branches)), unwarned)

    def _pattern(self, pattern: Any, index: int | None) -> tuple[Any, Builder]:
        """A pattern's node, and the builder for what follows. `index` is the slot that the value is in, if any."""
        import interp.nodes.patterns as patterns

        node: Any
        if isinstance(pattern, tree.LiteralPattern):
            value = pattern.value
            return patterns.EqualText(value) if isinstance(value, str) else patterns.EqualNumber(value), self
        if isinstance(pattern, tree.IdentityPattern):
            target = self.world.resolve(pattern.target)
            return patterns.Identical(self.world.value_of(target) if isinstance(target, Type) else target), self
        if isinstance(pattern, tree.ConstructorPattern):
            return self._constructor_pattern(pattern, self.world.resolve(pattern.constructor))
        if isinstance(pattern, tree.TypePattern):
            node = patterns.OfType(self.place, self.world.resolve(pattern.type))
        else:
            node = patterns.Anything()
        if pattern.variable is None:
            return node, self
        self.variables[pattern.variable] = Variable(self.depth if index is None else index, VALUE)
        return (patterns.Named(node), self._deeper(1)) if index is None else (node, self)

    def _constructor_pattern(self, pattern: tree.ConstructorPattern, constructor: Constructor) -> tuple[Any, Builder]:
        import interp.nodes.patterns as patterns

        if not constructor.field_names:
            return patterns.Identical(self.build(pattern.constructor).value), self
        inner, parts = self._deeper(len(pattern.parts)), []
        for index, part in enumerate(pattern.parts, self.depth):
            if type(part) is not tree.AnyPattern:
                node, inner = inner._pattern(part, index)
                parts.append((index, node))
            elif part.variable is not None:
                self.variables[part.variable] = Variable(index, VALUE)
        return patterns.Constructed(self.place, constructor, tuple(parts)), inner


_BUILDS = {getattr(tree, name[1:]): method for name, method in vars(Builder).items() if name[1].isupper()}


def _kind_of_function(function: tree.Lambda) -> int:
    for parameter in function.parameters:
        if parameter.default is None:
            return PLAIN
    return DEFAULTED


def _parts(item: Any) -> Any:
    return item if type(item) is tuple else [getattr(item, name) for name in item.fields if name != "span"]


def _mentions(item: Any, found: set[int]) -> set[int]:
    """Adds the variables that some IR reads. Arguments remember theirs, so that nested thunks are not walked again."""
    cls = type(item)
    if cls is tree.Local:
        found.add(item.variable)
    elif cls is tree.Invoke:
        _mentions(item.receiver, found)
        for argument in item.arguments:
            _mentions(argument, found)
    elif cls is tree.Argument:
        if type(item.value) is tree.Local:
            found.add(item.value.variable)
        else:
            if not hasattr(item, "mentions"):
                item.mentions = _mentions(item.value, set())
            found |= item.mentions
    elif cls not in _CLOSED:
        for part in _parts(item):
            if isinstance(part, _COMPOSITE):
                _mentions(part, found)
    return found


def _has_marked_call(item: Any) -> bool:
    if isinstance(item, tree.Lambda) or not isinstance(item, _COMPOSITE):
        return False
    return getattr(item, "tail", False) or any([_has_marked_call(part) for part in _parts(item)])
