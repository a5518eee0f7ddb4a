"""`Standard.Table`, on Polars, which loads when a program first uses a table.

**Values.** An Enso `Column` is a `columns.Column` and an Enso `Table` is a `tables.Table`, with no atom around either.
Both are immutable. A builtin asks for one by annotating a parameter with the class.

**Storage.** A column has a name, a `value_types.ValueType` and a Polars series, whose own name means nothing.

| Value type | Series |
|---|---|
| `Boolean`, `Float`, `Char`, `Date`, `Time` | `Boolean`, `Float64`, `String`, `Date`, `Time` |
| `Byte`, `Integer` of any size | `Int64` |
| `Date_Time` | `Datetime("ns", "UTC")`; the zone that its values share is the column's `zone` |

What Polars cannot hold is *pooled*: `Mixed` and `Decimal` columns always, and others that have, say, several time
zones or a year past 2261. `pool` is then a list of Enso values, and the series has indices into it. Either way a null
is `Nothing`, so whatever only moves rows works on the series alone, through `Column.with_series`. Whatever reads values
has a Polars path for columns with no pool, and otherwise goes through `Column.values` and `building.column_of`.

**Problems.** A `problems.Problem` describes an atom of `Errors.enso`. Raised inside an `@operation`, it becomes a
dataflow error. Given to `Problems.report`, it is ignored, attached as a warning or raised, as `on_problems` says.

    @operation
    def example(world: World, table: Table, name: str, on_problems: object) -> object:
        problems = Problems(world, on_problems)
        if table.find(name):
            problems.report(Problem("Existing_Column.Error", name))
        return problems.attach(table)

**Layout.** `operations` computes columns, `relational` works on whole tables, and `compiled` runs a program's own
functions over cells. `keys` gives Polars series that compare as Enso's values do.

**Arguments.** `guest` reads the vectors, atoms and `..Name` constructors that a program passes.

It may import any other package of builtins but `network` and `xml`.
"""
