"""Reads and writes JSON Lines: one object on each line."""

import os
from collections.abc import Mapping, Sequence

import _tickgraph as core
from tickgraph._common import Names, names
from tickgraph._runtime import runtime
from tickgraph.column import _fields
from tickgraph.dtypes import DType
from tickgraph.table import Table


def read(
    path: str | os.PathLike[str],
    *,
    columns: Names | None = None,
    types: Mapping[str, DType] | None = None,
    time_zone: str = "",
    day_first: bool | None = None,
    encoding: str = "",
    null_values: Sequence[str] | None = None,
) -> Table:
    """A column for each key, or for those that `columns` lists."""
    options = day_first, time_zone, encoding, null_values, _fields(types or {}), names(columns)
    return Table(runtime().read_json_lines(os.fspath(path), *options))


def write(table: Table, path: str | os.PathLike[str], cols: Names | None = None) -> None:
    """Replaces the file once the new one is whole."""
    core.write_json_lines(table._batch(cols), os.fspath(path))
