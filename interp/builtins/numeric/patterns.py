"""Writing and reading numbers by patterns such as `#,##0.00;(#)`, in the language of Java's `DecimalFormat`.

A pattern is a prefix, a body of digit marks and a suffix. After a `;` comes a second one, which gives the
affixes of negative numbers. Patterns for writing always use `.` and `,`; those for reading use the locale's marks.
"""

from __future__ import annotations

import re
from decimal import ROUND_HALF_EVEN, Context, Decimal
from functools import lru_cache

from interp.builtins.numeric.parsing import parse_error
from interp.builtins.numeric.short_decimals import Short, lengthened, rounded_magnitude, shortened
from interp.builtins.printing.integers import decimal_of, exact_context
from interp.builtins.printing.powers import MOST_DIGITS, ten_to
from interp.framework.directives import apart, boundary, inline, known, pure
from interp.framework.nodes import Memo, Node
from interp.nodes.primitives import Helper, builtin
from interp.nodes.sites import Place
from interp.nodes.world import World

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PATTERNS_LISTED = 4
_EXACT = exact_context()
_UNLIMITED = 2**31
_SIGNIFICANT = 15
_ROUNDING_ERROR = 2.0**-51
"""Relative, and more than scaling a float can make. A number that is nearer than this to a tie is rounded exactly."""
_AFFIX = r"(?:'[^']*'|[^'#0,.;])*"
_BODY = r"(?P<whole>[#,]*[0,]*)(?P<point>\.(?P<fraction>0*#*))?(?:E(?P<exponent>0+))?"
_PATTERN = re.compile(
    rf"(?P<prefix>{_AFFIX}){_BODY}(?P<suffix>{_AFFIX})"
    rf"(?:;(?P<minus_prefix>{_AFFIX})(?:[#0,.]+(?:E0+)?)?(?P<minus_suffix>{_AFFIX}))?"
)
_SHIFTS = {"%": 2, "‰": 3}
_ZEROS = dict(arab=0x660, arabext=0x6F0, nkoo=0x7C0, deva=0x966, beng=0x9E6, tibt=0xF20, mymr=0x1040, olck=0x1C50)
"""Of the systems of digits that CLDR gives a locale as its usual one."""


class Symbols:
    """How one locale spells numbers."""

    def __init__(self, language: str, country: str) -> None:
        self.point, self.group, self.minus, self.currency = ".", ",", "-", "¤"
        self.digits: dict[int, int] = {}
        """A translation of 0 to 9, if it has others."""
        if language:
            self._look_up(language, country)

    def _look_up(self, language: str, country: str) -> None:
        from babel import numbers

        from interp.builtins.text.locales import data_of

        if (locale := data_of(f"{language}_{country}")) is None:
            return
        system = locale.default_numbering_system if locale.default_numbering_system in _ZEROS else "latn"
        if system in _ZEROS:
            self.digits = {ord("0") + digit: _ZEROS[system] + digit for digit in range(10)}
        self.point = numbers.get_decimal_symbol(locale, numbering_system=system)
        self.group = numbers.get_group_symbol(locale, numbering_system=system)
        self.minus = numbers.get_minus_sign_symbol(locale, numbering_system=system)
        for currency in numbers.get_territory_currencies(country)[:1]:
            self.currency = numbers.get_currency_symbol(currency, locale)


