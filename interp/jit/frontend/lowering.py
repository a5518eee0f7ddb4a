"""From the syntax tree of a function of the compiled subset to instructions.

The result names functions and globals rather than hold them, so that it can be stored. `flow` looks them up.
"""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any

from interp.framework.annotations import function_annotations
from interp.framework.arrays import peek
from interp.jit.frontend.instructions import (
    APPLY,
    BACK,
    BRANCH,
    CALL,
    CALL_SPREAD,
    JUMP,
    LOOP,
    MOVE,
    NEXT,
    NOWHERE,
    RAISE,
    RETURN,
    Lowered,
    SubsetError,
    expected,
    interpreting,
    look_up,
    make_tuple,
    method_of,
    opaque,
    profiling,
    unrolls,
)
from interp.jit.frontend.source import definition_of

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.USub: operator.neg,
    ast.Invert: operator.invert,
    ast.Not: operator.not_,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Is: operator.is_,
}
_NEGATIONS: dict[type, type] = {ast.IsNot: ast.Is, ast.NotIn: ast.In}


def result_class(function: FunctionType) -> type | None:
    annotation = function_annotations(function).get("return", "")
    is_tuple = annotation.startswith("tuple[") and annotation.endswith("]")
    return tuple if is_tuple else {"int": int, "bool": bool}.get(annotation)


