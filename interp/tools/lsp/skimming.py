"""Finds a text's declarations from their indentation and first words.

Completion needs the names in every module at once, and the few declarations around the cursor exactly. Parsing takes
thirty times as long as skimming, so the parser is given only an excerpt that the skimmed lines have picked out.
"""

from __future__ import annotations

import functools
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from interp.syntax import parse
from interp.syntax.lexer import scan
from interp.tools.reference import Entry, entries, flattened

HEADER, TYPE, CONSTRUCTOR, METHOD = "header", "type", "constructor", "method"
WORD = re.compile(r"[^\W\d][\w']*")

_HEADER = re.compile(r"(?:import|from|export|polyglot)\s+\w|private\s*$")
_HEADING = re.compile(r"(private\s+)?(?:(type)\s+|foreign\s+\w+\s+)?(?:([\w'.]+)\.)?([^\s:(]*)(\s*:[^=]*$)?")
_RELATED_LINES = 150
_ANY_DEPTH = 1 << 30


class Declared(NamedTuple):
    kind: str
    owner: str
    """The last name of the type that it belongs to or extends, if there is one."""
    name: str
    private: bool
    parent: int | None
    """The index of the type that it is written in."""
    first: int
    """The index of its first line, which may be a doc comment or a signature."""
    line: int


class Skim:
    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.declared = list(_declarations(lines))
        self._firsts = [*(each.first for each in self.declared), len(lines)]

    @property
    def is_private(self) -> bool:
        return any(self.lines[each.line].strip() == "private" for each in self.declared[:1])

    def heading(self, declared: Declared) -> str:
        """Its own line, without the body."""
        line, depth = self.lines[declared.line], 0
        for token in scan(line, 1):
            depth += (token.kind == "LPAREN") - (token.kind == "RPAREN")
            if token.text == "=" and token.spaced and not depth:
                return line[: token.span[1] - 1].strip()
        return line.strip()

    def takes_self(self, declared: Declared) -> bool:
        return self.lines[declared.line].partition(declared.name + " ")[2].lstrip(" (").startswith("self")

    def fields(self, constructor: Declared) -> list[str]:
        """They follow its name, or have a line each below it."""
        below = [line for line in self.lines[constructor.line + 1 : self._end(constructor)] if line.strip()]
        own = [line.lstrip(" \t(~") for line in below if _indent(line) == _indent(below[0])]
        return [*_parameters(self.lines[constructor.line]), *(found[0] for found in map(WORD.match, own) if found)]

    def entry(self, declared: Declared) -> Entry | None:
        """As the parser sees it."""
        chosen = [declared] if declared.parent is None else [self.declared[declared.parent], declared]
        text = "\n".join(self.lines[index] for index in self._lines_of(chosen))
        found = [entry for entry in flattened(entries(parse(text), text)) if entry.node.name.text == declared.name]
        return found[-1] if found else None

    def excerpt(self, row: int) -> tuple[list[str], int]:
        """The imports, the declaration with this line in it, and some that it leads to; and the line's new index."""
        at = bisect_right(self._firsts, row) - 1
        if at < 0:
            return [self.lines[row]], 0
        current, end = self.declared[at], row + 1
        while end < self._end(current) and not 0 <= _indent(self.lines[end]) <= _indent(self.lines[row]):
            end += 1  # the block under the line is needed to parse it, and what follows is out of its scope
        others = [each for each in self._related(current, range(current.line, end)) if each is not current]
        kept = sorted({*self._lines_of(others), *range(current.first, end)})
        return [self.lines[index] for index in kept], kept.index(row)

    def _related(self, current: Declared, seed: range) -> Iterable[Declared]:
        """Breadth first from the lines nearest the cursor, by the words in them, up to a limit."""
        needed: defaultdict[str, list[Declared]] = defaultdict(list)
        for each in self.declared:
            needed[each.owner if each.kind == CONSTRUCTOR else each.name].append(each)
        chosen = {each for each in self.declared if each.kind == HEADER}
        pending, room = [current.owner, *(self.lines[index] for index in reversed(seed))], _RELATED_LINES
        for text in pending:
            for each in (each for word in WORD.findall(text) for each in needed.pop(word, ())):
                size = self._end(each) - each.line
                if each is not current and size <= room:
                    room -= size
                    chosen.add(each)
                    pending += [each.owner, *self.lines[each.line : self._end(each)]]
        return {*chosen, *(self.declared[each.parent] for each in (current, *chosen) if each.parent is not None)}

    def _end(self, declared: Declared) -> int:
        return self._firsts[bisect_right(self._firsts, declared.first)]

    def _lines_of(self, chosen: list[Declared]) -> Iterator[int]:
        return (index for each in chosen for index in range(each.first, self._end(each)))


def _declarations(lines: list[str]) -> Iterator[Declared]:
    margin = deepest = _ANY_DEPTH  # a line that is indented beyond `deepest` is in a body
    count, first, parent, owner = 0, None, None, ""
    for number, line in enumerate(lines):
        code = line.lstrip()
        indent = len(line) - len(code)
        if indent > deepest or not code or (code[0] == "#" and code[1:2] != "#"):
            continue
        if indent <= margin:
            margin, parent, owner = indent, None, ""
        deepest = indent
        first = number if first is None else first
        heading = _HEADING.match(code)
        assert heading is not None
        private, is_type, extended, name, signature = heading.groups()
        if code[0] in "#@" or signature:
            continue
        if parent is None and _HEADER.match(code):
            yield Declared(HEADER, "", "", False, None, first, number)
        elif is_type and parent is None:
            yield Declared(TYPE, "", name, bool(private), None, first, number)
            parent, owner, deepest = count, name, _ANY_DEPTH
        else:
            kind = CONSTRUCTOR if parent is not None and name[:1].isupper() else METHOD
            receiver = extended.rpartition(".")[2] if extended else owner
            yield Declared(kind, receiver, name, bool(private), parent, first, number)
        count, first = count + 1, None


def _indent(line: str) -> int:
    """Negative for a blank line."""
    return len(line) - len(line.lstrip()) if line.strip() else -1


@functools.lru_cache(maxsize=1 << 14)
def _parameters(constructor_line: str) -> list[str]:
    names, depth, opens = [], 0, False
    for token in scan(constructor_line.lstrip().removeprefix("private "), 1)[1:]:
        opens = opens or (token.spaced and not depth)
        if opens and token.kind == "NAME":
            names.append(token.text)
        opens = opens and token.text in ("(", "~")
        depth += (token.kind in ("LPAREN", "LBRACKET")) - (token.kind in ("RPAREN", "RBRACKET"))
    return names
