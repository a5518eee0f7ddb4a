"""Each operation on columns gives what `Standard.Base` gives for each value, in Polars or on the generic path."""

import polars as pl
import pytest

import interp

COLUMNS = r"""
from Standard.Table import all

warsaw = Time_Zone.parse "Europe/Warsaw"
random = Random.new_generator 7
some edges make = edges + [Nothing] + Vector.new 40-edges.length (_-> make random)

integers = some [0, -1, 49, 5, -15, 25, 2^31] (r-> r.integer -1000 1000)
small = some [0, 1, -1] (r-> r.integer -99 99)
divisors = some [1, -1, 49, -5, 3, 7, -2^31] (r-> 2 * (r.integer -9 9) + 1)
floats = some [0.0, -0.0, 2.5, -3.5, 1.005, 0.00001, 12345678.5, 3.1415, 49.0] (r-> (r.integer -99999 99999) / 1000)
odd_floats = some [Number.nan, Number.positive_infinity, 0.0, 1.5] (r-> r.float)
unusual = ['ś', 's\u0301', '👩‍🔬x', '\u212A', 'K', 'Straße', '\uFFFD', '\u{1F600}', '\u00A0a\u00A0']
texts = some ['', ' a ', 'a\r\nb', 'a\n']+unusual r->
    Vector.new (r.integer 0 5) (_-> 'abAs 1'.at (r.integer 0 5)) . join
parts = texts.reverse.map (text-> text.if_not_nothing (text.take 1))
dates = some [Date.new 2020 1 31, Date.new 2024 2 29, Date.new 1969 12 31] r->
    (Date.new 2000).date_add (r.integer -9000 9000) ..Day
moments zone = some [Date_Time.new 2021 3 28 1 30 zone=zone, Date_Time.new 1969 12 31 23 59 59 999 zone=zone] r->
    (Date_Time.new 2020 zone=zone).date_add (r.integer -10^17 10^17) ..Nanosecond
zoned = moments warsaw
offset = moments (Time_Zone.new -3 -30)
clocks = zoned.map (moment-> moment.if_not_nothing moment.time_of_day)

agree xs ys on_columns on_values =
    expected = xs.zip ys (x-> y-> if x.is_nothing || y.is_nothing then Nothing else on_values x y) . map .to_text
    types = [Auto, Value_Type.Mixed]
    got = types.map typ->
        on_columns (Column.from_vector "x" xs typ) (Column.from_vector "y" ys typ) . to_vector . map .to_text
    [got, [expected, expected]]
"""

