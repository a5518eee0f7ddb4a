"""The `interp` command. Each subcommand is the `main(argv)` of the module with its name."""

from __future__ import annotations

import sys

COMMANDS = ("run", "check", "where", "cache")


def main(argv: list[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    command, rest = (words[0], words[1:]) if words and words[0] in COMMANDS else ("run", words)
    __import__(f"interp.tools.{command}")
    return sys.modules[f"interp.tools.{command}"].main(rest)
