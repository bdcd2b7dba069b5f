"""Times one case of the sweep, in processor time, with the reading of all that it gives."""

import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import median
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

import _tickgraph as core
import tickgraph as tg
from sweep_cases import Case
from sweep_shapes import PLAIN, ROW_NS, START_NS, Numbers, Shape
from tickgraph._runtime import runtime
from tickgraph.liveness_scope import liveness_scope
from tickgraph.table_factory import InputTable

CHANGE_ROWS = 100
CYCLES = 9
# Repeats stop once they have taken this long.
ENOUGH_SECONDS = 0.02


class Timing(NamedTuple):
    seconds: float
    rows_in: int
    rows_out: int


def timed(work: Callable[[], Any]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


class Data:
    """A shape's first rows and changes at one size. Each column is made once, when first needed."""

    def __init__(self, shape: Shape, rows: int) -> None:
        self.shape, self.rows = shape, rows
        self._columns: dict[tuple[str, str, int], core.Column] = {}

    def batch(self, names: list[str], part: str, cycle: int = 0) -> core.Batch:
        return core.Batch([self._column(name, part, cycle) for name in names])

    def _ids(self, part: str, cycle: int) -> Numbers:
        if part == "first":
            return np.arange(self.rows)
        # The first change reaches most groups, since many change their form at the first removal.
        large = max(min(self.rows // 10, 50 * CHANGE_ROWS), CHANGE_ROWS)
        count, before = (CHANGE_ROWS, large + (cycle - 1) * CHANGE_ROWS) if cycle else (large, 0)
        appended = self.rows + before + np.arange(count)
        if part == "appended":
            return appended
        # Only odd ids leave, so that none returns out of the order of time.
        drawn = np.random.default_rng(cycle).integers(0, self.rows // 2, count) * 2
        tenth = count // 10
        if part == "deleted":
            return drawn[:tenth] + 1
        return np.concatenate([np.unique(drawn[2 * tenth :]), appended[:tenth]])

    def _column(self, name: str, part: str, cycle: int) -> core.Column:
        if (name, part, cycle) not in self._columns:
            ids = self._ids(part, cycle)
            # Key and Code get the same draws, and so the same groups.
            random = np.random.default_rng(
                zlib.crc32(f"{name.replace('Code', 'Key')}{part}{cycle}".encode())
            )
            make = self.shape.columns.get(name) or PLAIN.get(name, PLAIN["Y"])
            values = pa.table({name: make(ids, random.integers(0, 2**62, len(ids)))})
            imported = core.import_stream(values.__arrow_c_stream__())
            self._columns[name, part, cycle] = imported.columns()[0]
        return self._columns[name, part, cycle]

    def names_for(self, case: Case) -> list[str]:
        return [
            "Id",
            *(name for name in case.columns if name != "Id"),
            *(f"Pad{index}" for index in range(self.shape.padding)),
        ]

    def arranged(self, table: tg.Table) -> tg.Table:
        return self.shape.arrange(table) if self.shape.arrange else table


class Feed:
    """A ticking source that starts with the data's first rows."""

    def __init__(self, data: Data, names: list[str], kind: str, graph: tg.UpdateGraph) -> None:
        self._data, self._names, self._churns, self._graph = data, names, kind == "churn", graph
        first = data.batch(names, "first")
        fields = [(column.name, column.type) for column in first.columns()]
        source = InputTable(fields, ["Id"] if self._churns else [])
        self._writer = source._writer
        self._writer.add(first)
        graph.step()
        self.table = data.arranged(source.tail(data.rows) if kind == "slide" else source)

    def cycles(self) -> Iterator[float]:
        """The time of each, after two that start the dictionaries and indexes."""
        spent = 0.0
        for cycle in range(CYCLES):
            if self._churns:
                self._writer.remove(self._data.batch(["Id"], "deleted", cycle))
            self._writer.add(
                self._data.batch(self._names, "churned" if self._churns else "appended", cycle)
            )
            seconds = timed(self._graph.step)
            if cycle >= 2:
                yield seconds
                spent += seconds
            if spent > ENOUGH_SECONDS:
                return


@contextmanager
def feeding(data: Data, names: list[str], kind: str) -> Iterator[Feed]:
    start = np.datetime64(START_NS + data.rows * ROW_NS, "ns")
    graph = tg.UpdateGraph(
        "sweep", clock="manual", cycle=CHANGE_ROWS * ROW_NS, start=start, max_queued_rows=2**40
    )
    try:
        with graph, liveness_scope():
            yield Feed(data, names, kind, graph)
    finally:
        graph.stop()


def time_static(case: Case, data: Data) -> Timing:
    table = data.arranged(tg.Table(runtime().new_table(data.batch(data.names_for(case), "first"))))
    sizes = [0]

    def run() -> None:
        result = case.build(table)
        if isinstance(result, tg.Table):
            result._batch()
            sizes.append(result.size)

    samples = [timed(run)]
    while len(samples) < 3 and sum(samples) < ENOUGH_SECONDS:
        samples.append(timed(run))
    return Timing(min(samples), table.size, sizes[-1])


def time_ticking(case: Case, data: Data, kind: str) -> Timing:
    changes = [0]

    def read(update: core.Update) -> None:
        if not update.is_first():
            added, modified = update.added(), update.modified()
            added.batch()
            modified.batch()
            changes.append(added.size() + modified.size() + update.removed().size())

    with feeding(data, data.names_for(case), kind) as feed:
        result = case.build(feed.table)
        if isinstance(result, tg.Table):
            result._table.listen(read, lambda _: None, [])
        seconds = median(feed.cycles())
        if isinstance(result, tg.Table):
            result._rows()  # Throws if a cycle has failed it.
    return Timing(seconds, CHANGE_ROWS, int(median(changes[1:] or changes)))


def time_case(case: Case, data: Data, feed: str) -> Timing:
    return time_static(case, data) if feed == "static" else time_ticking(case, data, feed)


def time_graph(
    link: Callable[[tg.Table, tg.Table], tg.Table], tables: int, is_deep: bool
) -> dict[str, Timing]:
    """The cost for each table of building a graph, of a cycle and of releasing it."""
    with feeding(Data(Shape(), 10), ["Id", "X"], "churn") as feed:
        made = [feed.table]

        def build() -> None:
            for _ in range(tables):
                made.append(link(made[-1 if is_deep else 0], feed.table))

        with liveness_scope():
            seconds = {"build": timed(build), "cycle": median(feed.cycles())}
            start = time.process_time()
        made.clear()
        seconds["release"] = time.process_time() - start
    return {name: Timing(total / tables, 1, 0) for name, total in seconds.items()}
