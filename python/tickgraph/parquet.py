"""Reads and writes Parquet."""

import os

import _tickgraph as core
from tickgraph._common import Names, names, refuse_names, refuse_options
from tickgraph._runtime import runtime
from tickgraph.table import Table


def read(path: str | os.PathLike[str], *, columns: Names | None = None, **others: object) -> Table:
    """A file or a directory of them, whose columns and row groups are read when used."""
    refuse_options("parquet.read", **others)
    return Table(runtime().read_parquet(os.fspath(path), names(columns)))


def write(table: Table, path: str | os.PathLike[str], **others: object) -> None:
    """Replaces the file once the new one is whole."""
    refuse_options("parquet.write", **others)
    core.write_parquet(table._batch(), os.fspath(path))


refuse_names(
    globals(),
    "ColumnInstruction ParquetFileLayout RowGroupInfo UnsignedLongTarget batch_write delete "
    "write_partitioned",
)
