"""Writes the Parquet files beside it, but for shop.parquet. Needs pyarrow and pandas."""

from datetime import date, datetime, time, timezone
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

here = Path(__file__).parent
table = pa.table(
    {
        "id": pa.array([2**60 + 1, 2, 3], pa.int64()),
        "count": pa.array([7, None, -2], pa.int64()),
        "ratio": pa.array([0.5, float("nan"), 2], pa.float32()),
        "price": pa.array([Decimal("12.34"), Decimal("-0.07"), None], pa.decimal128(9, 2)),
        "member": [True, False, None],
        "zip": pa.array(["10", "NA", None]).dictionary_encode(),
        "day": [date(2024, 1, 31), None, None],
        "at": pa.array([None, datetime(2024, 1, 31, 18, tzinfo=timezone.utc), None], pa.timestamp("ns", "Asia/Tokyo")),
        "clock": [None, None, time(6, 30)],
        "tags": [["b", "a"], ["a", "b"], None],
        "user": [{"age": 30, "scores": [1.5, 2.5]}, None, None],
        "y": [1.5, 2.5, 3.5],
    }
)
for codec, pages in [("snappy", "1.0"), ("gzip", "2.0"), ("brotli", "1.0"), ("zstd", "2.0"), ("lz4", "1.0")]:
    path = here / f"types-{codec}.parquet"
    options = {"data_page_version": pages, "row_group_size": 2, "write_statistics": False, "store_schema": False}
    pq.write_table(table, path, compression=codec, **options)
pd.DataFrame({"x": [1, 2, 3], "y": ["a", "b", "a"]}, index=[5, 3, 9]).to_parquet(here / "types-pandas.parquet")

ids = [2**60 + i for i in range(3)]
exact = {
    "decimal": pa.array([Decimal(i) for i in ids], pa.decimal128(38, 0)),
    "hash": [-ids[0], ids[1], -ids[2]],
    "amount": pa.array([Decimal("12.34"), Decimal("-0.000000000000000001"), None], pa.decimal128(38, 18)),
    "binary": [b"\x80", b"\x81", b" "],
    "unmarked": [b"Oslo", "Troms\u00f8".encode(), None],
    "numerals": ["1.5", "NA", "12"],
    "float": pa.array([-999.9, 0.1, 1.2345678e-30], pa.float32()),
    "local": pa.array([datetime(2024, 1, 31, 18), None, None], pa.timestamp("us")),
    "inner": pa.array(
        [{"id": Decimal(ids[0]), "floats": [0.1, None], "prices": [(b"tea", Decimal("1.25"))]}, None, None],
        pa.struct(
            {
                "id": pa.decimal128(38, 0),
                "floats": pa.list_(pa.float32()),
                "prices": pa.map_(pa.binary(), pa.decimal128(5, 2)),
            }
        ),
    ),
    "y": [1.5, 2.5, 3.5],
}
pq.write_table(pa.table(exact), here / "exact.parquet", write_statistics=False, store_schema=False)
pq.write_table(
    pa.table({"x": [1.25, 2.25, 3.25], "y": [1.5, 2.5, 3.5]}),
    here / "checksums.parquet",
    compression="none",
    write_page_checksum=True,
    write_statistics=False,
    store_schema=False,
)

frame = pd.DataFrame({"grade": pd.Categorical([10, 20, 10]), "y": [1.5, 2.5, 3.5]}, pd.Index([7, 9, 8], name="row"))
for unit in ["Y", "Q", "M", "W", "W-WED", "D", "h"]:
    frame[unit] = pd.PeriodIndex(["2024-01-31 18:00", "1969-11-04 03:00", None], freq=unit)
frame.to_parquet(here / "pandas-notes.parquet", write_statistics=False)

parts = {
    "month=2/town=Oslo": {"x": [1, 2], "y": [1.5, 2.5]},
    "month=10/town=S%C3%A3o%20Paulo": {"y": [3.5], "late": ["a"], "x": pa.array([0.1], pa.float32())},
    "month=10/town=__HIVE_DEFAULT_PARTITION__": {"x": [4], "y": [4.5]},
}
for folder, columns in parts.items():
    (here / "parts" / folder).mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), here / "parts" / folder / "0.parquet", store_schema=False)
