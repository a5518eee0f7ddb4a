"""Writing a column as text: by a `Data_Formatter`, or by a pattern."""

from __future__ import annotations

from datetime import date
from decimal import Decimal
from typing import Any

import polars as pl

from interp.builtins.numeric import patterns
from interp.builtins.printing.floats import float_text
from interp.builtins.table import guest
from interp.builtins.table.building import column_of, type_of_value
from interp.builtins.table.columns import Column
from interp.builtins.table.problems import Problems, illegal_argument, operation
from interp.builtins.table.spelling import times
from interp.builtins.table.spelling.parsing import texts_of
from interp.builtins.table.spelling.settings import Settings, format_name, settings_of
from interp.builtins.table.value_types import BOOLEAN, CHAR, DATE, FLOAT, MIXED
from interp.nodes.world import World


def _patched(texts: pl.Series, mask: pl.Series, values: pl.Series, write: Any) -> pl.Series:
    """Rewrites the few texts that Polars spells differently."""
    rows = mask.arg_true()
    return texts.scatter(rows, [write(value) for value in values.gather(rows)]) if rows.len() else texts


def _positional(number: float) -> str:
    digits = f"{Decimal(repr(number)):f}"
    return digits if not digits[-1].isdigit() or "." in digits else digits + ".0"


def _has_exponent(floats: pl.Series) -> pl.Series:
    """Where Polars writes one, or a word."""
    return ~floats.abs().is_between(1e-4, 1e15) & (floats != 0)


def is_spelled_as_in_polars(column: Column) -> bool:
    """Whether Polars writes these numbers or dates as the default formatter does."""
    if column.type == DATE:
        return bool(column.series.is_between(date(1000, 1, 1), date.max).all())
    return column.type != FLOAT or not _has_exponent(column.series).any()


def _with_marks(texts: pl.Series, settings: Settings) -> pl.Series:
    if not settings.group:
        return texts.str.replace(".", settings.point, literal=True) if settings.point not in (None, ".") else texts
    parts = texts.str.extract_groups(r"^(-?)([0-9]*)(.*)$").struct.unnest().get_columns()
    whole = parts[1].str.reverse().str.replace_all(r"([0-9]{3})\B", "${1}\0").str.reverse()
    rest = parts[2].str.replace(".", settings.point or ("," if settings.group == "." else "."), literal=True)
    return parts[0] + whole.str.replace_all("\0", settings.group, literal=True) + rest


def _booleans(series: pl.Series, true: str, false: str) -> pl.Series:
    return pl.Series([false, true]).gather(series.cast(pl.UInt8))


def written(world: World, column: Column, settings: Settings) -> pl.Series:
    """The texts of any column."""
    type, series = column.type, column.series
    if type.has_date or type.has_time:
        if not (names := settings.formats(type.kind)):
            raise illegal_argument(f"The Data_Formatter has no format for {type.kind} values.")
        return times.write(world, column, names[0])
    if column.pool is not None:
        return _written_by_type(world, column, settings)
    if type == BOOLEAN:
        if not settings.true_texts or not settings.false_texts:
            raise illegal_argument("Formatting a Boolean needs at least one text for true and one for false.")
        return _booleans(series, settings.true_texts[0], settings.false_texts[0])
    if type == FLOAT:
        return _with_marks(_patched(series.cast(pl.String), _has_exponent(series), series, _positional), settings)
    return _with_marks(series.cast(pl.String), settings) if type.is_numeric else series


def _written_by_type(world: World, column: Column, settings: Settings) -> pl.Series:
    values, texts = column.values(world), pl.Series(dtype=pl.String).extend_constant(None, len(column))
    rows_by_type: dict[Any, list[int]] = {}
    for row, value in enumerate(values):
        if value is not None:
            rows_by_type.setdefault(type_of_value(value), []).append(row)
    for type, rows in rows_by_type.items():
        some = [values[row] for row in rows]
        if type == MIXED or type.is_text or type.kind == "Decimal":
            part = pl.Series(
                [guest.helper(world, "cell_text", value).encode(errors="replace").decode() for value in some],
                dtype=pl.String,
            )
            part = _with_marks(part, settings) if type.is_numeric else part
        else:
            part = written(world, column_of(Problems(world), "", some), settings)
        texts = texts.scatter(rows, part)
    return texts


def _by_pattern(world: World, column: Column, pattern: Any, locale: Any) -> pl.Series:
    """An empty pattern gives what `to_text` does."""
    type, series = column.type, column.series
    if type.has_date or type.has_time:
        if pattern == "":
            return written(world, column, Settings())
        formatters = guest.library_type(world, "Base.Data.Time.Date_Time_Formatter.Date_Time_Formatter")
        if isinstance(pattern, str):
            pattern = guest.send(world, formatters, "from_simple_pattern", pattern, locale)
        elif guest.send(world, locale, "language_code"):
            pattern = guest.send(world, pattern, "with_locale", locale)
        return times.write(world, column, format_name(pattern))
    if not isinstance(pattern, str):
        raise illegal_argument(f"A Date_Time_Formatter cannot format the {type.kind} column {column.name}.")
    if type == BOOLEAN:
        if len(words := (pattern or "True|False").split("|")) != 2:
            raise illegal_argument(f'The format of a Boolean is two texts with a | between, but got "{pattern}".')
        return _booleans(series, *words)
    if not type.is_numeric:
        raise illegal_argument(f"The {type.kind} column {column.name} cannot be formatted.")
    if pattern == "" and type == FLOAT:
        return _patched(series.cast(pl.String), ~series.abs().is_between(1e-3, 1e7, "left"), series, float_text)
    if pattern == "":
        return written(world, column, Settings())
    language, country = (guest.send(world, locale, part) for part in ("written_language", "country_code"))

    def write(number: Any) -> Any:
        return guest.plain(patterns.write_once(world, getattr(number, "f0", number), pattern, language, country))

    write(0)  # a malformed pattern is an error even with no rows
    pool = column.pool
    return times.by_distinct(series, write if pool is None else lambda row: write(pool[row]))


@operation
def format_column(world: World, column: Column, format: object, locale: object) -> object:
    """`format` is a pattern, a `Date_Time_Formatter`, or a column with a pattern for each row."""
    format = guest.plain(format)
    if not isinstance(format, Column):
        return Column(column.name, CHAR, _by_pattern(world, column, format, locale))
    chosen = texts_of(world, format).fill_null("")
    if chosen.len() != len(column):
        raise illegal_argument(f"There are {len(column)} values, but {chosen.len()} formats.")
    texts = pl.Series(dtype=pl.String).extend_constant(None, len(column))
    groups = chosen.to_frame("pattern").with_row_index("row").group_by("pattern", maintain_order=True).agg("row")
    for pattern, rows in zip(groups["pattern"], groups["row"], strict=True):
        texts = texts.scatter(rows, _by_pattern(world, column.gather(rows), pattern, locale))
    return Column(column.name, CHAR, texts)


@operation
def format_value(world: World, value: object, formatter: object) -> object:
    return written(world, column_of(Problems(world), "", [value]), settings_of(formatter))[0]
