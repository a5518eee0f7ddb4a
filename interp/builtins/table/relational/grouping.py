"""`aggregate` and `cross_tab`."""

from __future__ import annotations

from typing import Any

import polars as pl

from interp.builtins.table import guest, keys, names
from interp.builtins.table.columns import INDEX, Column, row_numbers
from interp.builtins.table.problems import Carried, Problem, Problems, illegal_argument, operation, type_error
from interp.builtins.table.relational import aggregates
from interp.builtins.table.relational.aggregates import Aggregate, Inputs
from interp.builtins.table.relational.selection import Selection, selected
from interp.builtins.table.relational.sorting import SortKey, sort_keys, sorted_rows
from interp.builtins.table.tables import Table, frame_of
from interp.nodes.world import World
from interp.values.errors import DataflowError, Warned

_AGGREGATE_COLUMN = "Aggregate_Column.Aggregate_Column"
_MOST_COLUMNS = 10_000


class Resolver:
    """Finds the columns that aggregates name. One that names none is left out, and is among the problems."""

    def __init__(self, problems: Problems, table: Table) -> None:
        self.world = problems.world
        self.problems = problems
        self.table = table
        self.selection = Selection(problems, table)
        self.invalid: list[Problem] = []

    def columns(self, selector: Any) -> list[Column]:
        if isinstance(selector, Column):
            return [selector.resized(self.table.row_count)]
        if guest.type_name(selector) == "Expression":
            result = self.world.invoke(self.table, "evaluate_expression", selector)
            if type(result) is not DataflowError:
                for warning in reversed(result.warnings) if type(result) is Warned else ():
                    self.problems.report(Carried(warning.value))
                return [guest.plain(result)]
            self.invalid.append(
                Problem("Invalid_Aggregate_Column.Error", guest.field(selector, "expression"), result.payload)
            )
        elif type(selector) is str and self.table.find(selector) is None:
            self.invalid.append(Problem("Invalid_Aggregate_Column.Error", selector, None))
        else:
            return self.selection.one(selector)
        return []

    def groups(self, selectors: Any) -> list[tuple[Column, str]]:
        """The columns to group by, each with the name that was asked for it, if any."""
        found = []
        for selector in selectors:
            selector, name = guest.resolved(self.world, selector, _AGGREGATE_COLUMN), ""
            if guest.type_name(selector) == "Aggregate_Column":
                if guest.tag(selector) != "Group_By":
                    raise illegal_argument(f"Only columns can be grouped by, but got {guest.tag(selector)}.")
                selector, name = guest.fields(selector)
            found += [(column, name) for column in self.columns(selector)]
        self.report(True)
        return found

    def aggregates(self, atoms: list[Any]) -> list[Aggregate]:
        found = []
        for atom in atoms:
            kind, options = guest.tag(atom), dict(zip(atom.constructor.field_names, guest.fields(atom), strict=True))
            columns = self.columns(options["column"])[:1] if "column" in options else []
            if kind == "Count_Distinct":
                columns = self.selection.all(options["columns"])
            if columns or kind == "Count":
                title = f"{options['percentile'] * 100:g}%-ile" if kind == "Percentile" else kind.replace("_", " ")
                name = names.checked(options["as"] or " ".join([title, *[column.name for column in columns]]))
                found.append(
                    Aggregate(atom, name, columns, sort_keys(self.problems, self.table, options.get("order_by")))
                )
        return found

    def report(self, is_error: bool) -> None:
        self.selection.report(is_error)
        for problem in self.invalid:
            if is_error:
                raise problem
            self.problems.report(problem)


def _aggregate_columns(world: World, values: Any) -> list[Any]:
    atoms = [guest.resolved(world, each, _AGGREGATE_COLUMN) for each in guest.items(values)]
    for atom in atoms:
        if guest.type_name(atom) != "Aggregate_Column":
            raise type_error(world, "Aggregate_Column", atom, "columns")
    return atoms


def summarize(problems: Problems, table: Table, by: list[Column], wanted: list[Aggregate]) -> list[Column]:
    """A row for each group, in the order of their first rows: the columns grouped by, then the aggregates."""
    inputs = Inputs(problems)
    inputs.add(table.columns[0].series)  # gives the frame its height, whatever else is read
    for column in by:
        keys.report_floats(problems, column)
    plans = [aggregates.plan(inputs, aggregate) for aggregate in wanted]
    expressions = [plan.expression.alias(f"a{at}") for at, plan in enumerate(plans)]
    if by:
        *groups, results = _grouped(inputs, by, expressions, any(plan.adds_floats for plan in plans))
    else:
        groups, results = [], frame_of(inputs.series).select(expressions)
    return groups + [plan.finish(results[f"a{at}"]) for at, plan in enumerate(plans)]


def _grouped(
    inputs: Inputs, by: list[Column], expressions: list[pl.Expr], adds_floats: bool, trust_text: bool = True
) -> list[Any]:
    """Texts are first grouped as they are spelled, since it is far quicker to check the groups than the rows."""
    are_trusted = [trust_text and column.series.dtype == pl.String for column in by]
    key_expressions, firsts = [], []
    for at, (column, is_trusted) in enumerate(zip(by, are_trusted, strict=True)):
        key = column.series if is_trusted else keys.equality_keys(inputs.world, [column])[0]
        key_expressions.append(inputs.add(key).alias(f"k{at}" if key is column.series else f"h{at}"))
        if key is not column.series:
            firsts.append(inputs.add(column.series).first().alias(f"k{at}"))
    frame = frame_of(inputs.series)
    grouped = frame.lazy().group_by(key_expressions, maintain_order=True)
    if frame.height > aggregates.WORTH_STREAMING and not adds_floats:
        results = grouped.agg(*expressions, *firsts).collect(engine="streaming")
    else:  # Asking for rows of each group keeps Polars from sharing a sum among threads, whose order varies.
        results = grouped.agg(*expressions, *firsts, pl.col("c0").head(1)).collect(engine="in-memory")
    groups = [column.with_series(results[f"k{at}"]) for at, column in enumerate(by)]
    for group, is_trusted in zip(groups, are_trusted, strict=True):
        if is_trusted and not keys.is_ascii(group):
            if keys.equality_keys(inputs.world, [group])[0].n_unique() < group.series.n_unique():
                return _grouped(inputs, by, expressions, adds_floats, trust_text=False)
    return [*groups, results]


