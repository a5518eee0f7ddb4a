"""Reading and writing columns of dates and times.

`Date_Time_Formatter` decides what a text means, but takes microseconds for each. So it sees each distinct value
once, and Polars reads the texts that have the same layout as one that it has seen.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any

import polars as pl

from interp.builtins.table import guest
from interp.builtins.table.building import column_of
from interp.builtins.table.columns import DTYPES, INDEX, NANOS, Column, nothings, row_numbers
from interp.builtins.table.operations.times import wall_clock
from interp.builtins.table.problems import Problem, Problems
from interp.builtins.table.spelling.settings import FormatName
from interp.builtins.table.value_types import ValueType
from interp.builtins.time import elements, fields, worded, zones
from interp.builtins.time.calendar import SECONDS_PER_DAY
from interp.builtins.time.formats import compiled
from interp.builtins.time.formatter import Parser
from interp.nodes.world import World
from interp.values.errors import DataflowError

_FEW = 200
"""So many values take no longer one by one than Polars takes to start."""
_MOST_LAYOUTS = 12
_SIXTY = "[0-5][0-9]"
_DIRECTIVES = {"MonthOfYear": "%m", "DayOfMonth": "%d", "HourOfDay": "%H", "MinuteOfHour": "%M", "SecondOfMinute": "%S"}
_YEARS = "(?:1[7-9]|20)[0-9]{2}"  # those whose instants and changes of clock Polars knows

Layout = tuple[str, str]
"""A regular expression, and the `strptime` format of the texts that it matches."""


def by_distinct(series: pl.Series, convert: Callable[[Any], Any], dtype: Any = pl.String) -> pl.Series:
    """Calls a function once for each distinct value that is not null."""
    if series.len() <= _FEW:
        return pl.Series([None if item is None else convert(item) for item in series.to_list()], dtype=dtype)
    distinct = series.drop_nulls().unique()
    results = pl.Series([convert(item) for item in distinct.to_list()], dtype=dtype)
    return series.replace_strict(distinct, results, default=None, return_dtype=dtype)


def read_one(world: World, text: str, kind: str, name: FormatName) -> Any:
    """None if the text does not fit the format."""
    parser = world.shared(Parser, lambda: Parser(world.host))
    value = parser.use(compiled(*name), name, ("Time_Of_Day" if kind == "Time" else kind, text))
    return None if type(value) is DataflowError else guest.plain(value)


def _literal(text: str) -> Layout:
    return re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", text), text.replace("%", "%%")


def _layouts(element: elements.Element) -> list[Layout]:
    """The forms of an element that Polars can read. A zone is left out: it is taken as a suffix."""
    if isinstance(element, elements.OptionalFraction):
        return [(r"\.[0-9]{1,9}", "%.f"), ("", "")]
    if isinstance(element, elements.Sequence):
        forms = [("", "")]
        for part in element.elements:
            forms = [(a + c, b + d) for a, b in forms for c, d in _layouts(part)][:_MOST_LAYOUTS]
        return list(dict.fromkeys([*forms, ("", "")])) if isinstance(element, elements.Optional) else forms
    if isinstance(element, elements.Literal):
        return [_literal(spelling) for spelling in element.spellings]
    if isinstance(element, worded.Offset):
        return [("", "")]
    if type(element) is elements.Year and element.field is fields.YEAR and element.least <= 4:
        return [(_YEARS, "%Y")]
    if type(element) is elements.Number and element.field.name in _DIRECTIVES and element.least <= 2:
        is_second = element.field is fields.SECOND  # Polars would accept a leap second
        digits = _SIXTY if is_second else "[0-9]{2}" if element.least == 2 or element.reserved else "[0-9]{1,2}"
        return [(digits, _DIRECTIVES[element.field.name])]
    return []


def _read_alike(texts: pl.Series, sample: str, value: Any, kind: str, name: FormatName) -> pl.Series | None:
    """The values of the texts that are laid out as the sample is, and null for the others."""
    fitting = [(found.end(), form) for form in _layouts(compiled(*name).root) if (found := re.match(form[0], sample))]
    if not fitting:
        return None
    end, (pattern, directives) = max(fitting)
    suffix = _literal(sample[end:])
    alike = texts.set(~texts.str.contains(f"^{pattern}{suffix[0]}$").fill_null(True), None)
    try:
        local = pl.Datetime("ns") if kind == "Date_Time" else DTYPES[kind]
        values = alike.str.strptime(local, directives + suffix[1], strict=False)
        if kind == "Date_Time":
            has_offset = zones.constant_offset(value.f3) is not None or re.match(r"\s*[-+]", sample[end:])
            if has_offset:
                values = values.to_physical() - value.f2 * NANOS
            else:
                values = values.dt.replace_time_zone(value.f3, ambiguous="earliest", non_existent="null").to_physical()
    except pl.exceptions.PolarsError:  # the layout lacks a field, or Polars does not know the zone
        return None
    agrees = values.to_physical()[texts.index_of(sample) or 0] == (
        value.f0 * NANOS + value.f1 if kind == "Date_Time" else value.f0
    )
    return values.cast(DTYPES[kind]) if agrees else None


def _read_in_bulk(world: World, texts: pl.Series, column: Column, name: FormatName) -> Column:
    """Fills the nulls of a column with no pool, as far as a few layouts go."""
    kind, pending = column.type.kind, texts
    for _ in range(_MOST_LAYOUTS):
        if pending.count() <= _FEW:
            break
        sample = pending[pending.is_not_null().arg_max() or 0]
        value = read_one(world, sample, kind, name)
        if value is None:
            pending = pending.set((pending == sample).fill_null(False), None)
            continue
        zone = guest.plain(value.f3) if kind == "Date_Time" else column.zone
        values = _read_alike(pending, sample, value, kind, name)
        if values is None or (zone != column.zone and column.series.count()):
            break
        column = Column(column.name, column.type, column.series.fill_null(values), zone=zone)
        pending = pending.set(values.is_not_null(), None)
    return column


def _merged(problems: Problems, known: Column, rest: Column) -> Column:
    """The values of two columns, of which only one has a value in any row."""
    if not known.series.count():
        return rest
    if not rest.series.count():
        return known
    if known.pool is None and rest.pool is None and known.zone == rest.zone:
        return known.with_series(known.series.fill_null(rest.series))
    pairs = zip(known.values(problems.world), rest.values(problems.world), strict=True)
    return column_of(problems, known.name, [first or second for first, second in pairs], known.type)


def read(problems: Problems, texts: pl.Series, type: ValueType, names: tuple[FormatName, ...]) -> Column:
    """Each text is read by the first format that it fits, and is `Nothing` if there is none."""
    world, column = problems.world, nothings("", type, texts.len())
    for name in names:
        part = _read_in_bulk(world, texts, nothings("", type, texts.len()), name)
        rest = texts.set(part.series.is_not_null(), None) if part.series.count() else texts
        if rest.count():
            distinct = rest.drop_nulls().unique()
            values = column_of(problems, "", [read_one(world, text, type.kind, name) for text in distinct], type)
            rows = rest.replace_strict(distinct, row_numbers(distinct.len()), default=None, return_dtype=INDEX)
            part = _merged(problems, part, values.gather(rows))
        if part.series.count():
            for assumption in compiled(*name).assumptions:
                problems.warn(Problem("Base.Data.Time.Errors.Suspicious_Date_Time_Format.Warning", assumption))
        column = _merged(problems, column, part)
        if name is not names[-1]:
            texts = texts.set(part.series.is_not_null(), None)
    return column


def _moment(value: Any) -> Any:
    kind = guest.type_name(value)
    if kind == "Date_Time":
        day, second = divmod(value.f0 + value.f2, SECONDS_PER_DAY)
        return day, second * NANOS + value.f1, value.f2, guest.plain(value.f3)
    return (value.f0, None, None, None) if kind == "Date" else (None, value.f0, None, None)


def write_one(value: Any, name: FormatName) -> str:
    root, moment = compiled(*name).root, _moment(value)
    if (lacking := root.lacking(moment)) is not None:
        raise Problem("Base.Errors.Time_Error.Time_Error.Error", f"Unsupported field: {lacking}", None)
    return root.print(moment)


def _leaves(element: elements.Element, moment: Any) -> Iterator[elements.Element]:
    """What is printed of moments that have the same parts as this one."""
    if not isinstance(element, elements.Sequence) or isinstance(element, elements.OptionalFraction):
        yield element
    elif elements.Sequence.lacking(element, moment) is None:
        for part in element.elements:
            yield from _leaves(part, moment)


def _source(leaf: elements.Element) -> str:
    """What the text of an element depends on."""
    field = next(leaf.fields(), fields.ZONE_ID)
    return "fraction" if field is fields.NANO else ("day", "second", "offset", "zone")[field.part]


def _parts(column: Column, wall: pl.Series) -> dict[str, pl.Series]:
    stored = column.series.to_physical()
    parts = {}
    if column.type.kind == "Date_Time":
        local = wall.to_physical()
        parts = {"day": local // (SECONDS_PER_DAY * NANOS), "offset": (local - stored) // NANOS}
        stored = local % (SECONDS_PER_DAY * NANOS)
    return parts | {"second": stored - stored % NANOS, "fraction": stored % NANOS}


def write(world: World, column: Column, name: FormatName) -> pl.Series:
    """The day, the second and the fraction each have few distinct values, so their texts are made apart."""
    decode, present = column.decoder(world), column.series.to_physical().drop_nulls()
    assert decode is not None
    wall = wall_clock(column) if present.len() > _FEW and column.type.has_time else None
    moment = None if wall is None else _moment(decode(present[0]))
    leaves = list(_leaves(compiled(*name).root, moment)) if moment else []
    if wall is None or not leaves or any(isinstance(leaf, worded.ZoneName) for leaf in leaves):
        return by_distinct(column.series.to_physical(), lambda stored: write_one(decode(stored), name))
    parts, pieces = _parts(column, wall), []
    source = "zone"
    sources = [source := source if isinstance(leaf, elements.Literal) else _source(leaf) for leaf in leaves]
    for source, group in groupby(zip(sources, leaves, strict=True), lambda pair: pair[0]):
        run = [leaf for _, leaf in group]
        at = {"day": fields.DAY, "offset": fields.OFFSET}.get(source, fields.NANOS)

        def show(part: int, run: list[Any] = run, at: int = at, moment: Any = moment) -> str:
            return "".join(leaf.print((*moment[:at], part, *moment[at + 1 :])) for leaf in run)

        pieces.append(by_distinct(parts["fraction"] * 0 if source == "zone" else parts[source], show))
    return pl.select(pl.concat_str(pieces)).to_series()
