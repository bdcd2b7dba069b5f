"""Graphs of ticking tables, which advance together one cycle at a time."""

from __future__ import annotations

import threading
from typing import Any, Self

import _tickgraph as core
from tickgraph import _runtime
from tickgraph._common import DHError, refuse_names
from tickgraph._values import DurationLike, InstantLike, duration_cell, from_cell, instant_cell
from tickgraph.column import Definitions, _fields
from tickgraph.table import Table

_CLOCKS = ("wall", "simulated", "manual")


class _Entered(threading.local):
    def __init__(self) -> None:
        self.graphs: list[UpdateGraph] = []


_entered = _Entered()
_default: list[UpdateGraph] = []
_default_lock = threading.Lock()


class Feedback(Table):
    """A source that repeats a table which is made later, perhaps from this one."""

    def __init__(self, feedback: core.Feedback) -> None:
        super().__init__(feedback.table())
        self._feedback = feedback

    def bind(self, table: Table) -> None:
        """Closes the loop, which lasts while this object or the open scope does."""
        self._feedback.bind(table._table)


class UpdateGraph:
    """Sources that a thread makes inside `with graph:` belong to it. It runs until `stop`."""

    def __init__(
        self,
        name: str,
        *,
        cycle: DurationLike = "100ms",
        clock: str = "wall",
        start: InstantLike | None = None,
        max_queued_rows: int = 1 << 22,
        cycle_on_input: bool = False,
    ) -> None:
        if clock not in _CLOCKS:
            raise DHError(f"the clock is {clock!r} but must be one of {_CLOCKS}")
        self.name, self.clock = name, clock
        self._graph = _runtime.runtime().graph(
            name,
            duration_cell(cycle),
            _CLOCKS.index(clock),
            instant_cell(start),
            max_queued_rows,
            cycle_on_input,
        )
        _runtime.running_graphs.add(self._graph)

    def __enter__(self) -> Self:
        _entered.graphs.append(self)
        return self

    def __exit__(self, *_: object) -> None:
        _entered.graphs.pop()

    def step(self) -> None:
        """Runs the next cycle of a manual or simulated graph."""
        self._graph.step()

    def flush(self) -> None:
        """Returns once the rows added so far have been through a cycle."""
        if self.clock == "wall":
            self._graph.await_flush()
        else:
            self._graph.flush()

    def stop(self) -> None:
        """Stops the graph and its tables for good."""
        self._graph.stop()
        _runtime.running_graphs.discard(self._graph)

    def now(self) -> Any:
        """The time of the last cycle to start."""
        return from_cell(self._graph.now(), "instant")

    def stats(self) -> dict[str, int]:
        """The cycles so far, and what they took."""
        keys = (
            "cycles",
            "median_ns",
            "p99_ns",
            "longest_ns",
            "total_ns",
            "overruns",
            "queued_rows",
        )
        return dict(zip(keys, self._graph.stats(), strict=True))

    def mirror(self, table: Table, delay: DurationLike = 0) -> Table:
        """A copy in this graph of a table of any graph."""
        return Table(self._graph.mirror(table._table, duration_cell(delay)))

    def feedback(
        self, col_defs: Definitions, blink: bool = False, delay: DurationLike = 0
    ) -> Feedback:
        """A mirror of a table that is named later, by `bind`."""
        return Feedback(self._graph.feedback(_fields(col_defs), blink, duration_cell(delay)))

    def replay(
        self, table: Table, time: str, *, unit: str = "", blink: bool = False, sort: bool = False
    ) -> Table:
        """Shows each of the table's rows in the first cycle at or after its `time`."""
        return Table(self._graph.replay(table._rows(), time, unit, blink, sort))


def current_graph() -> UpdateGraph:
    """That of the innermost `with graph:`, or else the default one."""
    if _entered.graphs:
        return _entered.graphs[-1]
    with _default_lock:
        if not _default:
            _default.append(UpdateGraph("default", cycle_on_input=True))
    return _default[0]


refuse_names(
    globals(),
    "auto_locking auto_locking_ctx auto_locking_op exclusive_lock exclusive_locked "
    "has_exclusive_lock has_shared_lock shared_lock shared_locked",
    "no operation needs a lock",
)
