"""What is measured: the families that feed the queries."""

from collections.abc import Iterator
from dataclasses import replace

import merge_inputs
from data import Data
from operations import ALONE, APPENDING_ONLY, BLINK, OPERATIONS
from queries import QUERIES, Json, Query
from workload import BARE_LOOP, OURS, Workload, ticking

STATIC = ["where", "update", "sum_by_100", "sum_by_90900", "last_by", "sort_double", "sort_strings"]
STATIC += ["natural_join", "aj", "rolling_avg"]
CHURNING = ["where", "update", "sum_by_100", "last_by_10000", "min_by", "sort_double", "sort_head"]
CHURNING += ["natural_join"]
BOUND_BY_MEMORY = ["where", "update", "sum_by_100", "sum_by_90900"]
# Its collections have no order, and its windows go by time and not by rows.
NOT_IN_DBSP = ["sort_double", "sort_strings", "rolling_avg"]

# By the label of a cycle's size: its rows, and the number of cycles.
APPENDING_CYCLES = {"1k": (1_000, 500), "100k": (100_000, 20)}
CHURNING_CYCLES = {"100": (100, 400), "10k": (10_000, 20)}
SMALL_CYCLES = (10, 5_000)
PYTHON_SMALL_CYCLES = (10, 1_000)
BUSY_CYCLES = (1_000, 5_000)
# For each of the many `OPERATIONS`, which also get a tenth of the rows and less time.
BRIEF_APPENDING = (1_000, 96)
BRIEF_CHURNING = (100, 96)

DEEPHAVEN = ("deephaven",)
READERS = ("polars", "duckdb")


