"""Makes a stencil, in the form in which it is stored: its code, and a recipe for each of the code's constants."""

from __future__ import annotations

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from interp.framework.calls import DirectCall
from interp.jit.base.backend import StencilBackend
from interp.jit.base.evaluator import GenericEvaluator, residualize
from interp.jit.ir import cleanup
from interp.jit.ir.paths import Guard
from interp.jit.machine import codegen
from interp.jit.machine.jobs import PASSES, Job
from interp.jit.runtime.selectors import Selector
from interp.jit.runtime.shared import runtime
from interp.jit.storage.packing import Packer, globals_of, loaded_globals


def make_stencil(
    function: Any,
    cls: type | None,
    selector: Selector,
    verify: bool = False,
    assemble: Callable[[Job, bool], bytes] = codegen.assemble,
) -> tuple[bytes, GenericEvaluator]:
    residual, ev = residualize(function, cls, selector)
    if verify:
        cleanup.verify(residual)
    owner = SimpleNamespace(constants={})
    backend = StencilBackend(function is DirectCall.call, residual, owner, runtime())
    for guard in owner.constants.values():
        if type(guard) is Guard:
            guard.speculations = ()  # it will never be compiled again
    assembled = assemble(Job(str(backend.module), PASSES, 2, is_portable=True), verify)
    return Packer(loaded_globals() | globals_of(ev.scopes)).pack(backend, assembled), ev
