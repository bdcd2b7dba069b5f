"""The Parquet files of many writers read to the values that pyarrow gives."""

import json
import math
import os
import subprocess
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.dataset
import pyarrow.parquet as pq
import pytest

DATA = Path(__file__).resolve().parents[3] / "shared/data"
FILES = sorted(DATA.glob("*/*.parquet"))
# They have values that no column type holds: past 2^63, and past the year 2261.
REFUSED = {"signs.parquet": "unsigned_int64", "int96_from_spark.parquet": "a"}


def run(source, steps, tmp_path):
    query = tmp_path / "query.json"
    query.write_text(json.dumps({"tables": {"t": {"read": str(source), "steps": steps}}}))
    command = [os.environ["TICKGRAPH"], "run", query, "--write", f"t={tmp_path / 'out.parquet'}"]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def values(column):
    if pa.types.is_timestamp(column.type):
        column = column.cast(pa.timestamp("ns", column.type.tz)).cast(pa.int64())
    return [comparable(value) for value in column.to_pylist()]


def comparable(value):
    if isinstance(value, float):
        return "NaN" if math.isnan(value) else Decimal(repr(value))
    return value


def assert_same(ours, theirs):
    assert ours.num_columns == theirs.num_columns
    for name, left, right in zip(theirs.column_names, ours.columns, theirs.columns, strict=True):
        assert values(left) == values(right), name


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.name)
def test_values_equal_pyarrows(file, tmp_path):
    theirs = pq.read_table(file)
    steps = []
    if refused := REFUSED.get(file.name):
        whole = run(file, [], tmp_path)
        assert whole.returncode == 2
        assert f"column '{refused}'" in whole.stderr
        steps = [{"update": f"{refused} = ii"}]
        place = theirs.column_names.index(refused)
        theirs = theirs.set_column(place, refused, pa.array(range(theirs.num_rows)))
    result = run(file, steps, tmp_path)
    assert result.returncode == 0, result.stderr
    assert_same(pq.read_table(tmp_path / "out.parquet"), theirs)


def test_partitions_equal_pyarrows(tmp_path):
    rows = pa.table(
        {
            "X": range(6),
            "Price": pa.array([Decimal(n) / 4 for n in range(6)], pa.decimal128(9, 2)),
            "Year": [2023, 2023, 2024, 2024, None, 2025],
            "Sym": ["a/b", "é =%", "a/b", None, "c", "c"],
        }
    )
    folder = tmp_path / "rows"
    pyarrow.dataset.write_dataset(
        rows, folder, format="parquet", partitioning=["Year", "Sym"], partitioning_flavor="hive"
    )
    result = run(folder, [{"where": ["Price > 0.1", "Year != 2025"]}, {"sort": "X"}], tmp_path)
    assert result.returncode == 0, result.stderr
    assert_same(pq.read_table(tmp_path / "out.parquet"), rows.slice(1, 4))
