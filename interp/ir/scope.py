"""What lowering asks of the module system."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Protocol

    from interp.ir import tree
    from interp.ir.outline import TypeOutline

    Entity = tree.Global | tuple[str, str]
    """A module, type, constructor or host class; or a method, as its defining module and its name there."""

    class Scope(Protocol):
        """The global names of the module being lowered. Every answer follows from outlines alone."""

        def lookup(self, name: str) -> Sequence[Entity]:
            """What a bare name means: no candidate if it is unknown, several if it is ambiguous.

            The candidates are those of the first step that has any: the module's own types, methods,
            polyglot imports and name; `import` lines; `from` lines.
            """

        def qualified(self, path: Sequence[str]) -> tuple[tree.ModuleRef | tree.HostRef, int] | None:
            """The module named by the longest prefix of a full path, and the length of that prefix.

            Asked when `lookup` does not know the first name, as in `Standard.Base.Data.Vector.Vector.new`
            or `project.Util.helper`.
            """

        def member(self, module: str, name: str) -> Entity | None:
            """What `module.name` is: one of its types, methods, exports or submodules."""

        def type_outline(self, module: str, name: str) -> TypeOutline:
            """The declaration of a type that an earlier answer referred to."""

        def same_project(self, module: str) -> bool:
            """Whether the private definitions of `module` may be used here."""

        def names(self) -> Iterable[str]:
            """Every name that `lookup` knows. Asked only to suggest a spelling in an error."""

        def import_of(self, name: str) -> str | None:
            """A line that would bind a type or module that `lookup` does not know. Asked only for an error."""

        def absent_libraries(self) -> Sequence[str]:
            """Those that interp does not have, and that the module imports `all` from. Asked only for an error."""
