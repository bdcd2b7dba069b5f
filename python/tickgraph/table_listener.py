"""Calls Python with each change of a table, inside the cycle."""

import functools
import inspect
import traceback
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import _tickgraph as core
from tickgraph._common import DHError, Names, listed, refuse_names
from tickgraph._reading import arrays_of, parts_of
from tickgraph._runtime import this_thread
from tickgraph.table import Table

Arrays = dict[str, Any]


def _whole(rows: core.Rows, cols: Names | None) -> Arrays:
    return arrays_of(rows, cols) if rows.size() else {}


def _chunks(rows: core.Rows, size: int, cols: Names | None) -> Iterator[Arrays]:
    return (arrays_of(part, cols) for part in parts_of(rows, size))


class TableUpdate:
    """One cycle's changes as dicts of NumPy arrays, empty for no rows. Valid during the call."""

    def __init__(self, table: Table, update: core.Update) -> None:
        self.table, self._update = table, update

    @property
    def modified_columns(self) -> list[str]:
        return self._update.modified_columns()

    @property
    def shifted(self) -> list[tuple[int, int, int]]:
        """For each range of row keys that moved: its first, its last, and the distance."""
        return self._update.shifts()

    def added(self, cols: Names | None = None) -> Arrays:
        return _whole(self._update.added(), cols)

    def added_chunks(self, chunk_size: int, cols: Names | None = None) -> Iterator[Arrays]:
        return _chunks(self._update.added(), chunk_size, cols)

    def removed(self, cols: Names | None = None) -> Arrays:
        return _whole(self._update.removed(), cols)

    def removed_chunks(self, chunk_size: int, cols: Names | None = None) -> Iterator[Arrays]:
        return _chunks(self._update.removed(), chunk_size, cols)

    def modified(self, cols: Names | None = None) -> Arrays:
        return _whole(self._update.modified(), cols)

    def modified_chunks(self, chunk_size: int, cols: Names | None = None) -> Iterator[Arrays]:
        return _chunks(self._update.modified(), chunk_size, cols)

    def modified_prev(self, cols: Names | None = None) -> Arrays:
        return _whole(self._update.previous(), cols)

    def modified_prev_chunks(self, chunk_size: int, cols: Names | None = None) -> Iterator[Arrays]:
        return _chunks(self._update.previous(), chunk_size, cols)


class TableListener:
    """A listener as a class."""

    def on_update(self, update: TableUpdate, is_replay: bool) -> None:
        raise NotImplementedError("a TableListener must define on_update")

    def on_error(self, e: Exception) -> None:
        """Called once if the table fails or `on_update` raises. Prints the traceback."""
        traceback.print_exception(e)


Listener = Callable[[TableUpdate, bool], object] | TableListener
OnError = Callable[[Exception], object]


class TableListenerHandle:
    """Once started, the listener runs until `stop`, or until its liveness scope is released."""

    def __init__(
        self,
        t: Table,
        listener: Listener,
        description: str | None = None,
        dependencies: Table | Sequence[Table] | None = None,
        on_error: OnError | None = None,
    ) -> None:
        if not t.is_refreshing:
            raise DHError("a listener needs a ticking table")
        self._source, self._description = t, description
        self._reads: list[Table] = listed(dependencies)
        self._on_update: Any = getattr(listener, "on_update", listener)
        self._on_error: Any = on_error or getattr(listener, "on_error", traceback.print_exception)
        self._handle: core.Listener | None = None
        try:
            inspect.signature(self._on_update).bind(None, False)
        except TypeError as error:
            raise DHError(f"a listener is called with (update, is_replay): {error}") from None

    def start(self, do_replay: bool = False) -> None:
        """With `do_replay`, the first call has the present rows."""
        if self._handle:
            raise DHError("the listener has been started already")
        raised: list[Exception] = []
        reads = [table._table for table in self._reads]

        def on_update(update: core.Update) -> None:
            if update.is_first() and not do_replay:
                return
            outer = this_thread.readers
            this_thread.readers = {table: functools.partial(update.read, table) for table in reads}
            this_thread.readers[self._source._table] = update.table
            try:
                self._on_update(TableUpdate(self._source, update), update.is_first())
            except Exception as error:
                raised.append(error)
                raise
            finally:
                this_thread.readers = outer

        def on_error(message: str) -> None:
            error = raised.pop() if raised else DHError(message)
            if self._description:
                error.add_note(f"in the listener '{self._description}'")
            self._on_error(error)

        self._handle = self._source._table.listen(on_update, on_error, reads)

    def stop(self) -> None:
        """Once this returns, the listener is not called again."""
        if self._handle:
            self._handle.stop()
        self._handle = None


def listen(
    t: Table,
    listener: Listener,
    description: str | None = None,
    do_replay: bool = False,
    dependencies: Table | Sequence[Table] | None = None,
    on_error: OnError | None = None,
) -> TableListenerHandle:
    """Starts a listener. Of the ticking tables, it may read `t` and the `dependencies`."""
    handle = TableListenerHandle(t, listener, description, dependencies, on_error)
    handle.start(do_replay)
    return handle


refuse_names(globals(), "MergedListener MergedListenerHandle merged_listen")
