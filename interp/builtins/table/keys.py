"""Series that Polars can compare, group and sort in place of columns, with the outcome that Enso would give.

The keys of several columns are made together, so that those of one can be compared with those of another.
A null stays a null.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import cmp_to_key
from typing import Any

import polars as pl

from interp.builtins.comparison.natural_order import natural_key
from interp.builtins.table import building, guest
from interp.builtins.table.columns import Column, magnitude
from interp.builtins.table.problems import Problem, Problems, common
from interp.builtins.table.value_types import DECIMAL, FLOAT, MIXED
from interp.builtins.text.cases import folded
from interp.nodes.world import World
from interp.values.errors import DataflowError
from interp.values.text import normalized, order_key

_EXACT_AS_FLOAT = 2**53
DOTLESS_I = ("tr", "az")
"""The languages in which ASCII has case rules of its own."""


def is_ascii(column: Column) -> bool:
    """Of a text column with no pool."""
    if column.is_ascii is None:
        texts = pl.lit(column.series).str
        column.is_ascii = pl.select((texts.len_bytes() == texts.len_chars()).all()).item()
    return bool(column.is_ascii)


def is_exact_as_float(series: pl.Series) -> bool:
    return magnitude(series) <= _EXACT_AS_FLOAT


def _native(columns: Sequence[Column]) -> list[pl.Series] | None:
    """The series under one Polars type, if there is one that loses nothing."""
    if any(column.pool is not None for column in columns):
        return None
    series = [column.series for column in columns]
    dtypes = {each.dtype for each in series}
    if dtypes == {pl.Int64(), pl.Float64()} and all(
        each.dtype.is_float() or is_exact_as_float(each) for each in series
    ):
        return [each.cast(pl.Float64) for each in series]
    return series if len(dtypes) == 1 else None


def fold_text(text: str, language: str | None) -> str:
    """Equal for texts that are equal, or that differ only in case if a language is given."""
    return normalized("NFD", text if language is None else folded(text, language))


def _text_keys(column: Column, language: str | None) -> pl.Series:
    series = column.series
    if is_ascii(column) and language not in DOTLESS_I:
        return series if language is None else series.str.to_lowercase()
    if language is None:
        return series.str.normalize("NFD")
    distinct = series.drop_nulls().unique()
    return series.replace(distinct, pl.Series([fold_text(text, language) for text in distinct], dtype=pl.String))


def equality_keys(world: World, columns: Sequence[Column], language: str | None = None) -> list[pl.Series]:
    """Equal where the values are. As in a dictionary, NaN is equal to itself."""
    series = _native(columns)
    if series is None or len({column.zone for column in columns}) > 1:
        ids: dict[Any, int] = {}
        values = [column.values(world) for column in columns]
        keys = [[value if value is None else hashable(world, value, language) for value in each] for each in values]
        numbered = [[key if key is None else ids.setdefault(key, len(ids)) for key in each] for each in keys]
        return [pl.Series(each, dtype=pl.Int64) for each in numbered]
    return [_text_keys(column, language) for column in columns] if columns[0].type.is_text else series


def group_keys(problems: Problems, columns: Sequence[Column], language: str | None = None) -> list[pl.Series]:
    """A key for each column on its own. Reports those that hold floats."""
    for column in columns:
        report_floats(problems, column)
    return [equality_keys(problems.world, [column], language)[0] for column in columns]


def holds_floats(world: World, column: Column) -> bool:
    return column.type == FLOAT or (column.type == MIXED and float in set(map(type, column.values(world))))


def report_floats(problems: Problems, column: Column, location: str | None = None) -> None:
    if holds_floats(problems.world, column):
        problems.report(Problem("Floating_Point_Equality.Error", location or column.name))


def _number(value: Any) -> Any:
    """A Python number for an Enso one, or else None. A decimal that reads as a float does is that float."""
    if type(value) is int or type(value) is float:
        return value
    if building.type_of_class(type(value)) != DECIMAL:
        return None
    nearest = float(exact := building.python_decimal(value))
    return nearest if abs(nearest) < _EXACT_AS_FLOAT and Decimal(repr(nearest)) == exact else exact


def _ordered_numbers(values: Sequence[Any]) -> list[Any]:
    """Python would set a float's binary value against a decimal. Enso takes the digits that it prints."""
    numbers = list(map(_number, values))
    if Decimal not in map(type, numbers):
        return numbers
    return [Decimal(repr(one)) if type(one) is float and abs(one) < _EXACT_AS_FLOAT else one for one in numbers]


