"""`map`, `zip`, `filter` and `rows`, which read and write Arrow's buffers in place."""

import datetime
import gc
import tracemalloc

import polars as pl
import pytest

import interp

ROWS = 200
FRAME = pl.DataFrame(
    {
        "n": [None if at % 7 == 3 else at - 50 for at in range(ROWS)],
        "x": [None if at % 64 == 63 else at / 4 for at in range(ROWS)],
        "b": [None if at % 5 == 0 else at % 3 == 0 for at in range(ROWS)],
        "s": [None if at % 9 == 0 else f"é{at}" for at in range(ROWS)],
        "d": [datetime.date(1960 + at, 1, 2) for at in range(ROWS)],
    }
)
CASES = {
    "t.at 'n' . map (n-> n * 2)": lambda n, **_: None if n is None else n * 2,
    "t.at 'b' . map (b-> b.if_nothing True . not) False": lambda b, **_: b is False,
    "t.at 'n' . zip (t.at 'x') (n-> x-> if n > 99 then Nothing else n + x)": lambda n, x, **_: (
        None if n is None or x is None or n > 99 else n + x
    ),
    "t.at 'n' . map (n-> if n < 90 then n else if n < 120 then 2^70 else n.to_text)": lambda n, **_: (
        n if n is None or n < 90 else 2**70 if n < 120 else str(n)
    ),
    "t.rows.map (r-> [r.at 's', r.get 'b', r.at -1 . year, r.get 'none' 0])": lambda s, b, d, **_: [s, b, d.year, 0],
}


@pytest.mark.parametrize("source", CASES)
def test_every_cell_of_sliced_chunks(tier, source):
    frame = pl.concat([FRAME.slice(3, 130), FRAME.slice(77)], rechunk=False)
    with interp.Context(**tier) as ctx:
        result = ctx.eval(f"t-> ({source}).to_vector")(frame)
        assert interp.to_python(result) == [CASES[source](**row) for row in frame.iter_rows(named=True)]


def test_cells_outlive_the_table_that_they_came_from():
    with interp.Context(jit=False) as ctx:
        rows = ctx.eval("t-> t.rows")(pl.select(n=pl.int_range(50_000) * 3))
        assert ctx.eval("rows-> rows.first.at 'n'")(rows) == 0
        gc.collect()
        pl.select(pl.int_range(50_000) * 5)
        assert ctx.eval("rows-> rows.last.at 'n'")(rows) == 149_997


def test_a_result_is_not_taken_for_sorted():
    with interp.Context(jit=False) as ctx:
        column = ctx.eval("t-> t.at 'n' . map (n-> -n) . sort")(pl.select(n=pl.int_range(5)))
        assert list(column.to_vector()) == [-4, -3, -2, -1, 0]


def test_numbers_get_no_object_and_no_copy():
    series = pl.int_range(1_000_000, eager=True)
    with interp.Context() as ctx:
        function = ctx.eval("c-> c.map (n-> n * 0.5)")
        function(series)
        tracemalloc.start()
        result = function(series)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert pl.Series(result).equals(series * 0.5)
    assert peak < len(series)  # less than a byte for each cell


def test_a_later_block_of_texts_keeps_nothing_of_an_earlier_one():
    words = pl.concat([pl.Series(block) for block in (["a", "b", "c"], [None, "x", "e"], ["1", "g", None])])
    with interp.Context(jit=False) as ctx:
        mapped = ctx.eval("c-> c.map (s-> if s == 'x' then Nothing else if s == '1' then 1 else s + s) . to_vector")
        assert list(mapped(words)) == ["aa", "bb", "cc", None, None, "ee", 1, "gg", None]


@pytest.mark.parametrize("present", [[], [0], [63], [64], [127], [0, 63, 64, 191], [191]])
def test_only_the_rows_that_have_values_are_visited(tier, present):
    cells = [at if at in present else None for at in range(192)]
    with interp.Context(**tier) as ctx:
        result = ctx.eval("c-> c.map (n-> n + 1) . to_vector")(pl.Series(cells, dtype=pl.Int64))
        assert list(result) == [None if cell is None else cell + 1 for cell in cells]
