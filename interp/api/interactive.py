"""Evaluates source text piece by piece, for the REPL, `interp -e` and `Context.eval`.

Modules never change, so each piece becomes a new one that imports the current definitions by name. To redefine
a name is to declare it again in a new module, together with everything that mentions it, directly or not. Those
callers are then new trees with no machine code, and nothing needs patching. A value made earlier, such as a
closure in a variable, keeps the code that it was made with.
"""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from interp.builtins.interactive import remember
from interp.ir.diagnostics import Diagnostic
from interp.modules import InvalidModule, Problem
from interp.session import Session
from interp.syntax import parse, tree
from interp.syntax.layout import split_lines
from interp.values.types import Module

PRELUDE = "from Standard.Base import all"
INPUT = "<input>"

RESULT, _RECALL = "_result", "_recall"
_WORD = re.compile(r"[^\W\d][\w']*|[!$%&*+\-/<=>?^|~]+")
_DECLARATION = re.compile(r"(import|from|type|polyglot|foreign)\s")


@dataclass(frozen=True)
class Definition:
    """A type, method, conversion or variable, and the module that holds it now."""

    name: str  # what other code mentions it by
    text: str
    mentions: frozenset[str]
    is_extension: bool = False
    module: str = ""


class Interactive:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.imports = [PRELUDE]
        self.definitions: dict[str, Definition] = {}
        self.variables: dict[str, Any] = {}
        self.history: list[str] = []
        """The imports, definitions and bindings that succeeded, in order."""
        self._modules = 0

    def evaluate(self, source: str) -> Any:
        """The value of the last statement, which is `Nothing` for a definition."""
        result = None
        declarations: list[str] = []
        for statement in statements(split_lines(textwrap.dedent(source))):
            parsed = parse(statement)
            variable = _variable(parsed)
            if variable is None and _is_declaration(statement, parsed):
                result = None
                declarations.append(statement)
                continue
            self._declare(declarations)
            declarations = []
            if variable is None:
                result = self._run(statement)
            else:
                _, _, line, column = variable.name.span
                self.bind(variable.name.text, self._run(statement, (line, column)))
                result = None
                self.history.append(statement)
        self._declare(declarations)
        return result

    def bind(self, name: str, value: Any) -> None:
        text = f"{name} = {_RECALL} {remember(self.session.world, value)}"
        self._define({name: Definition(name, text, frozenset())}, [], text)
        self.variables[name] = value

    def scope(self) -> Module:
        """A module that sees what the next input will see."""
        return self._load("", "", self.definitions, self.imports)

    def prelude(self) -> Module:
        """A module that sees `Standard.Base` alone."""
        return self._load("", "", {}, [PRELUDE])

    def _run(self, statement: str, name_end: tuple[int, int] | None = None) -> Any:
        lines = split_lines(statement)
        if name_end is not None:  # only the right side of a binding, so that `x = x + 1` reads the old `x`
            line = lines[name_end[0] - 1]
            start = len(line) - len(line[line.index("=", name_end[1]) + 1 :].lstrip())
            head = f"{RESULT} = "
            body, shift = [head + line[start:], *lines[name_end[0] :]], (1 - name_end[0], len(head) - start)
        else:
            body, shift = [f"{RESULT} =", *(f"    {line}" for line in lines)], (1, 4)
        module = self._load("\n".join(body), statement, self.definitions, self.imports, shift)
        return self.session.world.invoke(module, RESULT)

    def _declare(self, declarations: list[str]) -> None:
        if not declarations:
            return
        new: dict[str, Definition] = {}
        imports = []
        for statement in declarations:
            parsed = parse(statement)
            if parsed.imports or parsed.polyglot_imports:
                imports.append(statement)
            new.update(_definitions(statement, parsed))
        self._define(new, imports, "\n".join(declarations))
        self.history.append("\n".join(declarations))

    def _define(self, new: dict[str, Definition], imports: list[str], text: str) -> None:
        stale = self._dependents(new)
        kept = {key: old for key, old in self.definitions.items() if key not in new and key not in stale}
        earlier = [line for line in self.imports if line not in imports]
        module = self._load("\n".join([text, *(old.text for old in stale.values())]), text, kept, earlier)
        self.imports = earlier + imports
        self.definitions = kept | {key: replace(each, module=module.name) for key, each in (stale | new).items()}
        for key in new:
            self.variables.pop(key, None)

    def _dependents(self, new: dict[str, Definition]) -> dict[str, Definition]:
        """What must be declared again. A conversion takes its types along: `==` and `<` look only beside them."""
        changed = {each.name for key, each in new.items() if key in self.definitions}
        converted = {word for key, each in new.items() if each.name == "from" for word in _WORD.findall(key)}
        stale: dict[str, Definition] = {}
        while more := {
            key: old
            for key, old in self.definitions.items()
            if key not in new and key not in stale and (key in converted or old.mentions & changed)
        }:
            stale |= more
            changed |= {old.name for old in more.values()}
        return stale

    def _load(
        self, code: str, typed: str, seen: dict[str, Definition], imports: list[str], shift: tuple[int, int] = (0, 0)
    ) -> Module:
        """Checks a module of `code`, in which the text that the user `typed` stands `shift` lines and columns on."""
        extended = dict.fromkeys(each.module for each in reversed(seen.values()) if each.is_extension)
        lines = [
            code,
            f'{_RECALL} index = @Builtin_Method "interactive.recall"' if _RECALL in code else "",
            *(f"import {module}" for module in extended),
            *(f"import {each.module}.{each.name}" for each in seen.values() if not each.is_extension),
            *imports,
        ]
        self._modules += 1
        name = self.session.loader.open_source(f"Input_{self._modules}", "\n".join(lines))
        try:
            self.session.check(name)
        except InvalidModule as error:
            problems = [_as_typed(each, typed, shift) if each.module == name else each for each in error.problems]
            raise InvalidModule(name, [problem for problem in problems if problem.is_error]) from None
        return self.session.world.module(name)


