import polars as pl

sales, shops = pl.read_csv("sales.csv", try_parse_dates=True), pl.read_csv("shops.csv")
kept = sales.filter(pl.col("price") > 10)
derived = kept.with_columns(total=pl.col("price") * pl.col("count"))
joined = derived.join(shops, on="shop")
grouped = joined.group_by("region", "city").agg(pl.len(), pl.col("total").sum())
best = grouped.sort("total", descending=True)
print(*best.row(0)[:3])
