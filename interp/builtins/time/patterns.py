"""The pattern languages: Enso's simple one, its variant for ISO week dates, and that of java.time.

They share their syntax (runs of a letter, quoted text, optional sections) and differ in what the letters mean.
"""

from __future__ import annotations

import re

from interp.builtins.time.elements import (
    Element,
    Fraction,
    Literal,
    Number,
    Optional,
    Sequence,
    ShortYear,
    Year,
)
from interp.builtins.time.fields import local_field
from interp.builtins.time.locales import FULL, NARROW, SHORT, week_rule
from interp.builtins.time.worded import GmtOffset, Name, Offset, ZoneId, ZoneName

_TOKEN = re.compile(
    r"(?P<run>(?P<letter>[A-Za-z])(?P=letter)*)(?:\{(?P<argument>[^}]*)\})?"
    r"|'(?P<quoted>(?:[^']|'')*)'|\\(?P<escaped>.)|.",
    re.DOTALL,
)
_MAX_NESTING = 100
_CLOCK = {"H": "HourOfDay", "h": "ClockHourOfAmPm", "m": "MinuteOfHour", "s": "SecondOfMinute"}


class PatternProblem(Exception):
    """Says what is wrong with a pattern."""


class Run:
    """A letter repeated, and what followed it in braces."""

    def __init__(self, text: str, argument: str | None) -> None:
        self.text, self.letter, self.count, self.argument = text, text[0], len(text), argument

    def at_most(self, limit: int) -> int:
        if self.count > limit:
            raise PatternProblem(f"The pattern `{self.text}` is too long: at most {limit} `{self.letter}` can repeat.")
        return self.count

    def take_argument(self, default: str) -> str:
        argument, self.argument = self.argument, None
        return default if argument is None else argument

    def number(self, field: str, limit: int = 2) -> Element:
        return Number(field, self.count, limit) if self.at_most(limit) > 1 else Number(field, 1)

    def year(self, field: str, last: str) -> Element:
        if self.count != 2:
            return Year(field, self.at_most(19))
        if not re.fullmatch("[0-9]{1,9}", last):
            raise PatternProblem(f"The last year of `{self.text}` must be a number, but it is `{last}`.")
        return ShortYear(field, int(last))


class Language:
    """Compiles patterns, with the names of one locale."""

    def __init__(self, locale: str) -> None:
        self.locale = locale

    def element(self, run: Run) -> Element:
        raise NotImplementedError

    def escaped(self, character: str) -> str:
        return character

    def compile(self, pattern: str) -> Element:
        sections: list[list[Element]] = [[]]
        for token in _TOKEN.finditer(pattern):
            if token[0] == "[":
                sections.append([])
                if len(sections) > _MAX_NESTING:
                    raise PatternProblem(f"Optional sections can nest at most {_MAX_NESTING} deep.")
            elif token[0] == "]":
                if len(sections) == 1:
                    raise PatternProblem(f"The `]` at position {token.start()} closes no optional section.")
                closed = sections.pop()
                sections[-1].append(Optional(*closed))
            else:
                sections[-1].append(self._field(token) if token["run"] else Literal(self._literal(token)))
        if len(sections) > 1:
            raise PatternProblem("An optional section opened with `[` is not closed.")
        return Sequence(*sections[0])

    def _field(self, token: re.Match[str]) -> Element:
        run = Run(token["run"], token["argument"])
        element = self.element(run)
        if run.argument is not None:
            raise PatternProblem(f"The pattern `{run.text}` takes nothing in braces.")
        return element

    def _literal(self, token: re.Match[str]) -> str:
        if token["quoted"] is not None:
            return token["quoted"].replace("''", "'") or "'"
        if token["escaped"] is not None:
            return self.escaped(token["escaped"])
        if token[0] == "'":
            raise PatternProblem(f"The quote at position {token.start()} is not closed.")
        if token[0] in "{}#":
            raise PatternProblem(f"The `{token[0]}` at position {token.start()} is reserved: put it in quotes.")
        return token[0]

    def offset(self, run: Run) -> Element:
        if run.at_most(5) == 4:
            return GmtOffset(full=True)
        return Offset(":", 3, run.take_argument("Z")) if run.count == 5 else Offset("", 2, run.take_argument("+0000"))


