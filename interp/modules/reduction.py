"""The reducer of shapes: strong call by need, as in OCaml's `Shape_reduce`.

Nothing is substituted. A term meets its environment in a `Thunk`, which is forced to a `Value` only as
far as a question needs. Thunks and environments are interned, so one term in one environment is evaluated
once, however many routes lead to it. Reading a value back into a term has a memo of its own, without
which that sharing would unfold into a tree again.

A thunk that needs its own value, as in an export cycle, has no candidates.
"""

from __future__ import annotations

from interp.ir.record import LazyMap
from interp.modules.shapes import Abs, App, Argument, Choice, Leaf, Parameter, Proj, Shape, Struct, Unit, Var

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence
    from typing import Any, Protocol

    from interp.modules.shapes import Definition

    Arguments = Sequence[tuple[str | None, "Thunk"]]

    class World(Protocol):
        """What lies outside a term. Each answer is asked for once; None leaves the term stuck."""

        def unit(self, name: str) -> Shape | None:
            """What a qualified name refers to."""

        def unfold(self, definition: Definition) -> Shape | None:
            """What a leaf stands for."""

        def unlisted(self, definition: Definition, name: str) -> Shape | None:
            """A member that a structure does not list. In the answer, the variable `self` is the structure."""


class OutOfFuel(Exception):
    """Reduction took more steps than it was allowed. A recursive function may never finish."""


class Environment:
    __slots__ = ("bindings", "free", "parent")

    def __init__(self, parent: Environment | None, bindings: dict[str, Thunk]) -> None:
        self.parent = parent
        self.bindings = bindings
        # The variables that read-back has opened, and that a term in this environment may come to mention.
        self.free: frozenset[str] = (parent.free if parent else frozenset()).union(*(t.free for t in bindings.values()))

    def find(self, name: str) -> Thunk | None:
        scope: Environment | None = self
        while scope is not None and name not in scope.bindings:
            scope = scope.parent
        return scope.bindings[name] if scope else None


EMPTY = Environment(None, {})


class Thunk:
    __slots__ = ("environment", "free", "term", "value")

    def __init__(self, term: Shape, environment: Environment) -> None:
        self.term = term
        self.environment = environment
        self.free = frozenset([term.name]) if isinstance(term, Var) else environment.free
        self.value: Value | None = None


class Value:
    """A shape evaluated as far as its head. `term` is where it came from, which read-back tries to reuse."""

    definition: Definition | None = None
    term: Any

    @property
    def candidates(self) -> Sequence[Value]:
        return (self,)

    def read_back(self, reducer: Reducer) -> Shape:
        return self.term


class Opaque(Value):
    """A leaf, a free variable, or a unit that does not exist."""

    def __init__(self, term: Shape, definition: Definition | None = None) -> None:
        self.term = term
        self.definition = definition


class Structure(Value):
    term: Struct

    def __init__(self, term: Struct, environment: Environment) -> None:
        self.term = term
        self.environment = environment
        self.definition = term.definition

    def read_back(self, reducer: Reducer) -> Shape:
        items = {name: reducer.normalise(item, self.environment) for name, item in self.term.items.items()}
        return self.term if items == dict(self.term.items) else Struct(self.definition, LazyMap(items))


class Closure(Value):
    """A function, and the arguments that it has had so far, by position."""

    term: Abs

    def __init__(self, term: Abs, environment: Environment, given: dict[int, Thunk]) -> None:
        self.term = term
        self.environment = environment
        self.given = given
        self.definition = term.definition

    def read_back(self, reducer: Reducer) -> Shape:
        environment, parameters = self.environment, []
        taken = set(environment.free).union(*(thunk.free for thunk in self.given.values()))
        for index, parameter in enumerate(self.term.parameters):
            thunk = self.given.get(index)
            if thunk is None:
                name = parameter.name
                while name in taken:  # it would capture a variable from further out
                    name += "'"
                taken.add(name)
                thunk = reducer.free_variable(name)
                default = parameter.default and reducer.normalise(parameter.default, environment)
                parameters.append(_rebuilt(parameter, name, default))
            environment = reducer.extend(environment, {parameter.name: thunk})
        return _rebuilt(self.term, self.definition, tuple(parameters), reducer.normalise(self.term.body, environment))


