"""`python -m tests.differential.plants FAULT [OPTIONS]` runs a campaign against a compiler with a planted fault."""

import sys

from interp.jit.backend.units import Backend

from .__main__ import main


def wrong_guard():
    """Guards on the class of a value always pass."""
    write_guard = Backend.op_guard

    def op_guard(self, op, condition):
        if condition.name != "has_key" or type(self) is not Backend:  # stencils are cached for others
            write_guard(self, op, condition)

    Backend.op_guard = op_guard


def missing_retain():
    """The first count that each unit should raise is left alone."""
    _skip_first("op_retain")


def missing_release():
    """The first count that each unit should lower is left alone."""
    _skip_first("op_release")


def _skip_first(name):
    write = getattr(Backend, name)

    def write_unless_first(self, *arguments):
        if getattr(self, "has_skipped", False) or type(self) is not Backend:
            write(self, *arguments)
        self.has_skipped = True

    setattr(Backend, name, write_unless_first)


PLANTS = {plant.__name__: plant for plant in (wrong_guard, missing_retain, missing_release)}

if __name__ == "__main__":
    sys.exit(main(sys.argv[2:], PLANTS[sys.argv[1]]))
