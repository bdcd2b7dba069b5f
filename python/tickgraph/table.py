"""Tables and their operations."""

from __future__ import annotations

import queue
import weakref
from collections.abc import Sequence
from enum import Enum
from typing import TYPE_CHECKING, Any, Self

import _tickgraph as core
from tickgraph._common import DHError, Names, fail_lookup, listed, names, of_class, refuse_names
from tickgraph._formulas import Formulas
from tickgraph._partitions import PartitionedTable, RollupTable, TreeTable
from tickgraph._reading import Readable
from tickgraph._runtime import engine_error, runtime, this_thread
from tickgraph._values import DurationLike, duration_cell, make_column
from tickgraph.agg import Aggregation
from tickgraph.column import ColumnDefinition
from tickgraph.concurrency_control import ConcurrencyControl
from tickgraph.dtypes import DType
from tickgraph.filters import Filters
from tickgraph.updateby import UpdateByOperation

__all__ = [
    "NaturalJoinType",
    "PartitionedTable",
    "RollupTable",
    "Selectable",
    "SortDirection",
    "Table",
    "TreeTable",
]


class SortDirection(Enum):
    DESCENDING = "descending"
    ASCENDING = "ascending"


class NaturalJoinType(Enum):
    ERROR_ON_DUPLICATE = "error_on_duplicate"
    FIRST_MATCH = "first_match"
    LAST_MATCH = "last_match"
    EXACTLY_ONE_MATCH = "exactly_one_match"


class Selectable(ConcurrencyControl):
    """A column's formula that can be made serial, or given barriers."""

    @classmethod
    def parse(cls, formula: str) -> Self:
        return cls(formula)


Selectables = str | Selectable | Sequence[str | Selectable]
Aggregations = Aggregation | Sequence[Aggregation]


