"""A thin typed layer over LLVM's assembly language.

`llvmlite.ir` does the same job through an object for each instruction, which takes longer than LLVM then
needs to compile it.
"""

from __future__ import annotations

import struct
from math import log2
from typing import Any, NamedTuple

I1, I8, I32, I64, DOUBLE, POINTER, VOID = "i1", "i8", "i32", "i64", "double", "ptr", "void"
RESULT, CHECKED = "{ i64, i64 }", "{ i64, i1 }"
_ODDS = (1, 3, 20, 1000)
_SCOPE, _UNIT = "!1000", "!1001"
_DEBUGGING = f"""
{_SCOPE} = distinct !DISubprogram(unit: {_UNIT}, type: !DISubroutineType(types: !{{}}), spFlags: DISPFlagDefinition)
{_UNIT} = distinct !DICompileUnit(language: DW_LANG_C, file: !1004, emissionKind: LineTablesOnly)
!1002 = !{{i32 2, !"Debug Info Version", i32 3}}
!1003 = !{{i32 2, !"Dwarf Version", i32 4}}
!1004 = !DIFile(filename: "-", directory: "")
!llvm.dbg.cu = !{{{_UNIT}}}
!llvm.module.flags = !{{!1002, !1003}}"""


class Value(NamedTuple):
    type: str
    name: str

    def __str__(self) -> str:
        return f"{self.type} {self.name}"


NULL = Value(POINTER, "null")


def integer(number: int, type: str = I64) -> Value:
    return Value(type, str(int(number)))


def double(number: float) -> Value:
    return Value(DOUBLE, "0x" + struct.pack(">d", number).hex())


def vector_type(lanes: int, type: str) -> str:
    return f"<{lanes} x {type}>"


def uniform(type: str, constant: Value) -> Value:
    """The constant itself, or a vector of it."""
    return constant if type == constant.type else Value(type, f"splat ({constant})")


def _aligned(type: str) -> str:
    """A vector may start at any element of an array."""
    return ", align 8" if type[0] == "<" else ""


def external(name: str) -> str:
    """Declares a symbol that is given its address when the code is loaded. No two may have the same one."""
    return f"@{name} = external dso_local global i8"


class Callee(NamedTuple):
    name: str
    result: str
    attributes: str = ""
    convention: str = ""


class Block:
    __slots__ = ("label", "lines", "phis")

    def __init__(self, label: str) -> None:
        self.label = label
        self.phis: list[tuple[Value, list[tuple[Value, Block]]]] = []
        self.lines: list[str] = []


