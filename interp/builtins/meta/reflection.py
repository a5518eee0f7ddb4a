"""Looking inside atoms, constructors, types, symbols and projects."""

from __future__ import annotations

from interp.builtins.errors.traces import module_of, program_frames
from interp.builtins.printing.printer import fields_of
from interp.framework import records
from interp.framework.arrays import peek
from interp.framework.directives import assume_class, boundary, inline
from interp.framework.nodes import InlineCache
from interp.framework.records import Allocator, Family, Record, record
from interp.nodes.code import annotation_code
from interp.nodes.primitives import Helper, Raw, builtin
from interp.nodes.sites import Place
from interp.nodes.world import BASE, BOOLEAN, NOTHING, World
from interp.values.errors import DataflowError, Warned
from interp.values.functions import Function, Held, Symbol
from interp.values.types import Atom, Constructor, Eigentype, Hole, LazyField, Module, Type, Unavailable
from interp.values.vectors import TupleVector, Vector, vector_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _constructor_value(world: World, constructor: Constructor) -> Any:
    if constructor.type.qualified_name == BOOLEAN:
        return constructor.name == "True"
    if not constructor.field_names:
        return constructor.family.make(())
    return world.constructor_code(constructor).functions().make(())


def _as_constructor(world: World, value: Any) -> Constructor | None:
    if type(value) is bool:
        return world.type(BOOLEAN).constructors[str(value)]
    return _constructor_of_class(type(value.function if type(value) is Held else value))


def _constructor_of_class(cls: Any) -> Constructor | None:
    if issubclass(cls, Atom):
        return cls.constructor
    return getattr(cls.code, "constructor", None) if issubclass(cls, Function) and not cls.bound else None


def _constructor(world: World, value: Any) -> Constructor:
    if (found := _as_constructor(world, value)) is None:
        raise _mismatch(world, "a constructor", value)
    return found


def _type(world: World, value: Any) -> Type:
    if value is not None and not isinstance(value, Type):
        raise _mismatch(world, "a type", value)
    return value or world.type(NOTHING)


def _mismatch(world: World, expected: str, value: Any) -> Exception:
    return world.panic("Errors.Common.Type_Error.Error", expected, value, "Expected {exp}, but got {got}")


@record
class Description(Record):
    """What the class of an atom or of a constructor says of the constructor. For any other class, `value` is None."""

    value: object
    name: object
    field_names: object


class Describer(Helper):
    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.descriptions = InlineCache(self._describe)

    def of(self, value: object) -> Description:
        description = self.descriptions[type(value)]
        assume_class(description, Description)
        return description

    @boundary
    def _describe(self, cls: type) -> Description:
        constructor = _constructor_of_class(cls)
        if constructor is None:
            return Description(None, None, None)
        value = _constructor_value(self.place.world, constructor)
        return Description(value, constructor.name, vector_of(constructor.field_names))


class Wrapper(Helper):
    atoms: Allocator

    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.atoms = Allocator(place.world.type(BASE + "Meta.Atom").constructors["Value"].family)


@builtin
@inline
def meta(wrapper: Wrapper, value: Raw) -> object:
    return wrapper.atoms.make((value,)) if isinstance(value, Atom) else _meta(wrapper.place.world, value)


def _meta(world: World, value: Any) -> object:
    value = value.value if type(value) is Warned else value
    if type(value) is DataflowError:
        return world.atom("Meta.Error.Value", value.payload)
    if isinstance(value, Atom):
        kind = "Atom"
    elif type(value) is not bool and _as_constructor(world, value) is not None:
        kind, value = "Constructor", _constructor_value(world, _constructor(world, value))
    elif isinstance(value, Symbol):
        kind = "Unresolved_Symbol"
    elif isinstance(value, Type):
        kind = "Type"
    else:
        is_foreign = type(value) is Unavailable or getattr(value, "is_foreign", False)
        kind = "Polyglot" if is_foreign else "Primitive"
    return world.atom(f"Meta.{kind}.Value", value)


@builtin
def is_java(value: object) -> bool:
    return type(value) is Unavailable


@builtin
def is_constructor(world: World, value: Raw) -> bool:
    return isinstance(value, Function | Held) and _as_constructor(world, value) is not None


@builtin
@inline
def is_type(value: Raw) -> bool:
    return isinstance(value, Type)


@builtin
@inline
def atom_fields(world: World, describer: Describer, atom: object) -> object:
    describer.of(atom)  # so that compiled code knows its class
    if isinstance(atom, Atom):
        fields, index = records.fields_of(type(atom), atom), 0
        assume_class(fields, tuple)
        while index < len(fields) and type(peek(fields, index)) not in (LazyField, Warned):
            index += 1
        if index == len(fields):
            return TupleVector(fields, 0, len(fields))
    return _atom_fields(world, atom)


def _atom_fields(world: World, atom: object) -> object:
    if not isinstance(atom, Atom):
        raise _mismatch(world, "an atom", atom)
    return vector_of(fields_of(world, atom))


@builtin
@inline
def atom_constructor(world: World, describer: Describer, atom: object) -> object:
    value = describer.of(atom).value
    return _constructor_value(world, _constructor(world, atom)) if value is None else value


