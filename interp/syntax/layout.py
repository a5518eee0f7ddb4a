"""Source lines to nested blocks, by indentation.

Text blocks and doc comments are read here too, because indentation is all that ends them.
"""

from __future__ import annotations

from _bisect import bisect_left

from interp.syntax.lexer import SPACES, evaluate, scan
from interp.syntax.problems import cover
from interp.syntax.tokens import Item, Line

TAB_WIDTH = 4
_USUAL_INDENT = 4
_METADATA = "#### METADATA ####"  # Enso's IDE keeps its own data from this line on


def split_lines(source: str) -> list[str]:
    return source.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").split("\n")


def nest(texts: list[str]) -> list[Line]:
    """The top-level lines. The first line of code sets their indentation."""
    top: list[Line] = []
    indents: list[int] = []  # of the open blocks, outermost first
    blocks = [top]  # their lines
    doc = ""
    number = 0
    while number < len(texts):
        text = texts[number]
        number += 1
        code = text.lstrip(SPACES)
        if not code or (code[0] == "#" and code[1:2] != "#"):
            continue
        if text == _METADATA:
            break
        indent = _width(text[: len(text) - len(code)])
        level = bisect_left(indents, indent)  # a line between two levels stays in the inner block
        enclosing = indents[level] if level < len(indents) else indent
        if code[0] == "#":
            body, number = _indented_text(texts, number, enclosing)
            doc = "\n".join([code[2:], *body]).strip()
            continue

        tokens = scan(text, number)
        last = tokens[-1]
        if last.kind == "TEXT_BLOCK":
            body, number = _indented_text(texts, number, enclosing)
            if body:
                last.span = (last.span[0], last.span[1], number, len(texts[number - 1]))
            opening = last.text[3:]
            last.kind = "TEXT"
            evaluate(last, "\n".join([opening, *body] if opening.strip(SPACES) else body))

        if level == len(indents):
            indents.append(indent)
            if level:
                blocks.append([])
                blocks[-2][-1].tokens.append(Item("BLOCK", "", True, tokens[0].span, blocks[-1]))
        else:
            _close(blocks, level)
            del indents[level + 1 :]
        blocks[-1].append(Line(tokens, doc))
        doc = ""
    _close(blocks, 0)
    return top


def _width(spaces: str) -> int:
    return len(spaces) + (TAB_WIDTH - 1) * spaces.count("\t")


def _close(blocks: list[list[Line]], level: int) -> None:
    """Ends the blocks inside `level`, whose spans are only now known."""
    while len(blocks) > level + 1:
        last = blocks.pop()[-1].tokens[-1]
        block = blocks[-1][-1].tokens[-1]
        block.span = cover(block.span, last.span)


def _indented_text(texts: list[str], start: int, enclosing: int) -> tuple[list[str], int]:
    """The lines from `start` that are deeper than `enclosing`, less their margin, and the index after them."""
    end = start
    margin = 0
    for index in range(start, len(texts)):
        text = texts[index]
        content = text.lstrip(SPACES)
        if content:
            indent = _width(text[: len(text) - len(content)])
            if indent <= enclosing:
                break
            margin = margin or max(indent, enclosing + _USUAL_INDENT)
            end = index + 1
    return [_without_margin(text, margin) for text in texts[start:end]], end


def _without_margin(text: str, margin: int) -> str:
    for index, character in enumerate(text):
        margin -= _width(character)
        if margin < 0 or character not in SPACES:
            return text[index:]
    return ""
