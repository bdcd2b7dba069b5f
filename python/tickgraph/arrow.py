"""Tables from and to pyarrow."""

from typing import Any

import pyarrow as pa

from tickgraph._common import Names, names, refuse_names
from tickgraph.table import Table
from tickgraph.table_factory import new_table


def to_table(pa_table: Any, cols: Names | None = None) -> Table:
    """A static copy of the columns."""
    return new_table(pa_table.select(names(cols)) if cols else pa_table)


def to_arrow(table: Table, cols: Names | None = None) -> Any:
    """The present rows as a `pyarrow.Table`, which shares numbers and times."""
    return pa.table(table._batch(cols))


refuse_names(globals(), "SUPPORTED_ARROW_TYPES read_feather")
