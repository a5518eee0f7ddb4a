"""Operations on columns of text.

Polars works on code points and Enso on characters as people see them. The two agree on ASCII with no carriage
return, so Polars computes every row, and the library's own `Text` methods compute the other rows again.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, reduce
from typing import Any

import polars as pl

from interp.builtins.table import guest, keys
from interp.builtins.table.columns import DTYPES, Column
from interp.builtins.table.operations import operands
from interp.builtins.table.operations.operands import TEXT, WHOLE, Scalar, evaluate, expect, in_enso, literal, operand
from interp.builtins.table.problems import Problems, operation
from interp.builtins.table.value_types import BOOLEAN, CHAR, INTEGER, ValueType
from interp.nodes.world import World

_UNUSUAL = r"[^\x00-\x0c\x0e-\x7f]"
_SPACES = " \t\n\x0b\x0c\x1c\x1d\x1e\x1f"
_LONGEST = 2**31


def _by_rows(
    world: World, name: str, type: ValueType, quick: pl.Expr | None, slow: Callable[..., Any], *columns: Column
) -> Column:
    """`quick` is right on the usual rows, and `slow` on the values of any."""
    problems, slow = Problems(world), cache(slow)
    if quick is None or not operands.are_native(*columns):
        return operands.computed(problems, name, type, slow, *columns)
    masks = [literal(each).str.contains(_UNUSUAL) for each in columns if each.type.is_text]
    result, is_unusual = pl.select(quick=quick.cast(DTYPES[type.kind]), unusual=reduce(pl.Expr.or_, masks))
    if is_unusual.any():
        rows = is_unusual.arg_true()
        unusual = [each if isinstance(each, Scalar) else each.gather(rows) for each in columns]
        result = result.scatter(rows, pl.Series(operands.cellwise(problems, slow, *unusual), dtype=result.dtype))
    return Column(name, type, result)


def _texts(world: World, column: Column, *others: object) -> list[Column]:
    return [expect(world, each, TEXT) for each in (column, *[operand(world, other, column) for other in others])]


def _constant(column: Column) -> str | None:
    return column.series[0] if isinstance(column, Scalar) and column.pool is None else None


def lengths(world: World, column: Column) -> Column:
    name = operands.call_name(world, "text_length", column)
    return _by_rows(world, name, INTEGER, literal(column).str.len_bytes(), in_enso(world, "length"), column)


@operation
def length(world: World, column: Column) -> object:
    return lengths(world, expect(world, column, TEXT))


def end_of(world: World, column: Column, method: str, count: Column) -> Column:
    """`text_left` or `text_right`."""
    texts, counts = literal(column).str, literal(count).clip(0, _LONGEST)
    quick = texts.head(counts) if method == "text_left" else texts.tail(counts)
    name, type = operands.call_name(world, method, column, count), column.type._replace(option=True)
    return _by_rows(world, name, type, quick, in_enso(world, method), column, count)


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
        return _by_rows(world, name, CHAR, None, lambda text, new: slow(text, term, new), texts, new)
    quick = None
    if (old := _constant(terms)) and _constant(new) is not None and guest.language_of(world, sensitivity) is None:
        method = literal(texts).str.replace if only_first else literal(texts).str.replace_all
        quick = method(old, _constant(new), literal=True)
    if terms.pool is None:  # with no term, a text stays as it is
        terms = type(terms)(terms.name, CHAR, evaluate(pl.lit(terms.series).fill_null("")))
    return _by_rows(world, name, CHAR, quick, slow, texts, terms, new)