@builtin
@inline
def constructor_name(world: World, describer: Describer, constructor: object) -> object:
    name = describer.of(constructor).name
    return _constructor(world, constructor).name if name is None else name


@builtin
@inline
def constructor_fields(world: World, describer: Describer, constructor: object) -> object:
    names = describer.of(constructor).field_names
    return vector_of(_constructor(world, constructor).field_names) if names is None else names


@builtin
def declaring_type(world: World, constructor: object) -> object:
    return _constructor(world, constructor).type


@builtin
def new_atom(world: World, constructor: object, fields: Vector) -> object:
    found = _constructor(world, constructor)
    if fields.length != (wanted := len(found.field_names)):
        raise world.panic("Errors.Common.Arity_Error.Error", wanted, wanted, fields.length)
    return world.call(_constructor_value(world, found), *fields.values())


@builtin
def constructors(world: World, typ: object) -> object:
    return vector_of([_constructor_value(world, item) for item in _type(world, typ).constructors.values()])


@builtin
def methods(world: World, typ: object) -> object:
    """The names that the type's own module gives it. Those of `T.type` include the static ones."""
    asked = _type(world, typ)
    owner = asked.instance if isinstance(asked, Eigentype) else asked
    defined = world.definitions(owner)
    if asked is owner:
        names = [method.name for method in defined if owner.is_singleton or not method.static]
        names += [name for constructor in owner.constructors.values() for name in constructor.field_names]
    else:
        names = [*owner.constructors, *[method.name for method in defined]]
    return vector_of(list(dict.fromkeys(names)))


@builtin
def find_type(world: World, qualified_name: str) -> object:
    module, _, name = qualified_name.rpartition(".")
    if _is_module(world, module) and name in world.modules.module(module).types:
        return world.type(qualified_name)
    return world.module(qualified_name) if _is_module(world, qualified_name) else None


def _is_module(world: World, module: str) -> bool:
    return all(part.isidentifier() for part in module.split(".")) and world.modules.exists(module)


@builtin
def symbol_name(symbol: Symbol) -> str:
    return symbol.name


@builtin
def rename_symbol(world: World, symbol: Symbol, new_name: str) -> object:
    return world.symbol(new_name, symbol.module)


@builtin
def annotation(world: World, target: object, method: Symbol | str, parameter_name: str) -> object:
    name, seen_from = (method, world.host.module) if isinstance(method, str) else (method.name, method.module)
    definition, home = None, seen_from
    if isinstance(target, Type) and name in target.constructors:
        definition, home = target.constructors[name].definition, target.module
    else:
        owners = [target] if isinstance(target, Type) else world.types_of(type(target))
        if code := next(filter(None, [world.find_method(owner, name, seen_from) for owner in owners]), None):
            definition, home = code.definition, code.module
    annotations = definition.metadata.load().annotations if definition else ()
    found = next((each for each in annotations if each.name == parameter_name), None)
    if found is None:
        return None
    code = world.shared((annotation_code, home, found.value.span), lambda: annotation_code(world, home, found))
    return world.call(code.functions().make(()), target)


def _hole_family(world: World, constructor: Constructor, index: int) -> Family:
    size = len(constructor.field_names)
    return world.shared(
        (Hole, constructor, index), lambda: Family(constructor.name, Atom, size, constructor=constructor, hole=index)
    )


_HOLE = Hole()


@builtin
def atom_with_hole(place: Place, factory: object) -> object:
    atom = place.world.call(factory, _HOLE)
    fields = list(atom.fields()) if isinstance(atom, Atom) else []
    holes = [index for index, field in enumerate(fields) if field is _HOLE]
    if len(holes) != 1:
        raise place.panic("Uninitialized_State", atom)
    fields[holes[0]] = LazyField(None, _HOLE)
    return _hole_family(place.world, atom.constructor, holes[0]).make(tuple(fields))


@builtin
def fill_hole(world: World, atom: Atom, value: object) -> object:
    """Passes the value through the constructor, which checks and converts it."""
    fields = list(atom.fields())
    cell = fields[atom.hole]
    if cell.value is _HOLE:
        if world.constructor_code(atom.constructor).parameters[atom.hole].check is not None:
            fields = [_HOLE if type(field) is LazyField else field for field in fields]
            fields[atom.hole] = value
            value = world.call(_constructor_value(world, atom.constructor), *fields).fields()[atom.hole]
        cell.value = value
    return atom


@builtin
def project_of(place: Place, module: object) -> object:
    """The name and root of a module's project or, given `Nothing`, that of the nearest caller outside the library."""
    world = place.world
    if module is None:
        module = next(map(module_of, program_frames(place)), None)
    elif not isinstance(module, Module):
        raise _mismatch(world, "a module", module)
    project = module and world.modules.project(module.qualified_name)
    if not project:
        return world.error("Errors.Common.Module_Not_In_Package_Error.Error")
    namespace, _, name = project[0].partition(".")
    return world.atom("Meta.Enso_Project.Project_Description.Value", namespace, name, project[1])
