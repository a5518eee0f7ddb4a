"""Calls of the runtime's routines, in place of the functions that they stand for."""

from __future__ import annotations

import operator
from functools import partial

from interp.jit.escape.heap import LONGEST, scalar_kind
from interp.jit.evaluator.operations import CFunction, Operations, intrinsic
from interp.jit.ir.emitter import Fork
from interp.jit.ir.ssa import Condition
from interp.jit.ir.values import Choice, Value
from interp.jit.runtime.routines.raw import ROUTINES, Routine

_TEXTS = ("Text", "Ascii")
_SCALARS = {"int": int, "float": float, "bool": bool}
_RESULT_CLASSES: dict[str, set[type]] = {
    "Text": {str},
    "TextOrNone": {str, type(None)},
    "List": {list},
    "Integer": {int},
}


def call_routine(ops: Operations, function: object, *arguments: Value, is_total: bool = False) -> Value:
    """For arguments that are of the classes that the routine takes, with any numbers unboxed."""
    _, parameters, result, _ = ROUTINES[function]
    kinds = [_SCALARS.get(name, object) for name in (result, *parameters)]
    stamp = ops.ir.lattice.make(frozenset(_RESULT_CLASSES[result])) if result in _RESULT_CLASSES else None
    if result == "Index":
        kinds[0], stamp = int, ops.ir.lattice.integer(-1, LONGEST)
    name = ROUTINES[function].function.__name__
    return ops.call_c(CFunction(name, kinds[0], tuple(kinds[1:]), is_total), arguments, stamp)


def in_place_of(routine: Routine, ops: Operations, function: Value, *given: Value) -> Value:
    """The intrinsic of every function that a routine stands for."""
    defaults, missing = routine.function.__defaults__ or (), len(routine.parameters) - len(given)
    if not 0 <= missing <= len(defaults):
        return NotImplemented
    arguments = [*given, *defaults[len(defaults) - missing :]]
    for index, (name, value) in enumerate(zip(routine.parameters, arguments, strict=True)):
        if type(value) is Choice and name in _TEXTS and ops.ir.class_of(value) is not str:
            return ops.fork_on(function, given, index)
        if name in _TEXTS and ops.ir.class_of(value) is not str:
            return NotImplemented
        if name == "int" and (ops.ir.class_of(value) if ops.speculations.on_words() else scalar_kind(value)) is not int:
            return NotImplemented
    if all([type(value) in (str, int, bytes) for value in given]) and routine.result != "List":
        return ops.fold(function, list(given))
    arguments = [
        ops.word(value) if name == "int" else ops.heap.reference(value)
        for name, value in zip(routine.parameters, arguments, strict=True)
    ]
    are_ascii: Condition = True
    for name, value in zip(routine.parameters, arguments, strict=True):
        if name == "Ascii" and (test := ops.holds(str.isascii, value)) is not True:
            are_ascii = test if are_ascii is True or test is False else ops.holds(operator.and_, are_ascii, test)
    natively = partial(call_routine, ops, routine.function, *arguments)
    if are_ascii is True:
        return natively()
    return Fork(ops.ir.either(are_ascii, natively, lambda: ops.call_pure(function, given, str)))


for _routine in ROUTINES.values():
    intrinsic(*_routine.stands_for)(partial(in_place_of, _routine))
