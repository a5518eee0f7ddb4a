"""Compiling one module, and finding out whether an earlier compilation still stands.

Lowering is a function of the module's text and of what its scope answers. So the questions are kept, and a
fingerprint of the text and the answers stands for the code.
"""

from __future__ import annotations

from interp.ir import tree
from interp.ir.record import Lazy, LazyMap
from interp.modules.cache.entries import Code, Question, Receipt
from interp.modules.files import digest
from interp.modules.resolution import Resolver
from interp.modules.scopes import ModuleScope

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from interp.ir.diagnostics import Diagnostic
    from interp.modules.projects import Source
    from interp.modules.workspace import Workspace


class _Transcript:
    """Stands in for a scope, and keeps each distinct call with its result."""

    def __init__(self, workspace: Workspace, source: Source) -> None:
        self._resolver = Resolver(workspace, source)
        self._scope = ModuleScope(self._resolver, source)
        self._digest = workspace.interface(source).digest
        self._answers: dict[tuple[str, tuple[Any, ...]], Any] = {}

    def __getattr__(self, method: str) -> Callable[..., Any]:
        def ask(*arguments: Any) -> Any:
            key = method, tuple([argument if isinstance(argument, str) else tuple(argument) for argument in arguments])
            if key not in self._answers:
                self._answers[key] = getattr(self._scope, method)(*key[1])
            return self._answers[key]

        setattr(self, method, ask)
        return ask

    def receipt(self) -> Receipt:
        fingerprint = digest(ascii((self._digest, self._answers)).encode())
        questions = tuple(Question(*key) for key in self._answers)
        return Receipt(self._resolver.witness(), fingerprint, Lazy(questions))


def compile_module(workspace: Workspace, source: Source) -> tuple[Code, Receipt]:
    scope: Any = _Transcript(workspace, source)
    diagnostics: tuple[Diagnostic, ...] = ()
    if source.is_synthetic:
        module = tree.Module(source.name, LazyMap({}), LazyMap({}), LazyMap({}))
    else:
        from interp.ir.lowering import lower

        module, diagnostics = lower(workspace.syntax(source), source.name, scope, workspace.is_debugged(source))
    diagnostics = tuple(sorted(scope.problems() + diagnostics, key=lambda diagnostic: diagnostic.span[:2]))
    uses, visible = scope.uses(), scope.visible()
    receipt = scope.receipt()
    return Code(receipt.fingerprint, module, diagnostics, Lazy(uses), visible), receipt


def revalidate(workspace: Workspace, source: Source, receipt: Receipt) -> Receipt | None:
    """A new receipt for the same code, if compiling again would give that code."""
    scope = _Transcript(workspace, source)
    for question in receipt.questions.load():
        try:
            getattr(scope, question.method)(*question.arguments)
        except LookupError:  # it is about a module or type that is gone
            return None
    renewed = scope.receipt()
    return renewed if renewed.fingerprint == receipt.fingerprint else None
