"""Checks ECMAScript regular expressions, with the flags `u` and `s`, and translates them for `re` and `regex`.

Every construct is spelled out, so that nothing depends on where the dialects differ: `\\d`, `\\w` and `\\b` know
only ASCII, and `$` is the very end. Groups keep their numbers, and are named after them. Some expressions would
still match otherwise in `re`, and for those `Translation.is_faithful` is false:

* A repetition in ECMAScript forgets its groups at each round, and rejects a round that matches nothing.
* After an empty match, `re` looks for a longer one at the same place. Only a choice that tries less first can have one.
* Lookarounds and references treat their groups differently.
"""

from __future__ import annotations

import re

ODD_LETTERS = "İıſ\u212a"
"""Ignoring case, `re` takes the first two for an `i`, and does not take the others for part of a word."""

_SYNTAX = "^$\\.*+?()[]{}|/"
_CONTROLS = {"f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
_SPACES = ((9, 13), (32, 32), (0xA0, 0xA0), (0x1680, 0x1680), (0x2000, 0x200A), (0x2028, 0x2029))
_SETS = {
    "d": ((48, 57),),
    "w": ((48, 57), (65, 90), (95, 95), (97, 122)),
    "s": (*_SPACES, (0x202F, 0x202F), (0x205F, 0x205F), (0x3000, 0x3000), (0xFEFF, 0xFEFF)),
}
_NON_WORD_IGNORING_CASE = r"\0-\/:-@\[-\^`\{-\u017e\u0180-\u2129\u212b-\u{10ffff}"
_QUANTIFIER = re.compile(r"(?:[*+?]|\{([0-9]+)(?:,([0-9]*))?\})\??")
_LOOKAROUND = re.compile(r"\?<?[=!]")
_NAME = re.compile(r"<([^>]*)>")
_NUMBER = re.compile(r"[1-9][0-9]*")
_PROPERTY = re.compile(r"[pP]\{\w+(?:=\w+)?\}")
_SURROGATES = re.compile(r"u([dD][89abAB][0-9a-fA-F]{2})\\u([dD][c-fC-F][0-9a-fA-F]{2})")
_HEXADECIMAL = re.compile(r"x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|u\{([0-9a-fA-F]+)\}")
_CONTROL_LETTER = re.compile(r"c([A-Za-z])|0(?![0-9])")

Repeat = tuple[int, int | None, bool]
"""The fewest rounds, the most, and whether more are tried first."""


class PatternError(Exception):
    pass


def escape(text: str) -> str:
    return text.translate({ord(character): "\\" + character for character in _SYNTAX if character not in "/\\"})


def encodable(text: str) -> str:
    """A lone surrogate becomes a noncharacter, which is as long and belongs to no set either."""
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\uffff", text)


def _literal(character: str) -> str:
    return character if character.isalnum() else f"\\U{ord(character):08x}"


def _members(letter: str) -> str:
    """What goes between brackets for `\\d`, `\\D` and their like."""
    ranges = _SETS[letter.lower()]
    if letter.isupper():
        edges = [-1, *[edge for pair in ranges for edge in pair], 0x110000]
        ranges = tuple([(low + 1, high - 1) for low, high in zip(edges[::2], edges[1::2], strict=True)])
    return "".join([f"{_literal(chr(low))}-{_literal(chr(high))}" for low, high in ranges])


def _repeat_of(quantifier: re.Match[str]) -> Repeat:
    is_greedy = len(quantifier[0]) == 1 or not quantifier[0].endswith("?")
    if quantifier[1] is None:
        return int(quantifier[0][0] == "+"), 1 if quantifier[0][0] == "?" else None, is_greedy
    return int(quantifier[1]), None if quantifier[2] == "" else int(quantifier[2] or quantifier[1]), is_greedy


class _Group:
    """An open group, or the whole expression."""

    def __init__(self, opener: int | str, groups_before: int) -> None:
        self.opener = opener  # the group's number, or what opens one that captures nothing
        self.groups_before = groups_before
        self.has_empty_alternative = False
        self.is_empty_so_far = True
        self.has_choice = False
        self.may_skip_group = False
        self.has_loop = self.has_frail_loop = False
        """It holds a quantified group; and one that is counted, or may match nothing."""

    def may_be_empty(self) -> bool:
        return self.has_empty_alternative or self.is_empty_so_far


class Translation:
    def __init__(self, source: str) -> None:
        self.source = source
        self.at = 0
        self.group_count = 0
        self.names: dict[str, int] = {}
        self.outermost: list[int] = []
        """The capturing groups that lie in no other."""
        self.is_faithful = True
        self.names_odd_letter = False
        self.nests_loops = False
        """Quantified groups nest, and one is counted or the inner may be empty. `regress` may then err, or hang."""
        self._may_try_less_first = False
        self._non_words: list[int] = []  # the end of each `\W` within brackets
        self._open = [_Group("", 0)]
        self._references: list[int | str] = []
        self._terms: list[tuple[int, int, re.Match[str] | None]] = []
        self._repeat: re.Match[str] | None
        parts = []
        while self.at < len(source):
            start, self._repeat = self.at, None
            parts.append(self._term())
            self._terms.append((start, self.at, self._repeat))
        if len(self._open) > 1:
            raise PatternError("Unterminated group")
        if self._references or (self._may_try_less_first and self._open[0].may_be_empty()):
            self.is_faithful = False
        for group in self._references:
            if not 1 <= self._number(group) <= self.group_count:
                raise PatternError(f"Missing capture group for the backreference {group}")
        self.pattern = "".join(parts)

    def exact_source(self, ignore_case: bool, start: int = 0, end: int | None = None) -> str:
        """Within brackets, `regress` lets `\\W` hold the long s and the Kelvin sign, and so match `s` and `k`."""
        source = self.source[start:end]
        for after in reversed(self._non_words if ignore_case else ()):
            if start < after <= (end or after):
                source = source[: after - start - 2] + _NON_WORD_IGNORING_CASE + source[after - start :]
        return encodable(source)

    def terms(self, ignore_case: bool) -> list[tuple[str, Repeat | None]]:
        """The source of each atom, assertion, bar and parenthesis, with its quantifier."""
        return [
            (self.exact_source(ignore_case, start, found.start() if found else end), found and _repeat_of(found))
            for start, end, found in self._terms
        ]

    def starts_alike(self, ignore_case: bool) -> bool:
        """Whether `re` finds the next place where a match starts, even if it is not faithful."""
        has_odd_letter = ignore_case and self.names_odd_letter
        return not self._references and not has_odd_letter and encodable(self.source) == self.source

    def _number(self, group: int | str) -> int:
        return group if isinstance(group, int) else self.names.get(group, 0)

    def _next(self, problem: str = "") -> str:
        if self.at == len(self.source):
            raise PatternError(problem)
        self.at += 1
        return self.source[self.at - 1]

    def _skip(self, text: str) -> bool:
        found = self.source.startswith(text, self.at)
        self.at += len(text) * found
        return found

    def _match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = pattern.match(self.source, self.at)
        if found:
            self.at = found.end()
        return found

    def _term(self) -> str:
        if self._match(_QUANTIFIER):
            raise PatternError("Quantifier without target")
        if self._skip("\\b") or self._skip("\\B"):
            return r"(?a:\b)" if self.source[self.at - 1] == "b" else r"(?!(?a:\b))"
        character = self._next()
        if character == "|":
            group = self._open[-1]
            group.has_empty_alternative, group.is_empty_so_far = group.may_be_empty(), True
            self._may_try_less_first = group.has_choice = True
        if character in "|^$":
            return r"\Z" if character == "$" else character
        if character == "(":
            return self._open_group()
        if character == ")":
            return self._close_group()
        return self._atom(character) + self._quantifier(False)

    def _quantifier(self, may_be_empty: bool) -> str:
        """What follows an atom or a group, of which it is known whether it may match nothing."""
        self._repeat = found = self._match(_QUANTIFIER)
        if found and found[2] and int(found[1]) > int(found[2]):
            raise PatternError("Numbers out of order in {} quantifier")
        if found:
            self.is_faithful &= not may_be_empty
            self._may_try_less_first |= len(found[0]) > 1 and found[0].endswith("?")
            may_be_empty |= found[0][0] in "*?" or (found[1] is not None and int(found[1]) == 0)
        self._open[-1].is_empty_so_far &= may_be_empty
        return found[0] if found else ""

    def _open_group(self) -> str:
        lookaround = self._match(_LOOKAROUND)
        if lookaround or self._skip("?:"):
            self._open.append(_Group(lookaround[0] if lookaround else "?:", self.group_count))
            return f"({self._open[-1].opener}"
        self.group_count += 1
        if self._skip("?"):
            name = self._name()
            if self.names.setdefault(name, self.group_count) != self.group_count:
                raise PatternError(f"Multiple named capture groups with the name {name}")
        if not any(isinstance(group.opener, int) for group in self._open):
            self.outermost.append(self.group_count)
        self._open.append(_Group(self.group_count, self.group_count))
        return f"(?P<g{self.group_count}>"

    def _close_group(self) -> str:
        if len(self._open) == 1:
            raise PatternError("Unmatched ')'")
        group = self._open.pop()
        is_lookaround = isinstance(group.opener, str) and group.opener != "?:"
        quantifier = "" if is_lookaround else self._quantifier(group.may_be_empty())
        has_inner = self.group_count > group.groups_before
        may_skip = group.may_skip_group or (has_inner and group.has_choice)
        if (is_lookaround and has_inner) or (may_skip and quantifier not in ("", "?", "??")):
            self.is_faithful = False
        outer, is_counted = self._open[-1], quantifier.startswith("{")
        self.nests_loops |= bool(quantifier) and (group.has_frail_loop or (is_counted and group.has_loop))
        outer.has_loop |= group.has_loop or bool(quantifier)
        outer.has_frail_loop |= group.has_frail_loop or is_counted or (bool(quantifier) and group.may_be_empty())
        is_optional = quantifier.startswith(("*", "?", "{0"))
        outer.may_skip_group |= may_skip or (is_optional and (has_inner or isinstance(group.opener, int)))
        return ")" + quantifier

    def _name(self) -> str:
        found = self._match(_NAME)
        if not found:
            raise PatternError("Invalid group")
        if not found[1].replace("$", "_").isidentifier():
            raise PatternError(f"Invalid group name {found[1]!r}")
        return found[1]

    def _atom(self, character: str) -> str:
        if character in "]{}":
            raise PatternError(f"Unmatched '{character}'")
        if character == "[":
            return self._class()
        if character != "\\":
            return "." if character == "." else self._range(character, character)
        if number := self._match(_NUMBER):
            return self._reference(int(number[0]))
        if self._skip("k"):
            return self._reference(self._name())
        if (members := self._set()) is None:
            character = self._escaped()
            return self._range(character, character)
        letter = self.source[self.at - 1]
        return f"[^{_members(letter.lower())}]" if letter.isupper() else f"[{members}]"

    def _reference(self, group: int | str) -> str:
        self._references.append(group)
        number = self._number(group)
        is_closed = 1 <= number <= self.group_count and all(number != each.opener for each in self._open)
        return f"(?({number})(?P=g{number}))" if is_closed else "(?:)"

    def _range(self, low: str, high: str) -> str:
        self.names_odd_letter |= any(low <= letter <= high for letter in ODD_LETTERS)
        return _literal(low) if low == high else f"{_literal(low)}-{_literal(high)}"

    def _class(self) -> str:
        negated = self._skip("^")
        members = ""
        while not self._skip("]"):
            low, is_set = self._member()
            if not self.source.startswith("-]", self.at) and self._skip("-"):
                high, high_is_set = self._member()
                if is_set or high_is_set:
                    raise PatternError("Invalid character class")
                if low > high:
                    raise PatternError("Range out of order in character class")
                members += self._range(low, high)
            else:
                self.names_odd_letter |= is_set and self.source[self.at - 1] in "DSW"
                if is_set and self.source[self.at - 1] == "W":
                    self._non_words.append(self.at)
                members += low if is_set else self._range(low, low)
        if not members:
            return "." if negated else "(?:(?!))"
        return f"[{'^' * negated}{members}]"

    def _member(self) -> tuple[str, bool]:
        """A character, or else the members of a set; and whether it is the latter."""
        character = self._next("Unterminated character class")
        if character != "\\":
            return character, False
        if (members := self._set()) is not None:
            return members, True
        return "\b" if self._skip("b") else "-" if self._skip("-") else self._escaped(), False

    def _set(self) -> str | None:
        if found := self._match(_PROPERTY):
            self.names_odd_letter = True
            return "\\" + found[0]
        return _members(self._next()) if self.source.startswith(tuple("dDwWsS"), self.at) else None

    def _escaped(self) -> str:
        if found := self._match(_SURROGATES):
            return bytes.fromhex(found[1] + found[2]).decode("utf-16-be")
        if found := self._match(_HEXADECIMAL):
            point = int(found[1] or found[2] or found[3], 16)
            if point > 0x10FFFF:
                raise PatternError("Invalid Unicode escape")
            return chr(point)
        if found := self._match(_CONTROL_LETTER):
            return chr(ord(found[1]) % 32) if found[1] else "\0"
        character = self._next("Ends with an unfinished escape sequence")
        if character not in _SYNTAX and character not in _CONTROLS:
            raise PatternError(f"Invalid escape \\{character}")
        return _CONTROLS.get(character, character)
