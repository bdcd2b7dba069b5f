"""Sources of tables, and operations on several."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Self

import _tickgraph as core
from tickgraph._common import DHError, Names, listed, names, of_class, refuse_names, refuse_options
from tickgraph._runtime import runtime, this_thread
from tickgraph._values import (
    DurationLike,
    InstantLike,
    duration_cell,
    instant_cell,
    make_column,
)
from tickgraph.column import Definitions, InputColumn, _fields
from tickgraph.table import Table
from tickgraph.update_graph import current_graph


def _batch_of_columns(columns: Iterable[object]) -> core.Batch:
    wanted = "a column, as from int_col,"
    return core.Batch([of_class(one, InputColumn, wanted)._column for one in columns])


def _batch_of(rows: Any, types: Mapping[str, str]) -> core.Batch:
    """`types` are for a dict's lists, where they are known."""
    if isinstance(rows, Table):
        return rows._batch()
    if isinstance(rows, list | tuple):
        return _batch_of_columns(rows)
    if isinstance(rows, Mapping):
        return core.Batch([make_column(name, types.get(name), data) for name, data in rows.items()])
    if "pandas" in sys.modules and isinstance(rows, sys.modules["pandas"].DataFrame):
        from tickgraph.pandas import _arrow_of

        rows = _arrow_of(rows)
    if hasattr(rows, "__arrow_c_stream__"):
        return core.import_stream(rows.__arrow_c_stream__())
    return _batch_of_columns(listed(rows))


def empty_table(size: int) -> Table:
    """A table with rows but no columns."""
    return Table(runtime().empty_table(size))


def new_table(cols: Sequence[InputColumn] | Mapping[str, Any] | Any) -> Table:
    """A static table of columns, of a dict of lists, or of anything that offers an Arrow stream."""
    return Table(runtime().new_table(_batch_of(cols, {})))


def time_table(
    period: DurationLike, start_time: InstantLike | None = None, blink_table: bool = False
) -> Table:
    """A `Timestamp` for each period."""
    graph = current_graph()._graph
    return Table(graph.time_table(duration_cell(period), instant_cell(start_time), blink_table))


def ring_table(parent: Table, capacity: int, initialize: bool = True) -> Table:
    """The latest `capacity` rows that were added."""
    return parent._apply("ring_table", capacity=capacity, initialize=initialize)


def _apply_to_all(name: str, tables: Iterable[Table | None], **arguments: Any) -> Table:
    given: list[object] = listed(tables)
    present = [of_class(one, Table, "a table") for one in given if one is not None]
    if not present:
        raise DHError(f"{name} needs at least one table")
    return present[0]._apply(name, tables=present[1:], **arguments)


def merge(tables: Iterable[Table | None]) -> Table:
    """The rows of all the tables, stacked in order."""
    return _apply_to_all("merge", tables)


def merge_sorted(tables: Iterable[Table | None], order_by: Names) -> Table:
    """The rows of tables that are each sorted by `order_by`, in that order."""
    return _apply_to_all("merge_sorted", tables, order_by=order_by)


class InputTable(Table):
    """A table that takes rows, as a table or in any form that `new_table` takes."""

    def __init__(self, fields: list[tuple[str, str]], keys: list[str]) -> None:
        self._graph = current_graph()
        self._writer = self._graph._graph.input_table(fields, keys)
        super().__init__(self._writer.table())
        self._types = dict(fields)
        self.key_names = keys
        self.value_names = [name for name, _ in fields if name not in keys]

    def _write_and_wait(self, write: Callable[[Any], None], rows: Any) -> None:
        if self._graph.clock != "wall" or this_thread.readers:
            raise DHError("no cycle can run during this call; use add_async or delete_async")
        write(rows)
        self._graph.flush()

    def add(self, table: Any) -> None:
        """Adds rows, or overwrites those of known keys, and waits until they show."""
        self._write_and_wait(self.add_async, table)

    def delete(self, table: Any) -> None:
        """Removes the rows with these keys, and waits until they have gone."""
        self._write_and_wait(self.delete_async, table)

    def add_async(self, table: Any, on_success: None = None, on_error: None = None) -> None:
        """As `add`, but only queues the rows for the next cycle."""
        refuse_options("add_async", on_success=on_success, on_error=on_error)
        self._writer.add(_batch_of(table, self._types))

    def delete_async(self, table: Any, on_success: None = None, on_error: None = None) -> None:
        """As `delete`, but only queues the keys for the next cycle."""
        refuse_options("delete_async", on_success=on_success, on_error=on_error)
        self._writer.remove(_batch_of(table, self._types))


def input_table(
    col_defs: Definitions | None = None,
    init_table: Table | None = None,
    key_cols: Names | None = None,
) -> InputTable:
    """Append-only, or keyed by `key_cols`. Off the wall clock, first rows show after a step."""
    if (col_defs is None) == (init_table is None):
        raise DHError("input_table needs either col_defs or init_table")
    if init_table is None:
        fields = _fields(col_defs or {})
    else:
        fields = of_class(init_table, Table, "a table for init_table")._table.fields()
    table = InputTable(fields, names(key_cols))
    if init_table:
        (table.add if table._graph.clock == "wall" else table.add_async)(init_table)
    return table


class DynamicTableWriter:
    """Appends to `table` a row at a time."""

    def __init__(self, col_defs: Definitions) -> None:
        self._fields = _fields(col_defs)
        self._is_closed = False
        self.table = InputTable(self._fields, [])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Refuses further rows. The table keeps those that it has."""
        self._is_closed = True

    def write_row(self, *values: Any) -> None:
        """Queues a value for each column."""
        if self._is_closed:
            raise DHError("the writer has been closed")
        if len(values) != len(self._fields):
            raise DHError(f"the row has {len(values)} values for {len(self._fields)} columns")
        cells = zip(self._fields, values, strict=True)
        columns = [make_column(name, type_, [value]) for (name, type_), value in cells]
        self.table._writer.add(core.Batch(columns))


refuse_names(globals(), "function_generated_table")
