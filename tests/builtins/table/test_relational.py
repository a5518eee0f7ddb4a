"""Joins, aggregates and windows give what SQLite gives, whether Polars holds the keys or they are mixed."""

import math
import random
import sqlite3

import polars as pl
import pytest

import interp

NAMES = ("id", "key", "word", "size")
QUERIES = {
    "a.join b ..Inner on=[..Equals 'key' 'size']": "select * from a join b on a.key = b.size order by a.id, b.id",
    "a.join b on=['key', 'word']": "select * from a left join b "
    "on a.key = b.key and a.word = b.word order by a.id, b.id",
    "a.join b ..Left_Exclusive on=['key', 'word']": "select * from a where not exists "
    "(select 1 from b where a.key = b.key and a.word = b.word)",
    "a.join b ..Right_Exclusive on=[..Equals_Ignore_Case 'word', 'size']": "select * from b where not exists "
    "(select 1 from a where lower(a.word) = lower(b.word) and a.size = b.size)",
    "a.join b on=[..Between 'size' 'key' 'size', 'word']": "select * from a left join b "
    "on a.size between b.key and b.size and a.word = b.word order by a.id, b.id",
    "a.cross_join (b.take 3)": "select * from a, b where b.id < 3 order by a.id, b.id",
    "a.union b": "select * from a union all select * from b",
    "a.sort ['word', ..Name 'size' ..Descending]": "select * from a order by word, size desc, id",
    "a.distinct ['key', 'word']": "select * from a where id in (select min(id) from a group by key, word)",
    "a.filter 'key' (..Is_In [1, 3]) . filter 'size' (..Less (..Name 'id'))": "select * from a "
    "where key in (1, 3) and size < id",
    "a.aggregate ['word'] [..Count, ..Count_Not_Nothing 'key', ..Sum 'size', ..Minimum 'key', ..Average 'size']": (
        "select word, count(*), count(key), sum(size), min(key), avg(size) from a group by word order by min(id)"
    ),
    "a.aggregate ['key'] [..Count_Distinct 'word' ignore_nothing=True, ..Maximum 'word', ..Last 'id']": "select key, "
    "count(distinct word), max(word), max(id) from a group by key order by min(id)",
    "a.add_row_number group_by='key' order_by='size' from=1": "select *, "
    "row_number() over (partition by key order by size, id) from a order by id",
    "a.running ..Sum 'size' group_by='word' order_by='key'": "select *, "
    "sum(size) over (partition by word order by key, id) from a order by id",
    "a.filter 'key' (..Less 2) . cross_tab 'word' 'key' (..Sum 'size')": "select word, "
    "sum(size) filter (where key = 0), sum(size) filter (where key = 1) "
    "from a where key < 2 group by word order by word",
    "a.merge (b.select_columns ['id', 'word']) 'id'": "select a.id, a.key, "
    "iif(b.id is null, a.word, b.word), a.size from a left join b using (id) order by a.id",
}


def rows(seed, count):
    choose = random.Random(seed).choice
    return [
        (at, choose([*range(5), None]), choose(["a", "A", "bc", "", None]), choose([*range(8), None]))
        for at in range(count)
    ]


@pytest.fixture(scope="module", params=["", ". cast ['key', 'word', 'size'] ..Mixed"], ids=["native", "mixed"])
def both(request):
    database = sqlite3.connect(":memory:")
    with interp.Context(jit=False) as ctx:
        ctx.eval("from Standard.Table import all")
        for name, data in ("a", rows(1, 60)), ("b", rows(2, 25)):
            database.execute(f"create table {name} ({', '.join(NAMES)})")
            database.executemany(f"insert into {name} values (?, ?, ?, ?)", data)
            ctx.eval(
                f"{name} = Table.from_rows {list(NAMES)} {list(map(list, data))} {request.param}".replace(
                    "None", "Nothing"
                )
            )
        yield ctx, database
    database.close()


@pytest.mark.parametrize("source", QUERIES)
def test_query(both, source):
    ctx, database = both
    expected = list(map(list, database.execute(QUERIES[source])))
    assert expected
    assert interp.to_python(ctx.eval(f"({source}).rows.map .to_vector")) == expected


@pytest.mark.parametrize(("count", "power"), [(1000, 0.5), (600_000, 0.5), (600_000, -9.5)])
@pytest.mark.parametrize("aggregate", ["Sum", "Average", "Standard_Deviation"])
def test_floats_add_up_to_the_same_digits_however_they_are_stored(count, power, aggregate):
    frame = pl.select(g=pl.int_range(count) % 97, x=(pl.int_range(count) + 1.0) ** power)
    with interp.Context(jit=False) as ctx:
        totals = ctx.eval(f"t-> t.aggregate 'g' [..{aggregate} 'x'] . last_column")
        cuts = [pl.concat(frame.iter_slices(count // parts), rechunk=False) for parts in (1, 1, 3, 7, 16)]
        assert len({tuple(pl.Series(totals(cut))) for cut in cuts}) == 1


@pytest.mark.parametrize("odd", [0.1, 1e-300, 1e300, math.inf, math.nan])
def test_many_floats_have_their_exact_sum(odd):
    floats = [math.sqrt(at) * (-1) ** at for at in range(150_000)]
    frame = pl.DataFrame({"g": [0] * len(floats) + [1, 2], "x": [*floats, odd, None]})
    with interp.Context(jit=False) as ctx:
        result = ctx.eval("t-> t.aggregate 'g' [..Sum 'x' as='s', ..Average 'x' as='a']")(frame)
    many, one, none = pl.DataFrame(result).drop("g").rows()
    assert repr((one, none)) == repr(((odd, odd), (None, None)))
    assert many[0] == pytest.approx(math.fsum(floats), rel=0 if odd == 0.1 else 1e-9, abs=0)


def test_a_large_table_is_grouped_in_the_order_of_first_rows(both):
    ctx, _ = both
    ctx.eval(
        "n = (0.up_to 150000).to_column.cast ..Integer\nt = Table.new [n.rename 'n', ((n * 7 + 3) % 5).rename 'g']"
    )
    groups = ctx.eval("t.aggregate 'g' [..First 'n', ..Last 'n', ..Count] . rows . map .to_vector")
    assert interp.to_python(groups) == [[(7 * n + 3) % 5, n, 149995 + n, 30000] for n in range(5)]
