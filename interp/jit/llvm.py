"""A thin typed layer over LLVM's assembly language, and the way from that to machine code.

`llvmlite.ir` does the same job through an object for each instruction, which takes longer than LLVM then
needs to compile it.
"""

from __future__ import annotations

import struct
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any, NamedTuple

from llvmlite import binding

I1, I8, I32, I64, DOUBLE, POINTER, VOID = "i1", "i8", "i32", "i64", "double", "ptr", "void"
RESULT, CHECKED = "{ i64, i64 }", "{ i64, i1 }"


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


def pointer(address: int) -> Value:
    return Value(POINTER, f"inttoptr (i64 {address} to ptr)")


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

    def __init__(self, module: Module, name: str, result: str, parameters: list[str]) -> None:
        self.module = module
        self.value = Value(POINTER, f"@{name}")
        self.parameters = [Value(type, f"%a{index}") for index, type in enumerate(parameters)]
        self.head = f"define {result} @{name}({', '.join(map(str, self.parameters))}) nounwind {{"
        self.blocks: list[Block] = []
        self.block = self.new_block()
        self.count = 0

    def new_block(self) -> Block:
        self.blocks.append(Block(f"%b{len(self.blocks)}"))
        return self.blocks[-1]

    def _value(self, type: str, text: str) -> Value:
        self.count += 1
        self.block.lines.append(f"%v{self.count} = {text}")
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

    def part(self, pair: Value, index: int) -> Value:
        return self._value(I1 if index and pair.type == CHECKED else I64, f"extractvalue {pair}, {index}")

    def pair(self, type: str, first: Value, second: Value) -> Value:
        """`second` is a constant."""
        return self._value(type, f"insertvalue {type} {{ i64 0, {second} }}, {first}, 0")

    def offset(self, base: Value, amount: int | Value, unit: str = I8) -> Value:
        if amount == 0:
            return base
        return self._value(
            POINTER, f"getelementptr {unit}, {base}, {integer(amount) if type(amount) is int else amount}"
        )

    def load(self, type: str, base: Value, offset: int = 0, volatile: bool = False) -> Value:
        return self._value(type, f"load {'volatile ' * volatile}{type}, {self.offset(base, offset)}")

    def store(self, value: Value, base: Value, offset: int = 0) -> None:
        address = self.offset(base, offset)
        self.block.lines.append(f"store {value}, {address}")

    def call(self, callee: Callee, *arguments: Value) -> Any:
        self.module.declare(callee, arguments)
        return self.call_at(Value(POINTER, f"@{callee.name}"), callee.result, arguments, callee.convention)

    def call_at(self, address: Value, result: str, arguments: Any, convention: str = "") -> Any:
        text = f"call {convention} {result} {address.name}({', '.join(map(str, arguments))})"
        return self.block.lines.append(text) if result == VOID else self._value(result, text)

    def jump(self, target: Block) -> None:
        self.block.lines.append(f"br label {target.label}")

    def branch(self, condition: Value, yes: Block, no: Block, weights: tuple[int, int] | None = None) -> None:
        profile = f", !prof {self.module.weights(*weights)}" if weights else ""
        self.block.lines.append(f"br {condition}, label {yes.label}, label {no.label}{profile}")

    def trap(self) -> None:
        self.call(Callee("llvm.trap", VOID))
        self.block.lines.append("unreachable")

    def leave(self, value: Value) -> None:
        self.block.lines.append(f"ret {value}")

    def __str__(self) -> str:
        lines = [self.head]
        for block in self.blocks:
            lines.append(block.label[1:] + ":")
            for value, incoming in block.phis:
                ways = ", ".join([f"[{operand.name}, {way.label}]" for operand, way in incoming])
                lines.append(f"{value.name} = phi {value.type} {ways}")
            lines += block.lines
        return "\n".join(lines) + "\n}"


class Module:
    def __init__(self) -> None:
        self.functions: list[Function] = []
        self.declared: dict[str, str] = {}
        self._weights: dict[tuple[int, int], str] = {}

    def function(self, name: str, result: str, parameters: list[str]) -> Function:
        self.functions.append(Function(self, name, result, parameters))
        return self.functions[-1]

    def declare(self, callee: Callee, arguments: tuple[Value, ...]) -> None:
        if callee.name not in self.declared:
            types = ", ".join([argument.type for argument in arguments])
            head = f"declare {callee.convention} {callee.result} @{callee.name}({types})"
            self.declared[callee.name] = f"{head} nounwind {callee.attributes}"

    def weights(self, yes: int, no: int) -> str:
        scale = max(yes, no, 1000) / 1000
        return self._weights.setdefault((max(int(yes / scale), 1), max(int(no / scale), 1)), f"!{len(self._weights)}")

    def __str__(self) -> str:
        weights = [f'{name} = !{{!"branch_weights", i32 {yes}, i32 {no}}}' for (yes, no), name in self._weights.items()]
        return "\n".join([*self.declared.values(), *map(str, self.functions), *weights, ""])


def _new_machine(level: int) -> Any:
    target = binding.Target.from_triple(binding.get_process_triple())
    cpu, features = binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
    return target.create_target_machine(cpu, features, opt=level, jit=True)


@cache
def _machine(level: int) -> Any:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    return _new_machine(level)


@contextmanager
def _optimised(text: str, passes: tuple[str, ...], machine: Any, verify: bool) -> Iterator[Any]:
    with binding.create_context() as context, binding.parse_assembly(text, context) as module:
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        if verify:
            module.verify()
        with (
            binding.create_pipeline_tuning_options() as tuning,
            binding.create_pass_builder(machine, tuning) as builder,
            binding.create_new_module_pass_manager() as manager,
        ):
            for name in passes:
                getattr(manager, f"add_{name}_pass")()
            manager.run(module, builder)
        yield module


def assemble(
    text: str, passes: tuple[str, ...], level: int, verify: bool, listings: dict[str, str] | None = None
) -> bytes:
    """An object file. `listings` receives the optimised IR and the assembly."""
    machine = _machine(level)
    with _optimised(text, passes, machine, verify) as module:
        if listings is not None:
            listings["ll"] = str(module)
            with module.clone() as copy:
                listings["s"] = machine.emit_assembly(copy)
        return machine.emit_object(module)


def assemble_meanwhile(text: str, passes: tuple[str, ...], level: int) -> Callable[[], bytes]:
    """Gives a function that waits for the object file. The long step holds no GIL, and gets a thread of its own."""
    machine, cleanup, emitted = _machine(level), ExitStack(), []
    module = cleanup.enter_context(_optimised(text, passes, machine, False))
    thread = threading.Thread(target=lambda: emitted.append(machine.emit_object(module)))
    try:
        thread.start()
    except RuntimeError:  # the process may start no more threads
        thread.run()

    def wait() -> bytes:
        if not emitted:
            thread.join()
        cleanup.close()
        return emitted[0]

    return wait


class Code:
    """Machine code in memory of its own, which goes when this object does."""

    def __init__(self, object_file: bytes) -> None:
        machine = binding.Target.from_triple(binding.get_process_triple()).create_target_machine(opt=0, jit=True)
        self.engine = binding.create_mcjit_compiler(empty := binding.parse_assembly(""), machine)
        self.engine.remove_module(empty)
        empty.close()
        self.engine.add_object_file(binding.ObjectFileRef.from_data(object_file))
        self.engine.finalize_object()
        self.size = len(object_file)

    def address_of(self, name: str) -> int:
        return self.engine.get_function_address(name)


def define_symbol(name: str, address: int) -> None:
    binding.add_symbol(name, address)
