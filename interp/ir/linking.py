"""What running code asks of the module system."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any, Protocol

    from interp.ir import tree

    class Modules(Protocol):
        """Every module argument and result is a qualified name."""

        def module(self, name: str) -> tree.Module:
            """The module's IR, read or compiled at the first request."""

        def exists(self, name: str) -> bool:
            """Whether there is a module of this name."""

        def open_input(self, text: str, enclosing: str | None = None) -> str:
            """Adds a module with no file, which sees all that the module `enclosing` does."""

        def problems_in(self, module: str) -> Sequence[Any]:
            """The module's errors and warnings, each with `is_error` and a `diagnostic`."""

        def fingerprint(self, module: str) -> str | None:
            """Differs in a later run if the module may behave differently. None if that cannot be told."""

        def path(self, module: str) -> str | None:
            """The source file, or None for a synthetic module or text given directly."""

        def project(self, module: str) -> tuple[str, str] | None:
            """The `namespace.Name` and root folder of the module's project, if it has one."""

        def extenders(self, module: str, method: str) -> Sequence[str]:
            """The imported modules, in order, whose extension methods of this name `module` sees."""

        def converters(self, module: str, target: str) -> Sequence[str]:
            """The imported modules, in order, whose conversions to a type of this name `module` sees."""

        def member(self, module: str, name: str) -> tree.Global | tuple[str, str] | None:
            """What `module.name` is: a type, constructor or module, or a module and one of its methods."""

        def names(self, module: str) -> Iterable[str]:
            """Everything that the module defines or exports."""
