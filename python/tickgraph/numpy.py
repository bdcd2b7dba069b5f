"""Tables from and to NumPy's arrays of rows."""

from typing import Any

import numpy as np

from tickgraph._common import DHError, Names, names, refuse_names
from tickgraph._reading import arrays_of
from tickgraph.table import Table
from tickgraph.table_factory import new_table


def to_numpy(table: Table, cols: Names | None = None) -> Any:
    """A row for each of the table's. The columns must have one type; null is its constant."""
    arrays = list(arrays_of(table._rows(), cols).values())
    if len({array.dtype for array in arrays}) != 1:
        raise DHError("to_numpy needs columns of one type")
    return np.stack(arrays, axis=1)


def to_table(np_array: Any, cols: Names) -> Table:
    """A static copy of an array with a column for each name."""
    columns = np_array[None] if np_array.ndim == 1 else np_array.T
    if len(columns) != len(set(names(cols))):
        raise DHError(f"the array has {len(columns)} columns, which need as many different names")
    return new_table(dict(zip(names(cols), columns, strict=True)))


refuse_names(globals(), "to_np_busdaycalendar")
