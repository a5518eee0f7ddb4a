"""The REPL's line editor: blocks, history, highlighting and completion."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable, Iterator

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.lexers import Lexer

from interp.ir.diagnostics import wants_colour
from interp.modules.cache.folder import cache_folder
from interp.syntax.lexer import scan
from interp.tools.highlighting import pieces_of_line
from interp.tools.repl.completion import complete
from interp.tools.repl.shell import Shell

_INDENT = "    "
_COLOURS = {
    "": "",
    "number": "ansicyan",
    "text": "ansigreen",
    "annotation": "ansiyellow",
    "type": "ansiblue",
    "keyword": "ansimagenta",
    "comment": "ansibrightblack",
}


def inputs(shell: Shell) -> Iterator[str]:
    prompt: PromptSession[str] = PromptSession(
        "> ",
        multiline=True,
        prompt_continuation="| ",
        history=_history(),
        lexer=_Highlighter() if wants_colour(sys.stdout) else None,
        completer=_Completer(shell),
        complete_while_typing=False,
        key_bindings=_keys(lambda: prompt.default_buffer.document),
    )
    while True:
        try:
            yield prompt.prompt()
        except KeyboardInterrupt:
            continue
        except EOFError:
            return


def opens_block(line: str) -> bool:
    tokens = scan(line, 1)
    if not tokens:
        return False
    first, last = tokens[0], tokens[-1]
    is_open = last.kind in ("OPERATOR", "TEXT_BLOCK") or last.text in ("of", "then", "else")
    return is_open or (first.text == "type" and len(tokens) > 1)


def is_finished(text: str) -> bool:
    """A block, or a declaration under its doc comment or signature, goes on until an empty line."""
    first, *more = text.split("\n")
    if more:
        return not more[-1].strip()
    if first.startswith(":"):
        return not first.startswith(":t") or not opens_block(first.partition(" ")[2])
    return not (opens_block(first) or re.match(r"##|[\w.]+ : ", first))


def _keys(document: Callable[[], Document]) -> KeyBindings:
    keys = KeyBindings()

    @keys.add("escape", "enter")
    def new_line(event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        deeper = opens_block(buffer.document.current_line_before_cursor.removeprefix(":time"))
        buffer.insert_text("\n" + buffer.document.leading_whitespace_in_current_line + _INDENT * deeper)

    @keys.add("c-j")
    @keys.add("enter")
    def enter(event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        if buffer.complete_state and buffer.complete_state.current_completion:
            buffer.complete_state = None
        elif is_finished(buffer.text):
            buffer.text = buffer.text.rstrip()
            buffer.validate_and_handle()
        else:
            new_line(event)

    in_margin = Condition(lambda: not document().current_line_before_cursor.strip())

    @keys.add("tab", filter=in_margin)
    def indent(event: KeyPressEvent) -> None:
        event.current_buffer.insert_text(_INDENT)

    @keys.add("backspace", filter=in_margin & Condition(lambda: document().cursor_position_col > 0))
    def dedent(event: KeyPressEvent) -> None:
        event.current_buffer.delete_before_cursor((document().cursor_position_col - 1) % len(_INDENT) + 1)

    return keys


def _history() -> History:
    path = os.path.join(os.path.dirname(cache_folder()), "history")
    try:
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        os.close(os.open(path, os.O_CREAT | os.O_APPEND | os.O_WRONLY, 0o600))
    except OSError:
        return InMemoryHistory()
    return FileHistory(path)


def highlight(line: str) -> StyleAndTextTuples:
    return [(_COLOURS.get(role, ""), text) for role, text in pieces_of_line(line)]


class _Highlighter(Lexer):
    def lex_document(self, document: Document) -> Callable[[int], StyleAndTextTuples]:
        return lambda number: highlight(document.lines[number])


class _Completer(Completer):
    def __init__(self, shell: Shell) -> None:
        self.shell = shell

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        word, names = complete(self.shell, document.current_line_before_cursor)
        return (Completion(name, -len(word)) for name in names)
