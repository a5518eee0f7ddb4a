"""Choosing columns by name, index, regular expression or type."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from interp.builtins.table import guest, keys, value_types
from interp.builtins.table.columns import Column
from interp.builtins.table.names import UniqueNames
from interp.builtins.table.operations.logic import blank_mask
from interp.builtins.table.problems import Problem, Problems, operation, type_error
from interp.builtins.table.tables import Table
from interp.nodes.world import World
from interp.values.vectors import vector_of


def matching(world: World, table: Table, selector: Any, language: str | None = None) -> list[Column]:
    """The columns that one selector names. With a language, case is ignored."""
    if type(selector) is int or (type(selector) is str and language is None):
        return [] if (column := table.find(selector)) is None else [column]
    if type(selector) is str:
        folded = keys.fold_text(selector, language)
        return [column for column in table.columns if keys.fold_text(column.name, language) == folded]
    selector = guest.resolved(world, selector, "Value_Type.By_Type")
    if guest.type_name(selector) == "By_Type":
        kind = value_types.from_guest(guest.field(selector, "type")).kind
        return [column for column in table.columns if column.type.kind == kind]
    if guest.type_name(selector) == "Regex":
        regex = as_sensitive_as(world, selector, language)
        return [column for column in table.columns if guest.send(world, regex, "matches", column.name)]
    raise type_error(world, "Text, Integer, Regex or By_Type", selector, "columns")


def as_sensitive_as(world: World, regex: Any, language: str | None) -> Any:
    return regex if language is None else guest.helper(world, "ignoring_case", regex)


class Selection:
    """Resolves selectors against a table, and remembers those that matched nothing."""

    def __init__(self, problems: Problems, table: Table, language: str | None = None) -> None:
        self.problems = problems
        self.table = table
        self.language = language
        self.missing: list[Any] = []

    def one(self, selector: Any) -> list[Column]:
        world = self.problems.world
        found = matching(world, self.table, selector, self.language)
        if not found and (type(selector) in (int, str) or guest.type_name(selector) == "Regex"):
            self.missing.append(selector)
        return found

    def all(self, selectors: Any) -> list[Column]:
        """In the order of the selectors, and each once."""
        return list({id(each): each for selector in guest.items(selectors) for each in self.one(selector)}.values())

    def problem(self, where: str | None = None) -> Problem | None:
        criteria = sorted(dict.fromkeys(self.missing), key=lambda criterion: type(criterion) is int)
        return Problem("Missing_Input_Columns.Error", criteria, where) if criteria else None

    def report(self, is_error: bool = True, where: str | None = None) -> None:
        if problem := self.problem(where):
            if is_error:
                raise problem
            self.problems.report(problem)


def selected(
    problems: Problems, table: Table, selectors: Any, error_on_missing: bool = True, language: str | None = None
) -> list[Column]:
    """The columns that one selector or a vector of them names, in their order."""
    selection = Selection(problems, table, language)
    columns = selection.all(selectors)
    selection.report(error_on_missing)
    return columns


def others(table: Table, columns: Iterable[Column]) -> list[Column]:
    taken = set(map(id, columns))
    return [column for column in table.columns if id(column) not in taken]


def _not_empty(columns: list[Column], cause: Any = None) -> Table:
    if not columns:
        raise Problem("No_Output_Columns.Error", cause)
    return Table(columns)


@operation
def resolve(world: World, table: Table, selectors: object, strict: bool, on_problems: object) -> object:
    problems = Problems(world, on_problems)
    return problems.attach(vector_of(selected(problems, table, selectors, strict)))


@operation
def select(
    world: World, table: Table, selectors: object, reorder: bool, sensitivity: object, strict: bool, on_problems: object
) -> object:
    problems = Problems(world, on_problems)
    selection = Selection(problems, table, guest.language_of(world, sensitivity))
    columns = selection.all(selectors)
    if columns or strict:
        selection.report(strict)
    return problems.attach(
        _not_empty(columns if reorder else others(table, others(table, columns)), selection.problem())
    )


@operation
def remove(
    world: World, table: Table, selectors: object, sensitivity: object, strict: bool, on_problems: object
) -> object:
    problems = Problems(world, on_problems)
    columns = selected(problems, table, selectors, strict, guest.language_of(world, sensitivity))
    return problems.attach(_not_empty(others(table, columns)))


@operation
def reorder(
    world: World,
    table: Table,
    selectors: object,
    position: object,
    sensitivity: object,
    strict: bool,
    on_problems: object,
) -> object:
    problems = Problems(world, on_problems)
    moved = selected(problems, table, selectors, strict, guest.language_of(world, sensitivity))
    rest = others(table, moved)
    return problems.attach(Table(moved + rest if guest.tag(position) == "Before_Other_Columns" else rest + moved))


@operation
def sort_by_name(world: World, table: Table, direction: object, ordering: object) -> object:
    key = keys.text_order(world, ordering)
    return Table(
        sorted(table.columns, key=lambda column: key(column.name), reverse=guest.tag(direction) == "Descending")
    )


@operation
def blank_columns(world: World, table: Table, keep: bool, when: object, with_nan: bool) -> object:
    masks = [blank_mask(world, column, with_nan) for column in table.columns]
    are_blank = [mask.any() if guest.tag(when) == "Any_Cell" else mask.all() for mask in masks]
    columns = [column for column, is_blank in zip(table.columns, are_blank, strict=True) if is_blank == keep]
    return _not_empty(columns, "No columns were blank." if keep else "All columns were blank.")


def with_column(table: Table, column: Column, mode: Any) -> Table:
    """Adds or replaces a column, as a `Set_Mode` allows."""
    exists = table.find(column.name) is not None
    if guest.tag(mode) == ("Add" if exists else "Update"):
        raise Problem("Existing_Column.Error" if exists else "Missing_Column.Error", column.name)
    if len(column) != table.row_count:
        raise Problem("Row_Count_Mismatch.Error", table.row_count, len(column))
    return table.with_column(column)


@operation
def set_column(world: World, table: Table, column: Column, mode: object) -> object:
    return with_column(table, column, mode)


@operation
def free_name(world: World, table: Table, name: str) -> object:
    return UniqueNames(table.names).add(name)
