"""What the source says of the classes of fields and parameters, which a stencil cannot learn from a constant."""

from __future__ import annotations

import ast
from functools import cache
from types import FunctionType, NoneType, UnionType
from typing import Any, NamedTuple, Union, get_args, get_origin

from interp.framework import memory
from interp.framework.annotations import class_annotations, function_annotations, scope_of
from interp.framework.layout import Slotted, is_reassigned, methods_of
from interp.framework.nodes import InlineCache
from interp.framework.records import Field, Record
from interp.jit.escape.heap import is_record
from interp.jit.frontend.source import definition_of


class Declared(NamedTuple):
    """`classes` are all that a value can be, or else `base` is a class with a layout that it is an instance of."""

    classes: frozenset[type] | None = None
    base: type | None = None
    entry: Declared | None = None
    """For an inline cache or a tuple, what it holds."""
    likely: type | None = None
    """A class that it is, or often is, an instance of."""


def _of_annotation(annotation: str, scope: dict[str, Any]) -> Declared:
    if annotation.endswith(" | Any"):
        return Declared(likely=scope.get(annotation.removesuffix(" | Any")))
    name, _, inner = annotation.removesuffix(" | None").partition("[")
    cls = {"tuple": tuple, "bool": bool}.get(name) or scope.get(name)
    absent = [NoneType] if annotation.endswith(" | None") else []
    if cls is InlineCache or (cls is tuple and inner.endswith(", ...]")):
        entry = _of_annotation(inner.removesuffix("]").removesuffix(", ..."), scope)
        return Declared(frozenset([cls, *absent]), entry=entry)
    if cls in (tuple, bool) or is_record(cls) or getattr(cls, "is_final", False):
        return Declared(frozenset([cls, *absent]))  # type: ignore[list-item]
    return Declared(base=cls, likely=cls) if isinstance(cls, type) and issubclass(cls, Slotted) else Declared()


def usual_classes(base: type, name: str) -> tuple[type, ...]:
    subclasses: list[type] = base.__subclasses__()
    return tuple([cls for cls in subclasses if hasattr(vars(cls).get(name), "is_usual")])


@cache
def _constructed(initialiser: FunctionType) -> dict[str, list[Any]]:
    """For each attribute, the class that each assignment to it calls, or None. An annotation leaves it open."""
    found: dict[str, list[Any]] = {}
    for statement in ast.walk(definition_of(initialiser.__code__)):
        value = statement.value if isinstance(statement, ast.Assign) else None
        called = getattr(value.func, "id", "") if isinstance(value, ast.Call) else ""
        for target in getattr(statement, "targets", None) or [getattr(statement, "target", None)]:
            for part in ast.walk(target) if target else ():
                if isinstance(part, ast.Attribute) and isinstance(part.ctx, ast.Store):
                    found.setdefault(part.attr, []).append(initialiser.__globals__.get(called))
    return found


@cache
def slot_of(cls: Any, name: str, is_exact: bool) -> tuple[Field, Declared] | None:
    """A subclass may fill a slot in its own way, so only annotations count unless the class `is_exact`."""
    if name not in cls.slot_kinds:
        return None
    methods = methods_of(cls)
    field = Field(name, cls.slot_kinds[name], is_reassigned(cls, name))
    field.offset = memory.slot_offset(next(base for base in cls.__mro__ if name in vars(base)), name)
    for base in cls.__mro__:
        if annotation := class_annotations(vars(base)).get(name):
            declared = _of_annotation(annotation, scope_of(base.__module__))
            if len(declared.classes or ()) == 1 and all([issubclass(one, Slotted) for one in declared.classes or ()]):
                field.mutable = False  # whoever replaces it keeps the old one alive, so it need not be counted
            return field, declared
    if is_exact and not field.mutable and name not in dict(cls.slot_defaults):
        made = {
            one for method in methods if method.__name__ == "__init__" for one in _constructed(method).get(name, ())
        }
        if len(made) == 1 and isinstance(only := made.pop(), type) and issubclass(only, (Slotted, InlineCache)):
            return field, Declared(frozenset((only,)))
    return field, Declared()


class Expected(NamedTuple):
    """The classes that a parameter is likely to be of. If it `is_open`, others are usual too."""

    classes: tuple[type, ...] = ()
    is_open: bool = False
    is_tuple: bool = False
    """It is sure to be one."""


def expected_of(function: FunctionType, index: int) -> Expected:
    annotation = function_annotations(function).get(function.__code__.co_varnames[index], "object")
    if annotation.startswith("tuple[") and annotation.endswith("]") and "] |" not in annotation:
        return Expected(is_tuple=True)
    try:
        wanted = eval(annotation, function.__globals__)
    except (NameError, AttributeError, SyntaxError, TypeError):  # it is for the type checker alone
        return Expected()
    if get_origin(wanted) is tuple:
        return Expected(is_tuple=True)
    classes: dict[type, None] = {}
    is_open = False
    options = get_args(wanted) if get_origin(wanted) in (UnionType, Union) else (wanted,)
    for option in (float, int) if wanted is float else options:
        if option in (int, float, bool, str, NoneType) or is_record(option):
            classes[option] = None
        elif isinstance(option, type) and issubclass(option, Slotted):
            classes[option] = None
        elif isinstance(option, type) and issubclass(option, Record) and option.is_flat:
            kin = [cls for cls in option.__subclasses__() if scope_of(option.__module__).get(cls.__name__) is cls]
            classes, is_open = classes | dict.fromkeys(kin), True
        else:
            return Expected()
    return Expected(tuple(classes), is_open)
