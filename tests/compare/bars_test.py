"""Per-minute bars of real trade streams, replayed cycle by cycle, equal DuckDB's."""

import json
import os
import subprocess
from pathlib import Path

import duckdb
import pytest

STREAMS = Path(__file__).resolve().parents[3] / "shared/data/streams"
COLUMNS = {
    "binance_trades.csv": ("Timestamp", "Sym", "Price", "Size"),
    "coinbase_btc_trades.csv": ("timestamp", "symbol", "price", "amount"),
}


@pytest.mark.skipif(not STREAMS.is_dir(), reason="needs ../shared/data")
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
    query = tmp_path / "bars.json"
    query.write_text(json.dumps({"graphs": {"main": {"cycle": cycle}}, "tables": {"bars": bars}}))
    result = tmp_path / "bars.parquet"
    subprocess.run([os.environ["TICKGRAPH"], "run", query, "--write", f"bars={result}"], check=True)

    ours = duckdb.read_parquet(str(result)).fetchall()
    theirs = duckdb.execute(
        f"""SELECT "{sym}", epoch_us("{time}") // 60000000 * 60000,
                   fsum("{price}" * "{size}") / fsum("{size}"), max("{price}"), min("{price}"),
                   count(*)
            FROM read_csv(?) GROUP BY 1, 2 ORDER BY 1, 2""",
        [str(STREAMS / name)],
    ).fetchall()
    assert len(theirs) > 10
    assert ours == [(s, m, pytest.approx(vwap, rel=1e-12), *rest) for s, m, vwap, *rest in theirs]