MOMENTS = ("zoned", "offset")
SAME = [
    *[("integers", "divisors", f"x {operator} y") for operator in ("+", "-", "*", "/", "%", "<", "==")],
    *[("floats", "divisors", f"x {operator} y") for operator in ("*", "/", "%", ">=", "!=")],
    *[("odd_floats", "odd_floats", f"x {operator} y") for operator in ("==", "!=")],
    *[("texts", "texts.reverse", f"x {operator} y") for operator in ("+", "<", "==")],
    *[("floats", "floats", f"x.{call}") for call in ("floor", "ceil", "truncate", "round", "round 2", "round 3 True")],
    *[("floats", "floats", source) for source in ("x.round 0 True", "x.round -1", "x / 49", "x / 10")],
    *[("integers", "integers", source) for source in ("x.round -1", "x.round -1 True", "x % -7")],
    *[("texts", "parts", f"x.{method} y") for method in ("starts_with", "ends_with", "contains", "equals_ignore_case")],
    *[("texts", "texts", f"x == {text}") for text in ("'K'", "'ś'", "'a'")],
    *[("texts", "texts", f"x.{call}") for call in ("trim", "trim ..Left", "trim what='a\\n'", r"ends_with '\n'")],
    ("texts", "parts", "x.contains y ..Insensitive"),
    *[("dates", "dates.reverse", f"x.date_diff y ..{unit}") for unit in ("Day", "Week", "Month", "Year")],
    *[("dates", "small", f"x.date_add y ..{unit}") for unit in ("Week", "Quarter")],
    *[(name, "small", f"x.date_add y ..{unit}") for name in MOMENTS for unit in ("Hour", "Day", "Month")],
    *[(name, name, f"x.date_part ..{unit}") for name in MOMENTS for unit in ("Week", "Day", "Hour", "Microsecond")],
    *[(name, f"{name}.reverse", "x.date_diff y ..Minute") for name in ("zoned", "clocks")],
    ("clocks", "integers", "x.date_add y ..Minute"),
    ("zoned", "offset", "x < y"),
]  # fmt: skip
RENAMED = [
    ("texts", "x.text_length", "x.length"),
    ("texts", "x.text_left 2", "x.take 2"),
    ("texts", "x.text_right 2", "x.take (..Last 2)"),
    ("texts", "x.text_replace 's' '$0'", "x.replace 's' '$0'"),
    *[
        ("texts", f"x.text_replace (regex {pattern}) {by}", f"x.replace (regex {pattern}) {by}")
        for pattern, by in [
            ('"(a|b)+(\\s)"', "'$2$1'"),
            ("'a$'", "'-'"),
            ("'a*'", "'-'"),
            ("'a(?=b)'", "'-'"),
            ("'.'", "'$$'"),
        ]
    ],
    ("texts", "x.like '_a%'", "(Filter_Condition.Like '_a%').to_predicate x"),
    *[(name, "x.cast ..Char", "x.to_text") for name in ("floats", "odd_floats", "integers", "dates", "zoned")],
    ("zoned", "x.cast ..Date", "x.date"),
    ("offset", "x.cast ..Time", "x.time_of_day"),
    ("dates", "x.cast ..Date_Time", "x.to_date_time"),
    ("dates", "x.day_of_week", "x.day_of_week.to_integer ..Monday"),
]


@pytest.fixture(scope="module")
def ctx():
    with interp.Context(jit=False) as context:
        context.eval(COLUMNS)
        yield context


@pytest.mark.parametrize(("xs", "ys", "source"), SAME)
def test_an_operation_of_the_same_name(ctx, xs, ys, source):
    got, expected = interp.to_python(ctx.eval(f"agree ({xs}) ({ys}) (x-> y-> {source}) (x-> y-> {source})"))
    assert got == expected


@pytest.mark.parametrize(("xs", "on_columns", "on_values"), RENAMED)
def test_an_operation_of_another_name(ctx, xs, on_columns, on_values):
    got, expected = interp.to_python(ctx.eval(f"agree {xs} {xs} (x-> _-> {on_columns}) (x-> _-> {on_values})"))
    assert got == expected


@pytest.mark.parametrize("name", ["integers", "floats", "texts", "dates", "zoned", "zoned + offset"])
@pytest.mark.parametrize("value_type", ["Auto", "Value_Type.Mixed"])
def test_sorting_and_distinct_agree_with_vectors(ctx, name, value_type):
    ctx.eval(f"values = ({name}).filter ..Not_Nothing\ntable = Table.new [['x', values, {value_type}]]")
    assert ctx.eval("(table.sort 'x').first_column.to_vector == values.sort")
    assert ctx.eval("table.distinct.first_column.to_vector == values.distinct")
    assert ctx.eval("(table.aggregate 'x').first_column.to_vector == values.distinct")


@pytest.mark.parametrize("name", ["integers", "floats", "odd_floats", "[2^62, 2^62]"])
@pytest.mark.parametrize("statistic", ["Count", "Sum", "Mean", "Minimum", "Maximum"])
def test_statistics_agree_with_vectors(ctx, name, statistic):
    ours, theirs = (ctx.eval(f"({name}{how}.compute ..{statistic}).to_text") for how in (".to_column", ""))
    assert ours == theirs


@pytest.mark.parametrize(("text", "length"), [("abc", 3), ("a\r\n", 2), ("e\u0301", 1)])
def test_one_unusual_text_is_found_among_many(ctx, text, length):
    texts = pl.Series(["ab", None] * 100_000 + [text])
    assert pl.Series(ctx.eval("c-> c.text_length")(texts)).tail(3).to_list() == [2, None, length]
