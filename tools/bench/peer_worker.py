"""The worker for Polars or DuckDB, as its one argument says. See engines.py for the protocol."""

import json
import sys
import time
from functools import cache
from typing import Any

import duckdb
import polars as pl
import pyarrow as pa

from checksum import checksum
from data import SCHEMA, STRING_COLUMNS
from workloads import QUERIES, Json


class Polars:
    version = pl.__version__
    forms = ("in-memory", "streaming")

    def plan(self, request: Json) -> pl.LazyFrame:
        file = request["file"]
        if request["mode"] == "static":
            source = _polars_frame(file).lazy()
        elif file.endswith(".csv"):
            source = pl.scan_csv(file, schema=pl.Schema(SCHEMA))
        else:
            source = pl.scan_parquet(file)
        return QUERIES[request["query"]].polars(source.select(request["columns"]))

    def run(self, plan: Any, form: str) -> Any:
        return plan.collect(engine=form)

    def to_arrow(self, result: Any) -> pa.Table:
        return result.to_arrow(compat_level=pl.CompatLevel.oldest())

    def release(self) -> None:
        """A frame is freed with its last reference."""


@cache
def _polars_frame(file: str) -> pl.DataFrame:
    frame = pl.read_parquet(file)
    enums = {name: pl.Enum(frame[name].unique().sort()) for name in STRING_COLUMNS}
    return frame.with_columns(pl.col(name).cast(to) for name, to in enums.items()).rechunk()


class DuckDB:
    version = duckdb.__version__
    forms = ("table", "arrow")

    def plan(self, request: Json) -> str:
        file = request["file"]
        if request["mode"] == "static":
            source = _duckdb_table(file)
        else:
            duckdb.execute("SET VARIABLE file = ?", [file])
            # A cached file would be a memoized read.
            duckdb.execute("SET enable_external_file_cache = false")
            source = "read_parquet(getvariable('file'))"
            if file.endswith(".csv"):
                empty = duckdb.from_arrow(SCHEMA.empty_table())
                types = dict(zip(empty.columns, map(str, empty.types), strict=True))
                options = f"columns = {types}, header = true, auto_detect = false"
                source = f"read_csv(getvariable('file'), {options})"
        columns = ", ".join(request["columns"])
        return f"WITH t AS (SELECT {columns} FROM {source}) {QUERIES[request['query']].sql}"

    def run(self, plan: Any, form: str) -> Any:
        if form == "arrow":
            relation: Any = duckdb.sql(plan)
            return relation.to_arrow_table()
        duckdb.execute(f"CREATE TEMPORARY TABLE result AS {plan}")
        return None

    def to_arrow(self, result: Any) -> pa.Table:
        return duckdb.table("result").to_arrow_table() if result is None else result

    def release(self) -> None:
        duckdb.execute("DROP TABLE IF EXISTS result")


@cache
def _duckdb_table(file: str) -> str:
    duckdb.read_parquet(file).to_view("plain")
    for name in STRING_COLUMNS:
        duckdb.execute(
            f"CREATE TYPE {name}s AS ENUM (SELECT DISTINCT {name} FROM plain ORDER BY 1)"
        )
    enums = ", ".join(f"{name}::{name}s AS {name}" for name in STRING_COLUMNS)
    duckdb.execute(f"CREATE TABLE loaded AS SELECT * REPLACE ({enums}) FROM plain")
    return "loaded"


def serve(engine: Polars | DuckDB, request: Json) -> Json:
    plan = engine.plan(request)
    start = time.perf_counter()
    result = engine.run(plan, request["form"])
    reply: Json = {"seconds": time.perf_counter() - start}
    if request["checksum"]:
        table = engine.to_arrow(result)
        reply["checksum"] = checksum(table, request["ordered"], request["inexact"])
    engine.release()
    return reply


def main() -> None:
    engine = Polars() if sys.argv[1] == "polars" else DuckDB()
    # The bar would be drawn on standard output, among the replies.
    duckdb.execute("SET enable_progress_bar = false")
    forms = dict.fromkeys(("static", "file"), engine.forms)
    print(json.dumps({"version": engine.version, "forms": forms}), flush=True)
    for line in sys.stdin:
        print(json.dumps(serve(engine, json.loads(line))), flush=True)


if __name__ == "__main__":
    main()
