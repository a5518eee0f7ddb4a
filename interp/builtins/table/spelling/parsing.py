"""Reading a column of text as a given type, or as the first type that fits all of it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from interp.builtins.table import guest, value_types
from interp.builtins.table.building import column_of, storable
from interp.builtins.table.columns import Column
from interp.builtins.table.operations.operands import TEXT, expect
from interp.builtins.table.problems import Problem, Problems, illegal_argument, operation
from interp.builtins.table.spelling import numbers, times
from interp.builtins.table.spelling.numbers import Grammar
from interp.builtins.table.spelling.settings import Settings, settings_of
from interp.builtins.table.tables import Table
from interp.builtins.table.value_types import BOOLEAN, CHAR, DATE, DATE_TIME, FLOAT, INTEGER, TIME, ValueType
from interp.nodes.world import World
from interp.values.vectors import Vector

_EXAMPLES = 10
_SAMPLE = 32
_LONGEST_VALUE = 400
_EXPORTED_NUMBER = "^(?:[-−+]?(?:[0-9][0-9.,]*(?:[eE][-−+][0-9]+)?|[iI]nf|Infinity)|nan|NaN)$"

Reading = tuple[ValueType, Grammar | None]


def texts_of(world: World, column: Column) -> pl.Series:
    column = expect(world, column, TEXT)
    if column.pool is not None:
        raise illegal_argument(f"The column {column.name} has half of a surrogate pair, which is not valid Unicode.")
    return column.series


def _grammars(settings: Settings, is_float: bool, is_guess: bool) -> list[Grammar]:
    """A guess must not drop anything, so it takes no currency sign, and leading zeros only if told to."""
    zeros = settings.leading_zeros or not is_guess
    conventions = numbers.conventions(settings.group, settings.point, settings.prefer_comma)
    return [Grammar(convention, is_float, zeros, settings.exponent, not is_guess) for convention in conventions]


def readings(world: World, settings: Settings, sample: list[str]) -> Iterator[Reading]:
    """The ways to read all of a few texts, the preferred one first."""
    if not sample or max(map(len, sample)) > _LONGEST_VALUE:
        return
    for whole, fractional in zip(_grammars(settings, False, True), _grammars(settings, True, True), strict=True):
        for type, grammar in ((INTEGER, whole), (FLOAT, fractional)):
            if all(map(grammar.matches, sample)):
                yield type, grammar
    for type in (DATE_TIME, DATE, TIME):
        if all(
            any(times.read_one(world, text, type.kind, name) for name in settings.formats(type.kind)) for text in sample
        ):
            yield type, None
    if set(sample) <= {*settings.true_texts, *settings.false_texts}:
        yield BOOLEAN, None


def sample_of(texts: pl.Series) -> list[str]:
    head = texts.head(_SAMPLE).drop_nulls()
    return (head if head.len() else texts.drop_nulls().head(_SAMPLE)).to_list()


def is_plain(grammar: Grammar | None) -> bool:
    """Whether `numbers.plain` gives what the grammar does."""
    return grammar is not None and (grammar.convention.point == "." or not grammar.is_float)


def _read_numbers(texts: pl.Series, grammar: Grammar) -> pl.Series:
    if not is_plain(grammar):
        return grammar.read(texts)
    values, unusual = numbers.plain(pl.first(), grammar.is_float)
    frame = texts.to_frame("text").select(value=values, unusual=unusual)
    return grammar.read(texts) if frame["unusual"].any() else frame["value"]


def _read(problems: Problems, texts: pl.Series, settings: Settings, reading: Reading) -> Column:
    """`Nothing` where a text does not fit."""
    type, grammar = reading
    if grammar is not None:
        return Column("", type, _read_numbers(texts, grammar))
    if type == BOOLEAN:
        meanings = dict.fromkeys(settings.false_texts, False) | dict.fromkeys(settings.true_texts, True)
        spellings = pl.Series(list(meanings), dtype=pl.String)
        return Column(
            "", type, texts.replace_strict(spellings, list(meanings.values()), default=None, return_dtype=pl.Boolean)
        )
    return times.read(problems, texts, type, settings.formats(type.kind))


def _report_rounding(problems: Problems, texts: pl.Series, column: Column, grammar: Grammar | None) -> None:
    if (
        grammar is not None
        and grammar.is_float
        and (rounded := numbers.rounded_integers(texts, column.series, grammar))
    ):
        problems.report(Problem("Loss_Of_Integer_Precision.Warning", len(rounded), rounded[0], float(rounded[0])))


def guess(problems: Problems, name: str, texts: pl.Series, settings: Settings) -> Column:
    """The first reading that fits every text. With none, they stay texts."""
    misfits: list[str] = []
    for reading in readings(problems.world, settings, sample_of(texts)):
        if misfits and reading not in readings(problems.world, settings, misfits):
            continue
        attempt = Problems(problems.world)
        column = _read(attempt, texts, settings, reading)
        if column.series.null_count() == texts.null_count():
            for problem in attempt.reported:
                problems.warn(problem)
            _report_rounding(problems, texts, column, reading[1])
            return column.renamed(name)
        failed = texts.filter(column.series.is_null()).drop_nulls()
        if reading[0] == INTEGER and failed.str.contains("^-?[0-9]{19,}$").all():
            break  # long identifiers, whose last digits a float would lose
        misfits = [failed[0]]
    return Column(name, CHAR, texts)


def guess_leniently(problems: Problems, name: str, texts: pl.Series, settings: Settings) -> Column:
    """Also reads numbers as other programs write them: `1e-05`, `1.2E+03`, `inf`, `nan`, and a typographic minus.

    An exponent needs its sign, since `12E3` is more often a code.
    """
    column, sample = guess(problems, name, texts, settings), sample_of(texts)
    if column.type != CHAR or not all(re.match(_EXPORTED_NUMBER, text) for text in sample):
        return column
    if not texts.str.contains(_EXPORTED_NUMBER).all() or not texts.str.contains("[0-9]").any():
        return column
    spelled = texts.str.replace_many(["−", "nan"], ["-", "NaN"]).str.replace("[iI]nf$", "Infinity")
    lenient = guess(problems, name, spelled, replace(settings, exponent=True))
    return lenient if lenient.type.is_numeric else column


def _java_order(texts: list[str]) -> list[str]:
    """The order of a small `HashSet`, in which Enso lists the examples. Programs compare whole warnings."""

    def bucket(text: str) -> int:
        code = sum(ord(character) * pow(31, power, 2**32) for power, character in enumerate(text[:99][::-1])) % 2**32
        return (code ^ code >> 16) % 16

    return sorted(texts, key=bucket)


def _best_numbers(texts: pl.Series, settings: Settings, is_float: bool) -> tuple[pl.Series, Grammar]:
    """By the convention that most of the texts follow."""
    best = None
    for grammar in _grammars(settings, is_float, is_guess=False):
        values = _read_numbers(texts, grammar)
        if best is None or values.count() > best[0].count():
            best = values, grammar
        if not texts.filter(best[0].is_null()).str.contains("[0-9]").any():
            break
    assert best is not None
    return best


def _read_as(problems: Problems, texts: pl.Series, settings: Settings, type: ValueType) -> Column:
    if type.is_integer or type == FLOAT:
        values, grammar = _best_numbers(texts, settings, type == FLOAT)
        if type.is_integer and type != INTEGER:
            values = values.set(~values.is_between(*type.bounds).fill_null(True), None)
        column = Column("", type, values)
        _report_rounding(problems, texts, column, grammar)
        return column
    if type.kind == "Decimal":
        return _read_decimals(problems, texts, settings, type)
    if type == BOOLEAN or type.has_date or type.has_time:
        return _read(problems, texts, settings, (type, None))
    raise illegal_argument(f"Text cannot be parsed as {type.kind}.")


def _read_decimals(problems: Problems, texts: pl.Series, settings: Settings, type: ValueType) -> Column:
    from decimal import Decimal

    from interp.builtins.table.building import decimal_of

    floats, grammar = _best_numbers(texts, settings, is_float=True)
    grammar = replace(grammar, is_float=not type.is_whole)
    digits = grammar.digits(texts.set(~(grammar.accepted(texts) & floats.is_finite()).fill_null(False), None))
    convert = (
        (lambda text: int(Decimal(text))) if type.is_whole else lambda text: decimal_of(problems.world, Decimal(text))
    )
    return column_of(problems, "", [text and convert(text) for text in digits], type)


def parsed(
    problems: Problems, name: str | None, texts: pl.Series, settings: Settings, type: ValueType | None
) -> Column:
    if settings.trim:
        texts = texts.str.strip_chars()
    if type is None:
        return guess(problems, name or "", texts, settings)
    if type.is_text:
        return Column(name or "", CHAR, texts)
    column = _read_as(problems, texts, settings, storable(problems, type))
    if column.series.null_count() > texts.null_count():
        failed = texts.filter(column.series.is_null()).drop_nulls()
        examples = _java_order(failed.unique(maintain_order=True).head(_EXAMPLES).to_list())
        problems.report(Problem("Invalid_Format.Error", name, type, failed.len(), examples))
    return column.renamed(name or "")


@operation
def parse_column(world: World, column: Column, type: object, formatter: object, on_problems: object) -> object:
    problems = Problems(world, on_problems)
    return problems.attach(
        parsed(problems, column.name, texts_of(world, column), settings_of(formatter), value_types.requested(type))
    )


@operation
def parse_text(world: World, text: str, type: object, formatter: object, on_problems: object) -> object:
    problems = Problems(world, on_problems)
    column = parsed(
        problems,
        None,
        texts_of(world, column_of(problems, "Text", [text])),
        settings_of(formatter),
        value_types.requested(type),
    )
    return problems.attach(column.value(world, 0))


@operation
def table_of_texts(world: World, columns: Vector) -> object:
    """For `Table.input`, whose cells the IDE writes as texts. Each column gets the type that fits it."""
    problems = Problems(world)
    table = guest.send(world, guest.library_type(world, "Table.Table"), "new", columns)
    typed = [
        parsed(problems, each.name, texts_of(world, each), Settings(), None) if each.type.is_text else each
        for each in table.columns
    ]
    return problems.attach(Table(typed))
