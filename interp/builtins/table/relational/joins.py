"""Putting the rows of two tables side by side: `join`, `cross_join` and `zip`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import polars as pl

from interp.builtins.table import guest, keys, names
from interp.builtins.table.columns import Column, row_numbers
from interp.builtins.table.operations.operands import TEXT, expect, expect_comparable
from interp.builtins.table.problems import Problem, Problems, illegal_argument, operation, type_error
from interp.builtins.table.relational.selection import Selection, others
from interp.builtins.table.tables import Table, frame_of
from interp.nodes.world import World

_MOST_ROWS = 2**32 - 1


class Condition(NamedTuple):
    left: Column
    right: list[Column]
    """The column to equal, or the two bounds."""
    language: str | None = None
    """If given, case is ignored."""


def _conditions(problems: Problems, left: Table, right: Table, on: Any) -> list[Condition]:
    world, found = problems.world, []
    on_left, on_right = Selection(problems, left), Selection(problems, right)
    for condition in guest.items(on):
        condition = guest.resolved(world, condition, "Join_Condition.Join_Condition")
        if type(condition) is not str and guest.type_name(condition) != "Join_Condition":
            raise type_error(world, "Join_Condition or Text", condition, "on")
        own, *selectors = [condition, ""] if type(condition) is str else guest.fields(condition)
        language = guest.language_of(world, selectors.pop()) if guest.type_name(selectors[-1]) == "Locale" else None
        for column in on_left.one(own):
            columns = [
                each for selector in selectors for each in on_right.one(column.name if selector == "" else selector)
            ]
            found.append(Condition(column, columns, language))
    on_left.report(where="the left table")
    on_right.report(where="the right table")
    if not found:
        raise illegal_argument("A join needs at least one condition. Use `cross_join` to pair every two rows.")
    return found


def _key_frames(
    problems: Problems, conditions: Sequence[Condition]
) -> tuple[pl.DataFrame, pl.DataFrame, list[pl.Expr]]:
    """For each side its row numbers and keys, of which those to be equal come first; and the tests of the bounds."""
    world, lefts, rights, tests = problems.world, list[pl.Series](), list[pl.Series](), []
    for left, right, language in sorted(conditions, key=lambda condition: len(condition.right)):
        columns = [left, *right]
        if language is not None:
            columns = [expect(world, column, TEXT) for column in columns]
        for column in right:
            expect_comparable(world, left, column)
        if len(right) == 1:
            for column in {column.name: column for column in columns}.values():
                keys.report_floats(problems, column)
            own, *theirs = keys.equality_keys(world, columns, language)
        else:
            own, *theirs = keys.order_keys(world, columns)
            own, *theirs = (each.fill_nan(None) if each.dtype.is_float() else each for each in (own, *theirs))
            value = pl.col(f"l{len(lefts)}")
            tests += [value >= pl.col(f"r{len(rights)}"), value <= pl.col(f"r{len(rights) + 1}")]
        lefts.append(own)
        rights += theirs
    return frame_of(lefts, "l").with_row_index("left"), frame_of(rights, "r").with_row_index("right"), tests


def matches(problems: Problems, conditions: Sequence[Condition], keep_left: bool) -> pl.DataFrame:
    """The `left` and `right` row of each match, in that order. With `keep_left`, a row with none has a null."""
    left, right, tests = _key_frames(problems, conditions)
    equal = range(sum(len(condition.right) == 1 for condition in conditions))
    if not tests:
        on = {"left_on": [f"l{at}" for at in equal], "right_on": [f"r{at}" for at in equal]}
        joined = left.lazy().join(right.lazy(), how="left" if keep_left else "inner", maintain_order="left_right", **on)  # type: ignore[arg-type]
        return joined.select("left", "right").collect(engine="in-memory")
    tests += [pl.col(f"l{at}") == pl.col(f"r{at}") for at in equal]
    pairs = left.join_where(right, *tests).select("left", "right")
    return (left.select("left").join(pairs, on="left", how="left") if keep_left else pairs).sort("left", "right")


def _unmatched(table: Table, matched: pl.Series) -> pl.Series:
    return pl.repeat(True, table.row_count, eager=True).scatter(matched.drop_nulls(), False).arg_true()


def _side_by_side(problems: Problems, left: Sequence[Column], right: Sequence[Column], prefix: str) -> Table:
    unique = names.UniqueNames(column.name for column in left)
    new = unique.add_prefixed([column.name for column in right], prefix)
    unique.report(problems)
    return Table([*left, *[column.renamed(name) for column, name in zip(right, new, strict=True)]])


@operation
def join(
    world: World, left: Table, right: Table, join_kind: object, on: object, prefix: str, on_problems: object
) -> object:
    problems, kind = Problems(world, on_problems), guest.tag(join_kind)
    conditions = _conditions(problems, left, right, on)
    left_rows, right_rows = matches(problems, conditions, kind in ("Left_Outer", "Full"))
    if kind.endswith("Exclusive"):
        table, matched = (left, left_rows) if kind == "Left_Exclusive" else (right, right_rows)
        return problems.attach(table.gather(_unmatched(table, matched)))
    if kind in ("Right_Outer", "Full"):
        rest = _unmatched(right, right_rows)
        left_rows, right_rows = left_rows.extend_constant(None, len(rest)), pl.concat([right_rows, rest])
    repeated = [each.right[0] for each in conditions if _repeats_left(each)] if kind == "Inner" else []
    added = others(right, repeated)
    is_unmoved = len(left_rows) == left.row_count and left_rows.equals(row_numbers(left.row_count))
    columns = (left if is_unmoved else left.gather(left_rows)).columns
    return problems.attach(_side_by_side(problems, columns, added and Table(added).gather(right_rows).columns, prefix))


def _repeats_left(condition: Condition) -> bool:
    left, right, language = condition
    return language is None and len(right) == 1 and names.name_key(left.name) == names.name_key(right[0].name)


@operation
def cross_join(world: World, left: Table, right: Table, limit: object, prefix: str, on_problems: object) -> object:
    problems, count = Problems(world, on_problems), right.row_count
    if isinstance(limit, int) and count > limit:
        problems.report(Problem("Cross_Join_Row_Limit_Exceeded.Error", limit, count))
    if left.row_count * count > _MOST_ROWS:
        raise illegal_argument(f"The cross join would have {left.row_count * count} rows, which no table can hold.")
    pairs, width = row_numbers(left.row_count * count), max(count, 1)
    return problems.attach(
        _side_by_side(problems, left.gather(pairs // width).columns, right.gather(pairs % width).columns, prefix)
    )


@operation
def zip_rows(
    world: World, left: Table, right: Table, keep_unmatched: object, prefix: str, on_problems: object
) -> object:
    problems, counts = Problems(world, on_problems), (left.row_count, right.row_count)
    if counts[0] != counts[1] and type(keep_unmatched) is not bool:
        problems.report(Problem("Row_Count_Mismatch.Error", *counts))
    length = min(counts) if keep_unmatched is False else max(counts)
    first, second = ([column.resized(length) for column in table.columns] for table in (left, right))
    return problems.attach(_side_by_side(problems, first, second, prefix))
