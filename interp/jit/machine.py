"""From LLVM's assembly language to machine code in memory."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any, NamedTuple, Protocol

from llvmlite import binding


class ObjectFiles(Protocol):
    """Keeps object files from run to run."""

    def get(self, recipe: str) -> bytes | None: ...
    def put(self, recipe: str, object_file: bytes) -> None: ...


class Job(NamedTuple):
    """A module, the passes to run on it, and the optimisation level of LLVM's back end."""

    text: str
    passes: tuple[str, ...]
    level: int

    def recipe(self) -> str:
        """All that the object file depends on."""
        return f"{binding.llvm_version_info} {_host()} {self.passes} {self.level}\n{self.text}"


@cache
def _host() -> tuple[str, str, str]:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    return binding.get_process_triple(), binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()


@cache
def _machine(level: int) -> Any:
    triple, cpu, features = _host()
    return binding.Target.from_triple(triple).create_target_machine(cpu, features, opt=level, jit=True)


@contextmanager
def _optimised(job: Job, verify: bool) -> Iterator[Any]:
    machine = _machine(job.level)
    with binding.create_context() as context, binding.parse_assembly(job.text, context) as module:
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        if verify:
            module.verify()
        with (
            binding.create_pipeline_tuning_options() as tuning,
            binding.create_pass_builder(machine, tuning) as builder,
            binding.create_new_module_pass_manager() as manager,
        ):
            for name in job.passes:
                getattr(manager, f"add_{name}_pass")()
            manager.run(module, builder)
        yield module


def assemble(job: Job, verify: bool, listings: dict[str, str] | None = None) -> bytes:
    """An object file. `listings` receives the optimised IR and the assembly."""
    machine = _machine(job.level)
    with _optimised(job, verify) as module:
        if listings is not None:
            listings["ll"] = str(module)
            with module.clone() as copy:
                listings["s"] = machine.emit_assembly(copy)
        return machine.emit_object(module)


def assemble_meanwhile(job: Job, kept: ObjectFiles | None) -> Callable[[], bytes]:
    """Gives a function that waits for the object file. The long step holds no GIL, and gets a thread of its own."""
    if kept is not None and (found := kept.get(job.recipe())) is not None:
        return lambda: found
    machine, cleanup, emitted = _machine(job.level), ExitStack(), []
    module = cleanup.enter_context(_optimised(job, False))
    thread = threading.Thread(target=lambda: emitted.append(machine.emit_object(module)))
    try:
        thread.start()
    except RuntimeError:  # the process may start no more threads
        thread.run()

    def wait() -> bytes:
        if not emitted:
            thread.join()
        cleanup.close()
        if kept is not None:
            kept.put(job.recipe(), emitted[0])
        return emitted[0]

    return wait


class Code:
    """Machine code in memory of its own, which goes when this object does.

    LLVM has one table of symbols for the process, so modules that use a name differently must not load at once.
    """

    def __init__(self, object_file: bytes, addresses: Mapping[str, int]) -> None:
        for name, address in addresses.items():
            binding.add_symbol(name, address)
        machine = binding.Target.from_triple(_host()[0]).create_target_machine(opt=0, jit=True)
        self.engine = binding.create_mcjit_compiler(empty := binding.parse_assembly(""), machine)
        self.engine.remove_module(empty)
        empty.close()
        self.engine.add_object_file(binding.ObjectFileRef.from_data(object_file))
        self.engine.finalize_object()
        self.size = len(object_file)

    def address_of(self, name: str) -> int:
        return self.engine.get_function_address(name)
