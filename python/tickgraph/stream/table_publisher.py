"""Feeds a blink table."""

from typing import Any

import _tickgraph as core
from tickgraph._common import DHError, refuse_options
from tickgraph.column import Definitions, _fields
from tickgraph.table import Table
from tickgraph.table_factory import _batch_of
from tickgraph.update_graph import UpdateGraph, current_graph


class TablePublisher:
    """The writing end of a blink table, for any thread."""

    def __init__(self, publisher: core.Publisher) -> None:
        self._publisher = publisher
        self._types = dict(publisher.table().fields())

    @property
    def is_alive(self) -> bool:
        """False once the table has failed or stopped."""
        try:
            self.add(dict.fromkeys(self._types, ()))
        except DHError:
            return False
        return True

    def add(self, table: Any) -> None:
        """Queues a table's rows, or anything that `new_table` takes, for the next cycle."""
        self._publisher.add(_batch_of(table, self._types))

    def publish_failure(self, failure: Exception) -> None:
        """Fails the table and all that is built on it."""
        self._publisher.fail(repr(failure))


def table_publisher(
    name: str,
    col_defs: Definitions,
    on_flush_callback: None = None,
    on_shutdown_callback: None = None,
    update_graph: UpdateGraph | None = None,
    chunk_size: int = 2048,
) -> tuple[Table, TablePublisher]:
    """A blink table and its publisher."""
    refuse_options(
        "table_publisher",
        on_flush_callback=on_flush_callback,
        on_shutdown_callback=on_shutdown_callback,
        chunk_size=chunk_size != 2048,
    )
    publisher = (update_graph or current_graph())._graph.publisher(_fields(col_defs))
    return Table(publisher.table()).named(name), TablePublisher(publisher)