def hashable(world: World, value: Any, language: str | None = None) -> Any:
    """What stands for a value in a Python dictionary."""
    if type(value) is str:
        return fold_text(value, language)
    if (number := _number(value)) is not None:
        return number if number == number else ("NaN",)
    kind = building.type_of_class(type(value))
    if kind == MIXED:
        return _ByEnso(world, value)
    return (kind.kind, value) if type(value) is bool else (kind.kind, *guest.fields(value))


class _ByEnso:
    __slots__ = ("world", "value")

    def __init__(self, world: World, value: Any) -> None:
        self.world = world
        self.value = value

    def __hash__(self) -> int:
        return hash(guest.helper(self.world, "hash", self.value))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _ByEnso) and guest.helper(self.world, "are_equal", self.value, other.value) is True


def compare(world: World, left: Any, right: Any) -> int | None:
    """The sign of the difference of two values, or None if either is NaN. Raises if they have no order."""
    first, second = _ordered_numbers((left, right))
    if first is not None and second is not None:
        return (first > second) - (first < second) if first == first and second == second else None
    sign = guest.call_helper(world, "compare", left, right)
    if type(sign) is DataflowError:
        raise common("Incomparable_Values", left, right)
    return sign  # type: ignore[no-any-return]


def text_order(world: World, ordering: Any = None) -> Callable[[str], Any]:
    """The key by which texts sort under a `Text_Ordering`."""
    language = ordering and guest.language_of(world, ordering)
    key = natural_key if ordering and guest.field(ordering, "sort_digits_as_numbers") else order_key
    return key if language is None else lambda text: key(folded(text, language))


def native_order_keys(world: World, columns: Sequence[Column], ordering: Any = None) -> list[pl.Series] | None:
    """`order_keys`, unless the values must be compared one by one."""
    series = _native(columns)
    if series is None or not columns[0].type.is_text:
        return series
    if ordering is None or not guest.field(ordering, "sort_digits_as_numbers"):
        series = [_text_keys(column, ordering and guest.language_of(world, ordering)) for column in columns]
        # Polars orders by UTF-8 and Enso by UTF-16. They disagree only on these characters against higher ones.
        if all(map(is_ascii, columns)) or not any(each.str.contains("[\ue000-\uffff]").any() for each in series):
            return series
    return None


def order_keys(world: World, columns: Sequence[Column], ordering: Any = None) -> list[pl.Series]:
    """In the order of the values, with NaN last. `ordering` is a `Text_Ordering`."""
    if (series := native_order_keys(world, columns, ordering)) is not None:
        return series
    values = [column.values(world) for column in columns]
    present = [value for each in values for value in each if value is not None]
    if all(type(value) is str for value in present):
        by_text = dict(zip(distinct := set(present), map(text_order(world, ordering), distinct), strict=True))
        keys = [by_text[value] for value in present]
    elif None not in (numbers := _ordered_numbers(present)):
        keys = [(False, number) if number == number else (True, 0) for number in numbers]
    else:
        keys = list(map(cmp_to_key(lambda left, right: compare(world, left, right) or 0), present))
    ranks = iter(_ranks(keys))
    return [pl.Series([value if value is None else next(ranks) for value in each], dtype=pl.Int64) for each in values]


def _ranks(keys: list[Any]) -> list[int]:
    ranks, order = [0] * len(keys), sorted(range(len(keys)), key=keys.__getitem__)
    for before, at in zip(order, order[1:], strict=False):
        ranks[at] = ranks[before] + (keys[before] < keys[at])
    return ranks
