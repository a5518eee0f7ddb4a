"""A table as a JSON array of objects. It is the text of `to_json`, made a column at a time."""

from __future__ import annotations

import json
from typing import Any

import polars as pl

from interp.builtins.table import guest
from interp.builtins.table.columns import Column
from interp.builtins.table.problems import operation
from interp.builtins.table.spelling.formatting import is_spelled_as_in_polars
from interp.builtins.table.spelling.times import by_distinct
from interp.builtins.table.tables import Table
from interp.builtins.table.value_types import BOOLEAN, FLOAT
from interp.nodes.world import World

_LARGEST_EXACT = 2**53 - 1  # a larger integer is written as an object


def _values(world: World, column: Column, to_json: Any) -> pl.Series:
    type, series, decode = column.type, column.series, column.decoder(world)
    if decode is None and type.is_text:
        encoded = series.to_frame("t").select(pl.struct("t").struct.json_encode()).to_series()
        return encoded.str.strip_prefix('{"t":').str.strip_suffix("}")
    is_exact = type.is_integer and series.is_between(-_LARGEST_EXACT, _LARGEST_EXACT).all()
    if is_exact or type == BOOLEAN or (type == FLOAT and is_spelled_as_in_polars(column)):
        return series.cast(pl.String)
    return by_distinct(
        series.to_physical(), lambda item: guest.plain(world.call(to_json, decode(item) if decode else item))
    )


@operation
def to_text(world: World, table: Table, to_json: object) -> object:
    pieces = []
    for at, column in enumerate(table.columns):
        key = ("," if at else "{") + json.dumps(column.name, ensure_ascii=False) + ":"
        pieces += [pl.lit(key), pl.lit(_values(world, column, to_json)).fill_null("null")]
    return "[" + pl.select(pl.concat_str(*pieces, pl.lit("}")).str.join(",")).item() + "]"
