"""Times every operation and formula function on many shapes and sizes, and prints the outliers."""

import argparse
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

import tickgraph as tg
from sweep_cases import LINKS, formulas, operations
from sweep_shapes import SHAPES
from sweep_timing import Data, Timing, time_case, time_graph

# How much more a cycle may cost on ten times the rows, where fewer fit in the cache.
MOST_GROWTH = 4
MOST_OVER_NEIGHBORS = 10
# A case that takes this long is not tried on more rows.
MOST_SECONDS = 0.5
# One that needs more fails, and the sweep goes on.
MOST_BYTES_A_ROW = 500
GRAPHS = {"deep": 1000, "wide": 10_000}


class Name(NamedTuple):
    family: str
    case: str
    shape: str
    feed: str

    def __str__(self) -> str:
        return "/".join(self)


# For each size, ascending.
Results = dict[Name, dict[int, Timing]]


def sweep_shape(
    shape_name: str, wanted: re.Pattern[str], most_rows: int, results: Results
) -> Iterator[str]:
    """Yields a line for each case that it had to give up."""
    shape = SHAPES[shape_name]
    cases = {
        name: case
        for case in (*operations(), *formulas())
        for feed in case.feeds
        if wanted.search(str(name := Name(case.family, case.name, shape_name, feed)))
        and shape.bears_on(case.columns)
        and (shape.keeps_appending or "churn" in case.feeds)
    }
    largest = most_rows // max(shape.padding // 4, 1)
    for rows in sorted({10, min(10_000, largest), largest // 10, largest}):
        data = Data(shape, rows)
        for name, case in list(cases.items()):
            try:
                timing = time_case(case, data, name.feed)
            except tg.DHError as error:
                del cases[name]
                yield f"{name} on {rows:,} rows: {str(error).splitlines()[0]}"
                continue
            results.setdefault(name, {})[rows] = timing
            if timing.seconds > MOST_SECONDS and rows < largest:
                del cases[name]
                yield f"{name} on {rows:,} rows: {timing.seconds:.1f} s"


def sweep_graphs(wanted: re.Pattern[str], results: Results) -> None:
    for shape, most in GRAPHS.items():
        for case, link in LINKS.items():
            for tables in (most // 10, most) if wanted.search(f"graph/{case}/{shape}/") else ():
                for phase, timing in time_graph(link, tables, shape == "deep").items():
                    results.setdefault(Name("graph", case, shape, phase), {})[tables] = timing


def row_cost(timing: Timing) -> float:
    return timing.seconds / max(timing.rows_in, timing.rows_out, 1)


def growing(results: Results, with_output: bool) -> Iterator[tuple[float, str]]:
    """The cases that cost more for each row of input on ten times the rows."""
    for name, timings in results.items():
        most = max(timings)
        if before := timings.get(most // 10):
            after = timings[most]
            growth = after.seconds / before.seconds * max(before.rows_in, 1) / max(after.rows_in, 1)
            is_explained = row_cost(after) <= MOST_GROWTH * row_cost(before)
            if growth > MOST_GROWTH and is_explained == with_output:
                yield (
                    growth,
                    f"{name}: {before.seconds * 1e6:,.0f} to {after.seconds * 1e6:,.0f} µs",
                )


def times_slower(timing: Timing, others: list[Timing]) -> float:
    """Than most of the others, both in all and for each row."""
    return min(
        timing.seconds / median(other.seconds for other in others),
        row_cost(timing) / median(map(row_cost, others)),
    )


def slow(results: Results) -> Iterator[tuple[float, str]]:
    """The cases that cost more than most of their family does on the same shape."""
    neighbors = defaultdict(list)
    for name, timings in results.items():
        for rows, timing in timings.items():
            neighbors[name._replace(case=""), rows].append(timing)
    for name, timings in results.items():
        ratio, rows = max(
            (times_slower(timing, neighbors[name._replace(case=""), rows]), rows)
            for rows, timing in timings.items()
        )
        if ratio > MOST_OVER_NEIGHBORS:
            yield ratio, f"{name}: {timings[rows].seconds * 1e6:,.0f} µs on {rows:,} rows"


def shape_bound(results: Results) -> Iterator[tuple[float, str]]:
    """The cases that cost more than on the plain shape."""
    for name, timings in results.items():
        rows = max(timings)
        if plain := results.get(name._replace(shape="plain"), {}).get(rows):
            ratio = times_slower(timings[rows], [plain])
            if ratio > MOST_OVER_NEIGHBORS and not SHAPES[name.shape].padding:
                yield ratio, f"{name}: {timings[rows].seconds * 1e6:,.0f} µs on {rows:,} rows"


def print_outliers(results: Results) -> None:
    sections = {
        "Grows with the table": growing(results, with_output=False),
        "Slower than its family": slow(results),
        "Slower than on the plain shape": shape_bound(results),
        "Grows, and so does its output": growing(results, with_output=True),
    }
    for title, outliers in sections.items():
        print(f"\n{title}:")
        for ratio, line in sorted(outliers, reverse=True):
            print(f"{ratio:8.1f}x  {line}")
    print(f"\n{len(results):,} cases in {sum(map(len, results.values())):,} timings")


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev sweep", description=__doc__)
    parser.add_argument(
        "filter",
        nargs="?",
        default="",
        type=re.compile,
        help="a regular expression for family/case/shape/feed",
    )
    parser.add_argument("--rows", type=int, default=1_000_000, help="the largest size")
    parser.add_argument("--json", type=Path, help="also write every timing to this file")
    options = parser.parse_args()
    if options.rows < 10_000:
        parser.error("--rows must be at least 10000")
    tg.configure(
        {"QueryTable.memoizeResults": False},
        threads=1,
        memory_limit=MOST_BYTES_A_ROW * options.rows + 2**30,
    )
    results: Results = {}
    given_up = [
        line
        for shape in SHAPES
        for line in sweep_shape(shape, options.filter, options.rows, results)
    ]
    sweep_graphs(options.filter, results)
    if options.json:
        records = [
            {**name._asdict(), "rows": rows, **timing._asdict()}
            for name, timings in results.items()
            for rows, timing in timings.items()
        ]
        options.json.write_text(json.dumps(records))
    print("Given up:", *given_up, sep="\n  ")
    print_outliers(results)


if __name__ == "__main__":
    main()