class StuckApplication(Value):
    def __init__(self, term: App, function: Value, arguments: Arguments) -> None:
        self.term = term
        self.function = function
        self.arguments = arguments

    def read_back(self, reducer: Reducer) -> Shape:
        shapes = [(name, reducer.read_back(reducer.force(thunk))) for name, thunk in self.arguments]
        same = shapes == [(argument.name, argument.shape) for argument in self.term.arguments]
        arguments = self.term.arguments if same else tuple(Argument(*pair) for pair in shapes)
        return _rebuilt(self.term, reducer.read_back(self.function), arguments)


class StuckProjection(Value):
    def __init__(self, term: Proj, subject: Value) -> None:
        self.term = term
        self.subject = subject

    def read_back(self, reducer: Reducer) -> Shape:
        return _rebuilt(self.term, reducer.read_back(self.subject), self.term.name)


class Alternatives(Value):
    def __init__(self, term: Choice, values: Sequence[Value]) -> None:
        self.term = term
        self.values = values

    @property
    def candidates(self) -> Sequence[Value]:
        return self.values

    def read_back(self, reducer: Reducer) -> Shape:
        return _rebuilt(self.term, tuple(map(reducer.read_back, self.values)))


_NO_CHOICE = Choice(())
_CYCLE = Alternatives(_NO_CHOICE, ())


def _rebuilt(term: Any, *values: object) -> Any:
    """A term like `term` with these fields, which is `term` itself if they are its own."""
    unchanged = all(getattr(term, field) == value for field, value in zip(term.fields, values, strict=True))
    return term if unchanged else type(term)(*values)


def _any_of(values: Iterable[Value], term: Choice = _NO_CHOICE) -> Value:
    distinct = list(dict.fromkeys(candidate for value in values for candidate in value.candidates))
    return distinct[0] if len(distinct) == 1 else Alternatives(term, distinct)


