"""Times reading and writing tables beside Polars, in CPU seconds of one process.

python bench/table_files.py [ROWS]
"""

from __future__ import annotations

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import polars as pl

import interp

ROUNDS = 5


def sample(rows: int) -> pl.DataFrame:
    def draw(seed: int, limit: int) -> pl.Expr:
        return (pl.int_range(rows).hash(seed) % limit).cast(pl.Int64)

    return pl.select(
        id=pl.int_range(rows),
        store=draw(1, 1000),
        price=draw(2, 100_000).truediv(100).round(2),
        kind=pl.lit(pl.Series(["tea", "coffee", "cocoa", "green tea"])).gather(draw(3, 4)),
        day=(draw(4, 2000) + 18_000).cast(pl.Date),
    )


def compare(name: str, *actions: Callable[[], object]) -> None:
    """The best of some rounds, in each of which both run."""
    times: list[list[float]] = [[] for _ in actions]
    for _ in range(ROUNDS):
        for taken, action in zip(times, actions, strict=True):
            start = time.process_time()
            action()
            taken.append(time.process_time() - start)
    ours, theirs = map(min, times)
    print(f"| {name} | {ours:.2f} | {theirs:.2f} | {ours / theirs:.2f} |", flush=True)


def main(rows: int, folder: Path) -> None:
    context, frame, path = interp.Context(), sample(rows), str(folder / "in.csv")
    context.eval("from Standard.Table import all")
    read = context.eval("path-> (Data.read path).row_count")
    print("| Work | interp | Polars | Ratio |\n|---|---:|---:|---:|")
    for name, data in {
        "Read numbers and text": frame.drop("day"),
        "Read with dates": frame,
        "Read with leading zeros": frame.with_columns(pl.col("store").cast(pl.String).str.zfill(4)),
        "Read with dates and quotes": frame.with_columns(pl.col("kind").str.replace(" ", ", ")),
    }.items():
        data.write_csv(path)
        compare(name, lambda: read(path), lambda: pl.read_csv(path, try_parse_dates=True))
    with open(ragged := str(folder / "ragged.csv"), "w", encoding="utf-8") as file:
        file.write(frame.write_csv() + "1,2\n1,2,3,tea,2020-01-01,more\n")
    options = {"try_parse_dates": True, "truncate_ragged_lines": True}
    compare("Read with ragged rows", lambda: read(ragged), lambda: pl.read_csv(ragged, **options))
    write = context.eval(
        "source->\n    table = Data.read source\n    path-> table.write path on_existing_file=..Overwrite"
    )(path)
    output = str(folder / "out.csv")
    compare("Write", lambda: write(output), lambda: data.write_csv(output))
    frame.write_parquet(path := str(folder / "in.parquet"))
    compare("Read Parquet", lambda: read(path), lambda: pl.read_parquet(path))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(int(sys.argv[1]) if sys.argv[1:] else 5_000_000, Path(scratch))
