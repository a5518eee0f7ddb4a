"""The compiler: a partial evaluator over the Python source of a language's nodes, with an LLVM back end."""

from __future__ import annotations

from interp.framework.engine import Engine


def load_compiler(engine: Engine) -> None:
    return None
