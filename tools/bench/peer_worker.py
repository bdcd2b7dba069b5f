"""The worker for the peer that its one argument names. See protocol.py."""

import json
import sys
import time
from functools import cache
from typing import Any

import datafusion
import duckdb
import polars as pl
import pyarrow as pa

from checksum import checksum
from data import SCHEMA, STRING_COLUMNS
from queries import QUERIES, Json


class Polars:
    version = pl.__version__
    forms = dict.fromkeys(("static", "file"), ("in-memory", "streaming"))

    def plan(self, request: Json) -> pl.LazyFrame:
        def scan(file: str) -> pl.LazyFrame:
            if request["mode"] == "static":
                return _polars_frame(file, request["file"]).lazy()
            if file.endswith(".csv"):
                return pl.scan_csv(file, schema=pl.Schema(SCHEMA))
            return pl.scan_parquet(file)

        source = scan(request["file"]).select(request["columns"])
        return QUERIES[request["query"]].polars(source, *map(scan, request["lookups"].values()))

    def run(self, plan: Any, form: str) -> Any:
        return plan.collect(engine=form)

    def to_arrow(self, result: Any) -> pa.Table:
        return result.to_arrow(compat_level=pl.CompatLevel.oldest())

    def release(self) -> None:
        """A frame is freed with its last reference."""


@cache
def _polars_frame(file: str, main_file: str) -> pl.DataFrame:
    """Joined tables share the main file's enums. A lookup's row with another key matches none."""
    frame = pl.read_parquet(file)
    names = [name for name in STRING_COLUMNS if name in frame]
    coded = frame.with_columns(
        pl.col(name).cast(_enum(main_file, name), strict=False) for name in names
    )
    return coded.drop_nulls().rechunk()


@cache
def _enum(file: str, column: str) -> pl.Enum:
    return pl.Enum(pl.read_parquet(file, columns=[column])[column].unique().sort())


class DuckDB:
    version = duckdb.__version__
    forms = dict.fromkeys(("static", "file"), ("table", "arrow"))

    def plan(self, request: Json) -> str:
        def scan(name: str, file: str) -> str:
            if request["mode"] == "static":
                return _duckdb_table(name, file, request["file"])
            duckdb.execute(f"SET VARIABLE {name} = ?", [file])
            # A cached file would be a memoized read.
            duckdb.execute("SET enable_external_file_cache = false")
            if not file.endswith(".csv"):
                return f"read_parquet(getvariable('{name}'))"
            empty = duckdb.from_arrow(SCHEMA.empty_table())
            types = dict(zip(empty.columns, map(str, empty.types), strict=True))
            options = f"columns = {types}, header = true, auto_detect = false"
            return f"read_csv(getvariable('{name}'), {options})"

        columns = ", ".join(request["columns"])
        tables = [f"t AS (SELECT {columns} FROM {scan('t', request['file'])})"]
        tables += [f"{name} AS (FROM {scan(name, at)})" for name, at in request["lookups"].items()]
        return f"WITH {', '.join(tables)} {QUERIES[request['query']].sql}"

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
def _duckdb_table(table: str, file: str, main_file: str) -> str:
    plain = duckdb.read_parquet(file)
    enums = []
    for name in set(plain.columns) & set(STRING_COLUMNS):
        duckdb.read_parquet(main_file).to_view("main")
        texts = f"SELECT DISTINCT {name} FROM main ORDER BY 1"
        duckdb.execute(f"CREATE TYPE IF NOT EXISTS {name}s AS ENUM ({texts})")
        enums.append(f"TRY_CAST({name} AS {name}s) AS {name}")
    plain.select(f"* REPLACE ({', '.join(enums)})").to_table(f"loaded_{table}")
    return f"loaded_{table}"


class DataFusion:
    """Only its file tables can declare an order, so the inputs are uncompressed Arrow files."""

    version = datafusion.__version__
    forms = dict.fromkeys(("merge",), ("8192", "65536"))

    def plan(self, request: Json) -> Any:
        context = datafusion.SessionContext(
            datafusion.SessionConfig()
            .with_batch_size(int(request["form"]))
            .with_repartition_file_scans(False)
        )
        keys = ", ".join(f'"{key}"' for key in request["ordered"])
        inputs = []
        for number, file in enumerate(request["arrow_files"]):
            quoted = file.replace("'", "''")
            context.sql(
                f"CREATE EXTERNAL TABLE t{number} STORED AS ARROW WITH ORDER ({keys})"
                f" LOCATION '{quoted}'"
            )
            inputs.append(f"SELECT * FROM t{number}")
        plan = context.sql(f"{' UNION ALL '.join(inputs)} ORDER BY {keys}").execution_plan()
        shown = plan.display_indent()
        if not shown.startswith("SortPreservingMergeExec") or "SortExec" in shown:
            raise ValueError(f"DataFusion's plan is no plain sort-preserving merge:\n{shown}")
        return context, plan

    def run(self, plan: Any, form: str) -> Any:
        context, physical = plan
        return list(context.execute(physical, 0))

    def to_arrow(self, result: Any) -> pa.Table:
        return pa.Table.from_batches(batch.to_pyarrow() for batch in result)

    def release(self) -> None:
        """Batches are freed with their last reference."""


def serve(engine: Polars | DuckDB | DataFusion, request: Json) -> Json:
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
    engines: dict[str, Polars | DuckDB | DataFusion] = {
        "polars": Polars(),
        "duckdb": DuckDB(),
        "datafusion": DataFusion(),
    }
    engine = engines[sys.argv[1]]
    # The bar would be drawn on standard output, among the replies.
    duckdb.execute("SET enable_progress_bar = false")
    print(json.dumps({"version": engine.version, "forms": engine.forms}), flush=True)
    for line in sys.stdin:
        print(json.dumps(serve(engine, json.loads(line))), flush=True)


if __name__ == "__main__":
    main()