class Function:
    """A function under construction. Instructions go at the end of `block`."""

    def __init__(self, module: Module, name: str, result: str, parameters: list[str], convention: str) -> None:
        self.module = module
        self.value = Value(POINTER, f"@{name}")
        self.parameters = [Value(type, f"%a{index}") for index, type in enumerate(parameters)]
        self.head = f"define {convention} {result} @{name}({', '.join(map(str, self.parameters))}) nounwind"
        self.blocks: list[Block] = []
        self.block = self.new_block()
        self.count = 0
        self.line = ""

    def start_line(self, number: int) -> None:
        """The instructions that follow get this line in a DWARF table. One function of a module may have lines."""
        self.line = f", !dbg !DILocation(line: {number}, scope: {_SCOPE})"

    def _add(self, text: str) -> None:
        self.block.lines.append(text + self.line)

    def new_block(self) -> Block:
        self.blocks.append(Block(f"%b{len(self.blocks)}"))
        return self.blocks[-1]

    def _value(self, type: str, text: str) -> Value:
        self.count += 1
        self._add(f"%v{self.count} = {text}")
        return Value(type, f"%v{self.count}")

    def phi(self, block: Block, type: str, incoming: list[tuple[Value, Block]]) -> Value:
        """`incoming` may still grow."""
        self.count += 1
        block.phis.append((Value(type, f"%v{self.count}"), incoming))
        return block.phis[-1][0]

    def stack_words(self, count: int) -> Value:
        self.count += 1
        self.blocks[0].lines.insert(0, f"%v{self.count} = alloca [{count} x i64]")
        return Value(POINTER, f"%v{self.count}")

    def binary(self, operation: str, a: Value, b: Value) -> Value:
        return self._value(a.type, f"{operation} {a.type} {a.name}, {b.name}")

    def negative(self, a: Value) -> Value:
        return self._value(a.type, f"fneg {a}")

    def compare(self, predicate: str, a: Value, b: Value) -> Value:
        return self._value(I1, f"{'fcmp' if a.type == DOUBLE else 'icmp'} {predicate} {a.type} {a.name}, {b.name}")

    def cast(self, operation: str, value: Value, type: str) -> Value:
        return self._value(type, f"{operation} {value} to {type}")

    def select(self, condition: Value, a: Value, b: Value) -> Value:
        return self._value(a.type, f"select {condition}, {a}, {b}")

    def splat(self, lanes: int, value: Value) -> Value:
        type = vector_type(lanes, value.type)
        first = self._value(type, f"insertelement {type} poison, {value}, i64 0")
        return self._value(type, f"shufflevector {first}, {type} poison, {vector_type(lanes, I32)} zeroinitializer")

    def part(self, pair: Value, index: int) -> Value:
        return self._value(I1 if index and pair.type == CHECKED else I64, f"extractvalue {pair}, {index}")

    def pair(self, type: str, first: Value, second: Value) -> Value:
        half = Value(type, f"{{ i64 0, {second} }}")
        if second.name.startswith("%"):
            half = self._value(type, f"insertvalue {type} undef, {second}, 1")
        return self._value(type, f"insertvalue {half}, {first}, 0")

    def offset(self, base: Value, amount: int | Value, unit: str = I8) -> Value:
        if amount == 0:
            return base
        return self._value(
            POINTER, f"getelementptr {unit}, {base}, {integer(amount) if type(amount) is int else amount}"
        )

    def load(self, type: str, base: Value, offset: int = 0, volatile: bool = False) -> Value:
        return self._value(type, f"load {'volatile ' * volatile}{type}, {self.offset(base, offset)}{_aligned(type)}")

    def load_reference(self, base: Value, offset: int) -> Value:
        """Promises that it is not null, if it is used."""
        return self._value(POINTER, f"load {POINTER}, {self.offset(base, offset)}, !nonnull !{{}}")

    def store(self, value: Value, base: Value, offset: int = 0, volatile: bool = False) -> None:
        address = self.offset(base, offset)
        self._add(f"store {'volatile ' * volatile}{value}, {address}{_aligned(value.type)}")

    def call(self, callee: Callee, *arguments: Value) -> Any:
        self.module.declare(callee, arguments)
        return self.call_at(Value(POINTER, f"@{callee.name}"), callee.result, arguments, callee.convention)

    def call_at(self, address: Value, result: str, arguments: Any, convention: str = "", marker: str = "") -> Any:
        text = f"{marker} call {convention} {result} {address.name}({', '.join(map(str, arguments))})"
        return self._add(text) if result == VOID else self._value(result, text)

    def jump(self, target: Block) -> None:
        self._add(f"br label {target.label}")

    def branch(self, condition: Value, yes: Block, no: Block, weights: tuple[int, int] | None = None) -> None:
        profile = f", !prof {self.module.weights(*weights)}" if weights else ""
        self._add(f"br {condition}, label {yes.label}, label {no.label}{profile}")

    def trap(self) -> None:
        self.call(Callee("llvm.trap", VOID))
        self._add("unreachable")

    def leave(self, value: Value) -> None:
        self._add(f"ret {value}")

    def __str__(self) -> str:
        lines = [f"{self.head} !dbg {_SCOPE} {{" if self.line else self.head + " {"]
        for block in self.blocks:
            lines.append(block.label[1:] + ":")
            for value, incoming in block.phis:
                ways = ", ".join([f"[{operand.name}, {way.label}]" for operand, way in incoming])
                lines.append(f"{value.name} = phi {value.type} {ways}")
            lines += block.lines
        return "\n".join(lines) + "\n}" + _DEBUGGING * bool(self.line)


class Module:
    """Its text holds no address and no exact count, so that another run is likely to write the same."""

    def __init__(self) -> None:
        self.symbols: dict[int, str] = {}
        self.functions: list[Function] = []
        self.declared: dict[str, str] = {}
        self._weights: dict[tuple[int, int], str] = {}

    def function(self, name: str, result: str, parameters: list[str], convention: str = "") -> Function:
        self.functions.append(Function(self, name, result, parameters, convention))
        return self.functions[-1]

    def pointer(self, address: int) -> Value:
        return Value(POINTER, "@" + self.symbols.setdefault(address, f"interp.{len(self.symbols)}"))

    def declare(self, callee: Callee, arguments: tuple[Value, ...]) -> None:
        if callee.name not in self.declared:
            types = ", ".join([argument.type for argument in arguments])
            head = f"declare {callee.convention} {callee.result} @{callee.name}({types})"
            self.declared[callee.name] = f"{head} nounwind {callee.attributes}"

    def weights(self, yes: int, no: int) -> str:
        odds = min(_ODDS, key=lambda odds: abs(log2(odds * max(min(yes, no), 1) / max(yes, no, 1))))
        return self._weights.setdefault((odds, 1) if yes > no else (1, odds), f"!{len(self._weights)}")

    def __str__(self) -> str:
        externals = map(external, self.symbols.values())
        weights = [f'{name} = !{{!"branch_weights", i32 {yes}, i32 {no}}}' for (yes, no), name in self._weights.items()]
        return "\n".join([*externals, *self.declared.values(), *map(str, self.functions), *weights, ""])
