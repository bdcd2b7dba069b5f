"""Runs one query file through tickgraph and Deephaven, and lists where they differ."""

import json
import math
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest

STREAMS = Path(__file__).resolve().parents[3] / "shared/data/streams"
needs_streams = pytest.mark.skipif(not STREAMS.is_dir(), reason="needs ../shared/data")

SECOND = 10**9
# Deephaven's float sums keep the rounding of rows that left, and add in another order.
TOLERANCE = 1e-9
JAVA_TYPES = {
    pa.int32(): "int",
    pa.int64(): "long",
    pa.float64(): "double",
    pa.bool_(): "Boolean",
    pa.string(): "String",
    pa.large_string(): "String",
    pa.timestamp("ns", "UTC"): "Instant",
}


@dataclass
class Rows:
    """A table's types by column, and its rows as dictionaries. Instants are nanoseconds."""

    types: dict
    rows: list


def step(name, **arguments):
    return {name: arguments}


def write_input(table, path):
    """Deephaven fails on version 2 pages that the writer chose not to compress."""
    pyarrow.parquet.write_table(table, path, data_page_version="1.0", store_schema=False)
    return str(path)


def write_query(folder, tables, cycle):
    query = folder / "query.json"
    query.write_text(json.dumps({"graphs": {"main": {"cycle": cycle}}, "tables": tables}, indent=1))
    return query


def run_tickgraph(query, names, *options):
    """The final rows of the named tables, as Arrow tables."""
    files = {name: query.with_name(f"{name}.out.parquet") for name in names}
    writes = [f"--write={name}={file}" for name, file in files.items()]
    run = subprocess.run(
        [os.environ["TICKGRAPH"], "run", query, *writes, *options], capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    return {name: pyarrow.parquet.ParquetFile(file).read() for name, file in files.items()}


def differences(deephaven, folder, tables, cycle_seconds, times, adjust=lambda name, rows: None):
    """The first difference in each table, over the cycles at `times`; None is a static run.

    `adjust` may change either engine's rows first, to allow for a departure.
    """
    query = write_query(folder, tables, f"{cycle_seconds}s")
    request = {"tables": json.loads(query.read_text())["tables"], "times": times or [0]}
    found = {}
    for cycle, theirs in enumerate(deephaven.run(request)["cycles"]):
        until = [f"--until={np.datetime64(times[cycle], 'ns')}Z"] if times else []
        for name, table in run_tickgraph(query, tables, *until).items():
            if name in found:
                continue
            if isinstance(theirs[name], str):
                found[name] = f"{name}, cycle {cycle}: Deephaven: {theirs[name]}"
                continue
            both = _from_arrow(table), _from_deephaven(theirs[name])
            for rows in both:
                adjust(name, rows)
            if difference := first_difference(*both):
                found[name] = f"{name}, cycle {cycle}: {difference}"
    return list(found.values())


def _from_arrow(table):
    types, columns = {}, {}
    for name, column in zip(table.column_names, table.columns, strict=True):
        kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
        is_vector = pa.types.is_list(kind) or pa.types.is_large_list(kind)
        element = kind.value_type if is_vector else kind
        types[name] = "vector" if is_vector else JAVA_TYPES[kind]
        if pa.types.is_timestamp(element):
            column = column.cast(pa.list_(pa.int64()) if is_vector else pa.int64())
        columns[name] = column.to_pylist()
    return _rows(types, columns)


def _from_deephaven(columns):
    def value(cell):
        if isinstance(cell, list):
            return [value(item) for item in cell]
        return float(cell["double"]) if isinstance(cell, dict) else cell

    types = {
        name: "vector" if column["type"].endswith("Vector") else column["type"]
        for name, column in columns.items()
    }
    cells = {name: value(column["cells"]) for name, column in columns.items()}
    if "__DEPTH__" in cells:
        # Its roots are at depth 1.
        cells["__DEPTH__"] = [depth - 1 for depth in cells["__DEPTH__"]]
    return _rows(types, cells)


def _rows(types, columns):
    rows = zip(*columns.values(), strict=True)
    return Rows(types, [dict(zip(columns, row, strict=True)) for row in rows])


def first_difference(ours, theirs):
    if list(ours.types.items()) != list(theirs.types.items()):
        return f"our columns are {ours.types}, Deephaven's {theirs.types}"
    for position, (our, their) in enumerate(zip(ours.rows, theirs.rows, strict=False)):
        if our != their:
            cells = {c: (our[c], their[c]) for c in ours.types if not _same(our[c], their[c])}
            if cells:
                return f"row {position} has (ours, Deephaven's) {cells}"
    if len(ours.rows) != len(theirs.rows):
        return f"we have {len(ours.rows)} rows, Deephaven {len(theirs.rows)}"
    return None


def _same(one, other):
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_same, one, other))
    if isinstance(one, float) and isinstance(other, float):
        close = math.isclose(one, other, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
        return close or (math.isnan(one) and math.isnan(other))
    return one == other