def tenth(data: Data) -> Data:
    return replace(data, rows=data.rows // 10)


def whole(family: str, name: str, data: Data, mode: str, peers: tuple[str, ...] = ()) -> Workload:
    """One of `QUERIES` on all the rows at once."""
    return Workload(f"{family}/{name}", data, QUERIES[name], peers, mode, data.rows)


def ten_tables(name: str, data: Data, size: tuple[int, int]) -> Workload:
    return ticking(name, data, QUERIES["ten_tables"], "blink", size)


def static(data: Data) -> Iterator[Workload]:
    for name in STATIC:
        workload = whole("static", name, data, "static", DEEPHAVEN + READERS)
        bare = replace(workload, mode="bare")
        yield workload.against(BARE_LOOP, bare) if name in BOUND_BY_MEMORY else workload


def appending_and_churning(data: Data) -> Iterator[Workload]:
    for family, names, source, sizes in (
        ("appending", STATIC, "append_only", APPENDING_CYCLES),
        ("churning", CHURNING, "keyed", CHURNING_CYCLES),
    ):
        for name in names:
            peers = DEEPHAVEN if name in NOT_IN_DBSP else (*DEEPHAVEN, "dbsp")
            for label, size in sizes.items():
                workload = ticking(f"{family}/{name}/{label}", data, QUERIES[name], source, size)
                yield replace(workload, peers=peers)


def small_cycles(data: Data) -> Iterator[Workload]:
    workload = ten_tables("small_cycles/ten_tables", data, SMALL_CYCLES)
    workload = replace(workload, peers=(*DEEPHAVEN, "dbsp"), measure="latency")
    # A view of the same columns is a node that only passes its parent's change on.
    columns = workload.query.columns
    empty = Query(columns, [{"view": {"formulas": columns}}] * len(workload.query.steps))
    yield workload.against("empty nodes", replace(workload, query=empty))


def each_operation(data: Data) -> Iterator[Workload]:
    def brief(family: str, name: str, source: str, size: tuple[int, int]) -> Workload:
        workload = ticking(f"{family}/{name}", tenth(data), OPERATIONS[name], source, size)
        return replace(workload, patience=0.3, peers=() if name in ALONE else DEEPHAVEN)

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


def files(data: Data) -> Iterator[Workload]:
    read = whole("files", "read", data, "file", READERS)
    for extension in ("csv", "parquet"):
        yield replace(read, name=f"files/{extension}", file_format=extension)
    yield replace(
        whole("files", "selective", data, "file", READERS),
        inputs=lambda: {"file": str(data.slotted()), "lookups": {}},
    )
    for name in STATIC:
        yield whole("from_parquet", name, data, "file", READERS)


def threads(data: Data) -> Iterator[Workload]:
    heavy = "sin(Price) * cos(Size) + log(Price + 1) * exp(-Size / 100) + pow(Price, 0.3)"
    steps: dict[str, Json] = {
        "where": {"filters": [f"{heavy} > 10"]},
        "update": {"formulas": [f"Value = {heavy}"]},
    }
    for name, arguments in steps.items():
        query = Query(["Price", "Size"], [{name: arguments}])
        workload = Workload(f"threads/{name}", data, query, (), "threads", data.rows)
        yield workload.feeding(threads=2).against("one thread", workload.feeding(threads=1))


def scaling(data: Data) -> Iterator[Workload]:
    for name in CHURNING:
        large, small = (
            ticking(f"scaling/{name}", rows, QUERIES[name], "keyed", CHURNING_CYCLES["100"])
            for rows in (data, tenth(data))
        )
        yield replace(large, patience=0.5).against("a tenth the size", small)


def overheads(data: Data) -> Iterator[Workload]:
    plain = ten_tables("overhead/ten_tables", data, BUSY_CYCLES)
    for label, workload in (
        ("quiet_tables", plain.feeding(quiet_tables=10_000)),
        ("tracing", plain.feeding(trace=str(data.folder / "trace.jsonl"))),
    ):
        yield replace(workload, name=f"{plain.name}/{label}").against("a plain run", plain)


def memory(data: Data) -> Iterator[Workload]:
    def on_own_file(workload: Workload) -> Workload:
        """A worker loads its whole file, so that has only what the workload uses."""
        columns = workload.columns() + ["DeletedKey"] * (workload.mode == "keyed")
        rows = workload.feed.get("first_rows", 0) + workload.rows
        return replace(
            workload,
            name=f"{workload.name}/{workload.mode}",
            peers=DEEPHAVEN,
            measure="memory",
            fresh=True,
            inputs=lambda: {"file": str(data.part(columns, rows)), "lookups": {}},
        )

    yield on_own_file(whole("memory", "sum_by_90900", data, "static"))
    for name, source, size in (
        ("last_by", "append_only", APPENDING_CYCLES["100k"]),
        ("sort_head", "keyed", CHURNING_CYCLES["10k"]),
    ):
        yield on_own_file(ticking(f"memory/{name}", data, QUERIES[name], source, size))


def starts(data: Data) -> Iterator[Workload]:
    few = whole("start", "sum_by_100", replace(data, rows=1_000), "static")
    few = replace(few.feeding(read_as="text"), measure="time", fresh=True)
    for label, ours, theirs in (
        ("cpp", OURS, "deephaven"),
        ("command", "command", "deephaven"),
        ("python", "python", "deephaven_python"),
    ):
        workload = replace(few, name=f"{few.name}/{label}", engine=ours)
        yield workload.against("deephaven", replace(few, engine=theirs))


def interfaces(data: Data) -> Iterator[Workload]:
    def through(engine: str, workload: Workload) -> Workload:
        return replace(workload, engine=engine, patience=0.5).against("C++", workload)

    # The command can only print or write a result, so these are small.
    for name in ("sum_by_100", "min_by", "sort_head"):
        yield through("command", replace(whole("command", name, data, "file"), fresh=True))
    for name in ("where", "update", "sum_by_100", "last_by", "sort_double", "natural_join"):
        for form in ("stream", "arrow"):
            workload = whole("python", name, data, "static").feeding(read_as=form)
            yield through("python", replace(workload, name=f"{workload.name}/{form}"))
    for name in ("where", "update", "sum_by_100"):
        size = APPENDING_CYCLES["100k"]
        appending = ticking(f"python/{name}/appending", data, QUERIES[name], "append_only", size)
        yield through("python", appending)

    for label in ("tables", "lists"):
        cycles = ten_tables(f"python_cycles/ten_tables/{label}", tenth(data), PYTHON_SMALL_CYCLES)
        cycles = replace(cycles.feeding(written_as=label), engine="python", measure="latency")
        yield cycles.against("deephaven", replace(cycles, engine="deephaven_python"))


def idle(data: Data) -> Iterator[Workload]:
    workload = replace(whole("idle", "ten_tables", data, "idle"), measure="cpu")
    yield workload.feeding(cycle_ms=10, cycles=100)


def workloads(data: Data) -> Iterator[Workload]:
    beside_peers = (static, appending_and_churning, small_cycles, each_operation, merges, files)
    for family in (*beside_peers, memory, starts, threads, scaling, overheads, interfaces, idle):
        yield from family(data)
