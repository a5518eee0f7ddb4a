"""Makes a stencil, in the form in which it is stored: its code, and a recipe for each of the code's constants."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import lru_cache
from types import SimpleNamespace
from typing import Any

from interp.framework.calls import DirectCall
from interp.jit.base.backend import StencilBackend
from interp.jit.base.evaluator import GenericEvaluator, residualize
from interp.jit.ir import cleanup
from interp.jit.ir.paths import Guard
from interp.jit.machine import codegen
from interp.jit.runtime.selectors import Selector
from interp.jit.runtime.shared import runtime
from interp.jit.storage.packing import Packer, globals_of


@lru_cache(maxsize=1)
def _all_globals(modules_loaded: int) -> dict[int, tuple[str, str]]:
    """Of the modules that have one value, the first to be loaded is the likeliest to be loaded already."""
    loaded = [(name, module) for name, module in sys.modules.items() if name.startswith("interp.")]
    return globals_of({name: vars(module) for name, module in reversed(loaded)})


def make_stencil(
    function: Any,
    cls: type | None,
    selector: Selector,
    verify: bool = False,
    assemble: Callable[[codegen.Job, bool], bytes] = codegen.assemble,
) -> tuple[bytes, GenericEvaluator]:
    residual, ev = residualize(function, cls, selector)
    if verify:
        cleanup.verify(residual)
    owner = SimpleNamespace(constants={})
    backend = StencilBackend(function is DirectCall.call, residual, owner, runtime())
    for guard in owner.constants.values():
        if type(guard) is Guard:
            guard.speculations = ()  # it will never be compiled again
    assembled = assemble(codegen.Job(str(backend.module), codegen.PASSES, 2, is_portable=True), verify)
    return Packer(_all_globals(len(sys.modules)) | globals_of(ev.scopes)).pack(backend, assembled), ev
