"""The REPL inside a running program: at `Debug.breakpoint`, and at an uncaught panic under `--debug`."""

from __future__ import annotations

import sys
from typing import Any

from interp.api.failures import problem_at
from interp.api.interactive import Interactive
from interp.ir.diagnostics import WARNING, excerpt, wants_colour
from interp.nodes.sites import FORCE, Place, value_site
from interp.session import Session
from interp.tools import run
from interp.tools.repl.reading import converse, is_terminal
from interp.tools.repl.shell import Shell
from interp.values.functions import Ready


class Debugger:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.has_input = True

    def stop(self, reason: str, place: Place, scope: Any) -> None:
        """Returns when the REPL is left. Once piped input has ended, nothing stops the program again."""
        if not self.has_input:
            return
        world = self.session.world
        force = value_site(world.host, (), method=FORCE)
        thunks = {
            name.lstrip("~"): thunk if name.startswith("~") else Ready(force.execute((thunk,)))
            for name, thunk in zip(scope.argument_names, scope.fields(), strict=True)
        }
        problem = problem_at(world, place, WARNING, "")
        heading = f"{reason} at {problem.path}:{problem.diagnostic.span[0]}. Variables: {', '.join(thunks) or 'none'}."
        run.complain("\n".join([heading, *excerpt(problem.diagnostic, problem.source, wants_colour(sys.stderr))]))
        interactive = Interactive(self.session, place.written_in)
        interactive.bind_thunks(thunks)
        shell = Shell(interactive)
        converse(shell, "`:list` shows the variables. `:continue` or Ctrl-D goes on.")
        self.has_input = shell.has_quit or is_terminal()
