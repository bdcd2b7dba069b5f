"""Tables to and from pandas, NumPy, Arrow and files."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from deephaven import arrow, new_table, parquet, read_csv, write_csv
from deephaven import dtypes as dht
from deephaven import numpy as table_numpy
from deephaven import pandas as table_pandas
from deephaven.column import double_col, long_col

from .samples import listings, readings, trades


def from_a_data_frame():
    frame = pd.DataFrame(
        {
            "City": ["Oslo", "Lima"],
            "People": [709, 10092],
            "Rain": [763.0, 6.4],
            "North": [True, False],
        }
    )
    return table_pandas.to_table(frame), table_pandas.to_table(frame, cols=["Rain"])


def from_a_data_frame_with_gaps():
    frame = pd.DataFrame(
        {"Count": pd.array([1, None], dtype="Int64"), "Mean": [np.nan, 2.5], "Name": [None, "b"]}
    )
    return table_pandas.to_table(frame)


def from_a_time_series():
    return table_pandas.to_table(
        pd.DataFrame({"Day": pd.date_range("2024-01-30", periods=3, tz="UTC")})
    )


def to_a_data_frame():
    frame = table_pandas.to_pandas(trades())
    return frame.to_csv(), [str(kind) for kind in frame.dtypes]


def to_a_data_frame_with_gaps():
    return table_pandas.to_pandas(readings(), cols=["Temp", "Level", "Note"]).isna().sum().to_dict()


def through_pandas_and_back():
    frame = table_pandas.to_pandas(trades())
    return table_pandas.to_table(frame.groupby("Sym", as_index=False)["Price"].mean())


def from_a_dictionary():
    return new_table({"Name": ["a", "b"], "Score": [1.5, 2.5], "Rank": [2, 1]})


def from_a_matrix():
    return table_numpy.to_table(np.arange(6.0).reshape(3, 2), cols=["X", "Y"])


def to_a_matrix():
    matrix = table_numpy.to_numpy(trades().update("Value = Price * Size"), cols=["Price", "Value"])
    return matrix.tolist(), str(matrix.dtype)


def columns_from_arrays():
    return new_table([long_col("N", np.arange(4)), double_col("X", np.linspace(0, 1, 4))])


def from_arrow():
    table = pa.table(
        {
            "Id": pa.array([1, None], pa.int16()),
            "Tag": ["a", None],
            "At": pa.array([0, 10**18], pa.timestamp("ns", "UTC")),
        }
    )
    return arrow.to_table(table)


def to_arrow():
    return arrow.to_arrow(readings(), cols=["Level", "Note"]).to_pylist()


def csv_with_inferred_types():
    Path("stock.csv").write_text(
        'Item,Price,Sold,At\n"nut, hex",0.25,true,2024-01-02T10:00:00Z\nbolt,,false,\n'
    )
    return read_csv("stock.csv")


def csv_with_whole_numbers():
    Path("counts.csv").write_text("Item,Count\nnut,12\nbolt,7\n")
    return read_csv("counts.csv")


def csv_with_stated_types():
    Path("zips.csv").write_text("Zip|Homes\n02134|12\n10001|7\n")
    return read_csv("zips.csv", header={"Zip": dht.string, "Homes": dht.int64}, delimiter="|")


def csv_without_a_header():
    Path("bare.csv").write_text("a,1.5\nb,2.5\n")
    return read_csv("bare.csv", headless=True, header={"Key": dht.string, "Value": dht.double})


def csv_written_and_read():
    write_csv(trades(), "trades.csv", cols=["Time", "Sym", "Price"])
    return read_csv("trades.csv")


def parquet_written_and_read():
    parquet.write(readings(), "readings.parquet")
    return parquet.read("readings.parquet")


def parquet_with_a_codec():
    parquet.write(trades(), "small.parquet", compression_codec_name="ZSTD")
    return parquet.read("small.parquet")


def parquet_filtered():
    parquet.write(trades(), "trades.parquet")
    return parquet.read("trades.parquet").where("Price > 190").last_by("Sym")


def parquet_read_by_pyarrow():
    parquet.write(listings(), "listings.parquet")
    return pq.read_table("listings.parquet").to_pydict()


def parquet_directory():
    table = pa.table({"Region": ["east", "west", "east"], "Sales": [1.5, 2.5, 4.0]})
    pq.write_to_dataset(table, "sales", partition_cols=["Region"], data_page_version="1.0")
    return parquet.read("sales").view(["Region", "Sales"]).sum_by("Region").sort("Region")
