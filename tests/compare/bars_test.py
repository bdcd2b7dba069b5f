"""Per-minute bars of real trade streams, replayed cycle by cycle, equal DuckDB's."""

import duckdb
import pytest

from both_engines import STREAMS, needs_streams, run_tickgraph, write_query

COLUMNS = {
    "binance_trades.csv": ("Timestamp", "Sym", "Price", "Size"),
    "coinbase_btc_trades.csv": ("timestamp", "symbol", "price", "amount"),
}


@needs_streams
@pytest.mark.parametrize("cycle", ["1ms", "1s"])
@pytest.mark.parametrize("name", COLUMNS)
def test_bars_equal_duckdbs(name, cycle, tmp_path):
    time, sym, price, size = COLUMNS[name]
    aggs = [
        {"weighted_avg": {"wcol": size, "cols": f"Vwap = {price}"}},
        {"max": f"High = {price}"},
        {"min": f"Low = {price}"},
        {"count": "Trades"},
    ]
    steps = [
        {"update": f"Minute = epochMillis(lowerBin({time}, MINUTE))"},
        {"agg_by": {"by": [sym, "Minute"], "aggs": aggs}},
        {"sort": [sym, "Minute"]},
    ]
    bars = {"replay": {"file": str(STREAMS / name), "time": time}, "steps": steps}
    result = run_tickgraph(write_query(tmp_path, {"bars": bars}, cycle), ["bars"])["bars"]

    ours = [tuple(row.values()) for row in result.to_pylist()]
    theirs = duckdb.execute(
        f"""SELECT "{sym}", epoch_us("{time}") // 60000000 * 60000,
                   fsum("{price}" * "{size}") / fsum("{size}"), max("{price}"), min("{price}"),
                   count(*)
            FROM read_csv(?) GROUP BY 1, 2 ORDER BY 1, 2""",
        [str(STREAMS / name)],
    ).fetchall()
    assert len(theirs) > 10
    assert ours == [(s, m, pytest.approx(vwap, rel=1e-12), *rest) for s, m, vwap, *rest in theirs]
