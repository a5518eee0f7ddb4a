"""Code: what a function value runs. It is written in Enso, is a builtin, or is a constructor."""

from __future__ import annotations

import os

from interp.framework.calls import DirectCall, RootNode
from interp.framework.directives import Stable, allocation_clock, boundary
from interp.framework.loops import should_hand_back
from interp.framework.nodes import BranchProfile, Node, Uninitialized
from interp.framework.records import Allocator, Family
from interp.framework.tuples import replaced
from interp.ir import tree
from interp.nodes.basics import Env
from interp.nodes.sites import Place
from interp.values.errors import DataflowError, Warned, with_warnings
from interp.values.functions import Function, Ready, TailCall
from interp.values.types import LazyField

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from interp.framework.calls import Location
    from interp.nodes.world import World
    from interp.values.types import Constructor, Module, Type

_OPERATOR_CHARACTERS = ".!$%&*+-/<>?^~\\="

PURE_METHODS = {
    *"split lines words characters codepoints utf_8 trim parse_json".split(),
    *"from_vector sort reverse distinct flatten".split(),
}
"""Given only numbers, texts and collections of those, Base's methods of these names run no code of the user's."""


class Code(Stable):
    """It is called with a tuple: the `captured` values, then one argument for each parameter."""

    captured = 0
    is_static = False
    is_builtin = False
    may_return_tail_call = False
    tail_calls: Allocator | None = None
    definition: Any = None

    def __init__(self, name: str, module: Module, parameters: tuple[tree.Parameter, ...], location: Any) -> None:
        self.name = name
        self.module = module
        self.parameters = parameters
        self.location: Location | None = location
        self._functions: dict[object, Family] = {}

    def functions(self, bound: tuple[int, ...] = (), left_over: tuple[str | None, ...] = ()) -> Family:
        """The function values of this code that have these arguments already."""
        if (bound, left_over) not in self._functions:
            size = self.captured + len(bound) + len(left_over)
            family = Family(self.name, Function, size, code=self, bound=bound, left_over=left_over)
            self._functions[bound, left_over] = family
        return self._functions[bound, left_over]

    def call_node(self, place: Place, receiver: type | None = None) -> Any:
        """A node whose `call(arguments)` runs this code. `receiver` is the first argument's class, if it is fixed."""
        raise NotImplementedError

    def operator(self) -> str | None:
        """The method's name, if it is a binary operator."""
        name = getattr(self.definition, "name", "_")
        is_binary = len(self.parameters) == 2 and not self.is_static and not self.parameters[1].suspended
        return name if is_binary and not name.strip(_OPERATOR_CHARACTERS) else None

    def span_text(self) -> str:
        """Where the code is, as the text of a function shows it."""
        if self.location is None:
            return ""
        path, line, column, last_line, last_column = self.location
        span = f"{line}:{column}-{last_column}" if line == last_line else f"{line}-{last_line}"
        return f"[{os.path.basename(path)}:{span}]"

    def __repr__(self) -> str:
        return self.name


class GuestCode(Code):
    """A method, lambda or thunk. `build` makes its tree, inside the root that it is given."""

    may_return_tail_call = True
    tail_calls: Allocator

    def __init__(
        self,
        place: Place,
        name: str,
        parameters: tuple[tree.Parameter, ...],
        captured: int,
        build: Callable[[RootNode], Any],
        owner: RootNode | None,
    ) -> None:
        super().__init__(name, place.module, parameters, place.location)
        self.captured = captured
        self.build = build
        self.owner = owner
        self.root = GuestRoot(place.world, self, owner)
        self.tail_calls = Allocator(Family(name, TailCall, captured + len(parameters), callee=self))

    def call_node(self, place: Place, receiver: type | None = None) -> Any:
        if self.root.generation != place.world.generation:
            self.root = GuestRoot(place.world, self, self.owner)
        return DirectCall(place.root, place.location, self.root.target)


class GuestRoot(RootNode):
    calls_itself: bool

    def __init__(self, world: World, code: GuestCode, owner: RootNode | None) -> None:
        super().__init__(world.engine, code.name, code.location, owner)
        self.world = world
        self.code = code
        self.is_library = code.module.is_library
        self.generation = world.generation
        self.body = Uninitialized(self, "body", lambda: code.build(self))

    def execute(self, arguments: Env) -> Any:
        return self.body.execute(arguments)

    def execute_as_unit(self, arguments: Env) -> Any:
        """Runs the function's tail calls of itself as a loop."""
        started = allocation_clock()
        while self.calls_itself:
            result = self.execute(arguments)
            request = self.code.tail_calls.cls
            if type(result) is not request or should_hand_back(started):
                return result
            arguments = request.fields(result)
        return self.execute(arguments)

    def is_unit_result(self, result: object) -> bool:
        if isinstance(result, TailCall) and result.callee is self.code:
            if not self.calls_itself:
                self.note_self_call()
            return False
        return True

    @boundary
    def note_self_call(self) -> bool:
        self.calls_itself = True
        self.report_loop()
        return True

    @boundary
    def copy(self) -> RootNode | None:
        return GuestRoot(self.world, self.code, None) if self.owner is self else None


def locate(world: World, module: Module, span: tree.Span) -> Location:
    if module not in world.paths:
        world.paths[module] = (world.modules.path(module.qualified_name) or module.name,)
    return world.paths[module] + span