def statements(lines: Iterable[str]) -> Iterator[str]:
    """Each unindented line with its block, and with the comments, annotations and signature above it."""
    statement: list[str] = []
    head = ""  # the last unindented line of `statement`
    for line in lines:
        is_comment = not line.strip() or (line.lstrip().startswith("#") and not line.startswith("##"))
        if not is_comment and (line[0].strip() or not head):
            if head and not _introduces(head, line):
                yield "\n".join(statement).rstrip()
                statement = []
            head = line
        if head:
            statement.append(line)
    if head and not head.startswith("##"):
        yield "\n".join(statement).rstrip()


def is_variable_name(name: str) -> bool:
    variable = _variable(parse(f"{name} = 0"))
    return variable is not None and variable.name.text == name and name[0].islower()


def _introduces(above: str, line: str) -> bool:
    name, _, rest = above.partition(" ")
    is_signature = rest.startswith(": ") and line.startswith(f"{name} ")
    return is_signature or above.startswith("##") or re.match(r"@([a-z]|Builtin_Type)", above) is not None


def _is_declaration(statement: str, parsed: tree.Module) -> bool:
    declared = parsed.imports or parsed.polyglot_imports or parsed.types or parsed.methods or parsed.conversions
    return bool(declared or _DECLARATION.match(statement))


def _variable(parsed: tree.Module) -> tree.Definition | None:
    """`name = value`, unless the value is a function, which may recur, or a block, which runs at each use."""
    for method in parsed.methods:
        is_plain = not (method.owner or method.parameters or method.result or method.signature or parsed.problems)
        if is_plain and not isinstance(method.body, tree.Arrow | tree.Lambda | tree.Block | tree.Foreign):
            return method
    return None


def _definitions(statement: str, parsed: tree.Module) -> Iterator[tuple[str, Definition]]:
    mentions = frozenset(_WORD.findall(statement))
    for declared in parsed.types:
        yield declared.name.text, Definition(declared.name.text, statement, mentions)
    for method in (*parsed.methods, *parsed.conversions):
        key = ".".join(name.text for name in (*method.owner, method.name))
        if method in parsed.conversions and method.parameters:
            line, first, _, last = (method.parameters[0].type or method.parameters[0]).span
            key += " " + split_lines(statement)[line - 1][first - 1 : last]
        yield key, Definition(method.name.text, statement, mentions, bool(method.owner))


def _as_typed(problem: Problem, typed: str, shift: tuple[int, int]) -> Problem:
    diagnostic = problem.diagnostic
    line, column, last_line, last_column = diagnostic.span
    span = (max(line - shift[0], 1), max(column - shift[1], 1), last_line - shift[0], max(last_column - shift[1], 1))
    if span[0] > len(split_lines(typed)):  # in an earlier definition that no longer compiles
        return Problem(problem.module, INPUT, problem.source, diagnostic)
    return Problem(problem.module, INPUT, typed, Diagnostic(diagnostic.severity, diagnostic.message, span))