class Reducer:
    def __init__(self, world: World, fuel: int | None = None) -> None:
        self.steps = 0  # terms evaluated and values read back
        self._world = world
        self._fuel = fuel
        self._thunks: dict[tuple[Shape, Environment], Thunk] = {}
        self._environments: dict[tuple[object, ...], Environment] = {}
        self._variables: dict[str, Thunk] = {}
        self._answers: dict[tuple[object, ...], Shape | None] = {}
        self._unfoldings: dict[tuple[Value, bool], Value] = {}
        self._normal_forms: dict[Value, Shape] = {}

    def evaluate(self, term: Shape, environment: Environment = EMPTY) -> Value:
        return self.force(self.delay(term, environment))

    def normalise(self, term: Shape, environment: Environment = EMPTY) -> Shape:
        """The normal form. Parts that were normal already are the same objects as before."""
        shape = self.read_back(self.evaluate(term, environment))
        return term if shape == term else shape

    def read_back(self, value: Value) -> Shape:
        if value not in self._normal_forms:
            self._step()
            self._normal_forms[value] = value.read_back(self)
        return self._normal_forms[value]

    def delay(self, term: Shape, environment: Environment) -> Thunk:
        if isinstance(term, Var):
            return environment.find(term.name) or self.free_variable(term.name)
        key = term, EMPTY if isinstance(term, (Leaf, Unit)) else environment
        if key not in self._thunks:
            self._thunks[key] = Thunk(*key)
        return self._thunks[key]

    def force(self, thunk: Thunk) -> Value:
        if thunk.value is None:
            self._step()
            thunk.value = _CYCLE
            try:
                thunk.value = _RULES[type(thunk.term)](self, thunk.term, thunk.environment)
            except BaseException:
                thunk.value = None
                raise
        return thunk.value

    def free_variable(self, name: str) -> Thunk:
        if name not in self._variables:
            self._variables[name] = Thunk(Var(name), EMPTY)
        return self._variables[name]

    def extend(self, environment: Environment, bindings: dict[str, Thunk]) -> Environment:
        key = environment, *bindings.items()
        if key not in self._environments:
            self._environments[key] = Environment(environment, bindings)
        return self._environments[key]

    def inside(self, value: Value) -> Value:
        """What projection sees in a value: leaves are unfolded, and functions that need no arguments called."""
        return self._unfolded(value, calls=True)

    def _step(self) -> None:
        self.steps += 1
        if self._fuel is not None and self.steps > self._fuel:
            raise OutOfFuel

    def _ask(self, question: Callable[..., Shape | None], *about: object) -> Shape | None:
        key = question, *about
        if key not in self._answers:
            self._answers[key] = question(*about)
        return self._answers[key]

    def _unfolded(self, value: Value, calls: bool = False) -> Value:
        key = value, calls
        if key not in self._unfoldings:
            self._unfoldings[key] = _CYCLE
            try:
                self._unfoldings[key] = self._unfold(value, calls)
            except BaseException:
                del self._unfoldings[key]
                raise
        return self._unfoldings[key]

    def _unfold(self, value: Value, calls: bool) -> Value:
        if isinstance(value, Alternatives):
            return _any_of([self._unfolded(option, calls) for option in value.candidates])
        if calls and isinstance(value, Closure) and (result := self._call(value, (), None)) is not value:
            return self._unfolded(result, calls)
        if isinstance(value, Opaque) and value.definition is not None:
            if (shape := self._ask(self._world.unfold, value.definition)) is not None:
                return self._unfolded(self.evaluate(shape), calls)
        return value

    def _variable(self, term: Var, environment: Environment) -> Value:
        return Opaque(term)

    def _leaf(self, term: Leaf, environment: Environment) -> Value:
        return Opaque(term, term.definition)

    def _unit(self, term: Unit, environment: Environment) -> Value:
        shape = self._ask(self._world.unit, term.name)
        return Opaque(term) if shape is None else self.evaluate(shape)

    def _structure(self, term: Struct, environment: Environment) -> Value:
        return Structure(term, environment)

    def _abstraction(self, term: Abs, environment: Environment) -> Value:
        return Closure(term, environment, {})

    def _choice(self, term: Choice, environment: Environment) -> Value:
        return _any_of([self.evaluate(option, environment) for option in term.options], term)

    def _projection(self, term: Proj, environment: Environment) -> Value:
        subject = self.inside(self.evaluate(term.shape, environment))
        return _any_of([self.select(candidate, term) for candidate in subject.candidates])

    def select(self, subject: Value, term: Proj) -> Value:
        """The member that `term` names, of a subject that is evaluated already."""
        if isinstance(subject, Structure):
            if (item := subject.term.items.get(term.name)) is not None:
                return self.evaluate(item, subject.environment)
            if subject.definition and (item := self._ask(self._world.unlisted, subject.definition, term.name)):
                receiver = self.delay(subject.term, subject.environment)
                return self.evaluate(item, self.extend(EMPTY, {"self": receiver}))
        return StuckProjection(term, subject)

    def _application(self, term: App, environment: Environment) -> Value:
        # `(f a) b` is `f a b`: the whole spine is bound at once, with no closure in between.
        spine = [term]
        while isinstance(spine[-1].function, App):
            spine.append(spine[-1].function)
        arguments = [(a.name, self.delay(a.shape, environment)) for app in reversed(spine) for a in app.arguments]
        return self._apply(self.evaluate(spine[-1].function, environment), arguments, term)

    def _apply(self, function: Value, arguments: Arguments, term: App) -> Value:
        return _any_of(
            [
                self._call(found, arguments, term)
                if isinstance(found, Closure)
                else StuckApplication(term, found, arguments)
                for found in self._unfolded(function).candidates
            ]
        )

    def _call(self, function: Closure, arguments: Arguments, term: App | None) -> Value:
        """Binds as Enso does: by position or name, then defaults; what is left over goes to the result."""
        parameters, given, left_over = function.term.parameters, dict(function.given), []
        for name, thunk in arguments:
            open_slots = (i for i, p in enumerate(parameters) if i not in given and name in (None, p.name))
            if (index := next(open_slots, None)) is None:
                left_over.append((name, thunk))
            else:
                given[index] = thunk
        bindings: dict[str, Thunk] = {}
        if any(parameter.default is None and i not in given for i, parameter in enumerate(parameters)):
            return Closure(function.term, function.environment, given) if arguments else function
        for index, parameter in enumerate(parameters):
            bindings[parameter.name] = given.get(index) or self._default(function, parameter, bindings)
        result = self.evaluate(function.term.body, self.extend(function.environment, bindings))
        return self._apply(result, left_over, term) if term and left_over else result

    def _default(self, function: Closure, parameter: Parameter, earlier: dict[str, Thunk]) -> Thunk:
        assert parameter.default is not None
        return self.delay(parameter.default, self.extend(function.environment, dict(earlier)))


_RULES: dict[type, Callable[[Reducer, Any, Environment], Value]] = {
    Var: Reducer._variable,
    Leaf: Reducer._leaf,
    Unit: Reducer._unit,
    Struct: Reducer._structure,
    Abs: Reducer._abstraction,
    Choice: Reducer._choice,
    Proj: Reducer._projection,
    App: Reducer._application,
}
