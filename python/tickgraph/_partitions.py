"""Partitioned tables, trees and rollups."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn

import _tickgraph as core
from tickgraph._common import DHError, fail_lookup, listed, of_class, refuse
from tickgraph._runtime import this_thread
from tickgraph._values import to_cell
from tickgraph.column import ColumnDefinition
from tickgraph.dtypes import DType

if TYPE_CHECKING:
    from tickgraph.table import Table


class PartitionedTable:
    """A table for each key, its constituent."""

    def __init__(
        self, handle: core.PartitionedTable, types: dict[str, str], wrap: type[Table]
    ) -> None:
        self._handle, self._types, self._wrap = handle, types, wrap

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            absent = "filter partitioned_transform proxy sort update_graph"
            fail_lookup("PartitionedTable", name, absent)

    constituent_column = "__CONSTITUENT__"
    unique_keys = True

    def __repr__(self) -> str:
        return f"A table for each of these keys:\n{self.keys()!r}"

    @staticmethod
    def from_constituent_tables(*_: object, **__: object) -> NoReturn:
        """Not offered."""
        refuse("partitioned tables that are made from others", "use Table.partition_by")

    from_partitioned_table = from_constituent_tables

    @property
    def constituent_changes_permitted(self) -> bool:
        return self.is_refreshing

    @property
    def constituent_table_columns(self) -> list[ColumnDefinition]:
        return [ColumnDefinition(name, DType(type_)) for name, type_ in self._handle.fields()]

    @property
    def constituent_table_definition(self) -> dict[str, ColumnDefinition]:
        return {column.name: column for column in self.constituent_table_columns}

    @property
    def key_columns(self) -> list[str]:
        return self._handle.key_columns()

    @property
    def is_refreshing(self) -> bool:
        return self._handle.is_ticking()

    @property
    def table(self) -> Table:
        """The keys, with a column that numbers the constituents."""
        return self._wrap(self._handle.table())

    @property
    def constituent_tables(self) -> list[Table]:
        return list(map(self._wrap, self._handle.constituent_tables()))

    def keys(self) -> Table:
        """A row for each present key."""
        return self._wrap(self._handle.keys())

    def merge(self) -> Table:
        """The rows of all constituents."""
        return self._wrap(self._handle.merge())

    def get_constituent(self, key_values: Any) -> Table | None:
        """The table of one key, or None if the key is absent."""
        values: list[Any] = listed(key_values) or [None]
        types = [self._types[name] for name in self.key_columns]
        if len(values) != len(types):
            raise DHError(f"a key needs a value for each of {self.key_columns}")
        key = [core.value(t, to_cell(v, t)) for v, t in zip(values, types, strict=True)]
        found = self._handle.get_constituent(key)
        return self._wrap(found) if found else None

    def transform(
        self, func: Callable[[Table], Table], dependencies: object = None
    ) -> PartitionedTable:
        """Calls `func` once, on a stand-in, and repeats its operations for each key.

        It depends on every table that `func` uses, whether or not `dependencies` lists it.
        """

        def record(stand_in: core.Table) -> core.Table:
            outer, this_thread.is_in_transform = this_thread.is_in_transform, True
            try:
                return of_class(func(self._wrap(stand_in)), self._wrap, "a table")._table
            finally:
                this_thread.is_in_transform = outer

        result = self._handle.transform(record)
        return PartitionedTable(result, self._types, self._wrap)


class _Hierarchy:
    def __init__(self, handle: core.HierarchicalTable) -> None:
        self._handle = handle

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            absent = "node_operation_recorder with_filters with_node_operations with_update_view"
            fail_lookup(type(self).__name__, name, absent)

    def __repr__(self) -> str:
        return self._handle.to_string().rstrip("\n")

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._handle.batch().__arrow_c_stream__()


class RollupTable(_Hierarchy):
    """Prints as an outline. Through Arrow it gives every node, each before its children."""


class TreeTable(_Hierarchy):
    """Prints as an outline. Through Arrow it gives every node, each before its children."""
