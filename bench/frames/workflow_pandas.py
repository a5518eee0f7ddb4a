import pandas as pd

t1 = pd.read_csv("sales.csv", parse_dates=["day"])
t2 = pd.read_csv("shops.csv")
t3 = t1.rename(columns={"count": "units"})
t4 = t3.fillna({"discount": 0})
t5 = t4[t4.paid]
t6 = t5.assign(total=t5.price * t5.units - t5.discount)
t7 = t6.assign(year=t6.day.dt.year)
t8 = t7.assign(city=t7.city.str.replace("city", "town"))
t9 = t8.drop(columns=["paid", "day"])
t10 = t9.merge(t2, on="shop")
t11 = t10[t10.total.between(5, 800)]
t12 = t11.drop_duplicates(["shop", "city", "year"])
t13 = t12.assign(size=t12.units.map(lambda n: "large" if n > 5 else "small"))
t14 = t13.groupby(["region", "year", "size"], as_index=False).agg(rows=("total", "size"), total=("total", "sum"))
t15 = t14.sort_values(["region", "year"])
t16 = t15.pivot_table(index="region", columns="size", values="total", aggfunc="sum").reset_index()
t17 = t16.assign(large=t16.large.round().astype(int))
t18 = t17.sort_values("large", ascending=False)
t19 = t18.assign(Row=range(1, len(t18) + 1))
t20 = t19[["region", "large", "Row"]]
print(*t20.iloc[0])
