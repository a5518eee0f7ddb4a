"""Makes a failing program, and its options, as small as they can be while it fails in the same way."""

import time

from interp.jit.frontend.flow import graph_of
from tests.jit.test_subset import compiled_functions

from .grammar import LITERALS
from .programs import Piece, source_of
from .trials import trials


def _replacements(piece):
    if piece.kind == "statement":
        yield []
    elif piece.kind in LITERALS:
        yield [LITERALS[piece.kind][0]]
    inner = [part for part in piece.walk() if part is not piece and part.kind == piece.kind != "statement"]
    children = [part for part in piece.parts if isinstance(part, Piece) and part.kind in LITERALS]
    for part in inner[:4] + [child for child in children if child not in inner and piece.kind in LITERALS]:
        yield part.parts


def shrink(program, case, verdict, seconds):
    """Changes `program` in place. Returns the options that are left, and the last verdict."""
    for function in compiled_functions():
        graph_of(function)  # once, and not in each trial
    deadline, options = time.monotonic() + seconds, case.options

    def still_fails(options):
        nonlocal verdict
        if time.monotonic() > deadline:
            return False
        [found] = trials([case._replace(source=source_of(program), options=options)])
        if found.fault != verdict.fault:
            return False
        verdict = found
        return True

    def simplify(piece):
        original, size = piece.parts, len(str(piece))
        for parts in list(_replacements(piece)):
            piece.parts = parts
            if len(str(piece)) < size and still_fails(options):
                simplify(piece)
                return True
        piece.parts = original
        return any([simplify(part) for part in reversed(original) if isinstance(part, Piece)])

    for name in sorted(options.keys() - {"verify", "jit_threshold"}):
        fewer = {key: value for key, value in options.items() if key != name}
        if still_fails(fewer):
            options = fewer
    while simplify(program):
        pass
    return options, verdict