def method_code(world: World, module: Module, owner: Type, definition: Any) -> Code:
    """The code of a `tree.Method` or `tree.Conversion`."""
    from interp.nodes.builder import Builder

    if not module.is_library:
        written = len(world.modules.module(module.qualified_name).methods)
        world.engine.functions_written = max(world.engine.functions_written, written)
    function = definition.code.load()
    name = f"{owner.name}.{getattr(definition, 'name', 'from')}"
    place = Place(world, module, world.host.root, locate(world, module, function.span))
    is_static = getattr(definition, "static", True)
    code: Code
    if isinstance(function.body, tree.BuiltinBody):
        from interp.nodes.primitives import BuiltinCode

        code = BuiltinCode(place, name, function, is_static)
    else:
        # The IR is read again for a split, so that it need not stay in memory.
        unread = [function]

        def build(root: RootNode) -> Any:
            inside, written = place.within(root), unread.pop() if unread else definition.code.load()
            return _with_mirroring(inside, code, _folded(inside, written, Builder(inside).function(written)))

        code = GuestCode(place, name, function.parameters, 0, build, None)
    code.is_static, code.definition = is_static, definition
    return code


def _folded(place: Place, function: tree.Lambda, body: Any) -> Any:
    if type(function.body) is tree.Invoke and function.body.name in PURE_METHODS and not place.module.is_library:
        if all([parameter.name == "self" and not parameter.check for parameter in function.parameters]):
            from interp.nodes.folding import Folded, can_fold

            return Folded(body) if can_fold(place, function.body) else body
    return body


def _with_mirroring(place: Place, code: Code, body: Any) -> Any:
    name = code.operator()
    if name is None or code.parameters[1].check is None:
        return body
    from interp.nodes.checks import Check
    from interp.nodes.mirroring import OperatorBody

    return OperatorBody(place, name, Check(place, code.parameters[1].check, "").accepts, body)


def annotation_code(world: World, module: Module, annotation: tree.Annotation) -> Code:
    """A function of `self` that gives the annotation's value."""
    from interp.nodes.builder import Builder

    function = annotation.value
    place = Place(world, module, world.host.root, locate(world, module, function.span))

    def build(root: RootNode) -> Any:
        inner, _ = Builder(place.within(root)).parameters(function.parameters[:1])
        rest = tree.Lambda(None, function.parameters[1:], function.body, function.span)
        return inner.build(rest if rest.parameters else function.body)

    return GuestCode(place, f"@{annotation.name}", function.parameters[:1], 0, build, None)


def prepared(code: Code, place: Place, inner: Any) -> Any:
    if all(parameter.default is None and parameter.check is None for parameter in code.parameters):
        return inner
    from interp.nodes.builder import Builder

    builder = Builder(Place(place.world, code.module, place.root, place.location))
    steps = builder.parameters(code.parameters, wrap_checks=True)[1]
    return _after(steps, inner)


def _after(steps: tuple[Any, ...], inner: Any) -> Any:
    if not steps:
        return inner
    from interp.nodes.checks import Prepared

    return Prepared(steps, inner)


class StaticForm(Code):
    """An instance method called on its type, with the receiver as an argument."""

    def __init__(self, method: Code, owner: Type, checked: bool = True) -> None:
        receiver = method.parameters[0]
        check = tree.IsType(tree.TypeRef(owner.module.qualified_name, owner.name)) if checked else None
        self.receiver = tree.Parameter(receiver.variable, receiver.name, False, None, check)
        name = f"{owner.name}.type{method.name.removeprefix(owner.name)}"
        super().__init__(name, method.module, method.parameters, method.location)
        self.definition = method.definition
        self.method = method
        self.may_return_tail_call = method.may_return_tail_call
        if method.tail_calls is not None:
            self.tail_calls = Allocator(Family(name, TailCall, len(self.parameters), callee=self))

    def call_node(self, place: Place, receiver: type | None = None) -> Any:
        from interp.nodes.builder import Builder

        return _after(Builder(place).parameters((self.receiver,))[1], self.method.call_node(place))


class ConstructorCode(Code):
    def __init__(self, world: World, constructor: Constructor) -> None:
        module, definition = constructor.type.module, constructor.definition
        parameters = definition.parameters.load() if constructor.field_names else ()
        super().__init__(repr(constructor), module, parameters, locate(world, module, definition.span))
        self.constructor = constructor
        self.definition = definition

    def call_node(self, place: Place, receiver: type | None = None) -> Any:
        return prepared(self, place, Construct(place, self))


class Construct(Node):
    """Makes an atom, unless a field is an error. The fields' warnings go on the atom."""

    lazy: tuple[bool, ...]
    is_lazy: bool

    def __init__(self, place: Place, code: ConstructorCode) -> None:
        self.allocator = Allocator(code.constructor.family, place.root.report_polymorphism)
        self.lazy = tuple([parameter.suspended for parameter in code.parameters])
        self.is_lazy = any(self.lazy)
        self.saw_error = BranchProfile()
        self.saw_warnings = BranchProfile()

    def call(self, arguments: Env) -> Any:
        warned = None
        for index in range(len(arguments)):
            value = arguments[index]
            if self.is_lazy and self.lazy[index]:
                if type(value) is Ready and type(value.value) is DataflowError:
                    self.saw_error.enter()
                    return value.value
                arguments = replaced(arguments, index, LazyField(value, None))
            elif type(value) is DataflowError:
                self.saw_error.enter()
                return value
            elif type(value) is Warned:
                self.saw_warnings.enter()
                warned = value if warned is None else with_warnings(value, warned.warnings)
                arguments = replaced(arguments, index, value.value)
        atom = self.allocator.make(arguments)
        return atom if warned is None else Warned(atom, warned.warnings)