class Pattern(Node, final=True):
    """Raises ValueError if the pattern is malformed. The empty one groups by three and keeps every digit."""

    short_limit: int
    scale: int
    group_limit: int
    least_fraction: int
    most_fraction: int
    is_usual: bool
    positive: tuple[str, str]
    negative: tuple[str, str]

    def __init__(self, pattern: str, symbols: Symbols) -> None:
        parts = _PATTERN.fullmatch(pattern)
        if parts is None or parts["whole"].endswith(","):
            raise ValueError(pattern)
        self.symbols, self.point, self.group = symbols, symbols.point, symbols.group
        self.shift = 0
        self.positive = self._literal(parts["prefix"]), self._literal(parts["suffix"])
        self.negative = self._literal(parts["minus_prefix"] or ""), self._literal(parts["minus_suffix"] or "")
        if self.negative in (self.positive, ("", "")):
            self.negative = symbols.minus + self.positive[0], self.positive[1]
        whole, fraction = parts["whole"], parts["fraction"] or ""
        self.group_size = len(whole.rpartition(",")[2]) if "," in whole else 0
        self.most_whole, self.least_whole = len(whole.replace(",", "")), whole.count("0")
        self.most_fraction, self.least_fraction = len(fraction), fraction.count("0")
        self.exponent_width = len(parts["exponent"] or "")
        self.always_point = parts["point"] == "." or (fraction != "" and whole == "")
        if parts["point"] and "0" not in whole + fraction:
            self.least_whole, self.least_fraction = (1, 0) if whole else (0, min(1, len(fraction)))
        if not pattern:
            self.group_size, self.most_fraction = 3, _UNLIMITED
        is_fixed = not (self.shift or self.exponent_width) and self.most_fraction <= _SIGNIFICANT
        self.short_limit = 10 ** (_SIGNIFICANT - self.most_fraction) if is_fixed else 0
        self.scale = 10 ** min(self.most_fraction, _SIGNIFICANT)
        self.group_limit = 10 ** min(self.group_size, MOST_DIGITS)
        self.is_usual = self.least_whole == 1 and not (self.always_point or symbols.digits)
        group = re.escape(symbols.group) + (" " if symbols.group.isspace() else "")
        self.number = re.compile(
            rf"(?P<whole>(?:[{group}]*\d)*)(?:{re.escape(symbols.point)}(?P<fraction>\d*))?"
            r"(?:[Ee](?P<exponent>[-+]?\d{1,9}))?"
        )

    @boundary
    def _literal(self, affix: str) -> str:
        """The text of an affix. A percent or per-mille sign in it also scales the number."""
        special = {"-": self.symbols.minus, "¤": self.symbols.currency, "''": "'"}
        pieces = []
        for piece in re.findall(r"''|'(?:[^']|'')*'|[^']", affix):
            self.shift = _SHIFTS.get(piece, self.shift)
            pieces.append(special.get(piece) or (piece[1:-1].replace("''", "'") if len(piece) > 1 else piece))
        return "".join(pieces)

    def write_short(self, number: float) -> str:
        """For a magnitude below `short_limit`, where every digit written is significant."""
        scaled = abs(number) * self.scale
        rounded = int(scaled + 0.5)
        if self.is_usual and abs(scaled - rounded) < 0.5 - scaled * _ROUNDING_ERROR:
            digits = self._usual_digits(rounded // self.scale, rounded % self.scale)
        else:
            digits = self._short_digits(abs(number))
        return self._between_affixes(digits, number < 0)

    def write_decimal(self, number: Short) -> str:
        """For a pattern that `is_usual` and has a `short_limit`."""
        scale = min(number.scale, self.most_fraction)
        magnitude, unit = rounded_magnitude(number, scale, True), ten_to(scale)
        digits = self._usual_digits(magnitude // unit, magnitude % unit * ten_to(self.most_fraction - scale))
        return self._between_affixes(digits, number.unscaled < 0)

    def _between_affixes(self, digits: str, is_negative: bool) -> str:
        prefix, suffix = self.negative if is_negative else self.positive
        return digits if len(prefix) + len(suffix) == 0 else prefix + digits + suffix

    def _usual_digits(self, whole: int, fraction: int) -> str:
        places, fraction, text = self.most_fraction, fraction + self.scale, ""  # a leading 1 keeps the zeros after it
        while places > self.least_fraction and fraction % 10 == 0:
            places, fraction = places - 1, fraction // 10
        if places > 0:
            text = self.point + str(fraction)[1:]
        while 1 < self.group_limit <= whole:
            text = self.group + str(whole % self.group_limit + self.group_limit)[1:] + text
            whole //= self.group_limit
        return str(whole) + text

    @boundary
    def _short_digits(self, number: float) -> str:
        return self._digits(f"{number:.{self.most_fraction}f}", self.least_whole, self.group_size)

    @boundary
    def write(self, shown: Decimal, exact: Decimal) -> str:
        """For a float, `shown` is its shortest spelling; its exact value settles any rounding."""
        if shown.is_nan():
            return "NaN"
        prefix, suffix = self.negative if shown.is_signed() else self.positive
        if shown.is_infinite():
            return f"{prefix}∞{suffix}"
        shown, exact = (_EXACT.scaleb(number.copy_abs(), self.shift) for number in (shown, exact))
        return prefix + (self._scientific if self.exponent_width else self._fixed)(shown, exact) + suffix

    @boundary
    def _fixed(self, shown: Decimal, exact: Decimal) -> str:
        if -int(shown.as_tuple().exponent) > self.most_fraction:
            shown = exact.quantize(Decimal((0, (1,), -self.most_fraction)), ROUND_HALF_EVEN, _EXACT)
        return self._digits(f"{shown:f}", self.least_whole, self.group_size)

    @boundary
    def _scientific(self, shown: Decimal, exact: Decimal) -> str:
        significant = max(1, self.most_whole + self.most_fraction)
        if len(shown.as_tuple().digits) > significant:
            shown = Context(significant, ROUND_HALF_EVEN, _EXACT.Emin, _EXACT.Emax).plus(exact)
        engineering = self.most_whole > max(1, self.least_whole)
        if not shown:
            exponent = 0
        elif engineering:
            exponent = shown.adjusted() // self.most_whole * self.most_whole
        else:
            exponent = shown.adjusted() + 1 - self.least_whole
        mantissa = self._digits(f"{_EXACT.scaleb(shown, -exponent):f}", 1 if engineering else self.least_whole, 0)
        power = f"{abs(exponent):0{self.exponent_width}}".translate(self.symbols.digits)
        return f"{mantissa}E{self.symbols.minus if exponent < 0 else ''}{power}"

    @boundary
    def _digits(self, number: str, least_whole: int, group_size: int) -> str:
        whole, _, fraction = number.partition(".")
        whole = whole.lstrip("0").rjust(least_whole, "0")
        fraction = fraction.rstrip("0").ljust(self.least_fraction, "0")
        if 0 < group_size < len(whole):
            ends = range(len(whole) % group_size or group_size, len(whole) + 1, group_size)
            whole = self.symbols.group.join([whole[max(0, end - group_size) : end] for end in ends])
        if fraction:
            written = whole + self.symbols.point + fraction
        else:
            written = (whole or "0") + (self.symbols.point if self.always_point else "")
        return written.translate(self.symbols.digits) if self.symbols.digits else written

    @boundary
    def read(self, text: str) -> Decimal | None:
        """The number that `text` starts with. Whatever follows it and its suffix is ignored."""
        if text.startswith("NaN"):
            return Decimal("NaN")
        forms = [("", *self.positive), ("-", *self.negative), ("-", "-" + self.positive[0], self.positive[1])]
        if self.negative[0] != self.symbols.minus + self.positive[0]:
            del forms[2]
        for sign, prefix, suffix in sorted(forms, key=lambda form: -len(form[1]) - len(form[2])):
            digits, end = self._scan(text, len(prefix)) if text.startswith(prefix) else ("", 0)
            if digits and text.startswith(suffix, end):
                return _EXACT.scaleb(Decimal(sign + digits), -self.shift)
        return None

    @boundary
    def _scan(self, text: str, start: int) -> tuple[str, int]:
        if text.startswith("∞", start):
            return "Infinity", start + 1
        found = self.number.match(text, start)
        if found is None or not (found["whole"] or found["fraction"]):
            return "", start
        whole = "".join(filter(str.isdecimal, found["whole"]))
        return f"{whole}.{found['fraction'] or ''}E{found['exponent'] or 0}", found.end()


@lru_cache(maxsize=256)
def _pattern(pattern: str, language: str, country: str, is_localized: bool) -> Pattern | None:
    """None if it is malformed."""
    symbols = Symbols(language, country)
    if is_localized:
        marks = str.maketrans(
            {symbols.point: ".", symbols.group: ",", chr(symbols.digits.get(ord("0"), ord("0"))): "0"}
        )
        runs = pattern.split("'")
        pattern = "'".join([run if index % 2 else run.translate(marks) for index, run in enumerate(runs)])
    try:
        return Pattern(pattern, symbols)
    except ValueError:
        return None


@pure
def _pattern_to_write(pattern: str, language: str, country: str) -> Pattern | None:
    return _pattern(pattern, language, country, False)


def _malformed(world: World, pattern: str) -> object:
    return world.illegal_argument(f'Malformed pattern "{pattern}"')


class Patterns(Helper):
    def __init__(self, place: Place) -> None:
        self.world = place.world
        self.memo = Memo(_pattern_to_write, _PATTERNS_LISTED)


@builtin
@inline
def write(
    patterns: Patterns, number: int | float | Short | Decimal, pattern: str, language: str, country: str
) -> object:
    compiled = patterns.memo.get((pattern, language, country))
    if compiled is None:
        return _malformed(patterns.world, pattern)
    return _write(compiled, number) if known(compiled) else _write_by_any(compiled, number)


def write_once(world: World, number: Any, pattern: str, language: str, country: str) -> object:
    """`write`, from Python."""
    compiled = _pattern_to_write(pattern, language, country)
    return _malformed(world, pattern) if compiled is None else _write(compiled, number)


@apart
@inline
def _write_by_any(compiled: Pattern, number: Any) -> str:
    return _write(compiled, number)


@inline
def _write(compiled: Pattern, number: Any) -> str:
    if type(number) is float and 0 < abs(number) < compiled.short_limit:
        return compiled.write_short(number)
    if type(number) is int and 0 < abs(number) < compiled.short_limit:
        return compiled.write_short(float(number))
    if type(number) is Short and compiled.is_usual and compiled.short_limit > 0:
        return compiled.write_decimal(number)
    return _write_exactly(compiled, number)


def _write_exactly(compiled: Pattern, number: Any) -> str:
    if isinstance(number, float):
        return compiled.write(Decimal(repr(number)), Decimal(number))
    exact = decimal_of(number) if isinstance(number, int) else lengthened(number)
    return compiled.write(exact, exact)


@builtin
def read(world: World, text: str, pattern: str, language: str, country: str, as_float: bool) -> object:
    compiled = _pattern(pattern, language, country, True)
    if compiled is None:
        return _malformed(world, pattern)
    number = compiled.read(text)
    if number is None or not (as_float or number.is_finite()):
        return parse_error(world, text)
    return float(number) if as_float else shortened(number or number.copy_abs())