class Simple(Language):
    """Case matters only for `M` and `m`, `H` and `h`, and `V` and `v`."""

    hints = {
        "l": "for the name of a month use `MMM` or `MMMM`",
        "x": "for a zone offset use `zz` or `zzzzz`",
        "o": "for a zone offset such as GMT+01:00 use `zzzz`",
        "u": "for the year use `yyyy`",
        "k": "for the hour use `H` or `h`",
        "n": "for a fraction of a second use `f`",
        "w": "for the week of the year consider using `from_iso_week_date_pattern`",
    }

    def element(self, run: Run) -> Element:
        letter = run.letter if run.letter in "MHV" else run.letter.lower()
        if letter in _CLOCK:
            return run.number(_CLOCK[letter])
        if letter == "f":
            return Fraction(run.count, 9 if run.at_most(9) == 1 else run.count)
        if letter == "a":
            run.at_most(1)
            return Name("AmPmOfDay", SHORT, self.locale)
        if letter == "z":
            return self.offset(run)
        if letter == "V" or letter == "t" and run.count <= 2:
            run.at_most(2)
            return ZoneId()
        if letter in "tv":
            return ZoneName(run.at_most(4) == 4, self.locale)
        if letter == "e":
            return Name("DayOfWeek", SHORT if run.at_most(4) == 1 else FULL, self.locale)
        if letter == "d" and run.count > 2:
            return self.name("DayOfWeek", run)
        return self.date_element(letter, run)

    def name(self, field: str, run: Run) -> Element:
        return Name(field, FULL if run.at_most(4) == 4 else SHORT, self.locale)

    def date_element(self, letter: str, run: Run) -> Element:
        if letter == "y":
            return run.year("Year", run.take_argument("2049") if run.count == 2 else "")
        if letter == "d":
            return run.number("DayOfMonth")
        if letter in "Mq":
            field = "MonthOfYear" if letter == "M" else "QuarterOfYear"
            return run.number(field) if run.count <= 2 else self.name(field, run)
        hint = self.hints.get(letter, "to have it as text put it in quotes")
        raise PatternProblem(f"The pattern `{run.text}` is not part of this format: {hint}.")


class IsoWeek(Simple):
    def date_element(self, letter: str, run: Run) -> Element:
        if letter == "y":
            return run.year("WeekBasedYear", run.take_argument("2049") if run.count == 2 else "")
        if letter in "wd":
            return run.number("WeekOfWeekBasedYear" if letter == "w" else "DayOfWeek")
        if letter in "Mq":
            raise PatternProblem(f"A week date has no months or quarters: for `{run.text}` use `from_simple_pattern`.")
        return super().date_element(letter, run)


class Java(Language):
    numbers = {**_CLOCK, "d": "DayOfMonth", "k": "ClockHourOfDay", "K": "HourOfAmPm"}
    years = {"u": "Year", "y": "YearOfEra"}
    weekly = {"Y": "WeekBasedYear", "w": "WeekOfWeekBasedYear", **dict.fromkeys("ec", "LocalDayOfWeek")}
    numbers_or_names = {
        **dict.fromkeys("ML", "MonthOfYear"),
        **dict.fromkeys("Qq", "QuarterOfYear"),
        **dict.fromkeys("ec", "DayOfWeek"),
    }
    names = {**numbers_or_names, "E": "DayOfWeek", "G": "Era", "a": "AmPmOfDay"}

    def escaped(self, character: str) -> str:
        raise PatternProblem("A backslash escapes nothing in a Java pattern: put it in quotes.")

    def element(self, run: Run) -> Element:
        letter, count = run.letter, run.count
        if letter in self.weekly and (letter in "wY" or count <= 2):
            field = local_field(self.weekly[letter], week_rule(self.locale))
            return run.year(field, "2099") if letter == "Y" else run.number(field)
        if letter in self.numbers:
            return run.number(self.numbers[letter])
        if letter in self.years:
            return run.year(self.years[letter], "2099")
        if letter in self.numbers_or_names and count <= 2:
            return run.number(self.numbers_or_names[letter])
        if letter in self.names:
            width = {4: FULL, 5: NARROW}.get(run.at_most(5), SHORT)
            return Name(self.names[letter], width, self.locale, standalone=letter in "Lqc")
        if letter == "D":
            return run.number("DayOfYear", 3)
        if letter == "n":
            return Number("NanoOfSecond", run.at_most(19))
        if letter == "S":
            return Fraction(run.at_most(9), count)
        return self.zone_element(run)

    def zone_element(self, run: Run) -> Element:
        if run.text == "VV":
            return ZoneId()
        if run.letter in "zv":
            return ZoneName(run.at_most(4) == 4, self.locale)
        if run.text in ("O", "OOOO"):
            return GmtOffset(full=run.count == 4)
        if run.letter == "Z":
            return self.offset(run)
        if run.letter in "Xx":
            separator = ":" if run.at_most(5) in (3, 5) else ""
            zero = "Z" if run.letter == "X" else "+00" if run.count == 1 else f"+00{separator}00"
            return Offset(separator, run.count // 2 + 1, zero)
        raise PatternProblem(f"Unknown or unsupported pattern letters: {run.text}")
