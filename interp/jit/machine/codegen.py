"""From LLVM's assembly language to machine code."""

from __future__ import annotations

import marshal
import re
from _blake2 import blake2b
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

from llvmlite import binding

from interp.jit.machine.elf import FORMAT, prelink
from interp.jit.machine.shield import shielded

if TYPE_CHECKING:
    from interp.jit.machine.jobs import Job
    from interp.jit.runtime.caches import Archive


def digest(job: Job) -> bytes:
    """Of all that the object file depends on."""
    recipe = f"{FORMAT} {binding.llvm_version_info} {_host()} {job.passes} {job.level}\n{job.text}"
    return blake2b(recipe.encode(), digest_size=16).digest()


@cache
def _host() -> tuple[str, str, str]:
    for function in getattr(binding.ffi.lib, "_fntab", {}).values():
        # llvmlite takes its lock in Python, where an interrupt in a destructor could leave it held. This one is C.
        function._lock = getattr(function._lock, "_lock", function._lock)
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    return binding.get_process_triple(), binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()


@cache
def _machine(level: int, is_portable: bool) -> Any:
    triple, *processor = _host()
    model = {"reloc": "pic", "codemodel": "small"} if _is_relative(level, is_portable) else {}
    return binding.Target.from_triple(triple).create_target_machine(
        *(() if is_portable else processor), opt=level, jit=True, **model
    )


def _is_relative(level: int, is_portable: bool) -> bool:
    """Whether the code reads each address from a table, in place of a 64-bit operand.

    LLVM's quick instruction selector gives up on such an operand. In a stencil, which has no loop to hoist it out of,
    it takes an instruction more.
    """
    return (level == 0 or is_portable) and _host()[0].startswith("x86_64") and "linux" in _host()[0]


def _with_table(text: str) -> str:
    text = re.sub(r"\ndefine (?!internal)", "\ndefine dso_local ", text.replace(" dso_local ", " "))
    return re.sub(r"\ndeclare (?!.*@llvm\.).*", r"\g<0> nonlazybind", text)


@contextmanager
def _optimised(job: Job, verify: bool) -> Iterator[Any]:
    machine = _machine(job.level, job.is_portable)
    text = _with_table(job.text) if _is_relative(job.level, job.is_portable) else job.text
    with binding.create_context() as context, binding.parse_assembly(text, context) as module:
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        if verify:
            module.verify()
        if job.passes:
            _run_passes(module, machine, job.passes)
        yield module


def _run_passes(module: Any, machine: Any, passes: tuple[str, ...]) -> None:
    with (
        binding.create_pipeline_tuning_options() as tuning,
        binding.create_pass_builder(machine, tuning) as builder,
        binding.create_new_module_pass_manager() as manager,
    ):
        for name in passes:
            getattr(manager, f"add_{name}_pass")()
        manager.run(module, builder)


def assemble_unless_cached(
    job: Job, object_files: Archive | None, verify: bool = False, listings: dict[str, str] | None = None
) -> tuple[bytes, str | None]:
    """The code, and the key under which to cache it unless it came from there."""
    key = digest(job).hex()
    cached = object_files.get(key) if object_files else None
    return (cached, None) if cached else (assemble(job, verify, listings), key)


@shielded
def assemble(job: Job, verify: bool, listings: dict[str, str] | None = None) -> bytes:
    """Code for `loader`. `listings` receives the optimised IR and the assembly."""
    machine = _machine(job.level, job.is_portable)
    with _optimised(job, verify) as module:
        if listings is not None:
            listings["ll"] = str(module)
            with module.clone() as copy:
                listings["s"] = machine.emit_assembly(copy)
        object_file = machine.emit_object(module)
        if (prelinked := prelink(object_file)) is not None:
            return marshal.dumps(prelinked)
        symbols = [one for one in (*module.functions, *module.global_variables) if not one.name.startswith("llvm.")]
        exports = [one.name for one in symbols if not one.is_declaration and one.linkage is binding.Linkage.external]
        return marshal.dumps((exports, [one.name for one in symbols if one.is_declaration], None, object_file))


@shielded
def load_object(object_file: bytes, addresses: Mapping[str, int]) -> Any:
    """LLVM has one table of symbols for the process, so modules that use a name differently must not load at once."""
    for name, address in addresses.items():
        binding.add_symbol(name, address)
    machine = binding.Target.from_triple(_host()[0]).create_target_machine(opt=0, jit=True)
    engine = binding.create_mcjit_compiler(empty := binding.parse_assembly(""), machine)
    engine.remove_module(empty)
    empty.close()
    engine.add_object_file(binding.ObjectFileRef.from_data(object_file))
    engine.finalize_object()
    return engine
