"""`interp --help`, `interp --version`, and the answers to a misspelt command and to a fault of our own."""

from __future__ import annotations

import argparse
import difflib
import os
import platform
import sys
import traceback

import interp
from interp.framework.options import PolicyError
from interp.tools.flags import add_engine_flags

_INTERNAL_ERROR = 70
_PYTHON_FRAMES_SHOWN = 12

_COMMANDS = """\
Runs Enso programs, and compiles their hot parts to machine code.

commands:
  run [FILE|PROJECT] [ARGS] run `main`; also `interp FILE`, and `interp -` for standard input
  -e EXPR                   print the value of an expression
  repl                      read, evaluate and print; also `interp` alone on a terminal
  new DIR                   make a project; inside one, run, check and test need no path
  check [PATH]              report errors and warnings without running
  test [PATH [FILTER]]      run every *_Spec.enso under a path
  bench FILE                benchmark a file; `bench --cascade` times the `<|` suite
  profile [FILE] [ARGS]     run a file, and report the time taken by each function and line
  explain FILE              run a file, and report what the compiler did and why
  where FILE:LINE:COL       print where a name is defined
  doc [NAME]                show the library reference
  lsp                       serve an editor on standard input and output
  cache info|build|clear    manage the IR cache

`interp COMMAND --help` says more about one. `interp --version` names Python and LLVM too."""

_EXAMPLES = """\
examples:
  interp hello.enso
  interp -e '1.up_to 101 . fold 0 (+)'
  interp run --trace compilation,deopt solve.enso input.txt
  interp run --inlining conservative --no-clone-builtins cascade.enso
  interp test my_project 'parses dates'
  interp doc Vector.fold

exit codes:
  0 success; 1 a compile error, a panic or an error as the result; 2 wrong usage; 130 Ctrl-C"""


def answer(words: list[str], commands: tuple[str, ...]) -> int | None:
    """The exit code, or None if the first word is better taken for a missing file."""
    if words[0] in ("-V", "--version"):
        print(version())
    elif words[0] in ("-h", "--help", "help"):
        parser = argparse.ArgumentParser(
            usage="interp [COMMAND] [OPTIONS] ...",
            description=_COMMANDS,
            epilog=_EXAMPLES,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            add_help=False,
        )
        add_engine_flags(parser)
        parser.print_help()
    else:
        for close in difflib.get_close_matches(words[0], commands, n=1):
            print(f"interp: {words[0]} is neither a command nor a file. Did you mean `{close}`?", file=sys.stderr)
            return 2
        return None
    return 0


def version() -> str:
    try:
        import llvmlite.binding

        llvm = f"LLVM {'.'.join(map(str, llvmlite.binding.llvm_version_info))} (llvmlite {llvmlite.__version__})"
    except (ImportError, OSError):
        llvm = "no LLVM (llvmlite cannot be loaded)"
    return f"interp {interp.__version__}, {platform.python_implementation()} {platform.python_version()}, {llvm}"


def report_exception(error: Exception) -> int:
    """For one that no mistake in an Enso program explains."""
    if isinstance(error, PolicyError) and (cause := error.__cause__) is not None:
        frames = traceback.extract_tb(cause.__traceback__)
        own = [frame for frame in frames if not frame.filename.startswith(interp.__path__[0] + os.sep)]
        lines = [f"interp: {error}:\n", *traceback.format_list(own), *traceback.format_exception_only(cause)]
        print("".join(lines), end="", file=sys.stderr)
        return 1
    print(f"interp: internal error. This is a fault in {version()}, and not in your program.", file=sys.stderr)
    traceback.print_exception(error, limit=-_PYTHON_FRAMES_SHOWN)
    return _INTERNAL_ERROR