@operation
def aggregate(
    world: World, table: Table, group_by: object, columns: object, strict: bool, on_problems: object
) -> object:
    problems = Problems(world, on_problems)
    resolver, selectors = Resolver(problems, table), guest.items(group_by)
    if columns is not None and not guest.items(columns):  # in the old form, one vector has groups and aggregates
        atoms = [guest.resolved(world, each, _AGGREGATE_COLUMN) for each in selectors]
        selectors = [each for each in atoms if guest.type_name(each) != "Aggregate_Column"]
        atoms = [each for each in atoms if guest.type_name(each) == "Aggregate_Column"]
    else:
        atoms = _aggregate_columns(world, columns)
    groups = resolver.groups(selectors + [atom for atom in atoms if guest.tag(atom) == "Group_By"])
    wanted = resolver.aggregates([atom for atom in atoms if guest.tag(atom) != "Group_By"])
    resolver.report(strict or not (groups or wanted))
    if not (groups or wanted):
        raise Problem("No_Output_Columns.Error", None)
    titles = [(name or column.name, bool(name)) for column, name in groups]
    titles += [(each.name, bool(each.option("as"))) for each in wanted]
    unique = names.UniqueNames()
    explicit = [is_given and unique.add(names.checked(name)) for name, is_given in titles]
    final = [given or unique.add(name) for given, (name, _) in zip(explicit, titles, strict=True)]
    unique.report(problems)
    results = summarize(problems, table, [column for column, _ in groups], wanted)
    return problems.attach(Table([column.renamed(name) for column, name in zip(results, final, strict=True)]))


def _numbered(world: World, columns: list[Column], length: int) -> tuple[pl.Series, list[Column]]:
    """The number of each row's group, and the groups' values. They are sorted if they have an order."""
    if not columns:
        return pl.zeros(length, INDEX, eager=True), []
    frame = frame_of([keys.equality_keys(world, [column])[0] for column in columns])
    first_rows = frame.with_row_index("row").select(pl.col("row").first().over(frame.columns)).to_series()
    firsts = first_rows.unique(maintain_order=True)
    try:
        firsts = firsts.gather(sorted_rows(world, [SortKey(column.gather(firsts)) for column in columns]))
    except Problem:
        pass
    numbers = pl.zeros(length, INDEX, eager=True).scatter(firsts, row_numbers(len(firsts)))
    return numbers.gather(first_rows), [column.gather(firsts) for column in columns]


@operation
def cross_tab(
    world: World, table: Table, group_by: object, name_column: object, values: object, on_problems: object
) -> object:
    problems = Problems(world, on_problems)
    resolver, selectors = Resolver(problems, table), guest.items(group_by)
    for selector in selectors:
        if type(selector) is str:
            resolver.selection.one(selector)
    by = list(
        {column.name: column.renamed(name or column.name) for column, name in resolver.groups(selectors)}.values()
    )
    naming = selected(problems, table, name_column)[:1]
    atoms = _aggregate_columns(world, values)
    if not atoms or not naming or any(guest.tag(atom) == "Group_By" for atom in atoms):
        raise illegal_argument("`cross_tab` needs a column of names, and aggregates other than Group_By as its values.")
    wanted = resolver.aggregates(atoms)
    resolver.report(True)
    cells = summarize(problems, table, by + naming, wanted)
    count = len(cells[0])
    row_of, groups = _numbered(world, cells[: len(by)], count)
    column_of, (headings,) = _numbered(world, cells[len(by) : len(by) + 1], count)
    if (width := len(by) + len(headings) * len(wanted)) > _MOST_COLUMNS or width == 0:
        raise (
            Problem("Column_Count_Exceeded.Error", _MOST_COLUMNS, width)
            if width
            else Problem("No_Output_Columns.Error", None)
        )
    height = len(groups[0]) if groups else 1
    places = pl.Series(dtype=INDEX).extend_constant(None, height * len(headings))
    places = places.scatter(column_of.cast(pl.Int64) * height + row_of.cast(pl.Int64), row_numbers(count))
    grids = [cell.gather(places) for cell in cells[len(by) + 1 :]]
    unique = names.UniqueNames(column.name for column in by)
    for at, heading in enumerate(headings.values(world)):
        title = names.checked(heading if heading is None else guest.text_of(world, heading))
        for each, grid in zip(wanted, grids, strict=True):
            series = grid.series.slice(at * height, height)
            name = unique.add(f"{title} {_suffix(each, wanted)}" if len(wanted) > 1 or each.option("as") else title)
            groups.append(grid.with_series(series.fill_null(0) if each.kind.startswith("Count") else series, name))
    unique.report(problems)
    return problems.attach(Table(groups))


def _suffix(aggregate: Aggregate, wanted: list[Aggregate]) -> str:
    """The name of the column is left out where all the aggregates read the same one."""
    inputs = {column.name for each in wanted for column in each.columns}
    return (
        aggregate.name
        if aggregate.option("as") or len(inputs) != 1
        else aggregate.name.removesuffix(f" {inputs.pop()}")
    )
