"""Reads and writes CSV. What is not given is found from the file."""

import os
from collections.abc import Mapping, Sequence

import _tickgraph as core
from tickgraph._common import DHError, Names, refuse_options
from tickgraph._runtime import runtime
from tickgraph.column import _fields
from tickgraph.dtypes import DType
from tickgraph.table import Table


def read(
    path: str | os.PathLike[str],
    header: Mapping[str, DType] | bool | None = None,
    headless: bool = False,
    header_row: int | None = None,
    skip_rows: int = 0,
    num_rows: int | None = None,
    *,
    types: Mapping[str, DType] | None = None,
    delimiter: str | None = None,
    time_zone: str = "",
    day_first: bool | None = None,
    decimal: str | None = None,
    skip_totals: bool | None = None,
    encoding: str = "",
    null_values: Sequence[str] | None = None,
    quoting: bool = True,
    **others: object,
) -> Table:
    """`header` gives types by name, and of a `headless` file, also the names in order. As a bool,
    it says whether the first row has the names.

    `header_row` counts the lines above the header, and `skip_rows` the first rows to leave out.
    """
    refuse_options("read_csv", **dict.fromkeys(others, True))
    has_names = False if headless else header if isinstance(header, bool) else None
    fields = _fields(header if isinstance(header, Mapping) else {})
    in_file = [(f"Column{n}" if headless else name, t) for n, (name, t) in enumerate(fields, 1)]
    try:
        loaded = runtime().read_csv(
            os.fspath(path),
            in_file + _fields(types or {}),
            has_names,
            header_row,
            delimiter,
            time_zone,
            day_first,
            decimal,
            skip_totals,
            encoding,
            null_values,
            quoting,
        )
    except DHError as error:
        # Following the engine's advice to the letter would drop rows.
        raise DHError(str(error).replace("'skip_rows'", "'header_row'"), error.kind) from None
    table = Table(loaded)
    if headless and fields:
        table = table.rename_columns([f"{f[0]} = Column{n}" for n, f in enumerate(fields, 1)])
    if skip_rows:
        table = table.tail(max(0, table.size - skip_rows))
    return table if num_rows is None else table.head(num_rows)


def write(
    table: Table,
    path: str | os.PathLike[str],
    cols: Names | None = None,
    *,
    bare_text: bool = False,
) -> None:
    """Replaces the file once the new one is whole."""
    core.write_csv(table._batch(cols), os.fspath(path), bare_text)
