"""The `interp` command. Each subcommand is the `main(argv)` of the module with its name."""

from __future__ import annotations

import gc
import os
import sys

from interp.importing import import_directly

COMMANDS = ("run", "new", "repl", "check", "test", "bench", "profile", "explain", "where", "lsp", "doc", "cache")

_WRONG_USAGE, _INTERRUPTED, _PIPE_CLOSED = 2, 130, 141
_NEED_AN_ORDERLY_EXIT = ("atexit", "threading", "interp.nodes.foreign")
YOUNG_OBJECTS = 250_000
"""Loading and linking an application makes fewer than this, and they all survive, so it needs no collection."""


def command() -> int:
    """`main`, as the last thing that its process does. Unless other Python code has run, it leaves without tidying."""
    status = main()
    if sys.modules.keys().isdisjoint(_NEED_AN_ORDERLY_EXIT) and not (sys.flags.inspect or sys.getprofile()):
        _give_up_output()
        try:
            sys.stderr.flush()
        finally:
            os._exit(status)
    return status


def main(argv: list[str] | None = None) -> int:
    """Without `argv` the process is the command's own, and is set up for it."""
    if argv is not None:
        return _dispatch(argv)
    if sys.getfilesystemencoding() != "utf-8":  # for paths and arguments; only a new start can change it
        os.execv(sys.executable, [sys.executable, "-X", "utf8", "-m", "interp", *sys.argv[1:]])
    gc.set_threshold(YOUNG_OBJECTS)
    import_directly()
    _prepare_streams()
    try:
        status = _dispatch(sys.argv[1:])
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        return _INTERRUPTED
    except OSError as error:
        _give_up_output()
        if isinstance(error, BrokenPipeError):
            return _PIPE_CLOSED
        print(f"interp: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}", file=sys.stderr)
        return 1
    except Exception as error:
        from interp.tools.usage import report_exception

        return report_exception(error)
    finally:
        gc.freeze()  # or Python would search every tree for cycles on its way out


def _dispatch(words: list[str]) -> int:
    from interp.framework.host import Host

    if not words:
        words = ["repl"] if sys.stdin.isatty() else ["-"]
    if words[0] in ("-h", "--help", "help", "-V", "--version") or _is_unknown_word(words[0]):
        from interp.tools import usage

        if (status := usage.answer(words, COMMANDS)) is not None:
            return status
    name, rest = (words[0], words[1:]) if words[0] in COMMANDS else ("run", words)
    module = f"interp.tools.{name}"
    try:
        __import__(module)
    except ModuleNotFoundError as error:
        hint = ": install `interp[lsp]`" if name == "lsp" else ""
        print(f"interp {name} needs the Python module {error.name}, which is missing{hint}.", file=sys.stderr)
        return _WRONG_USAGE
    return Host().enter(sys.modules[module].main, rest)


def _is_unknown_word(word: str) -> bool:
    return word.isalpha() and word not in COMMANDS and not os.path.exists(word)


def _prepare_streams() -> None:
    """Text is UTF-8 in every locale, and a stream that was closed before the start is the null device."""
    for name, mode, errors in ("stdin", "r", "replace"), ("stdout", "w", "replace"), ("stderr", "w", "replace"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))
        getattr(sys, name).reconfigure(encoding="utf-8", errors=errors)


def _give_up_output() -> None:
    """If standard output cannot be written, keeps Python from trying again at exit and complaining."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
