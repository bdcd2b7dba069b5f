"""Replays historical tables in real time."""

import itertools

import _tickgraph as core
from tickgraph._common import DHError
from tickgraph._values import InstantLike, instant_cell
from tickgraph.filters import Filter
from tickgraph.table import Table
from tickgraph.table_factory import InputTable
from tickgraph.update_graph import UpdateGraph

_numbers = itertools.count(1)
# A replay goes on when its caller keeps only the tables.
_started: set[object] = set()


class TableReplayer:
    """From `start`, shows rows as a clock from `start_time` to `end_time` reaches them."""

    def __init__(self, start_time: InstantLike, end_time: InstantLike) -> None:
        self._start, self._end = instant_cell(start_time), instant_cell(end_time)
        self._tables: list[tuple[Table, str, InputTable]] = []
        self._listeners: list[core.Listener] = []
        self._graph: UpdateGraph | None = None

    def add_table(self, table: Table, col: str) -> Table:
        """An append-only table in the current graph that gets the rows, in order of `col`."""
        if self._graph:
            raise DHError("add_table must come before start")
        in_time = Filter(f"{col} <= replay_end", {"replay_end": core.value("instant", self._end)})
        result = InputTable(table._table.fields(), [])
        self._tables.append((table.where(in_time).sort(col), col, result))
        return result

    def start(self) -> None:
        """Starts the clock."""
        if self._graph:
            raise DHError("the replayer has been started already")
        self._graph = UpdateGraph(f"replayer {next(_numbers)}", cycle="10ms", start=self._start)
        _started.add(self)
        for table, col, result in self._tables:
            self._forward(self._graph.replay(table, col), result._writer)

    def _forward(self, due: Table, writer: core.InputTable) -> None:
        self._listeners.append(
            due._table.listen(lambda update: writer.add(update.added().batch()), writer.fail, [])
        )

    def shutdown(self) -> None:
        """Stops the clock. The tables keep their rows."""
        if self._graph:
            self._graph.stop()
        _started.discard(self)
