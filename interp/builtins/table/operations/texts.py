"""Operations on columns of text.

Polars works on code points and Enso on characters as people see them. The two agree on ASCII with no line
break, so Polars computes every row, and the library's own `Text` methods compute the other rows again.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

import polars as pl

from interp.builtins.table import guest, keys
from interp.builtins.table.columns import DTYPES, Column, nothings
from interp.builtins.table.operations import operands
from interp.builtins.table.operations.operands import TEXT, WHOLE, Scalar, evaluate, expect, in_enso, literal, operand
from interp.builtins.table.problems import Problems, operation
from interp.builtins.table.value_types import BOOLEAN, CHAR, INTEGER, ValueType
from interp.nodes.world import World

_SPACES = " \t\r\n\x0b\x0c\x1c\x1d\x1e\x1f"
_LONGEST = 2**31
_JOINED = 1 << 17
_SHARED_SYNTAX = re.compile(r"(?:[ -\[\]-z|]|\\[dDwW.\\()\[\]{}*+?|^$]|\\[sS]|\{\d+(?:,\d*)?\})*")
_DIFFERENT_SYNTAX = re.compile(r"\(\?(?!:)|[*+?}]\+|\[\^?\]|\[[^\]]*\[|--|&&")
"""Flags and look-around, possessive quantifiers, and sets that are nested or combined."""


def _by_rows(
    world: World,
    name: str,
    type: ValueType,
    quick: pl.Expr | None,
    slow: Callable[..., Any],
    *columns: Column,
    minds_breaks: bool = False,
) -> Column:
    """`quick` is right on the usual rows, and `slow` on the values of any.

    A line break in the first column is usual unless `minds_breaks`. One in any other never is.
    """
    problems = Problems(world)
    if not operands.are_native(*columns):
        return operands.computed(problems, name, type, slow, *columns)
    if quick is None:
        result = nothings(name, type, len(columns[0])).series
        return Column(name, type, operands.patched(problems, result, columns[0].series.is_not_null(), slow, *columns))
    masks = [_is_unusual(each, minds_breaks or at > 0) for at, each in enumerate(columns) if each.type.is_text]
    result, is_unusual = pl.select(quick=quick.cast(DTYPES[type.kind]), unusual=pl.any_horizontal(masks))
    return Column(name, type, operands.patched(problems, result, is_unusual, slow, *columns))


def _may_be_unusual(column: Column, minds_breaks: bool) -> bool:
    """Searching many short texts as one is several times as fast as searching each."""
    if not minds_breaks or len(column) <= _JOINED // 100:
        return True
    for start in range(0, len(column), _JOINED):
        part = column.series.slice(start, _JOINED)
        if part.str.len_bytes().cast(pl.Int64).sum() > 100 * _JOINED:
            return True
        joined = part.str.join()[0]
        if not joined.isascii() or "\n" in joined or "\r" in joined:
            return True
    return False


def _is_unusual(column: Column, minds_breaks: bool) -> pl.Expr:
    if not _may_be_unusual(column, minds_breaks):
        return pl.lit(False)
    texts = literal(column).str
    beyond_ascii = pl.lit(False) if column.is_ascii else texts.len_bytes() != texts.len_chars()
    return beyond_ascii | texts.contains_any(["\r", "\n"]) if minds_breaks else beyond_ascii


def _texts(world: World, column: Column, *others: object) -> list[Column]:
    return [expect(world, each, TEXT) for each in (column, *[operand(world, other, column) for other in others])]


def _constant(column: Column) -> str | None:
    return column.series[0] if isinstance(column, Scalar) and column.pool is None else None


def lengths(world: World, column: Column) -> Column:
    name = operands.call_name(world, "text_length", column)
    quick = literal(column).str.len_bytes()
    return _by_rows(world, name, INTEGER, quick, in_enso(world, "length"), column, minds_breaks=True)


@operation
def length(world: World, column: Column) -> object:
    return lengths(world, expect(world, column, TEXT))


def end_of(world: World, column: Column, method: str, count: Column) -> Column:
    """`text_left` or `text_right`."""
    texts, counts = literal(column).str, literal(count).clip(0, _LONGEST)
    quick = texts.head(counts) if method == "text_left" else texts.tail(counts)
    name, type = operands.call_name(world, method, column, count), column.type._replace(option=True)
    return _by_rows(world, name, type, quick, in_enso(world, method), column, count, minds_breaks=True)


@operation
def take_end(world: World, column: Column, method: str, count: object) -> object:
    return end_of(world, expect(world, column, TEXT), method, expect(world, operand(world, count, column), WHOLE))


@operation
def search(world: World, column: Column, method: str, other: object, sensitivity: object) -> object:
    """`starts_with`, `ends_with` or `contains`."""
    pair, language = _texts(world, column, other), guest.language_of(world, sensitivity)
    text, part = (literal(each) if language is None else literal(each).str.to_lowercase() for each in pair)
    quick = text.str.contains(part, literal=True) if method == "contains" else getattr(text.str, method)(part)
    name, slow = operands.call_name(world, method, *pair), in_enso(world, method, sensitivity)
    return _by_rows(world, name, BOOLEAN, None if language in keys.DOTLESS_I else quick, slow, *pair)


@operation
def like(world: World, column: Column, pattern: object) -> object:
    texts, patterns = _texts(world, column, pattern)
    name = operands.infix_name(world, texts, "like", patterns)
    if texts.pool is None and (constant := _constant(patterns)) is not None:
        parts = [{"%": ".*", "_": "."}.get(character) or pl.escape_regex(character) for character in constant]
        return Column(name, BOOLEAN, texts.series.str.contains(f"(?s)^{''.join(parts)}$"))
    return _by_rows(world, name, BOOLEAN, None, in_enso(world, "like"), texts, patterns)


@operation
def trim(world: World, column: Column, where: object, what: object) -> object:
    texts, characters = _texts(world, column, "" if what is None else what)
    method = {"Both": "strip_chars", "Left": "strip_chars_start", "Right": "strip_chars_end"}
    strip = getattr(
        literal(texts).str, method[{"Start": "Left", "End": "Right"}.get(guest.tag(where), guest.tag(where))]
    )
    quick = None if (constant := _constant(characters)) is None else strip(constant or _SPACES)
    name = operands.call_name(world, "trim", texts)
    return _by_rows(
        world, name, texts.type._replace(option=True), quick, in_enso(world, "trim", where), texts, characters
    )


@operation
def replace(world: World, column: Column, term: object, by: object, sensitivity: object, only_first: bool) -> object:
    is_regex = guest.type_name(term) == "Regex"
    texts, terms, new = _texts(world, column, guest.send(world, term, "pattern") if is_regex else term, by)
    name, slow = (
        operands.call_name(world, "replace", texts, terms, new),
        in_enso(world, "replace", sensitivity, only_first),
    )
    if is_regex:
        quick = _regex_replacement(world, texts, term, _constant(new), sensitivity, only_first)
        return _by_rows(world, name, CHAR, quick, lambda text, by: slow(text, term, by), texts, new, minds_breaks=True)
    quick = None
    if (
        (old := _constant(terms))
        and (text := _constant(new)) is not None
        and guest.language_of(world, sensitivity) is None
    ):
        method = literal(texts).str.replace if only_first else literal(texts).str.replace_all
        quick = method(old, text, literal=True)
    if terms.pool is None:  # with no term, a text stays as it is
        terms = type(terms)(terms.name, CHAR, evaluate(pl.lit(terms.series).fill_null("")))
    return _by_rows(world, name, CHAR, quick, slow, texts, terms, new)


def _regex_replacement(
    world: World, texts: Column, regex: Any, new: str | None, sensitivity: Any, only_first: bool
) -> pl.Expr | None:
    """None unless Polars' engine reads the pattern and the replacement as Enso's does."""
    pattern = guest.send(world, regex, "pattern")
    if new is None or not _SHARED_SYNTAX.fullmatch(pattern) or _DIFFERENT_SYNTAX.search(pattern):
        return None
    groups = [int(number) for number in re.findall(r"\$(\d+)", new)]
    if re.search(r"\\|\$(?!\d)", new) or any(number >= guest.send(world, regex, "group_count") for number in groups):
        return None
    is_insensitive = (
        guest.field(regex, "case_insensitive")
        if guest.tag(sensitivity) == "Default"
        else guest.tag(sensitivity) == "Insensitive"
    )
    pattern = f"(?i){pattern}" if is_insensitive else pattern
    try:
        if pl.Series([""]).str.contains(pattern)[0]:  # the engines go on differently after an empty match
            return None
    except pl.exceptions.PolarsError:
        return None
    method = literal(texts).str.replace if only_first else literal(texts).str.replace_all
    return method(pattern, re.sub(r"\$(\d+)", r"${\1}", new))
