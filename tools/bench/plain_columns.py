"""Columns as bare files of 64-bit cells, for a worker that has no Parquet reader.

A string is the number at its end, an instant its nanoseconds, a double its bits, and null the
least integer. A request gains the files by column, as `plain_source` and `plain_lookup`. For a
checksum, the worker puts its result's columns in `result_folder`, in any order of rows.
"""

import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute
import pyarrow.parquet

from checksum import NULL_CELL, cells, checksum
from data import PREFIXES, spelled
from protocol import Worker
from queries import Json


class PlainColumnsWorker(Worker):
    def run(self, request: Json) -> Json:
        columns = request["columns"] + ["DeletedKey"] * (request["mode"] == "keyed")
        source = _plain_files(Path(request["file"]), columns)
        lookup: dict[str, str] = {}
        for file in request["lookups"].values():
            lookup |= _plain_files(Path(file), pyarrow.parquet.read_schema(file).names)
        with tempfile.TemporaryDirectory() as folder:
            files = {"plain_source": source, "plain_lookup": lookup, "result_folder": folder}
            reply = super().run(request | files)
            if request["checksum"]:
                result = {file.name: _read(file, request) for file in Path(folder).iterdir()}
                order = [(name, "ascending") for name in request["ordered"]]
                table = pa.table(result).sort_by(order) if order else pa.table(result)
                reply["checksum"] = checksum(table, request["ordered"], request["inexact"])
        return reply


def _plain_files(parquet: Path, columns: list[str]) -> dict[str, str]:
    """They are written on first use, beside the Parquet file."""
    files = {name: parquet.with_suffix(f".{name}") for name in columns}
    for name, file in files.items():
        if not file.exists():
            column = pyarrow.parquet.read_table(parquet, columns=[name])[name]
            if name in PREFIXES:
                digits = pyarrow.compute.utf8_ltrim(column, PREFIXES[name])
                column = digits.cast(pa.int64())
            partial = parquet.with_suffix(".partial")
            cells(column).tofile(partial)
            partial.rename(file)
    return {name: str(file) for name, file in files.items()}


def _read(file: Path, request: Json) -> pa.Array:
    """A checksum takes any exact column by its bits, so those need no type."""
    words = np.fromfile(file, np.int64)
    if file.name in PREFIXES:
        return spelled(file.name, words)
    is_inexact = file.name in request["inexact"]
    return pa.array(words.view(np.float64) if is_inexact else words, mask=words == NULL_CELL)
