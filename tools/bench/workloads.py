"""What is measured: the families that feed the queries."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import merge_inputs
from data import Data
from operations import ALONE, APPENDING_ONLY, BLINK, OPERATIONS
from queries import QUERIES, Json, Query

OURS = "tickgraph"
STATIC_PEERS = ("deephaven", "polars", "duckdb")
PEERS = (*STATIC_PEERS, "datafusion")

STATIC = ["where", "update", "sum_by_100", "sum_by_90900", "last_by", "sort_double", "sort_strings"]
STATIC += ["natural_join", "aj", "rolling_avg"]
CHURNING = ["where", "update", "sum_by_100", "last_by_10000", "min_by", "sort_double", "sort_head"]
CHURNING += ["natural_join"]

# By the label of a cycle's size: its rows, and the number of cycles.
APPENDING_CYCLES = {"1k": (1_000, 500), "100k": (100_000, 20)}
CHURNING_CYCLES = {"100": (100, 400), "10k": (10_000, 20)}
SMALL_CYCLES = (10, 5_000)
# For each of the many `OPERATIONS`, which also get a tenth of the rows and less time.
BRIEF_APPENDING = (1_000, 96)
BRIEF_CHURNING = (100, 96)


@dataclass(frozen=True)
class Workload:
    """A query and the way in which it is fed."""

    name: str
    data: Data
    query: Query
    peers: tuple[str, ...]
    # "static", "file", "merge", "threads", "idle", or a ticking source: "append_only", "keyed" or
    # "blink".
    mode: str
    # The input rows that one run works through.
    rows: int = 0
    # What is reported: "throughput", "latency", "speedup" or "cpu".
    measure: str = "throughput"
    file_format: str = "parquet"
    # The fields of the request that are particular to the mode.
    feed: Json = field(default_factory=dict)
    # Writes the files of a workload that has its own, and gives the fields that name them.
    inputs: Callable[[], Json] | None = None
    # Scales the time for warming and for repeats.
    patience: float = 1

    @property
    def family(self) -> str:
        return self.name.partition("/")[0]

    def request(self) -> Json:
        """What a worker needs for one run."""
        query = self.query
        return {
            "mode": self.mode,
            **(self.inputs or self._files)(),
            "query": self.name.split("/")[1] if self.query.steps else "read",
            "columns": [*self.feed.get("key_cols", []), *query.columns],
            "branches": [{name: steps} for name, steps in query.branches.items()],
            "steps": query.steps,
            "ordered": query.ordered,
            "inexact": query.inexact,
            **self.feed,
        }

    def _files(self) -> Json:
        lookups = {name: str(self.data.lookup(name)) for name in self.query.lookups}
        return {"file": str(self.data.file(self.file_format)), "lookups": lookups}


def ticking(name: str, data: Data, query: Query, source: str, size: tuple[int, int]) -> Workload:
    """The source starts with the file's first rows. Each cycle adds or deletes the next."""
    keyed = source == "keyed"
    first_rows = data.keys if keyed else 0
    cycle_rows = min(size[0], data.rows - first_rows)
    cycles = min(size[1] // query.cost, (data.rows - first_rows) // cycle_rows)
    return Workload(
        name,
        data,
        query,
        ("deephaven",),
        source,
        cycles * cycle_rows,
        "latency" if size == SMALL_CYCLES else "throughput",
        feed={
            "key_cols": ["Key"] if keyed else [],
            "deleted_keys": ["Key = DeletedKey"] if keyed else [],
            "first_rows": first_rows,
            "cycle_rows": cycle_rows,
            # Never both in a cycle: Deephaven's event-driven graph runs one for each write.
            "cycle_deletes": [keyed and cycle % 10 == 4 for cycle in range(cycles)],
        },
    )


def each_operation(data: Data) -> Iterator[Workload]:
    def brief(family: str, name: str, source: str, size: tuple[int, int]) -> Workload:
        workload = ticking(f"{family}/{name}", data, OPERATIONS[name], source, size)
        return replace(workload, patience=0.3, peers=() if name in ALONE else workload.peers)

    for name in OPERATIONS:
        source = "blink" if name in BLINK else "append_only"
        yield brief("each_appending", name, source, BRIEF_APPENDING)
    for name in OPERATIONS:
        if name not in APPENDING_ONLY:
            yield brief("each_churning", name, "keyed", BRIEF_CHURNING)


def merges(data: Data) -> Iterator[Workload]:
    for merge in merge_inputs.merges(data):
        yield Workload(
            f"merge/{merge.name}",
            data,
            merge.query(),
            ("datafusion",),
            "merge",
            merge.rows,
            inputs=merge.files,
            patience=0.15,
        )


def threads(data: Data) -> Iterator[Workload]:
    heavy = "sin(Price) * cos(Size) + log(Price + 1) * exp(-Size / 100) + pow(Price, 0.3)"
    steps: dict[str, Json] = {
        "where": {"filters": [f"{heavy} > 10"]},
        "update": {"formulas": [f"Value = {heavy}"]},
    }
    for name, arguments in steps.items():
        query = Query(["Price", "Size"], [{name: arguments}])
        yield Workload(f"threads/{name}", data, query, (), "threads", data.rows, "speedup")


def workloads(data: Data) -> Iterator[Workload]:
    for name in STATIC:
        yield Workload(f"static/{name}", data, QUERIES[name], STATIC_PEERS, "static", data.rows)
    for name in STATIC:
        for label, size in APPENDING_CYCLES.items():
            yield ticking(f"appending/{name}/{label}", data, QUERIES[name], "append_only", size)
    for name in CHURNING:
        for label, size in CHURNING_CYCLES.items():
            yield ticking(f"churning/{name}/{label}", data, QUERIES[name], "keyed", size)
    yield ticking("small_cycles/ten_tables", data, QUERIES["ten_tables"], "blink", SMALL_CYCLES)
    yield from each_operation(replace(data, rows=data.rows // 10))
    yield from merges(data)
    yield from threads(data)

    readers = ("polars", "duckdb")
    for extension in ("csv", "parquet"):
        name, read = f"files/{extension}", QUERIES["read"]
        yield Workload(name, data, read, readers, "file", data.rows, file_format=extension)
    yield Workload(
        "files/selective",
        data,
        QUERIES["selective"],
        readers,
        "file",
        data.rows,
        inputs=lambda: {"file": str(data.slotted()), "lookups": {}},
    )
    for name in STATIC:
        yield Workload(f"from_parquet/{name}", data, QUERIES[name], readers, "file", data.rows)

    idle = {"cycle_ms": 10, "cycles": 100}
    yield Workload(
        "idle/ten_tables", data, QUERIES["ten_tables"], (), "idle", measure="cpu", feed=idle
    )
