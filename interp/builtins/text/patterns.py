"""Regular expressions. A `Regex` atom is only a source and a flag; what they compile to is cached here."""

from __future__ import annotations

import re
from functools import lru_cache

from interp.builtins.text import ecmascript
from interp.builtins.text.graphemes import characters_of, count_characters, is_plain, is_short
from interp.builtins.text.indexing import texts
from interp.builtins.text.units import units_before
from interp.framework.directives import Stable, assume_class, inline, pure
from interp.framework.nodes import ConditionProfile, Memo
from interp.nodes.primitives import Helper, builtin
from interp.nodes.sites import Place
from interp.nodes.world import World
from interp.pauses import without_collector
from interp.values.errors import DataflowError
from interp.values.text import flatten
from interp.values.types import Atom

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_EXPRESSIONS_LISTED = 4
_SUBSTITUTION = re.compile(r"\$(?:([0-9]+)|<([^>]+)>|([$&]))")


class _Program(Stable):
    """Python's engines run an expression if they give ECMAScript's answers, since they need no Python for a match."""

    def __init__(self, source: str, ignore_case: bool, is_exact: bool = False) -> None:
        translation = ecmascript.Translation(source)
        self.source = source
        self.names = translation.names
        self.outermost = translation.outermost
        self.groups = translation.group_count
        is_exact = is_exact or not translation.is_faithful or (ignore_case and translation.names_odd_letter)
        engine: Any = None if is_exact else _in_python(translation.pattern, ignore_case)
        self.is_exact = engine is None
        self.depends_on_text = ignore_case and not self.is_exact
        if engine is None:
            from interp.builtins.text.exact_engine import Engine

            has_scout = translation.nests_loops and translation.starts_alike(ignore_case)
            scout = _in_python(translation.pattern, ignore_case) if has_scout else None
            engine = Engine(translation, ignore_case, scout)
        self.engine = engine
        self.search, self.fullmatch = engine.search, engine.fullmatch
        self.finditer, self.findall = engine.finditer, engine.findall
        self.sub, self.split = (engine.replaced, engine.gaps) if self.is_exact else (engine.sub, engine.split)

    @inline
    def number(self, group: object) -> int | None:
        """The number of a group that is given by number or by name, if there is such a group."""
        if type(group) is int:
            return group if 0 <= group <= self.groups else None
        return self.names.get(group)  # type: ignore[call-overload]


def _in_python(pattern: str, ignore_case: bool) -> Any:
    """`re` is the quicker. Only `regex` has Unicode properties and lookbehind of varying length."""
    flags = re.DOTALL | (re.IGNORECASE if ignore_case else 0)
    try:
        return re.compile(pattern, flags)
    except (re.error, OverflowError):
        import regex

        try:
            return regex.compile(pattern, flags | regex.VERSION0)
        except regex.error:
            return None


_program = lru_cache(maxsize=512)(_Program)


def program_of(regex: Any, text: str = "") -> _Program:
    source = regex.f0
    program = _program(source if type(source) is str else flatten(source), regex.f1)
    if program.depends_on_text and not text.isascii() and any(map(text.__contains__, ecmascript.ODD_LETTERS)):
        return _program(program.source, True, True)
    return program


class Programs(Helper):
    """For the builtins that a loop calls for each line. Compiled code has their expressions as constants."""

    def __init__(self, place: Place) -> None:
        self.memo = Memo(_program, _EXPRESSIONS_LISTED)
        self.problems = Memo(_problem_in, _EXPRESSIONS_LISTED)
        self.is_rope = ConditionProfile()
        self.may_have_odd_letter = ConditionProfile()

    def of(self, regex: Any, text: str) -> _Program:
        source = regex.f0
        if self.may_have_odd_letter.test(regex.f1 is True and not text.isascii()):
            return program_of(regex, text)
        if self.is_rope.test(type(source) is not str):
            return program_of(regex, text)
        return self.memo.get((source, regex.f1 is True))


def _no_such_group(world: World, group: object) -> DataflowError:
    return world.error("Data.Text.Regex.No_Such_Group.Error", group)


@builtin
@inline
def check(world: World, programs: Programs, source: str, ignore_case: bool) -> object:
    """The error in an expression, if it has one."""
    if not source:
        return world.illegal_argument("Regex cannot be the empty string.")
    problem = programs.problems.get((source, ignore_case))
    return None if problem is None else world.error("Data.Text.Regex.Regex_Syntax_Error.Error", problem)


