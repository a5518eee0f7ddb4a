"""Syntax tree to IR."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from interp.ir import tree
    from interp.ir.diagnostics import Diagnostic
    from interp.ir.scope import Scope
    from interp.syntax import tree as syntax


def lower(syntax_tree: syntax.Module, module_name: str, scope: Scope) -> tuple[tree.Module, tuple[Diagnostic, ...]]:
    """The module's IR and its diagnostics in source order, syntax errors included.

    Import and export lines are the scope's to check. If there is an error, the IR must not be run.
    """
    raise NotImplementedError