class Table(Readable):
    """A static or ticking table. An operation gives a new one that stays up to date with it."""

    def __init__(self, table: core.Table) -> None:
        self._table = table

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            absent = (
                "assert_sorted attributes coalesce format_column_where format_columns "
                "format_row_where is_flat j_object j_table layout_hints partitioned_agg_by "
                "range_join restrict_sort_to update_graph with_attributes with_keys "
                "with_order_for_column with_unique_keys without_attributes is_failed"
            )
            fail_lookup("Table", name, absent)

    def _apply(self, name: str, formulas: Formulas | None = None, /, **arguments: Any) -> Table:
        return Table(self._table.apply(name, arguments, formulas.params if formulas else {}))

    def _compute(self, name: str, formulas: Selectables | None, is_pure: bool) -> Table:
        scope = Formulas(self._table, is_pure)
        return self._apply(name, scope, formulas=scope.columns(formulas))

    @property
    def size(self) -> int:
        return self._rows().size() if this_thread.readers else self._table.size()

    @property
    def is_refreshing(self) -> bool:
        return self._table.is_ticking()

    @property
    def is_blink(self) -> bool:
        return self._table.is_blink()

    @property
    def columns(self) -> list[ColumnDefinition]:
        return [ColumnDefinition(name, DType(type_)) for name, type_ in self._table.fields()]

    @property
    def column_names(self) -> list[str]:
        return list(self.definition)

    @property
    def definition(self) -> dict[str, ColumnDefinition]:
        return {column.name: column for column in self.columns}

    @property
    def meta_table(self) -> Table:
        """A row for each column."""
        columns = self.columns
        described = [
            make_column("Name", "string", [column.name for column in columns]),
            make_column("DataType", "string", [column.data_type.name for column in columns]),
            make_column("ColumnType", "string", ["Normal"] * len(columns)),
            make_column("IsPartitioning", "bool", [False] * len(columns)),
        ]
        return Table(runtime().new_table(core.Batch(described)))

    def has_columns(self, cols: Names) -> bool:
        return set(names(cols)) <= set(self.definition)

    def named(self, name: str) -> Self:
        """Labels the table in errors and traces, and returns it."""
        self._table.set_name(name)
        return self

    def await_update(self, timeout: int | None = None) -> bool:
        """Waits for the next change, or returns False after `timeout` milliseconds."""
        if not self.is_refreshing:
            raise DHError("await_update needs a ticking table")
        # None for a change, or else why there will be none.
        outcomes: queue.SimpleQueue[str | None] = queue.SimpleQueue()

        def on_update(update: core.Update) -> None:
            if not update.is_first():
                outcomes.put(None)

        # A graph that stops tells its listeners nothing, but drops them.
        weakref.finalize(on_update, outcomes.put, "the table has stopped").atexit = False
        listener = self._table.listen(on_update, outcomes.put, [])
        del on_update
        try:
            failure = outcomes.get(timeout=None if timeout is None else max(timeout, 0) / 1000)
        except queue.Empty:
            return False
        finally:
            listener.stop()
        if failure is not None:
            raise engine_error(failure, "Stopped")
        return True

    def snapshot(self) -> Table:
        """A static table of the present rows."""
        rows = self._rows()
        if not self.columns:
            return Table(runtime().empty_table(rows.size()))
        return Table(runtime().new_table(rows.batch()))

    def where(self, filters: Filters | None = None) -> Table:
        """The rows that pass all filters. Null is the lowest value."""
        scope = Formulas(self._table, is_pure=False)
        return self._apply("where", scope, filters=scope.filters(filters))

    def where_one_of(self, filters: Filters | None = None) -> Table:
        """The rows that pass any filter."""
        if not filters:
            return self
        scope = Formulas(self._table, is_pure=False)
        return self._apply("where_one_of", scope, filters=scope.filters(filters))

    def sort(
        self, order_by: Names, order: SortDirection | Sequence[SortDirection] | None = None
    ) -> Table:
        """A stable sort, with a direction for each column."""
        directions: list[SortDirection] = listed(order)
        return self._apply(
            "sort",
            order_by=order_by,
            order=[of_class(one, SortDirection, "a SortDirection").value for one in directions],
        )

    def agg_by(
        self,
        aggs: Aggregations,
        by: Names | None = None,
        preserve_empty: bool = False,
        initial_groups: Table | None = None,
    ) -> Table:
        """A row for each key, in order of first appearance."""
        scope = Formulas(self._table)
        return self._apply(
            "agg_by",
            scope,
            aggs=scope.calls(aggs, by),
            by=by,
            preserve_empty=preserve_empty,
            initial_groups=initial_groups,
        )

    def agg_all_by(self, agg: Aggregation, by: Names | None = None) -> Table:
        """One aggregation of every column that is not a key."""
        scope = Formulas(self._table)
        return self._apply("agg_all_by", scope, agg=scope.calls(agg, by), by=by)

    def update_by(
        self, ops: UpdateByOperation | Sequence[UpdateByOperation], by: Names | None = None
    ) -> Table:
        """Adds running and rolling values, group by group."""
        scope = Formulas(self._table)
        return self._apply("update_by", scope, ops=scope.calls(ops, by), by=by)

    def natural_join(
        self,
        table: Table,
        on: Names,
        joins: Names | None = None,
        type: NaturalJoinType = NaturalJoinType.ERROR_ON_DUPLICATE,
    ) -> Table:
        """Each row with the one right row that has its key, or with nulls."""
        return self._apply("natural_join", table=table, on=on, joins=joins, type=type.value)

    def keep_last(self, ts_col: str, duration: DurationLike) -> Table:
        """The rows whose time is within `duration` of the graph's clock."""
        return self._apply("keep_last", ts_col=ts_col, duration=duration_cell(duration))

    def partition_by(self, by: Names, drop_keys: bool = False) -> PartitionedTable:
        """A table for each key."""
        types = dict(self._table.fields())
        return PartitionedTable(self._table.partition_by(names(by), drop_keys), types, Table)

    def rollup(
        self, aggs: Aggregations, by: Names | None = None, include_constituents: bool = False
    ) -> RollupTable:
        """The aggregations for each prefix of `by`, under a grand total."""
        scope = Formulas(self._table)
        calls = scope.calls(aggs, by)
        return RollupTable(self._table.rollup(calls, names(by), include_constituents, scope.params))

    def tree(self, id_col: str, parent_col: str, promote_orphans: bool = False) -> TreeTable:
        """Each row under the row whose `id_col` is its `parent_col`."""
        return TreeTable(self._table.tree(id_col, parent_col, promote_orphans))

    def update(self, formulas: Selectables) -> Table:
        """All columns and then the formulas, stored."""
        return self._compute("update", formulas, is_pure=False)

    def select(self, formulas: Selectables | None = None) -> Table:
        """Only these columns and formulas, stored."""
        return self._compute("select", formulas, is_pure=False)

    def update_view(self, formulas: Selectables) -> Table:
        """As `update`, but computed on every read."""
        return self._compute("update_view", formulas, is_pure=True)

    def view(self, formulas: Selectables) -> Table:
        """As `select`, but computed on every read."""
        return self._compute("view", formulas, is_pure=True)

    def lazy_update(self, formulas: Names) -> Table:
        """As `update_view`, but computed once for each distinct input."""
        return self._compute("lazy_update", formulas, is_pure=True)

    def select_distinct(self, formulas: Names | None = None) -> Table:
        """A row for each distinct tuple of these columns and formulas."""
        return self._compute("select_distinct", formulas, is_pure=True)

    def where_in(self, filter_table: Table, cols: Names) -> Table:
        """The rows whose `cols` are in `filter_table`."""
        return self._apply("where_in", filter_table=filter_table, cols=cols)

    def where_not_in(self, filter_table: Table, cols: Names) -> Table:
        """The rows whose `cols` are not in `filter_table`."""
        return self._apply("where_not_in", filter_table=filter_table, cols=cols)

    def drop_columns(self, cols: Names) -> Table:
        """The other columns."""
        return self._apply("drop_columns", cols=cols)

    def rename_columns(self, cols: Names) -> Table:
        """Each is "New = Old"."""
        return self._apply("rename_columns", cols=cols)

    def move_columns(self, idx: int, cols: Names) -> Table:
        """Puts the columns at that position."""
        return self._apply("move_columns", idx=idx, cols=cols)

    def move_columns_up(self, cols: Names) -> Table:
        """Puts the columns first."""
        return self._apply("move_columns_up", cols=cols)

    def move_columns_down(self, cols: Names) -> Table:
        """Puts the columns last."""
        return self._apply("move_columns_down", cols=cols)

    def sort_descending(self, order_by: Names) -> Table:
        """A stable sort, greatest first."""
        return self._apply("sort_descending", order_by=order_by)

    def reverse(self) -> Table:
        """The opposite order."""
        return self._apply("reverse")

    def flatten(self) -> Table:
        """The same rows under the keys 0, 1, 2..."""
        return self._apply("flatten")

    def remove_blink(self) -> Table:
        """The same rows without the blink mark."""
        return self._apply("remove_blink")

    def head(self, num_rows: int) -> Table:
        """The first rows."""
        return self._apply("head", num_rows=num_rows)

    def tail(self, num_rows: int) -> Table:
        """The last rows."""
        return self._apply("tail", num_rows=num_rows)

    def head_pct(self, pct: float) -> Table:
        """The first fraction of the rows."""
        return self._apply("head_pct", pct=pct)

    def tail_pct(self, pct: float) -> Table:
        """The last fraction of the rows."""
        return self._apply("tail_pct", pct=pct)

    def slice(self, start: int, stop: int) -> Table:
        """The positions from `start` to before `stop`."""
        return self._apply("slice", start=start, stop=stop)

    def slice_pct(self, start_pct: float, end_pct: float) -> Table:
        """The rows between two fractions of the size."""
        return self._apply("slice_pct", start_pct=start_pct, end_pct=end_pct)

    def exact_join(self, table: Table, on: Names, joins: Names | None = None) -> Table:
        """As `natural_join`, but a row with no match is an error."""
        return self._apply("exact_join", table=table, on=on, joins=joins)

    def join(self, table: Table, on: Names | None = None, joins: Names | None = None) -> Table:
        """A row for each matching pair."""
        return self._apply("join", table=table, on=on, joins=joins)

    def aj(self, table: Table, on: Names, joins: Names | None = None) -> Table:
        """Each row with the latest right row at or before it."""
        return self._apply("aj", table=table, on=on, joins=joins)

    def raj(self, table: Table, on: Names, joins: Names | None = None) -> Table:
        """Each row with the earliest right row at or after it."""
        return self._apply("raj", table=table, on=on, joins=joins)

    def snapshot_when(
        self,
        trigger_table: Table,
        stamp_cols: Names | None = None,
        initial: bool = False,
        incremental: bool = False,
        history: bool = False,
    ) -> Table:
        """This table as it was when the trigger last changed."""
        return self._apply(
            "snapshot_when",
            trigger_table=trigger_table,
            stamp_cols=stamp_cols,
            initial=initial,
            incremental=incremental,
            history=history,
        )

    def head_by(self, num_rows: int, by: Names | None = None) -> Table:
        """The first rows of each group."""
        return self._apply("head_by", num_rows=num_rows, by=by)

    def tail_by(self, num_rows: int, by: Names | None = None) -> Table:
        """The last rows of each group."""
        return self._apply("tail_by", num_rows=num_rows, by=by)

    def count_by(self, col: str, by: Names | None = None) -> Table:
        """The size of each group."""
        return self._apply("count_by", col=col, by=by)

    def ungroup(self, cols: Names | None = None, null_fill: bool = False) -> Table:
        """A row for each element of the vectors."""
        return self._apply("ungroup", cols=cols, null_fill=null_fill)

    def weighted_sum_by(self, wcol: str, by: Names | None = None) -> Table:
        """Each group's weighted sums."""
        return self._apply("weighted_sum_by", wcol=wcol, by=by)

    def weighted_avg_by(self, wcol: str, by: Names | None = None) -> Table:
        """Each group's weighted means."""
        return self._apply("weighted_avg_by", wcol=wcol, by=by)

    def group_by(self, by: Names | None = None) -> Table:
        """Each group's values as vectors."""
        return self._apply("group_by", by=by)

    def first_by(self, by: Names | None = None) -> Table:
        """Each group's first row."""
        return self._apply("first_by", by=by)

    def last_by(self, by: Names | None = None) -> Table:
        """Each group's last row."""
        return self._apply("last_by", by=by)

    def sum_by(self, by: Names | None = None) -> Table:
        """Each group's sums."""
        return self._apply("sum_by", by=by)

    def abs_sum_by(self, by: Names | None = None) -> Table:
        """Each group's sums of absolute values."""
        return self._apply("abs_sum_by", by=by)

    def avg_by(self, by: Names | None = None) -> Table:
        """Each group's means."""
        return self._apply("avg_by", by=by)

    def std_by(self, by: Names | None = None) -> Table:
        """Each group's sample standard deviations."""
        return self._apply("std_by", by=by)

    def var_by(self, by: Names | None = None) -> Table:
        """Each group's sample variances."""
        return self._apply("var_by", by=by)

    def median_by(self, by: Names | None = None) -> Table:
        """Each group's medians."""
        return self._apply("median_by", by=by)

    def min_by(self, by: Names | None = None) -> Table:
        """Each group's least values."""
        return self._apply("min_by", by=by)

    def max_by(self, by: Names | None = None) -> Table:
        """Each group's greatest values."""
        return self._apply("max_by", by=by)


refuse_names(
    globals(),
    "MultiJoinInput MultiJoinTable NewColumnBehaviorType NodeType PartitionedTableProxy "
    "RollupNodeOperationsRecorder SearchDisplayMode TableDefinition TreeNodeOperationsRecorder "
    "keyed_transpose multi_join table_diff",
)
