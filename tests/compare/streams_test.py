"""Queries on recorded streams give Deephaven's rows, and an as-of join gives DuckDB's."""

import duckdb
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import pytest

from both_engines import (
    SECOND,
    STREAMS,
    differences,
    needs_streams,
    run_tickgraph,
    step,
    write_input,
    write_query,
)

pytestmark = needs_streams

CYCLES = 4
# By file: its time, a key and two numbers.
COLUMNS = {
    "binance_trades.csv": ("Timestamp", "Sym", "Price", "Size"),
    "binance_quotes.parquet": ("Timestamp", "Sym", "Bid", "BidSize"),
    "coinbase_btc_trades.csv": ("timestamp", "side", "price", "amount"),
    "nyc_weather.csv": ("time_hour", "origin", "pressure", "wind_speed"),
    "usgs_earthquakes.parquet": ("time", "net", "mag", "gap"),
}


def read_stream(name):
    """Under common names and in order of time, since Deephaven reads only Parquet here."""
    read = pyarrow.csv.read_csv if name.endswith(".csv") else pyarrow.parquet.read_table
    table = read(STREAMS / name).select(COLUMNS[name]).rename_columns(["Time", "Key", "X", "W"])
    time = table["Time"]
    if pa.types.is_integer(time.type):
        time = time.cast(pa.timestamp("ms", "UTC"))
    return table.set_column(0, "Time", time.cast(pa.timestamp("ns", "UTC"))).sort_by("Time")


def queries(window):
    """Each ends small, by an aggregation or by its last rows."""
    span = f"PT{window}S"
    binned = {"update": f"Bin = lowerBin(Time, {window} * SECOND)"}
    bars = [
        {"first": "Open = X"},
        {"max": "High = X"},
        {"median": "Middle = X"},
        step("pct", percentile=0.9, cols="Large = W"),
        {"count_distinct": "Levels = X"},
        step("weighted_avg", wcol="W", cols="Mean = X"),
        step("sorted_last", order_by="W", cols="AtLargest = X"),
    ]
    windows = [
        {"cum_sum": "Total = W"},
        {"forward_fill": "Filled = X"},
        step("ema_time", ts_col="Time", decay_time=span, cols="Ema = X"),
        step("rolling_avg_time", ts_col="Time", rev_time=span, cols="Mean = X"),
        step("rolling_max_tick", rev_ticks=50, fwd_ticks=5, cols="High = X"),
    ]
    last = {"tail": 300}
    steps = {
        "bars": [binned, step("agg_by", aggs=bars, by=["Key", "Bin"])],
        "large": [{"where": "W > 10 || X > 25740"}, step("tail_by", num_rows=200, by="Key")],
        "windows": [step("update_by", ops=windows, by="Key"), last],
        "as_of": [step("aj", table="large", on=["Key", "Time"], joins="Then = X"), last],
        "to_bars": [binned, step("natural_join", table="bars", on=["Key", "Bin"]), last],
        "recent": [step("keep_last", ts_col="Time", duration=span), {"sort": "X"}, last],
        "parts": [{"partition_by": "Key"}, {"transform": [{"tail": 5}]}, step("merge")],
    }
    return {name: {"from": "source", "steps": each} for name, each in steps.items()}


@pytest.mark.parametrize("ticks", [False, True], ids=["static", "replayed"])
@pytest.mark.parametrize("name", COLUMNS)
def test_rows_equal_deephavens(name, ticks, deephaven, tmp_path):
    rows = read_stream(name)
    file = write_input(rows, tmp_path / "stream.parquet")
    first, last = rows["Time"][0].value, rows["Time"][-1].value
    seconds = (last - first) // CYCLES // SECOND
    cycle = seconds * SECOND
    times = [n * cycle for n in range(-(-first // cycle), -(-last // cycle) + 1)]

    source = {"replay": {"file": file, "time": "Time"}} if ticks else {"read": {"file": file}}
    tables = {"source": source, **queries(seconds // 10)}
    if not ticks:
        del tables["recent"]
    found = differences(deephaven, tmp_path, tables, seconds, times if ticks else None)
    assert not found, "\n".join(found)


@pytest.mark.parametrize("cycle", ["1ms", "1s"])
def test_trades_as_of_quotes_equal_duckdbs(cycle, tmp_path):
    trades, quotes = str(STREAMS / "binance_trades.csv"), str(STREAMS / "binance_quotes.parquet")
    join = step("aj", table="quotes", on=["Sym", "Timestamp"], joins=["UpdateId", "Bid", "Ask"])
    columns = ["TradeId", "UpdateId", "Bid", "Ask"]
    tables = {
        "quotes": {"replay": {"file": quotes, "time": "Timestamp"}},
        "priced": {
            "replay": {"file": trades, "time": "Timestamp"},
            "steps": [join, {"view": columns}],
        },
    }
    ours = run_tickgraph(write_query(tmp_path, tables, cycle), ["priced"])["priced"]

    def numbered(table):
        """With times as integers, which DuckDB cannot cut to microseconds."""
        nanos = table["Timestamp"].cast(pa.timestamp("ns", "UTC")).cast(pa.int64())
        return table.append_column("Nanos", nanos).append_column("Row", pa.array(range(len(table))))

    duckdb.register("trades", numbered(pyarrow.csv.read_csv(trades)))
    duckdb.register("quotes", numbered(pyarrow.parquet.read_table(quotes)))
    # Among equal times ASOF may take any quote, and aj takes the last.
    theirs = duckdb.sql(
        f"""SELECT {", ".join(columns)} FROM trades ASOF LEFT JOIN
                (FROM quotes QUALIFY Row = max(Row) OVER (PARTITION BY Sym, Nanos))
                USING (Sym, Nanos)
            ORDER BY trades.Row"""
    ).fetchall()
    assert len(theirs) > 10_000
    assert [tuple(row.values()) for row in ours.to_pylist()] == theirs
