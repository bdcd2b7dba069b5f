"""A query, the way in which it is fed, and what it is measured against."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from data import Data
from queries import Json, Query

OURS = "tickgraph"
BARE_LOOP = "bare"
PEERS = ("deephaven", "dbsp", "polars", "duckdb", "datafusion", BARE_LOOP)


@dataclass(frozen=True)
class Workload:
    # The family, the name of the query, and whatever else sets it apart, between slashes.
    name: str
    data: Data
    query: Query
    # The engines that get the same request.
    peers: tuple[str, ...]
    # "static", "file", "merge", "threads", "bare", "idle", or a ticking source: "append_only",
    # "keyed" or "blink".
    mode: str
    # The input rows that one run works through.
    rows: int = 0
    # What is reported: "throughput", "latency", "time", "memory" or "cpu".
    measure: str = "throughput"
    file_format: str = "parquet"
    # The fields of the request that are particular to the mode.
    feed: Json = field(default_factory=dict)
    # Writes the files of a workload that has its own, and gives the fields that name them.
    inputs: Callable[[], Json] | None = None
    # Scales the time for warming and for repeats.
    patience: float = 1
    # What runs it. See `Engines`.
    engine: str = OURS
    # Whether each run is a new process, timed from its start.
    fresh: bool = False
    # Other workloads that it is measured against, by the title of their column.
    baselines: dict[str, Workload] = field(default_factory=dict)

    def against(self, title: str, baseline: Workload) -> Workload:
        return replace(self, baselines={**self.baselines, title: baseline})

    def feeding(self, **fields: object) -> Workload:
        return replace(self, feed={**self.feed, **fields})

    def entrants(self) -> dict[str, Workload]:
        """All that take turns, by the title of their column."""
        peers = {peer: replace(self, engine=peer) for peer in self.peers}
        return {OURS: self, **peers, **self.baselines}

    def request(self) -> Json:
        """What a worker needs for one run."""
        query = self.query
        return {
            "mode": self.mode,
            **(self.inputs or self._files)(),
            "query": self.name.split("/")[1] if query.steps else "read",
            "columns": self.columns(),
            "branches": [{name: steps} for name, steps in query.branches.items()],
            "steps": query.steps,
            "ordered": query.ordered,
            "inexact": query.inexact,
            **self.feed,
        }

    def columns(self) -> list[str]:
        return [*self.feed.get("key_cols", []), *self.query.columns]

    def _files(self) -> Json:
        lookups = {name: str(self.data.lookup(name)) for name in self.query.lookups}
        return {"file": str(self.data.file(self.file_format)), "lookups": lookups}


def ticking(name: str, data: Data, query: Query, source: str, size: tuple[int, int]) -> Workload:
    """`size` is the rows of a cycle and the number of cycles.

    A keyed source starts with the file's first rows. Each cycle adds or deletes the next.
    """
    keyed = source == "keyed"
    first_rows = data.keys if keyed else 0
    cycle_rows = min(size[0], data.rows - first_rows)
    cycles = min(size[1] // query.cost, (data.rows - first_rows) // cycle_rows)
    return Workload(
        name,
        data,
        query,
        (),
        source,
        cycles * cycle_rows,
        feed={
            "key_cols": ["Key"] if keyed else [],
            "deleted_keys": ["Key = DeletedKey"] if keyed else [],
            "first_rows": first_rows,
            "cycle_rows": cycle_rows,
            # Never both in a cycle: Deephaven's event-driven graph runs one for each write.
            "cycle_deletes": [keyed and cycle % 10 == 4 for cycle in range(cycles)],
        },
    )
