"""Reads and writes CSV. What is not given is found from the file."""

import os
from collections.abc import Mapping, Sequence

import _tickgraph as core
from tickgraph._common import Names, refuse_options
from tickgraph._runtime import runtime
from tickgraph.column import _fields
from tickgraph.dtypes import DType
from tickgraph.table import Table


def read(
    path: str | os.PathLike[str],
    header: Mapping[str, DType] | None = None,
    headless: bool = False,
    header_row: int = 0,
    skip_rows: int = 0,
    num_rows: int | None = None,
    *,
    delimiter: str | None = None,
    time_zone: str = "",
    day_first: bool | None = None,
    decimal: str | None = None,
    skip_totals: bool | None = None,
    encoding: str = "",
    null_values: Sequence[str] | None = None,
    **others: object,
) -> Table:
    """`header` gives types by name, and of a `headless` file, also the names in order."""
    refuse_options("read_csv", **dict.fromkeys(others, True))
    fields = _fields(header or {})
    types = [(f"Column{n}" if headless else name, t) for n, (name, t) in enumerate(fields, 1)]
    table = Table(
        runtime().read_csv(
            os.fspath(path),
            types,
            False if headless else None,
            header_row or None,
            delimiter,
            time_zone,
            day_first,
            decimal,
            skip_totals,
            encoding,
            null_values,
        )
    )
    if headless and fields:
        table = table.rename_columns([f"{f[0]} = Column{n}" for n, f in enumerate(fields, 1)])
    if skip_rows:
        table = table.tail(max(0, table.size - skip_rows))
    return table if num_rows is None else table.head(num_rows)


def write(table: Table, path: str | os.PathLike[str], cols: Names | None = None) -> None:
    """Replaces the file once the new one is whole."""
    core.write_csv(table._batch(cols), os.fspath(path))
