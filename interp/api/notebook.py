"""The `%%enso` cell magic of IPython and Jupyter, which `%load_ext interp` adds."""

from __future__ import annotations

import re
from types import ModuleType
from typing import Any

from interp.api.context import Context
from interp.api.errors import DataflowError, EnsoError
from interp.api.interactive import is_variable_name

_NAME = re.compile(r"(?<![\w.])[^\W\d]\w*")
_ABSENT = object()


class Cells:
    """One context for all of a shell's cells. A name has the value that either language gave it last."""

    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.context = Context()
        self.overridden: dict[str, Any] = {}
        """For each name that a cell has defined, what it meant in Python just after."""

    def enso(self, line: str, cell: str) -> Any:
        """Runs the cell as Enso, and shows its last value.

        The cell can read Python's variables, and the variables that it binds become Python's.
        """
        if line.strip():
            from IPython.core.error import UsageError

            raise UsageError("%%enso takes no arguments: variables pass both ways by their names")
        self._bring_in(cell)
        interactive = self.context._interactive
        definitions, variables = dict(interactive.definitions), dict(interactive.variables)
        try:
            return self.context.eval(cell)
        except EnsoError as error:
            lines = error.report().splitlines()
            vars(error)["_render_traceback_"] = lambda: lines  # Python's frames would only be ours
            raise
        finally:
            for name, value in interactive.variables.items():
                if variables.get(name, _ABSENT) is not value:
                    self._send_out(name, value)
            for name, definition in interactive.definitions.items():
                if name not in definitions or definition.text != definitions[name].text:
                    self.overridden[name] = self.shell.user_ns.get(name, _ABSENT)

    def _bring_in(self, cell: str) -> None:
        """Anew each time, as a list or a data frame may have been changed in place."""
        for name in set(_NAME.findall(cell)) & self.shell.user_ns.keys():
            value = self.shell.user_ns[name]
            is_stale = any(value is known.get(name, _ABSENT) for known in (self.overridden, self.shell.user_ns_hidden))
            if not is_stale and not isinstance(value, ModuleType) and is_variable_name(name):
                self.context.bind(name, value)

    def _send_out(self, name: str, value: Any) -> None:
        try:
            self.shell.user_ns[name] = self.context._bridge.export(value)
        except DataflowError as error:
            self.shell.user_ns[name] = error


def register(shell: Any) -> None:
    shell.register_magic_function(Cells(shell).enso, "cell", "enso")
