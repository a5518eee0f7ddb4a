"""Tables in the hands of Polars, pandas and DuckDB, and theirs in Enso."""

import datetime
import decimal
import subprocess
import sys
import zoneinfo

import duckdb
import pandas
import polars as pl
import pyarrow
import pytest

import interp

MOMENT = datetime.datetime(2020, 6, 1, tzinfo=zoneinfo.ZoneInfo("Asia/Tokyo"))
FRAME = pl.DataFrame(
    {
        "n": [1, None],
        "small": pl.Series([-3, 4], dtype=pl.Int16),
        "x": [1.5, float("inf")],
        "s": ["é", None],
        "b": [True, None],
        "d": [datetime.date(1, 2, 3), None],
        "t": [datetime.time(1, 2, 3), None],
        "at": pl.Series([MOMENT, None]).dt.cast_time_unit("ns"),
        "exact": [decimal.Decimal("1.25"), None],
    }
)  # fmt: skip


@pytest.fixture(scope="module")
def ctx():
    with interp.Context(jit=False) as context:
        context.eval("from Standard.Table import all")
        yield context


def test_every_type_comes_back(ctx):
    table = ctx.eval("identity")(FRAME)
    assert pl.DataFrame(table).equals(FRAME)
    assert pl.DataFrame(table).schema == FRAME.schema
    assert ctx.eval("t-> t.get_value 'at' . to_text")(table) == "2020-06-01 00:00:00+09:00[Asia/Tokyo]"


def test_numbers_are_not_copied_either_way(ctx):
    given = pyarrow.table({"n": range(1000)})
    returned = pyarrow.table(ctx.eval("t-> t.rename_columns ['m']")(given))
    assert returned["m"].chunk(0).buffers()[1].address == given["n"].chunk(0).buffers()[1].address


def test_pandas_and_duckdb(ctx):
    doubled = ctx.eval("t-> t.set (t.at 'n' * 2) as='n'")
    table = doubled(pandas.DataFrame({"n": [1, 2], "kind": pandas.Categorical(["a", "b"])}))
    assert pandas.DataFrame.from_arrow(table).to_dict("list") == {"n": [2, 4], "kind": ["a", "b"]}
    with duckdb.connect() as database:
        assert doubled(database.sql('select sum(n)::bigint as n from "table"')).first_value() == 12


def test_a_series_is_a_column(ctx):
    column = ctx.eval("c-> c + 1")(pl.Series("n", [1, 2]))
    assert pl.Series(column).equals(pl.Series("[n] + 1", [2, 3]), check_names=True)


def test_foreign_python_takes_and_gives_tables(run_enso):
    program = """
        from Standard.Table import all
        foreign python total table = '''
            import polars
            return polars.DataFrame(table).sum()
        main = IO.println (total (Table.new [["n", [1, 2]]]) . first_value)
    """
    assert run_enso(program, jit=False).lines == ["3"]


def test_a_mixed_column_is_refused_by_name(ctx):
    with pytest.raises(TypeError, match="no Arrow type holds the values of the column 'm'"):
        pl.DataFrame(ctx.eval("Table.new [['m', [1, 'a']]]"))


def test_polars_loads_only_when_a_table_is_used():
    script = """import interp, sys
ctx = interp.Context()
ctx.eval('from Standard.Table import all\\nfrom Standard.Database import all\\nValue_Type.Integer.is_numeric')
print('polars' in sys.modules)
print(ctx.eval('Table.new [["a", [1]]] . row_count'), 'polars' in sys.modules)"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout == "False\n1 True\n"
