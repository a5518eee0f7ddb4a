"""A matcher that follows the ECMAScript standard step by step, for nested repetitions that `regress` gets wrong.

An expression becomes a chain of *steps*. One takes the text, an offset, the registers and the choices still open, and
gives the next state, or None to go back to the latest choice. Registers 2n and 2n + 1 hold the bounds of group n; the
others belong to groups and repetitions that are under way. Which characters an atom accepts is left to `regress`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

import regress

from interp.builtins.text.ecmascript import Repeat, Translation

Registers = tuple[int, ...]
State = tuple[Any, int, Registers]
Step = Callable[[str, int, Registers, list[State]], State | None]

_UNSET = -1
_LOOKAROUNDS = ("(?=", "(?!", "(?<=", "(?<!")


class _Term(NamedTuple):
    """An atom or an assertion; or a group, whose source is what opens it. `groups` are those that it is or holds."""

    source: str
    repeat: Repeat | None
    alternatives: list[list[_Term]]
    groups: range


class Found(NamedTuple):
    """As a match of `regress`, but in code points."""

    registers: Registers

    def group(self, number: int) -> slice | None:
        start, end = self.registers[2 * number : 2 * number + 2]
        return None if start == _UNSET else slice(start, end)

    def range(self) -> slice:
        return slice(*self.registers[:2])


def _assigned(registers: Registers, index: int, *values: int) -> Registers:
    return registers[:index] + values + registers[index + len(values) :]


def _run(step: Step, text: str, offset: int, registers: Registers) -> State | None:
    """The first state that has no next step."""
    choices: list[State] = [(step, offset, registers)]
    while choices:
        state: State | None = choices.pop()
        while state is not None:
            if state[0] is None:
                return state
            state = state[0](text, state[1], state[2], choices)
    return None


def _assertion(holds: Callable[[str, int], bool], then: Step | None) -> Step:
    return lambda text, at, registers, _: (then, at, registers) if holds(text, at) else None


class Matcher:
    """A `scout` is the expression in one of Python's engines, which passes over the places where no match starts."""

    def __init__(self, translation: Translation, ignore_case: bool, is_whole: bool, scout: Any = None) -> None:
        flags = "sui" if ignore_case else "su"
        self._accepts = cache(lambda atom: cache(regress.Regex(f"^{atom}$", flags).find))
        self._names = translation.names
        self._registers = 2 * translation.group_count + 2
        self._groups_met = 0
        alternatives = self._parse(iter(translation.terms(ignore_case)))[0]
        end = _assertion(lambda text, at: at == len(text), None) if is_whole else None
        self._first = self._choice(alternatives, end, False)
        self._is_whole = is_whole
        self._ignores_case = ignore_case
        self._scout = scout

    def find(self, text: str, start: int = 0) -> Found | None:
        if self._scout and not self._is_whole and (text.isascii() or not self._ignores_case):
            if (sighted := self._scout.search(text, start)) is None:
                return None
            start = max(start, sighted.start())
        blank = (_UNSET,) * self._registers
        for offset in range(start, 1 if self._is_whole else len(text) + 1):
            if state := _run(self._first, text, offset, blank):
                return Found(_assigned(state[2], 0, offset, state[1]))
        return None

    def find_iter(self, text: str) -> list[Found]:
        matches, offset = [], 0
        while found := self.find(text, offset):
            matches.append(found)
            offset = max(found.registers[1], found.registers[0] + 1)
        return matches

    def _parse(self, terms: Iterator[tuple[str, Repeat | None]]) -> tuple[list[list[_Term]], Repeat | None]:
        """The alternatives up to the end of a group, and how that is repeated."""
        alternatives: list[list[_Term]] = [[]]
        for source, repeat in terms:
            if source == ")":
                return alternatives, repeat
            if source == "|":
                alternatives.append([])
                continue
            first, inner = self._groups_met + 1, list[list[_Term]]()
            if source.startswith("("):
                self._groups_met += source not in ("(?:", *_LOOKAROUNDS)
                inner, repeat = self._parse(terms)
            alternatives[-1].append(_Term(source, repeat, inner, range(first, self._groups_met + 1)))
        return alternatives, None

    def _reserve(self, count: int) -> int:
        self._registers += count
        return self._registers - count

    def _choice(self, alternatives: list[list[_Term]], then: Step | None, is_backward: bool) -> Step:
        firsts = []
        for terms in alternatives:
            step = then
            for term in terms if is_backward else reversed(terms):
                step = (self._repetition if term.repeat else self._once)(term, step, is_backward)
            firsts.append(step)

        def choose(text: str, at: int, registers: Registers, choices: list[State]) -> State:
            choices += [(other, at, registers) for other in firsts[:0:-1]]
            return firsts[0], at, registers

        return choose

    def _repetition(self, term: _Term, then: Step | None, is_backward: bool) -> Step:
        """Its two registers hold how many rounds have begun, and where the latest did."""
        assert term.repeat is not None
        (least, most, is_greedy), own = term.repeat, self._reserve(2)
        forgotten = (_UNSET,) * (2 * len(term.groups))

        def go_on(text: str, at: int, registers: Registers, choices: list[State]) -> State | None:
            rounds = registers[own]
            if rounds > least and at == registers[own + 1]:
                return None
            if rounds == most:
                return then, at, registers
            again = body, at, _assigned(_assigned(registers, own, rounds + 1, at), 2 * term.groups.start, *forgotten)
            if rounds < least:
                return again
            choices.append((then, at, registers) if is_greedy else again)
            return again if is_greedy else (then, at, registers)

        body = self._once(term, go_on, is_backward)
        return lambda _, at, registers, __: (go_on, at, _assigned(registers, own, 0))

    def _once(self, term: _Term, then: Step | None, is_backward: bool) -> Step:
        source = term.source
        if source in _LOOKAROUNDS:
            return self._lookaround(term, then)
        if source == "(?:":
            return self._choice(term.alternatives, then, is_backward)
        if source.startswith("("):
            return self._capture(term, then, is_backward)
        if source in ("^", "$"):
            return _assertion(lambda text, at: at == (0 if source == "^" else len(text)), then)
        if source in (r"\b", r"\B"):
            return _assertion(lambda text, at: self._is_edge_of_word(text, at) == (source == r"\b"), then)
        if source.startswith(r"\k"):
            return self._reference(self._names[source[3:-1]], then, is_backward)
        if source.startswith(tuple(f"\\{digit}" for digit in range(1, 10))):
            return self._reference(int(source[1:]), then, is_backward)
        accepts, move = self._accepts(source), -1 if is_backward else 1

        def read(text: str, at: int, registers: Registers, _: list[State]) -> State | None:
            index = at - is_backward
            return (then, at + move, registers) if 0 <= index < len(text) and accepts(text[index]) else None

        return read

    def _is_edge_of_word(self, text: str, at: int) -> bool:
        in_word = self._accepts(r"\w")
        return (in_word(text[max(at - 1, 0) : at]) is None) != (in_word(text[at : at + 1]) is None)

    def _lookaround(self, term: _Term, then: Step | None) -> Step:
        inner, is_negative = self._choice(term.alternatives, None, "<" in term.source), "!" in term.source

        def look(text: str, at: int, registers: Registers, _: list[State]) -> State | None:
            end = _run(inner, text, at, registers)
            if is_negative:
                return None if end else (then, at, registers)
            return end and (then, at, end[2])

        return look

    def _capture(self, term: _Term, then: Step | None, is_backward: bool) -> Step:
        opened = self._reserve(1)

        def close(text: str, at: int, registers: Registers, _: list[State]) -> State:
            return then, at, _assigned(registers, 2 * term.groups.start, *sorted((registers[opened], at)))

        inner = self._choice(term.alternatives, close, is_backward)
        return lambda _, at, registers, __: (inner, at, _assigned(registers, opened, at))

    def _reference(self, number: int, then: Step | None, is_backward: bool) -> Step:
        def is_alike(wanted: str, met: str) -> bool:
            return wanted == met or self._accepts(f"\\u{{{ord(wanted):x}}}")(met) is not None

        def repeat(text: str, at: int, registers: Registers, _: list[State]) -> State | None:
            wanted = text[registers[2 * number] : registers[2 * number + 1]]
            start, end = (at - len(wanted), at) if is_backward else (at, at + len(wanted))
            if start < 0 or end > len(text) or not all(map(is_alike, wanted, text[start:end])):
                return None
            return then, start if is_backward else end, registers

        return repeat
