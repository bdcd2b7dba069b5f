"""The queries that run in several families, in each engine's own words."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from data import SCHEMA

Json = dict[str, Any]


@dataclass(frozen=True)
class Query:
    """One computation, in each engine's own words."""

    columns: list[str]
    # As in a query file. They drive tickgraph and Deephaven.
    steps: list[Json]
    # Over the table `t` and the lookups.
    sql: str = "FROM t"
    polars: Callable[..., pl.LazyFrame] = lambda t: t
    # The static tables that the steps name. See `Data.lookup`.
    lookups: list[str] = field(default_factory=list)
    # The ticking tables that the steps name, each with the steps that make it of the source.
    branches: dict[str, list[Json]] = field(default_factory=dict)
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
    "natural_join": Query(
        ["OrderId", "Price"],
        [{"natural_join": {"table": "orders", "on": ["OrderId"]}}],
        "FROM t LEFT JOIN orders USING (OrderId)",
        lambda t, orders: t.join(orders, on="OrderId", how="left"),
        lookups=["orders"],
    ),
    "aj": Query(
        ["Sym", "Timestamp", "Price"],
        [{"aj": {"table": "quotes", "on": ["Sym", "Timestamp"]}}],
        "SELECT t.*, Bid FROM t ASOF LEFT JOIN quotes USING (Sym, Timestamp)",
        lambda t, quotes: t.join_asof(quotes, on="Timestamp", by="Sym", check_sortedness=False),
        lookups=["quotes"],
    ),
    "rolling_avg": Query(
        ["Sym", "Timestamp", "Price"],
        [
            {
                "update_by": {
                    "ops": [{"rolling_avg_tick": {"cols": "Mean = Price", "rev_ticks": 20}}],
                    "by": "Sym",
                }
            }
        ],
        "SELECT *, avg(Price) OVER (PARTITION BY Sym ORDER BY Timestamp ROWS 19 PRECEDING) AS Mean"
        " FROM t",
        lambda t: t.with_columns(Mean=pl.col("Price").rolling_mean(20, min_samples=1).over("Sym")),
        inexact=["Mean"],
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
    # Most of one row group of `Data.slotted`.
    "selective": Query(
        ["Timestamp", "Sym", "Price", "Size", "Slot"],
        [{"where": {"filters": ["Slot >= 4210 && Slot < 4290"]}}],
        "FROM t WHERE Slot >= 4210 AND Slot < 4290",
        lambda t: t.filter(pl.col("Slot") >= 4210, pl.col("Slot") < 4290),
    ),
}