class Lowering:
    def __init__(self, function: FunctionType, is_profiling: bool) -> None:
        self.function = function
        self.is_profiling = is_profiling
        self.bounded: set[int] = set()
        code = function.__code__
        self.names = {name: index for index, name in enumerate(code.co_varnames)}
        self.registers: list[Any] = [None] * len(self.names)
        self.constants: set[int] = set()
        self.paths: dict[int, tuple[str, ...]] = {}
        """For the constants that have names: a variable, and the attributes that are read of a module."""
        self.code: list[list[Any]] = []
        self.handlers: list[Any] = []
        self.handler: list[int] | None = None
        self.targets: set[int] = set()
        self.loops: list[tuple[list[Any], list[Any]]] = []
        definition = definition_of(code)
        if definition.args.vararg or definition.args.kwarg or definition.args.kwonlyargs:
            raise self.refuse(definition, "only plain parameters are allowed")
        self.block(definition.body)
        self.emit(RETURN, NOWHERE, self.constant(None))

    def result(self) -> Lowered:
        code = [tuple(instruction) for instruction in self.code]
        handlers = [handler and (handler[0], handler[1]) for handler in self.handlers]
        return code, handlers, self.registers, self.constants, self.paths, self.targets, self.bounded

    def refuse(self, node: Any, message: str = "") -> SubsetError:
        code = self.function.__code__
        return SubsetError(
            code, code.co_firstlineno + node.lineno - 2, message or f"{type(node).__name__} is not allowed"
        )

    def emit(self, kind: int, destination: int = NOWHERE, a: Any = None, b: Any = None) -> list[Any]:
        self.code.append([kind, destination, a, b])
        self.handlers.append(self.handler)
        return self.code[-1]

    def land(self, jumps: list[list[Any]]) -> None:
        """Points jumps here. Only a place with several ways in is a join."""
        if len(jumps) + (self.code[-1][0] not in (JUMP, RETURN, RAISE, BACK)) > 1:
            self.targets.add(len(self.code))
        for jump in jumps:
            jump[3] = len(self.code)

    def temporary(self) -> int:
        self.registers.append(None)
        return len(self.registers) - 1

    def constant(self, value: object) -> int:
        self.registers.append(value)
        self.constants.add(len(self.registers) - 1)
        return len(self.registers) - 1

    def named(self, *path: str) -> int:
        self.paths[register := self.constant(None)] = path
        return register

    def apply(self, function: Callable[..., Any], *arguments: int) -> int:
        return self.emit(APPLY, self.temporary(), function.__name__, arguments)[1]

    def block(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            lower = getattr(self, "do_" + type(statement).__name__, None)
            if lower is None:
                raise self.refuse(statement)
            lower(statement)

    def do_Pass(self, node: ast.Pass) -> None:
        pass

    def do_Expr(self, node: ast.Expr) -> None:
        self.value(node.value)

    def do_Return(self, node: ast.Return) -> None:
        if isinstance(choice := node.value, ast.IfExp):
            otherwise = self.test(choice.test)
            self.emit(RETURN, NOWHERE, self.value(choice.body))
            self.land(otherwise)
            self.do_Return(ast.Return(choice.orelse))
        elif self.is_profiling and isinstance(node.value, ast.Call) and (cls := result_class(self.function)):
            self.emit(RETURN, NOWHERE, self.apply(expected, self.value(node.value), self.named(cls.__name__)))
        else:
            self.emit(RETURN, NOWHERE, self.constant(None) if node.value is None else self.value(node.value))

    def do_Raise(self, node: ast.Raise) -> None:
        if node.exc is None:
            raise self.refuse(node, "`raise` needs an exception")
        self.emit(RAISE, NOWHERE, self.value(node.exc))

    def do_Assign(self, node: ast.Assign) -> None:
        value = self.value(node.value)
        for target in node.targets:
            self.assign(target, value)

    def do_AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value is not None:
            self.assign(node.target, self.value(node.value))

    def do_AugAssign(self, node: ast.AugAssign) -> None:
        target, combine = node.target, _OPERATORS[type(node.op)]
        if isinstance(target, ast.Name):
            self.assign(target, self.apply(combine, self.value(target), self.value(node.value)))
        else:
            read, write, owner, key = self.place(target)
            self.apply(write, owner, key, self.apply(combine, self.apply(read, owner, key), self.value(node.value)))

    def place(self, node: ast.expr) -> tuple[Any, Any, int, int]:
        if isinstance(node, ast.Attribute):
            return getattr, setattr, self.value(node.value), self.constant(node.attr)
        if isinstance(node, ast.Subscript):
            return operator.getitem, operator.setitem, self.value(node.value), self.value(node.slice)
        raise self.refuse(node)

    def assign(self, target: ast.expr, value: int) -> None:
        if isinstance(target, ast.Name):
            self.emit(MOVE, self.names[target.id], value)
        elif isinstance(target, ast.Tuple):
            value = self.apply(expected, value, self.named("tuple")) if self.is_profiling else value
            items = [self.apply(operator.getitem, value, self.constant(at)) for at in range(len(target.elts))]
            for part, item in zip(target.elts, items, strict=True):
                self.assign(part, item)
        else:
            _, write, owner, key = self.place(target)
            self.apply(write, owner, key, value)

    def do_If(self, node: ast.If) -> None:
        dropped = ("INTERPRETING",) if self.is_profiling else ("INTERPRETING", "PROFILING")
        if isinstance(node.test, ast.Name) and node.test.id in dropped and not node.orelse:
            return
        otherwise = self.test(node.test)
        self.block(node.body)
        if node.orelse:
            done = [self.emit(JUMP)]
            self.land(otherwise)
            self.block(node.orelse)
            otherwise = done
        self.land(otherwise)

    def do_While(self, node: ast.While) -> None:
        start, header = len(self.code), self.emit(LOOP)
        self.close_loop(start, header, *self.loop_body(node, self.test(node.test)))

    def close_loop(self, start: int, header: list[Any], continues: list[Any], breaks: list[Any]) -> None:
        for jump in continues:
            jump[0], jump[3] = BACK, start
        self.emit(BACK, NOWHERE, None, start)
        header[3] = len(self.code)
        self.land(breaks)
        self.targets.add(len(self.code))

    def do_For(self, node: ast.For) -> None:
        if not self.is_profiling:
            return self.unrolled(node, self.value(node.iter))
        given = node.iter
        counts = isinstance(given, ast.Call) and getattr(given.func, "id", "") == "range" and len(given.args) == 1
        subject = self.emit(MOVE, self.temporary(), self.value(given.args[0] if counts else given))[1]  # type: ignore[attr-defined]
        otherwise = self.emit(BRANCH, NOWHERE, self.apply(unrolls, subject))
        self.unrolled(node, self.apply(range, subject) if counts else subject)
        done = self.emit(JUMP)
        self.land([otherwise])
        self.counted(node, subject if counts else self.apply(len, subject), None if counts else subject)
        self.land([done])
        return None

    def counted(self, node: ast.For, end: int, items: int | None) -> None:
        parts = [part for statement in node.body for part in ast.walk(statement)]
        for name in {part.id: None for part in parts if isinstance(part, ast.Name) and type(part.ctx) is ast.Store}:
            self.emit(MOVE, self.names[name], self.apply(opaque, self.names[name]))
        counter = self.emit(MOVE, self.temporary(), self.constant(0))[1]
        start, header = len(self.code), self.emit(LOOP)
        self.bounded.add(start)
        finished = self.emit(BRANCH, NOWHERE, self.apply(operator.lt, counter, end))
        self.assign(node.target, counter if items is None else self.apply(peek, items, counter))
        self.emit(MOVE, counter, self.apply(operator.add, counter, self.constant(1)))
        self.close_loop(start, header, *self.loop_body(node, [finished]))

    def unrolled(self, node: ast.For, given: int) -> None:
        items = self.emit(MOVE, self.temporary(), given)[1]
        counter = self.emit(MOVE, self.temporary(), self.constant(0))[1]
        start, advance = len(self.code), self.emit(NEXT, self.temporary(), (items, counter))
        self.assign(node.target, advance[1])
        continues, breaks = self.loop_body(node, [advance])
        self.land(continues)
        self.targets.add(len(self.code))
        self.emit(JUMP, NOWHERE, None, start)
        self.land(breaks)
        self.targets.add(len(self.code))

    def loop_body(self, node: ast.While | ast.For, exits: list[list[Any]]) -> tuple[list[Any], list[Any]]:
        if node.orelse:
            raise self.refuse(node, "a loop cannot have `else`")
        self.loops.append(([], exits))
        self.block(node.body)
        return self.loops.pop()

    def do_Continue(self, node: ast.Continue) -> None:
        self.loops[-1][0].append(self.emit(JUMP))

    def do_Break(self, node: ast.Break) -> None:
        self.loops[-1][1].append(self.emit(JUMP))

    def do_Try(self, node: ast.Try) -> None:
        if node.orelse or node.finalbody:
            raise self.refuse(node, "`try` cannot have `else` or `finally`")
        outer, error = self.handler, self.temporary()
        self.handler = handler = [0, error]
        self.block(node.body)
        self.handler = outer
        done = [self.emit(JUMP)]
        handler[0] = len(self.code)
        for clause in node.handlers:
            classes = self.named("BaseException") if clause.type is None else self.value(clause.type)
            other = self.emit(BRANCH, NOWHERE, self.apply(isinstance, error, classes))
            if clause.name:
                self.emit(MOVE, self.names[clause.name], error)
            self.block(clause.body)
            done.append(self.emit(JUMP))
            self.land([other])
        self.emit(RAISE, NOWHERE, error)
        self.land(done)

    def test(self, node: ast.expr, wanted: bool = True) -> list[list[Any]]:
        """Falls through if the node's truth is `wanted`, and gives the jumps taken otherwise."""
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            return self.test(node.operand, not wanted)
        if isinstance(node, ast.BoolOp):
            if isinstance(node.op, ast.And) == wanted:
                return [jump for part in node.values for jump in self.test(part, wanted)]
            settled = [jump for part in node.values[:-1] for jump in self.test(part, not wanted)]
            failed = self.test(node.values[-1], wanted)
            self.land(settled)
            return failed
        if isinstance(node, ast.Compare) and len(node.ops) > 1 and wanted:
            return [self.emit(BRANCH, NOWHERE, result) for result in self.comparisons(node)]
        value = self.value(node)
        return [self.emit(BRANCH, NOWHERE, value if wanted else self.apply(operator.not_, value))]

    def value(self, node: ast.expr) -> int:
        lower = getattr(self, "of_" + type(node).__name__, None)
        if lower is None:
            raise self.refuse(node)
        return lower(node)

    def of_Constant(self, node: ast.Constant) -> int:
        return self.constant(node.value)

    def of_Name(self, node: ast.Name) -> int:
        name = node.id
        if name in self.names:
            return self.names[name]
        if name in ("INTERPRETING", "PROFILING"):
            return self.apply(interpreting if name == "INTERPRETING" else profiling)
        try:
            look_up(self.function, (name,))
        except KeyError:
            raise self.refuse(node, f"`{name}` is not defined") from None
        return self.named(name)

    def of_Attribute(self, node: ast.expr) -> int:
        read, _, owner, key = self.place(node)
        path = self.paths.get(owner)
        if read is getattr and path and isinstance(look_up(self.function, path), ModuleType):
            return self.named(*path, self.registers[key])
        return self.apply(read, owner, key)

    of_Subscript = of_Attribute

    def of_Slice(self, node: ast.Slice) -> int:
        parts = (node.lower, node.upper, node.step)
        return self.apply(slice, *[self.constant(None) if part is None else self.value(part) for part in parts])

    def of_Tuple(self, node: ast.Tuple) -> int:
        return self.apply(make_tuple, *map(self.value, node.elts))

    def of_BinOp(self, node: ast.BinOp) -> int:
        return self.apply(_OPERATORS[type(node.op)], self.value(node.left), self.value(node.right))

    def of_UnaryOp(self, node: ast.UnaryOp) -> int:
        return self.apply(_OPERATORS[type(node.op)], self.value(node.operand))

    def comparisons(self, node: ast.Compare) -> Any:
        left = self.value(node.left)
        for sign, operand in zip(node.ops, node.comparators, strict=True):
            right, kind = self.value(operand), _NEGATIONS.get(type(sign), type(sign))
            if kind is ast.In:
                result = self.apply(operator.contains, right, left)
            else:
                result = self.apply(_OPERATORS[kind], left, right)
            yield self.apply(operator.not_, result) if type(sign) in _NEGATIONS else result
            left = right

    def of_Compare(self, node: ast.Compare) -> int:
        if len(node.ops) == 1:
            return next(self.comparisons(node))
        return self.of_IfExp(ast.IfExp(node, ast.Constant(True), ast.Constant(False)))

    def of_BoolOp(self, node: ast.BoolOp) -> int:
        result, done = self.temporary(), []
        for part in node.values[:-1]:
            self.emit(MOVE, result, self.value(part))
            goes_on = result if isinstance(node.op, ast.And) else self.apply(operator.not_, result)
            done.append(self.emit(BRANCH, NOWHERE, goes_on))
        self.emit(MOVE, result, self.value(node.values[-1]))
        self.land(done)
        return result

    def of_IfExp(self, node: ast.IfExp) -> int:
        result, otherwise = self.temporary(), self.test(node.test)
        self.emit(MOVE, result, self.value(node.body))
        done = self.emit(JUMP)
        self.land(otherwise)
        self.emit(MOVE, result, self.value(node.orelse))
        self.land([done])
        return result

    def of_Call(self, node: ast.Call) -> int:
        if node.keywords:
            raise self.refuse(node, "keyword arguments are not allowed")
        function = self.value(node.func)
        if self.is_profiling and isinstance(node.func, ast.Attribute) and function not in self.constants:
            self.code[-1][2] = method_of.__name__
        if len(node.args) == 1 and isinstance(spread := node.args[0], ast.Starred):
            return self.emit(CALL_SPREAD, self.temporary(), function, self.value(spread.value))[1]
        arguments = tuple(map(self.value, node.args))
        return self.emit(CALL, self.temporary(), function, arguments)[1]
