"""Evaluates source text piece by piece, for the REPL, breakpoints, `interp -e` and `Context.eval`.

Modules never change, so each piece becomes a new one that imports the current definitions by name. To the world they
are one `Prompt`, in which the newest definition of a method or conversion holds. If code has already looked for one of
that name, the world drops its trees, and all code looks again.

Types are resolved when code is compiled. So what mentions a type that is redefined is declared again, and so is what
used a name of the library that is now shadowed.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from interp.builtins.meta.interactive import cell, new_cell, result_head, result_site
from interp.ir.diagnostics import Diagnostic
from interp.ir.references import references
from interp.modules import InvalidModule, Problem
from interp.nodes.world import Prompt, World
from interp.session import PRELUDE, Session
from interp.syntax import parse, tree
from interp.syntax.layout import split_lines
from interp.values.functions import Cell, Ready
from interp.values.types import Module

INPUT = "<input>"

_VALUE, _RECALL = "_value", "_recall"
_WORD = re.compile(r"[^\W\d][\w']*|[!$%&*+\-/<=>?^|~]+")
_DECLARATION = re.compile(r"(import|from|type|polyglot|foreign)\s")


class Definition(NamedTuple):
    """A type, method, conversion or variable, and the module that holds it now."""

    name: str  # what other code mentions it by
    text: str
    mentions: frozenset[str]
    is_extension: bool = False
    is_type: bool = False
    members: tuple[str, ...] = ()  # the methods in a type's body, which replace extensions of the same names
    module: str = ""


class Interactive:
    """At a breakpoint, the input sees the names of the module `enclosing`."""

    def __init__(self, session: Session, enclosing: Module | None = None) -> None:
        self.session = session
        self.enclosing = enclosing
        self.imports = [PRELUDE]
        self.definitions: dict[str, Definition] = {}
        self.history: list[str] = []
        """The imports, definitions and bindings that succeeded, in order."""
        self._prompt = Prompt()
        self.cells: dict[str, Cell] = {}
        """Each variable's thunk."""

    @property
    def variables(self) -> dict[str, Any]:
        """Those that have a value. At a breakpoint there may be lazy ones too."""
        return {name: held.value.value for name, held in self.cells.items() if type(held.value) is Ready}

    def evaluate(self, source: str) -> Any:
        """The value of the last statement, which is `Nothing` for a definition."""
        import textwrap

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
        self.bind_thunks({name: Ready(value)})

    def bind_thunks(self, thunks: dict[str, Any]) -> None:
        """Definitions read a variable through its cell, so giving it another value compiles nothing."""
        world = self.session.world
        indices = {name: new_cell(world) for name in thunks if name not in self.cells}
        new = {
            name: Definition(name, f"{name} = {_RECALL} {index}", frozenset())
            for name, index in indices.items()
            if name != "self"
        }
        if new:
            self._define(new, [], "\n".join(each.text for each in new.values()))
        self.cells |= {name: cell(world, index) for name, index in indices.items()}
        for name, thunk in thunks.items():
            self.cells[name].value = thunk

    def scope(self) -> Module:
        """A module that sees what the next input will see."""
        return self._load("", "", self.definitions, self.imports)

    def _run(self, statement: str, name_end: tuple[int, int] | None = None) -> Any:
        """Variables are arguments, so that a closure or a lazy field keeps the values that it was made with."""
        words = sorted(self.cells.keys() & _WORD.findall(statement), key=lambda word: (word != "self", word))
        thunks = [self.cells[word].value for word in words]
        names = [word if type(thunk) is Ready else f"~{word}" for word, thunk in zip(words, thunks, strict=True)]
        lines = split_lines(statement)
        if name_end is not None:  # only the right side of a binding, so that `x = x + 1` reads the old `x`
            line = lines[name_end[0] - 1]
            start = len(line) - len(line[line.index("=", name_end[1]) + 1 :].lstrip())
            lines = [f"{_VALUE} = {line[start:]}", *lines[name_end[0] :], f"{_VALUE} ..."]
            shift = (2 - name_end[0], len(f"    {_VALUE} = ") - start)
        else:
            shift = (1, 4)
        code = "\n    ".join([result_head(names), *lines])
        module = self._load(code, statement, self.definitions, self.imports, shift)
        return result_site(self.session.world.host, module, names, hold=name_end is not None)(thunks)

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
        replaced = {key for each in new.values() for key in each.members}
        current = {key: old for key, old in self.definitions.items() if key not in new and key not in replaced}
        stale = self._dependents(new, current)
        kept = {key: old for key, old in current.items() if key not in stale}
        earlier = [line for line in self.imports if line not in imports]
        module = self._load("\n".join([text, *(old.text for old in stale.values())]), text, kept, earlier)
        self.imports = earlier + imports
        self.definitions = kept | {key: each._replace(module=module.name) for key, each in (stale | new).items()}
        for key in new:
            self.cells.pop(key, None)
        world, declared = self.session.world, self.session.loader.module(module.name)
        names = {*declared.methods, *declared.conversions}
        for name in names:
            self._prompt.definers.setdefault(name, []).insert(0, module)
        self._prompt.newest = module
        if imports or (names - {_RECALL}) & world.sought:
            world.forget_dispatch()

    def _dependents(self, new: dict[str, Definition], current: dict[str, Definition]) -> dict[str, Definition]:
        """What must be declared again, since a name in it was resolved to something that it no longer means."""
        changed = {key for key, each in new.items() if key in self.definitions and each.is_type}
        fresh = {key for key in new if key not in self.definitions}
        stale = {key: old for key, old in current.items() if self._uses_any(old, old.mentions & fresh)}
        while True:
            changed |= {key for key, old in stale.items() if old.is_type}
            more = {key: old for key, old in current.items() if key not in stale and old.mentions & changed}
            if not more:
                return stale
            stale |= more

    def _uses_any(self, definition: Definition, names: frozenset[str]) -> bool:
        """Whether one of these words is the name of a type or a module method, and not of a field or a variable."""
        return bool(names) and any(
            name in names for _, name in references(self.session.loader.module(definition.module))
        )

    def _load(
        self, code: str, typed: str, seen: dict[str, Definition], imports: list[str], shift: tuple[int, int] = (0, 0)
    ) -> Module:
        """Checks a module of `code`, in which the text that the user `typed` stands `shift` lines and columns on."""
        extended = dict.fromkeys(each.module for each in reversed(seen.values()) if each.is_extension)
        lines = [
            code,
            f'{_RECALL} index = @Builtin_Method "meta.interactive.recall"' if _RECALL in code else "",
            *(f"import {module}" for module in extended),
            *(f"import {each.module}.{each.name}" for each in seen.values() if not each.is_extension),
            *imports,
        ]
        world = self.session.world
        enclosing = self.enclosing.qualified_name if self.enclosing else None
        module = world.module(self.session.loader.open_input("\n".join(lines), enclosing))
        world.prompts[module], self._prompt.typed[module] = self._prompt, (typed, shift)
        try:
            self.session.check(module.name)
        except InvalidModule as error:
            raise InvalidModule(
                module.name, [as_typed(world, each) for each in error.problems if each.is_error]
            ) from None
        return module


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
        name = declared.name.text
        members = tuple(f"{name}.{method.name.text}" for method in declared.methods)
        yield name, Definition(name, statement, mentions, is_type=True, members=members)
    for method in (*parsed.methods, *parsed.conversions):
        key = ".".join(part.text for part in (*method.owner, method.name))
        if method in parsed.conversions and method.parameters:
            line, first, _, last = (method.parameters[0].type or method.parameters[0]).span
            key += " " + split_lines(statement)[line - 1][first - 1 : last]
        yield key, Definition(method.name.text, statement, mentions, bool(method.owner))


def as_typed(world: World, problem: Problem) -> Problem:
    """The problem in terms of what the user typed, if it is in a module made of that."""
    module, diagnostic = world.module(problem.module), problem.diagnostic
    if module not in world.prompts:
        return problem
    typed, shift = world.prompts[module].typed[module]
    line, column, last_line, last_column = diagnostic.span
    columns = shift[1] if line <= 2 or shift == (0, 0) else 4  # only a binding's first line has a new head
    span = (max(line - shift[0], 1), max(column - columns, 1), last_line - shift[0], max(last_column - columns, 1))
    if span[0] > len(split_lines(typed)):  # in an earlier definition that no longer compiles
        return Problem(problem.module, INPUT, problem.source, diagnostic)
    return Problem(problem.module, INPUT, typed, Diagnostic(diagnostic.severity, diagnostic.message, span))