@pure
def _problem_in(source: str, ignore_case: bool) -> object:
    try:
        _program(source, ignore_case)
    except ecmascript.PatternError as error:
        return str(error)
    return None


@builtin
def escape(text: str) -> str:
    return ecmascript.escape(text)


@builtin
@inline
def group_count(programs: Programs, regex: Atom) -> int:
    return programs.of(regex, "").groups + 1


@builtin
@inline
def group_names(programs: Programs, regex: Atom) -> object:
    return texts(list(programs.of(regex, "").names))


@builtin
@inline
def group_number(world: World, programs: Programs, regex: Atom, group: int | str) -> object:
    number = programs.of(regex, "").number(group)
    return _no_such_group(world, group) if number is None else number


@builtin
@inline
def matches(programs: Programs, regex: Atom, text: str) -> bool:
    return programs.of(regex, text).fullmatch(text) is not None


@builtin
@inline
def search(programs: Programs, regex: Atom, text: str) -> object:
    return programs.of(regex, text).search(text)


@builtin
@inline
def search_all(programs: Programs, regex: Atom, text: str) -> object:
    matches = programs.of(regex, text).finditer(text)
    return texts(list(matches) if is_short(text) else _list_of_many(matches))


def _list_of_many(matches: Any) -> list[Any]:
    return without_collector(list, matches)


@builtin
@inline
def find_all(programs: Programs, regex: Atom, text: str) -> object:
    program = programs.of(regex, text)
    is_simple = program.groups == 0 and count_characters(text) == len(text)
    return texts(program.findall(text) if is_simple else _whole_matches(program, text))


def _whole_matches(program: _Program, text: str) -> list[Any]:
    return [group_text(found, 0) for found in program.finditer(text)]


@builtin
@inline
def split(programs: Programs, regex: Atom, text: str, only_first: bool) -> object:
    program = programs.of(regex, text)
    pieces = program.split(text, 1 if only_first else 0)
    return texts(pieces if program.is_exact or program.groups == 0 else _without_groups(program, pieces))


def _without_groups(program: _Program, pieces: list[str]) -> list[str]:
    return pieces[:: program.groups + 1]


@builtin
@inline
def tokenize(programs: Programs, regex: Atom, text: str) -> object:
    program = programs.of(regex, text)
    found = program.findall(text)
    return texts(_join_outermost(program, found) if program.groups > 1 else found)


def _join_outermost(program: _Program, found: list[Any]) -> list[Any]:
    return ["".join([groups[number - 1] for number in program.outermost]) for groups in found]


@builtin
@inline
def replace(world: World, programs: Programs, regex: Atom, text: str, replacement: str, only_first: bool) -> object:
    program = programs.of(regex, text)
    template = _template(program, replacement)
    if type(template) is DataflowError:
        return _no_such_group(world, template.payload)
    return program.sub(template, text, 1 if only_first else 0)


@lru_cache(maxsize=512)
def _template(program: _Program, replacement: str) -> Any:
    """The replacement in the form that the program's engine takes, or an error with the group that it lacks."""
    parts: list[str | int] = []
    start = 0
    for found in _SUBSTITUTION.finditer(replacement):
        group = found[2] or int(found[1] or 0)
        if (number := program.number(group)) is None:
            return DataflowError(group, ())
        parts += replacement[start : found.start()], "$" if found[3] == "$" else number
        start = found.end()
    parts.append(replacement[start:])
    if program.is_exact:
        return tuple(parts)
    return "".join([part.replace("\\", "\\\\") if type(part) is str else f"\\g<{part}>" for part in parts])


@builtin
@inline
def group_text(found: object, number: int) -> object:
    """What a group matched, widened to whole characters. This and the like are None if it took no part."""
    match: Any = found
    text, whole = match[number], match.string
    assume_class(whole, str)
    return text if text is None or is_plain(whole) else _widened(match, number)


def _widened(match: Any, number: int) -> str:
    characters = characters_of(match.string)
    return characters.between(*characters.covering(*match.span(number)))


@builtin
@inline
def group_edge(found: object, number: int, is_end: bool, in_units: bool) -> object:
    match: Any = found
    text, span = match.string, match.span(number)
    assume_class(text, str)
    assume_class(span, tuple)
    offset = span[1] if is_end else span[0]
    assume_class(offset, int)
    if offset < 0:
        return None
    if in_units:
        return offset if text.isascii() else units_before(text, offset)
    return offset if is_plain(text) else _covering_edge(text, span, is_end)


def _covering_edge(text: str, span: tuple[int, int], is_end: bool) -> int:
    return characters_of(text).covering(*span)[is_end]
