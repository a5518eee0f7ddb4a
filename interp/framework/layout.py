"""Gives nodes a fixed layout, so that one piece of machine code can read the fields of every instance of a class."""

from __future__ import annotations

from interp.framework import memory
from interp.framework.annotations import class_annotations
from interp.framework.directives import Stable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, ClassVar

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


def assigned_by(function: Any) -> Iterator[str]:
    """The names of the attributes that a function assigns, on any object."""
    code = function.__code__
    instructions = code.co_code
    operations = instructions[::2]
    at = operations.find(_STORE_ATTR)
    while at >= 0:
        yield code.co_names[instructions[2 * at + 1]]
        at = operations.find(_STORE_ATTR, at + 1)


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

    def __new__(
        cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any], final: bool = False, mixin: bool = False
    ) -> Any:
        annotations = class_annotations(namespace)
        wanted = dict.fromkeys(annotations)
        for member in namespace.values():
            if type(member) is _Function:
                wanted.update(dict.fromkeys(assigned_by(member)))
        inherited: dict[str, type] = {}
        defaults: dict[str, Any] = {}
        for base in reversed(bases):
            if getattr(base, "is_final", False):
                raise TypeError(f"{base.__name__} is final")
            inherited |= getattr(base, "slot_kinds", {})
            defaults.update(getattr(base, "slot_defaults", ()))
            wanted |= getattr(base, "unplaced_slots", {})
        slots = []
        for key in () if mixin else {**inherited, **wanted}:
            holders = [namespace] if key in inherited else [namespace, *[vars(c) for b in bases for c in b.__mro__]]
            holder = next((holder for holder in holders if key in holder), None) if key in wanted else namespace
            if holder is not None and key in holder:
                if hasattr(holder[key], "__get__"):
                    continue  # a method, whose name the class assigns on some other object
                defaults[key] = namespace.pop(key, holder[key])
            if key not in inherited:
                slots.append(key)
        kinds = inherited | {key: _UNBOXED.get(annotations.get(key, ""), object) for key in slots}
        given = tuple([(key, value) for key, value in defaults.items() if value or kinds[key] is object])
        namespace |= {"__slots__": tuple(slots), "slot_kinds": kinds, "slot_defaults": given, "is_final": final}
        namespace["unplaced_slots"] = wanted if mixin else {}
        if given:
            namespace["__new__"] = _new_with_defaults
        made = super().__new__(cls, name, bases, namespace)
        for key in slots:
            if kinds[key] is not object:
                if memory.KNOWN_BUILD:
                    memory.move_slot(made, key, kinds[key], memory.slot_offset(made, key))
                elif key not in dict(made.slot_defaults):  # type: ignore[attr-defined]
                    made.slot_defaults += ((key, kinds[key]()),)  # type: ignore[attr-defined]
                    made.__new__ = _new_with_defaults  # type: ignore[assignment,method-assign]
        return made

    def __init__(cls, *arguments: Any, **_: bool) -> None:
        super().__init__(*arguments)


class Slotted(Stable, metaclass=Layout):
    """A stable object with a fixed layout. What replaces one of its nodes from outside must keep the old one alive."""

    slot_kinds: ClassVar[dict[str, type]]
    """Each slot's name, and whether it holds an `int`, a `bool` or an `object`."""
    slot_defaults: ClassVar[tuple[tuple[str, Any], ...]]
    is_final: ClassVar[bool]
