"""The half-typed code around a cursor, mended until it parses."""

from __future__ import annotations

import re
from collections.abc import Iterator

from interp.modules.navigation.definitions import World
from interp.syntax import parse, tree
from interp.syntax.lexer import scan
from interp.tools.highlighting import pieces_of_lines
from interp.tools.lsp.buffers import Snapshot
from interp.tools.lsp.skimming import Skim

_LAST_WORD = re.compile(r"(?:(?<![\w'])[^\W\d][\w']*)?$")
_LAST_PATH = re.compile(r"[\w'.]*$")
_FILLER = "zz"
"""Stands for the name that is about to be typed, and keeps one that has been begun from being a keyword."""

_ENDINGS = ("", " then 0", " -> 0")
_CLOSERS = {"(": ")", "[": "]"}


class Cursor:
    """In `snapshot`, the module is replaced by an excerpt, which `lines`, `tree` and `place` refer to."""

    def __init__(self, snapshot: Snapshot, module: str, lines: list[str], line: int, characters: int) -> None:
        self.snapshot, self.source = snapshot, snapshot.find(module)
        typed, after = lines[line - 1][:characters], lines[line - 1][characters:]
        self.word = _last(_LAST_WORD, typed)
        self.filled_word = self.word + _FILLER
        self.before = typed.removesuffix(self.word)
        if self.word or not re.search(r"""[\w)\]"']$""", typed):
            typed += _FILLER
        self.skim = Skim([*lines[: line - 1], typed + after, *lines[line:]])
        self.lines, row = self.skim.excerpt(line - 1)
        pieces = list(pieces_of_lines([*self.lines[:row], typed]))[-1]
        self.is_in_code = [role for role, text in pieces if text][-1] not in ("comment", "text")
        for head, tail in _mendings(typed, after):
            self.lines[row], self.place = head + tail, (row + 1, len(head))
            self.tree = parse("\n".join(self.lines))
            if not any(problem.span[0] == row + 1 for problem in self.tree.problems):
                break
        snapshot.substitute(self.source, self.tree)
        self.world = World(snapshot, self.source)

    def enclosing_call(self) -> tree.Call | None:
        """The innermost one whose arguments the cursor is among."""
        calls = [node for node in descendants(self.tree) if isinstance(node, tree.Call)]
        around = [call for call in calls if call.function.span[2:] < self.place <= call.span[2:]]
        return max(around, key=lambda call: call.function.span[2:], default=None)


def descendants(root: tree.Module) -> Iterator[tree.Node]:
    pending: list[object] = [root]
    while pending:
        for value in vars(pending.pop()).values():
            for part in value if isinstance(value, list | tuple) else (value,):
                if isinstance(part, tree.Node):
                    pending.append(part)
                    yield part


def _mendings(typed: str, after: str) -> Iterator[tuple[str, str]]:
    """The two halves of the line: as they are, then with what may be missing, and at last the name alone."""
    yield typed, after + _closing(typed + after)
    for ending in _ENDINGS:
        yield typed, _closing(typed) + ending
    indent = typed[: len(typed) - len(typed.lstrip())]
    yield (indent or f"{_FILLER} = ") + _last(_LAST_PATH, typed), ""


def _closing(line: str) -> str:
    missing = ""
    for token in scan(line, 1):
        if token.text in _CLOSERS:
            missing = _CLOSERS[token.text] + missing
        elif token.text in _CLOSERS.values():
            missing = missing[1:]
    return missing


def _last(pattern: re.Pattern[str], text: str) -> str:
    found = pattern.search(text[-200:])  # a search for a suffix is quadratic
    return found[0] if found else ""
