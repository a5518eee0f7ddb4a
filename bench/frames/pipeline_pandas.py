import pandas as pd

sales, shops = pd.read_csv("sales.csv", parse_dates=["day"]), pd.read_csv("shops.csv")
kept = sales[sales.price > 10]
derived = kept.assign(total=kept.price * kept["count"])
joined = derived.merge(shops, on="shop")
grouped = joined.groupby(["region", "city"], as_index=False).agg(rows=("total", "size"), total=("total", "sum"))
best = grouped.sort_values("total", ascending=False)
print(*best.iloc[0, :3])
