"""A ticking query for each operation that the main families leave out."""

from dataclasses import replace
from typing import Any

from queries import QUERIES, Json, Query

TRADES = ["Sym", "Account", "Price", "Size"]


def step(name: str, **arguments: Any) -> Json:
    return {name: arguments}


def rows(*steps: Json, cost: int = 1) -> Query:
    return Query(TRADES, list(steps), cost=cost)


def join(name: str, side: str = "table", keys: str = "Size <= 100", **arguments: Any) -> Query:
    """Both sides tick: the right has a row for each account among some of the source's rows."""
    right: list[Json] = [
        {"where": keys},
        {"view": ["Account", "Cap = Price"]},
        {"max_by": "Account"},
    ]
    return replace(rows({name: {side: "right", **arguments}}), branches={"right": right}, cost=2)


def as_of(name: str) -> Query:
    """Both sides tick: a tenth of the source's rows are the quotes."""
    quotes: list[Json] = [{"where": "Size <= 100"}, {"view": ["Sym", "Timestamp", "Bid = Price"]}]
    steps = [step(name, table="right", on=["Sym", "Timestamp"])]
    return Query(["Timestamp", *TRADES], steps, branches={"right": quotes}, cost=2)


def merge(name: str, **arguments: Any) -> Query:
    steps = [{"where": "Size <= 500"}, step(name, tables=["large"], **arguments)]
    return Query(["Timestamp", *TRADES], steps, branches={"large": [{"where": "Size > 500"}]})


def window(name: str, *then: Json, cost: int = 2, **arguments: Any) -> Query:
    update = step("update_by", ops=[step(name, cols="Out = Price", **arguments)], by="Sym")
    return Query(["Sym", "Timestamp", "Price"], [update, *then], inexact=["Out"], cost=cost)


def aggregate(call: Json, *then: Json, inexact: tuple[str, ...] = ()) -> Query:
    return Query(
        TRADES, [step("agg_by", aggs=[call], by="Account"), *then], inexact=[*inexact], cost=2
    )


def snapshot(**arguments: Any) -> Query:
    steps = [{"last_by": "Account"}, step("snapshot_when", trigger_table="count", **arguments)]
    count: list[Json] = [step("agg_by", aggs=[{"sum": "Total = Size"}])]
    return Query(TRADES, steps, branches={"count": count}, cost=2)


OPERATIONS = {
    "natural_join": join("natural_join", on="Account"),
    "exact_join": join("exact_join", keys="Size > 0", on="Account"),
    "join": join("join", on="Account"),
    "left_outer_join": join("left_outer_join", "r_table", on="Account"),
    "full_outer_join": join("full_outer_join", "r_table", on="Account"),
    "where_in": join("where_in", "filter_table", cols="Account"),
    "where_not_in": join("where_not_in", "filter_table", cols="Account"),
    "aj": as_of("aj"),
    "raj": as_of("raj"),
    "merge": merge("merge"),
    "merge_sorted": replace(merge("merge_sorted", order_by="Timestamp"), ordered=["Timestamp"]),
    "cum_sum": window("cum_sum", cost=4),
    "cum_max": window("cum_max", cost=4),
    "forward_fill": window("forward_fill", cost=4),
    "delta": replace(window("delta", cost=4), inexact=[]),
    "ema_tick": window("ema_tick", decay_ticks=20, cost=4),
    "ema_time": window("ema_time", ts_col="Timestamp", decay_time="PT2S"),
    "rolling_avg_tick": replace(QUERIES["rolling_avg"], cost=2),
    "rolling_max_tick": window("rolling_max_tick", rev_ticks=20),
    "rolling_std_time": window(
        "rolling_std_time", {"where": "Out > 0"}, ts_col="Timestamp", rev_time="PT2S"
    ),
    "rolling_group_tick": window(
        "rolling_group_tick", {"update": "Out = sum(Out)"}, rev_ticks=20, cost=4
    ),
    "abs_sum": aggregate({"abs_sum": "Size"}),
    "count_where": aggregate(step("count_where", col="Large", filters="Size > 500")),
    "count_distinct": aggregate({"count_distinct": "Sym"}),
    "distinct": aggregate({"distinct": "Size"}, {"update": "Size = sum(Size)"}),
    "unique": aggregate({"unique": "Sym"}),
    "median": aggregate({"median": "Price"}, inexact=("Price",)),
    "pct": aggregate(step("pct", percentile=0.9, cols="Price")),
    "sorted_first": aggregate(step("sorted_first", order_by="Price", cols="Size")),
    "sorted_last": aggregate(step("sorted_last", order_by="Price", cols="Size")),
    "group": aggregate({"group": "Size"}, {"update": "Size = sum(Size)"}),
    "formula": aggregate({"formula": "Spread = max(Price) - min(Price)"}),
    "head_by": rows(step("head_by", num_rows=3, by="Account"), cost=4),
    "tail_by": rows(step("tail_by", num_rows=3, by="Account"), cost=4),
    "ungroup": rows({"group_by": "Account"}, step("ungroup"), cost=4),
    "partition": rows(
        {"partition_by": "Sym"},
        {"transform": [{"where": "Size > 500"}, {"tail": 100}]},
        step("merge"),
        cost=2,
    ),
    "tree": Query(
        ["Price", "Size"],
        [
            {"update": ["Id = Size", "Parent = Size < 10 ? NULL_LONG : (long)(Size / 10)"]},
            {"last_by": "Id"},
            step("tree", id_col="Id", parent_col="Parent"),
        ],
    ),
    "rollup": Query(
        ["Sym", "Desk", "Size"],
        [
            {"update": "Desk = Desk % 10"},
            step("rollup", aggs=[{"sum": "Size"}], by=["Sym", "Desk"]),
        ],
    ),
    "reverse": rows(step("reverse")),
    "slice": rows(step("slice", start=-2000, stop=-1000)),
    "tail_pct": rows({"tail_pct": 0.5}),
    "flatten": rows({"where": "Size > 500"}, step("flatten")),
    "lazy_update": rows({"lazy_update": "Root = sqrt(Size)"}),
    "shifted_column": rows({"update": "Change = Price - Price_[ii - 1]"}),
    "snapshot_when": snapshot(),
    "snapshot_when_incremental": snapshot(incremental=True),
    "blink_to_append_only": rows(step("blink_to_append_only")),
    "add_only_to_blink": rows(step("add_only_to_blink"), step("remove_blink")),
    "ring_table": rows({"ring_table": 10_000}),
    "keep_last": rows({"update": "At = now()"}, step("keep_last", ts_col="At", duration="PT1S")),
}

# These read a blink table.
BLINK = {"blink_to_append_only", "ring_table"}
# These need their input in order of time, or cannot take removed rows.
APPENDING_ONLY = {*BLINK, "add_only_to_blink", "merge_sorted", "ema_time", "rolling_std_time"}
# Deephaven has nothing like these.
ALONE = {"keep_last"}
