"""Every operation gives Deephaven's rows on seeded data, static and after each cycle."""

import os
import re
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

from both_engines import SECOND, differences, step, write_input
from cases import SUITES

HEADERS = Path(__file__).resolve().parents[2] / "include/tickgraph"
SEEDS = range(int(os.environ.get("TICKGRAPH_SEED_FACTOR", "1")))
START = 1_700_000_000 * SECOND
CYCLES = 8
ROWS = 160
IDS = 30
# How the left side is fed, and the right.
FEEDS = [("static", "static"), ("appending", "appending"), ("churning", "churning")]
MIXED_FEEDS = [("static", "churning"), ("churning", "static"), ("appending", "static")]


def seeded_rows(seed):
    """Few values, so that there are ties. `Odd` has NaN and the infinities."""
    random = np.random.default_rng(seed)

    def column(values, kind):
        return pa.array(random.choice(values, ROWS), kind, mask=random.random(ROWS) < 0.15)

    quarters = np.sort(np.append(random.integers(1, 4 * CYCLES, ROWS - 2), [1, 4 * CYCLES]))
    return pa.table(
        {
            "Time": pa.array(START + quarters * SECOND // 4, pa.timestamp("ns", "UTC")),
            "Id": random.integers(IDS, size=ROWS),
            "Sym": column(list("AAABBCDE"), pa.string()),
            "Qty": column(np.arange(-2, 6), pa.int32()),
            "Size": column(np.arange(-3, 9), pa.int64()),
            "Price": column(np.arange(-2, 8, 0.25), pa.float64()),
            "Odd": column([*np.arange(-1, 3, 0.25), np.nan, np.inf, -np.inf], pa.float64()),
            "Note": column(["", "a", "B", "ab", "é"], pa.string()),
            "Flag": column([True, False], pa.bool_()),
        }
    )


def source(file, feed):
    if feed == "static":
        return {"read": {"file": file}}
    # A new row for an id modifies the old one, may take it out of the filter, and moves it.
    churn = [{"last_by": "Id"}, {"where": "Size < 6"}, {"sort": "Qty"}, {"move_columns_up": "Time"}]
    return {"replay": {"file": file, "time": "Time"}, "steps": churn if feed == "churning" else []}


def inputs(folder, seed, left, right):
    def of_right(*steps):
        return {"from": "right", "steps": steps}

    files = [write_input(seeded_rows([seed, n]), folder / f"{n}.parquet") for n in range(2)]
    ids = write_input(pa.table({"Id": [7, IDS, 3]}), folder / "ids.parquet")
    stamps = write_input(pa.table({"Stamp": seeded_rows(seed)["Time"][::45]}), folder / "s.parquet")
    return {
        "left": source(files[0], left),
        "right": source(files[1], right),
        "ids": source(ids, "static"),
        "latest": of_right({"last_by": "Id"}, {"sort": "Id"}),
        "by_time": of_right({"sort": "Time"}),
        "by_sym": of_right(
            step("sort", order_by=["Sym", "Odd"], order=["descending", "ascending"])
        ),
        **({} if right == "static" else {"trigger": {"replay": {"file": stamps, "time": "Stamp"}}}),
    }


def can_run(case, left, right):
    sides = zip(case.needs_ticks, (left, right), strict=True)
    lacks_ticks = any(needs and feed == "static" for needs, feed in sides)
    return not (
        lacks_ticks
        or (case.needs_appends and left == "churning")
        or (case.needs_static_right and right != "static")
    )


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("suite", "left", "right"),
    [(suite, *feed) for suite in SUITES for feed in FEEDS]
    + [("joins", *feed) for feed in MIXED_FEEDS],
)
def test_rows_equal_deephavens(suite, left, right, seed, deephaven, tmp_path):
    cases = {name: case for name, case in SUITES[suite].items() if can_run(case, left, right)}
    tables = inputs(tmp_path, seed, left, right)
    tables |= {name: {"from": "left", "steps": case.steps} for name, case in cases.items()}

    def adjust(name, table):
        # A departure: a group that emptied returns last, and in Deephaven to its old place.
        if left == "churning" and name in cases:
            table.rows.sort(key=lambda row: [repr(row[key]) for key in cases[name].groups])
        # An orphan keeps its parent's id, which Deephaven replaces with null.
        if name == "orphans":
            table.rows = [row if row["__DEPTH__"] else row | {"Parent": None} for row in table.rows]

    ticks = (left, right) != ("static", "static")
    times = [START + cycle * SECOND for cycle in range(1, CYCLES + 1)] if ticks else None
    found = differences(deephaven, tmp_path, tables, 1, times, adjust)
    assert not found, "\n".join(found)


def calls(steps):
    return {name for each in steps for name in each}


def declared(header, result):
    text = (HEADERS / header).read_text()
    names = set(re.findall(rf"^ *(?:\[\[nodiscard]] )?{result}\s(\w+)\(", text, re.MULTILINE))
    assert len(names) > 10
    return names


def test_everything_declared_is_compared():
    steps = [each for suite in SUITES.values() for case in suite.values() for each in case.steps]
    aggs = [call for each in steps for call in each.get("agg_by", {}).get("aggs", [])]
    ops = [call for each in steps for call in each.get("update_by", {}).get("ops", [])]
    assert declared("table.hpp", r"\w*Table") - calls(steps) == {"apply", "named"}
    assert declared("agg.hpp", "Aggregation") == calls(aggs)
    assert declared("updateby.hpp", "UpdateByOperation") == calls(ops)
