"""Writes the types-*.parquet files beside it. Needs pyarrow and pandas."""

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
