"""Tables that update incrementally, under the names of Deephaven's Python API."""

from tickgraph._common import DHError, NotOfferedError, refuse_names
from tickgraph._runtime import configure, run, run_until, settings, trace
from tickgraph.csv import read as read_csv
from tickgraph.csv import write as write_csv
from tickgraph.replay import TableReplayer
from tickgraph.table import SortDirection, Table
from tickgraph.table_factory import (
    DynamicTableWriter,
    empty_table,
    input_table,
    merge,
    merge_sorted,
    new_table,
    ring_table,
    time_table,
)
from tickgraph.update_graph import UpdateGraph

__all__ = [
    "DHError",
    "DynamicTableWriter",
    "NotOfferedError",
    "SortDirection",
    "Table",
    "TableReplayer",
    "UpdateGraph",
    "configure",
    "empty_table",
    "input_table",
    "merge",
    "merge_sorted",
    "new_table",
    "read_csv",
    "ring_table",
    "run",
    "run_until",
    "settings",
    "time_table",
    "trace",
    "write_csv",
]

refuse_names(
    globals(),
    "appmode barrage calendar configuration dbc execution_context function_generated_table "
    "garbage_collect html jcompat json kafka_consumer kafka_producer learn pandasplugin perfmon "
    "plot plugin query_library read_sql server systemic_obj_tracker ui uri",
)
