"""Reading columns of text as numbers, in the conventions of different countries."""

from __future__ import annotations

import re
from dataclasses import dataclass

import polars as pl

_GROUPS_AND_POINTS = ((",", "."), (".", ","), (" ", ","), ("'", ","), (" ", "."), ("'", "."))
_CURRENCY = "[$¢£¤¥₩₪₫€₴₹₺₽]"
_SPACES = "[ \u00a0\u202f]"
_NOT_FINITE = "NaN|[-+]?Infinity"
_EXACT_IN_FLOAT = 2**53


@dataclass(frozen=True)
class Convention:
    """The marks between groups of three digits, and before the fraction."""

    group: str
    point: str


@dataclass(frozen=True)
class Grammar:
    """How a column's numbers are spelled."""

    convention: Convention
    is_float: bool
    leading_zeros: bool
    exponent: bool
    currency: bool

    @property
    def pattern(self) -> str:
        """A regular expression that both Python and Polars understand."""
        first = "[0-9]" if self.leading_zeros else "[1-9]"
        body = f"(?:{first}[0-9]*|0|{first}[0-9]{{0,2}}(?:{self._group}[0-9]{{3}})+)"
        if self.is_float:
            point = re.escape(self.convention.point)
            body = f"(?:{body}(?:{point}[0-9]*)?|{point}[0-9]+)" + ("(?:[eE][-+]?[0-9]+)?" if self.exponent else "")
        forms = [f"[-+]?{body}", rf"\({body}\)"]
        if self.currency:
            before, after = f"{_CURRENCY}{_SPACES}*", f"{_SPACES}*{_CURRENCY}"
            forms += [f"[-+]?{before}{body}", f"{before}[-+]{body}", f"[-+]?{body}{after}"]
            forms += [rf"\({before}{body}\)", rf"{before}\({body}\)", rf"\({body}{after}\)"]
        return f"^(?:{'|'.join([*forms, _NOT_FINITE] if self.is_float else forms)})$"

    @property
    def _group(self) -> str:
        group = self.convention.group
        return {" ": _SPACES, "'": "['’]"}.get(group) or re.escape(group)

    def matches(self, text: str) -> bool:
        return re.fullmatch(self.pattern, text) is not None

    def accepted(self, texts: pl.Series) -> pl.Series:
        """Which texts are numbers. A column keeps to the first currency and the first form of minus that it has."""
        accepted = texts.str.contains(self.pattern)
        for marks in (r"^[^0-9]*?([-(])", f"({_CURRENCY})")[: 1 + self.currency]:
            mark = texts.str.extract(marks)
            if (seen := mark.filter(accepted).drop_nulls()).len():
                accepted &= mark.fill_null(seen[0]) == seen[0]
        return accepted

    def digits(self, texts: pl.Series) -> pl.Series:
        """Accepted texts in the spelling that Polars casts."""
        texts = texts.str.replace_all(f"{self._group}|{_CURRENCY}|{_SPACES}|[)]", "")
        return texts.str.replace("(", "-", literal=True).str.replace(self.convention.point, ".", literal=True)

    def read(self, texts: pl.Series) -> pl.Series:
        """Null where a text is no number, or too large an integer."""
        digits = self.digits(texts.set(~self.accepted(texts).fill_null(True), None))
        return digits.cast(pl.Float64 if self.is_float else pl.Int64, strict=False)


def conventions(group: str, point: str | None, prefer_comma: bool = False) -> list[Convention]:
    """Those that agree with the marks that are given, the likeliest first."""
    pairs = [(group, mark) for mark in ([point] if point else ".,")] if group else list(_GROUPS_AND_POINTS)
    if point and not group:
        pairs = [pair for pair in pairs if pair[1] == point] or [(mark, point) for mark in ",. '"]
    if prefer_comma:
        pairs.sort(key=lambda pair: pair[1] != ",")
    return [Convention(*pair) for pair in pairs if pair[0] != pair[1]]


def plain(texts: pl.Expr, is_float: bool) -> tuple[pl.Expr, pl.Expr]:
    """The numbers of a column that has only digits, `-` and `.`, and which rows are not that simple.

    It takes a fraction of the time of a `Grammar`, since comparing texts looks only at their first bytes.
    """
    numbers = texts.cast(pl.Float64 if is_float else pl.Int64, strict=False)
    has_leading_zero = texts.is_between(pl.lit("00"), pl.lit("0:")) | texts.is_between(pl.lit("-00"), pl.lit("-0:"))
    unusual = (numbers.is_null() & texts.is_not_null()) | has_leading_zero | (texts < "-")
    if is_float:
        has_exponent = texts.str.contains("[eE]")
        unusual = unusual | has_exponent | is_huge(numbers)
    return numbers, unusual


def is_huge(floats: pl.Expr) -> pl.Expr:
    """Whether it may be a rounded integer, or one of the spellings of NaN and infinity."""
    return ~(floats.abs() < _EXACT_IN_FLOAT)


def rounded_integers(texts: pl.Series, floats: pl.Series, grammar: Grammar) -> list[int]:
    """The integers among the texts that their floats do not hold exactly."""
    if max(floats.max() or 0, -(floats.min() or 0)) < _EXACT_IN_FLOAT:  # type: ignore[operator, type-var]
        return []
    large = grammar.digits(texts.filter(floats.abs() >= _EXACT_IN_FLOAT))
    integers = [int(digits) for digits in large.filter(large.str.contains("^[-+]?[0-9]{1,300}$"))]
    return [integer for integer in integers if float(integer) != integer]
