"""The local variables of one top-level definition: numbering, nested scopes, and warnings about unused ones."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from interp.ir.names import Report
    from interp.ir.tree import Span

# What bound a variable, in the words of the warning that it is unused.
BINDING = "variable"
ARGUMENT = "function argument"
PATTERN = "pattern binding"


class Variable:
    __slots__ = ("number", "name", "role", "span", "depth", "hidden", "used", "is_lazy", "is_pending")

    def __init__(self, number: int, name: str, role: str, span: Span, depth: int, hidden: Variable | None) -> None:
        self.number = number
        self.name = name
        self.role = role
        self.span = span
        self.depth = depth  # of its scope
        self.hidden = hidden  # the variable of this name that it shadows
        self.used = False
        self.is_lazy = False  # each read runs it
        self.is_pending = False  # its own definition is being lowered


class Variables:
    """`with variables:` opens a scope."""

    def __init__(self, report: Report) -> None:
        self.all: list[Variable] = []  # by number
        self._report = report
        self._visible: dict[str, Variable] = {}
        self._declared: list[Variable] = []  # in the open scopes, in order
        self._depth = 0

    def __enter__(self) -> None:
        self._depth += 1

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        while self._declared and self._declared[-1].depth > self._depth:
            variable = self._declared.pop()
            if variable.hidden is None:
                del self._visible[variable.name]
            else:
                self._visible[variable.name] = variable.hidden

    def declare(self, name: str, role: str, span: Span) -> Variable:
        """A new variable. One named `_` is never visible."""
        variable = Variable(len(self.all), name, role, span, self._depth, self._visible.get(name))
        self.all.append(variable)
        if name == "_":
            return variable
        if variable.hidden is not None and variable.hidden.depth == self._depth:
            variable.hidden.used = True  # the error says enough
            if role == ARGUMENT:
                self._report.error(f"Redefining arguments is not supported: {name} is defined multiple times.", span)
            else:
                self._report.error(f"Variable {name} is being redefined.", span)
        self._visible[name] = variable
        self._declared.append(variable)
        return variable

    def find(self, name: str) -> Variable | None:
        return self._visible.get(name)

    def names(self) -> Iterable[str]:
        return self._visible

    def with_values(self) -> list[Variable]:
        """The visible variables whose definitions are complete, `self` first."""
        complete = [variable for variable in self._visible.values() if not variable.is_pending]
        return sorted(complete, key=lambda variable: variable.name != "self")

    def warn_of_unused(self) -> None:
        for variable in self.all:
            if not variable.used and variable.name not in ("_", "self"):
                self._report.warning(f"Unused {variable.role} {variable.name}.", variable.span)
