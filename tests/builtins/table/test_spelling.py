"""A long column of dates or times is read and written by Polars, and must give what the formatter gives for each."""

import random

import polars as pl
import pytest

import interp
from interp.builtins.table.spelling import times
from interp.builtins.time import zones

SAME = """pattern-> type-> texts->
    column = Column.from_vector "x" texts.to_vector
    parsed = column.parse ([Value_Type.Date, Value_Type.Time, Value_Type.Date_Time].at type) pattern ..Ignore
    shown = ["", "dddd d MMM yy", "h:mm:ss.fff a ZZZZZ"].map format->
        parsed.format format . to_vector . catch Any (_-> [])
    [parsed.to_vector.map .to_text, shown].to_text
"""
CASES = [
    ("", 0, "%Y-%m-%d"),
    ("M/d/yyyy", 0, "%-m/%-d/%Y"),
    ("yyyyMMdd", 0, "%Y%m%d"),
    ("", 1, "%H:%M:%S%.f"),
    ("", 2, "%Y-%m-%d %H:%M:%S%.f"),
    ("", 2, "%Y-%m-%dT%H:%M:%SZ"),
    ("", 2, "%Y-%m-%d %H:%M-05:30"),
    ("", 2, "%Y-%m-%d %H:%M[Asia/Tokyo]"),
    ("dd.MM.yyyy HH:mm", 2, "%d.%m.%Y %H:%M"),
]
ODD = [
    "",
    "n/a",
    "2024-02-30",
    "2/30/2024",
    "23:59:60",
    "2024-03-31 02:30:00",
    "2024-10-27 02:30:00",
    "31.03.2024 02:30",
]


@pytest.fixture(scope="module")
def outcome():
    context = interp.Context(jit=False)
    context.eval("from Standard.Table import all")
    return context.eval(SAME)


@pytest.mark.parametrize(("pattern", "type", "layout"), CASES)
def test_bulk_and_single_values_agree(outcome, monkeypatch, pattern, type, layout):
    monkeypatch.setattr(zones, "_system", ["Europe/Paris"])
    generator = random.Random(layout)
    moments = pl.Series([generator.randrange(-(10**12), 2 * 10**12) for _ in range(20)]).cast(pl.Datetime("ms"))
    texts = ["?", *moments.dt.to_string(layout), *ODD]
    expected = outcome(pattern, type, texts)
    assert expected.count("Nothing") < 4 * (len(ODD) + 2)
    laid_out, alike = [], times._read_alike
    monkeypatch.setattr(times, "_read_alike", lambda *given: laid_out.append(alike(*given)) or laid_out[-1])
    monkeypatch.setattr(times, "_FEW", 0)
    assert outcome(pattern, type, texts) == expected
    assert laid_out[0].count() > 10
