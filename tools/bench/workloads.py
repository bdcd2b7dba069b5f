"""What is measured: queries, and the families that feed them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from data import SCHEMA, Data

Json = dict[str, Any]

OURS = "tickgraph"
PEERS = ("deephaven", "polars", "duckdb")


@dataclass(frozen=True)
class Query:
    """One computation, in each engine's own words."""

    columns: list[str]
    # As in a query file. They drive tickgraph and Deephaven.
    steps: list[Json]
    # Over the table `t`.
    sql: str = "FROM t"
    polars: Callable[[pl.LazyFrame], pl.LazyFrame] = lambda t: t
    # The columns whose order the checksum covers. Peers may break ties as they like.
    ordered: list[str] = field(default_factory=list)
    # Float sums, whose last digits depend on the order of additions.
    inexact: list[str] = field(default_factory=list)
    # Divides the number of cycles, where a peer would take too long.
    cost: int = 1


def sum_by(*keys: str) -> Query:
    listed = ", ".join(keys)
    return Query(
        [*keys, "Price", "Size"],
        [{"sum_by": {"by": keys}}],
        f"SELECT {listed}, sum(Price) AS Price, sum(Size)::BIGINT AS Size FROM t GROUP BY {listed}",
        lambda t: t.group_by(keys).sum(),
        inexact=["Price"],
    )


def last_by(key: str) -> Query:
    return Query(
        [key, "Timestamp", "Price"],
        [{"last_by": {"by": [key]}}],
        f"SELECT {key}, max(Timestamp) AS Timestamp, arg_max(Price, Timestamp) AS Price"
        f" FROM t GROUP BY {key}",
        lambda t: t.group_by(key).last(),
    )


def sort(*keys: str, others: list[str]) -> Query:
    return Query(
        [*keys, *others],
        [{"sort": {"order_by": keys}}],
        f"FROM t ORDER BY {', '.join(keys)}",
        lambda t: t.sort(keys),
        ordered=list(keys),
        cost=4,
    )


QUERIES = {
    "where": Query(
        ["Sym", "Price", "Size"],
        [{"where": {"filters": ["Price > 750"]}}],
        "FROM t WHERE Price > 750",
        lambda t: t.filter(pl.col("Price") > 750),
    ),
    "update": Query(
        ["Price", "Size"],
        [{"update": {"formulas": ["Value = Price * Size"]}}],
        "SELECT *, Price * Size AS Value FROM t",
        lambda t: t.with_columns(Value=pl.col("Price") * pl.col("Size")),
    ),
    "sum_by_100": sum_by("Sym"),
    "sum_by_90900": sum_by("Sym", "Desk"),
    "last_by": last_by("OrderId"),
    "last_by_10000": last_by("Account"),
    "min_by": Query(["Account", "Price", "Size"], [{"min_by": {"by": ["Account"]}}]),
    "sort_double": sort("Price", others=["Sym", "Size"]),
    "sort_strings": sort("Sym", "Account", others=["Price"]),
    "sort_head": Query(
        ["Sym", "Price", "Size"],
        [{"sort": {"order_by": ["Price"]}}, {"head": {"num_rows": 100}}],
        ordered=["Price"],
        cost=4,
    ),
    "ten_tables": Query(
        ["Sym", "Desk", "Price", "Size"],
        [
            {"where": {"filters": ["Size > 5"]}},
            {"update": {"formulas": ["Value = Price * Size"]}},
            {"where": {"filters": ["Value > 100"]}},
            {"update_view": {"formulas": ["Fee = Value / 1024"]}},
            {"drop_columns": {"cols": ["Desk"]}},
            {"update": {"formulas": ["Net = Value - Fee"]}},
            {"view": {"formulas": ["Sym", "Price", "Net"]}},
            {"last_by": {"by": ["Sym"]}},
            {"update": {"formulas": ["Shares = Net / Price"]}},
            {"where": {"filters": ["Shares > 0"]}},
        ],
    ),
    "read": Query(SCHEMA.names, []),
}

STATIC = ["where", "update", "sum_by_100", "sum_by_90900", "last_by", "sort_double", "sort_strings"]
CHURNING = ["where", "update", "sum_by_100", "last_by_10000", "min_by", "sort_double", "sort_head"]

# By the label of a cycle's size: its rows, and the number of cycles.
APPENDING_CYCLES = {"1k": (1_000, 500), "100k": (100_000, 20)}
CHURNING_CYCLES = {"100": (100, 400), "10k": (10_000, 20)}
SMALL_CYCLES = (10, 5_000)


@dataclass(frozen=True)
class Workload:
    """A query and the way in which it is fed."""

    name: str
    query: str
    peers: tuple[str, ...]
    # "static", "file", "idle", or the kind of a ticking source: "append_only", "keyed" or "blink".
    mode: str
    # The input rows that one run works through.
    rows: int = 0
    # What is reported: "throughput", "latency" or "cpu".
    measure: str = "throughput"
    file_format: str = "parquet"
    # The fields of the request that are particular to the mode.
    feed: Json = field(default_factory=dict)

    @property
    def family(self) -> str:
        return self.name.partition("/")[0]

    def request(self, data: Data) -> Json:
        """What a worker needs for one run."""
        query = QUERIES[self.query]
        return {
            "mode": self.mode,
            "file": str(data.file(self.file_format)),
            "query": self.query,
            "columns": [*self.feed.get("key_cols", []), *query.columns],
            "steps": query.steps,
            "ordered": query.ordered,
            "inexact": query.inexact,
            **self.feed,
        }


def workloads(data: Data) -> Iterator[Workload]:
    def ticking(name: str, query: str, source: str, size: tuple[int, int]) -> Workload:
        """The source starts with the file's first rows. Each cycle adds or deletes the next."""
        keyed = source == "keyed"
        first_rows = data.keys if keyed else 0
        cycle_rows = min(size[0], data.rows - first_rows)
        cycles = min(size[1] // QUERIES[query].cost, (data.rows - first_rows) // cycle_rows)
        return Workload(
            name,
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

    for query in STATIC:
        yield Workload(f"static/{query}", query, PEERS, "static", data.rows)
    for query in STATIC:
        for label, size in APPENDING_CYCLES.items():
            yield ticking(f"appending/{query}/{label}", query, "append_only", size)
    for query in CHURNING:
        for label, size in CHURNING_CYCLES.items():
            yield ticking(f"churning/{query}/{label}", query, "keyed", size)
    yield ticking("small_cycles/ten_tables", "ten_tables", "blink", SMALL_CYCLES)

    readers = ("polars", "duckdb")
    for extension in ("csv", "parquet"):
        name = f"files/{extension}"
        yield Workload(name, "read", readers, "file", data.rows, file_format=extension)
    for query in STATIC:
        yield Workload(f"from_parquet/{query}", query, readers, "file", data.rows)

    idle = {"cycle_ms": 10, "cycles": 100}
    yield Workload("idle/ten_tables", "ten_tables", (), "idle", measure="cpu", feed=idle)
