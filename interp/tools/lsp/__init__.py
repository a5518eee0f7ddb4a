"""`interp lsp`: a language server on standard input and output."""

from __future__ import annotations

import argparse
import os

from interp.tools.lsp.server import make_server


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="interp lsp", description="Serve the Language Server Protocol to an editor.")
    parser.add_argument("--stdio", action="store_true", help="accepted for the editors that pass it; always so")
    parser.parse_args(argv)
    server = make_server()
    server.start_io(stdout=os.fdopen(os.dup(1), "wb"))  # the server closes what it is given
    return 0 if server.was_shut_down else 1
