"""Gives nodes a fixed layout, so that one piece of machine code can read the fields of every instance of a class."""

from __future__ import annotations

from interp.framework import memory
from interp.framework.annotations import class_annotations
from interp.framework.directives import Stable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_UNBOXED = {"int": int, "bool": bool}


def _operations(function: Any) -> set[int]:
    return set(function.__code__.co_code[::2])


def _assigning(owner: Any) -> None:
    owner.name = owner


def _binding(owner: Any) -> None:
    owner[owner] = owner
    owner = owner


_Function = type(_assigning)
(_STORE_ATTR,) = _operations(_assigning) - _operations(_binding)
"""Its number depends on the version of Python, and the module that lists those would slow the start."""


def assigned_by(function: Any) -> list[str]:
    """The names of the attributes that a function assigns, on any object."""
    code, names = function.__code__, []
    instructions = code.co_code
    at = -1
    while (at := instructions.find(_STORE_ATTR, at + 1)) >= 0:
        if not at & 1:  # or it is an operand
            names.append(code.co_names[instructions[at + 1]])
    return names


def methods_of(cls: type) -> list[Any]:
    return [member for base in cls.__mro__ for member in vars(base).values() if type(member) is _Function]


def is_reassigned(cls: type, name: str) -> bool:
    return any([name in assigned_by(method) for method in methods_of(cls) if method.__name__ != "__init__"])


def _new_with_defaults(cls: Any, *_: object, **__: object) -> object:
    instance = object.__new__(cls)
    for name, value in cls.slot_defaults:
        setattr(instance, name, value)
    return instance


class Layout(type):
    """Makes a slot of each attribute that a class annotates, or that one of its methods assigns.

    A value that the class gives such an attribute is each instance's default. One annotated `int` or `bool` is held
    unboxed. The base tier trusts an annotation that names a class with a layout, and inlines the methods of a `final`
    one. A `mixin` leaves its slots to its subclasses, so that they may have another base.
    """

    slot_kinds: dict[str, type]
    """Each slot's name, and whether it holds an `int`, a `bool` or an `object`."""
    slot_defaults: tuple[tuple[str, Any], ...]
    unplaced_slots: list[str]
    class_members: dict[str, Any]
    """What the bodies of the class and its ancestors define, less the defaults of slots."""
    is_final: bool

    def __new__(
        cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any], final: bool = False, mixin: bool = False
    ) -> Any:
        annotations = class_annotations(namespace)
        wanted = [*annotations]
        for member in namespace.values():
            if type(member) is _Function:
                wanted += assigned_by(member)
        kinds: dict[str, type] = {}
        defaults: dict[str, Any] = {}
        given: dict[str, Any] = {}
        for base in reversed(bases):
            if isinstance(base, Layout):
                if base.is_final:
                    raise TypeError(f"{base.__name__} is final")
                kinds |= base.slot_kinds
                defaults.update(base.slot_defaults)
                wanted += base.unplaced_slots
                given |= base.class_members
            else:
                for ancestor in reversed(base.__mro__[:-1]):
                    given |= vars(ancestor)
        given |= namespace
        slots = []
        for key in () if mixin else dict.fromkeys([*filter(namespace.__contains__, kinds), *wanted]):
            if key in given:
                if hasattr(given[key], "__get__"):
                    continue  # a method, whose name the class assigns on some other object
                defaults[key] = given.pop(key)
                namespace.pop(key, None)
            if key not in kinds:
                slots.append(key)
                kinds[key] = _UNBOXED.get(annotations.get(key, ""), object)
        kept = tuple([(key, value) for key, value in defaults.items() if value or kinds[key] is object])
        namespace |= {"__slots__": tuple(slots), "slot_kinds": kinds, "slot_defaults": kept, "is_final": final}
        namespace["unplaced_slots"], namespace["class_members"] = wanted if mixin else [], given
        if kept:
            namespace["__new__"] = _new_with_defaults
        made = type.__new__(cls, name, bases, namespace)
        for key in slots:
            if kinds[key] is not object:
                if memory.KNOWN_BUILD:
                    memory.move_slot(made, key, kinds[key], memory.slot_offset(made, key))
                elif key not in dict(made.slot_defaults):
                    made.slot_defaults += ((key, kinds[key]()),)
                    made.__new__ = _new_with_defaults  # type: ignore[assignment,method-assign]
        return made


class Slotted(Stable, metaclass=Layout):
    """A stable object with a fixed layout. Code that replaces a child node must keep the old one alive."""
