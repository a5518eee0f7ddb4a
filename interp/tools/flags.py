"""The engine's options as command-line flags."""

from __future__ import annotations

import argparse
import os
import shlex

from interp.framework.options import DECLARED, Options, flag_of


def add_engine_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("engine options (also read from INTERP_OPTIONS)")
    for name, (default, _, metavar, meaning) in DECLARED.items():
        if metavar:
            group.add_argument(flag_of(name), dest=name, metavar=metavar, help=meaning)
        else:
            group.add_argument(flag_of(name), dest=name, action="store_const", const=not default, help=meaning)


def environment_options() -> dict[str, object]:
    parser = argparse.ArgumentParser(prog="INTERP_OPTIONS", add_help=False, allow_abbrev=False)
    add_engine_flags(parser)
    try:
        words = shlex.split(os.environ.get("INTERP_OPTIONS", ""))
    except ValueError as error:
        parser.error(str(error).lower())
    return _given(parser.parse_args(words))


def engine_options(parser: argparse.ArgumentParser, parsed: argparse.Namespace) -> Options:
    try:
        return Options(**{**environment_options(), **_given(parsed)})
    except ValueError as error:
        name, _, reason = str(error).partition(": ")
        parser.error(f"argument {flag_of(name)}: {reason}")


def current_project(parser: argparse.ArgumentParser) -> str:
    """For a command that was given no path."""
    from interp.modules.projects import MANIFEST, enclosing_project

    root = enclosing_project(os.getcwd())
    if root is None:
        parser.error(f"name a file or a project, as there is no {MANIFEST} in this folder or above it")
    return os.path.relpath(root)


def positive(word: str) -> int:
    """An argparse type."""
    if not word.isdecimal() or int(word) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, but got {word!r}")
    return int(word)


def _given(parsed: argparse.Namespace) -> dict[str, object]:
    return {name: value for name in DECLARED if (value := getattr(parsed, name)) is not None}
