"""A table's rows by key, which filters, aggregations and joins use while it lives."""

import _tickgraph as core
from tickgraph._common import Names, names
from tickgraph.table import Table


class DataIndex:
    """`table` has a row for each value of `keys`."""

    def __init__(self, index: core.DataIndex, keys: list[str]) -> None:
        self._index, self.keys, self.table = index, keys, Table(index.table())


def has_data_index(table: Table, key_cols: Names) -> bool:
    """Whether there is an index on these columns."""
    return table._table.has_data_index(names(key_cols))


def data_index(table: Table, key_cols: Names, create_if_absent: bool = True) -> DataIndex | None:
    """The index on these columns, or None if there is none and none is to be made."""
    if not create_if_absent and not has_data_index(table, key_cols):
        return None
    return DataIndex(table._table.data_index(names(key_cols), create_if_absent), names(key_cols))
