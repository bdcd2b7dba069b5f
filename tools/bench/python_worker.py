"""The worker for a Python API: python_worker.py tickgraph | deephaven JAVA-OPTION...

Both run the same calls. See protocol.py. Its start is measured, so it imports what it needs late.
"""

import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from importlib import import_module
from typing import Any

Json = dict[str, Any]
Step = Callable[[], None]

PACKAGE = sys.argv[1]
COLUMN_MAKERS = {"string": "string_col", "int32": "int_col", "int64": "long_col"}
COLUMN_MAKERS["double"] = "double_col"


def api(module: str) -> Any:
    return import_module(f"{PACKAGE}.{module}")


class Tickgraph:
    def __init__(self) -> None:
        import_module(PACKAGE).configure({"QueryTable.memoizeResults": False})
        self._graphs = 0

    @contextmanager
    def graph(self) -> Iterator[Step]:
        self._graphs += 1
        with api("update_graph").UpdateGraph(f"run{self._graphs}", clock="manual") as graph:
            yield graph.step
        graph.stop()

    def counters(self) -> dict[str, float]:
        return {}


class Deephaven:
    """Its Python API needs its server, though no client connects."""

    def __init__(self) -> None:
        server = import_module("deephaven_server").Server
        server(host="127.0.0.1", port=0, default_jvm_args=sys.argv[2:]).start()
        self._java = import_module("jpy").get_type

    @contextmanager
    def graph(self) -> Iterator[Step]:
        """One that runs each cycle on the caller's thread, as the server's own does not."""
        graphs = self._java("io.deephaven.engine.updategraph.impl.EventDrivenUpdateGraph")
        graph = graphs.newBuilder("EventDriven").existingOrBuild()
        contexts = api("execution_context")
        with contexts.ExecutionContext(contexts.get_exec_ctx().j_exec_ctx.withUpdateGraph(graph)):
            yield graph.requestRefresh

    def counters(self) -> dict[str, float]:
        compiler = self._java("java.lang.management.ManagementFactory").getCompilationMXBean()
        return {"compiling": compiler.getTotalCompilationTime() / 1e3}


@cache
def loaded(file: str) -> Any:
    return api("parquet").read(file).select()


def apply(table: Any, request: Json) -> Any:
    for step in request["steps"]:
        [(name, arguments)] = step.items()
        if "table" in arguments:
            arguments = {**arguments, "table": loaded(request["lookups"][arguments["table"]])}
        table = getattr(table, name)(**arguments)
    return table


def run_static(source: Any, request: Json, reply: Json) -> Any:
    readers: dict[str, Callable[[Any], object]] = {
        "arrow": lambda table: api("arrow").to_arrow(table),
        # Gathers every column, as C++ does, and converts none.
        "stream": lambda table: table.__arrow_c_stream__(),
        "text": lambda table: table.to_string(),
    }
    start = time.perf_counter()
    result = apply(source, request)
    rows = readers[request["read_as"]](result)
    reply["seconds"] = time.perf_counter() - start
    del rows
    return api("arrow").to_arrow(result) if request["checksum"] else None


def make_feed(source: Any, request: Json) -> tuple[Any, list[Step]]:
    """The source table, and the write of each cycle."""
    types = {column.name: column.data_type for column in source.columns}
    if request["mode"] == "blink":
        table, publisher = api("stream.table_publisher").table_publisher("source", types)
        add = publisher.add
    else:
        table = api("table_factory").input_table(types)
        add = table.add_async

    size = request["cycle_rows"]
    starts = range(0, size * len(request["cycle_deletes"]), size)
    if request.get("written_as") != "lists":
        return table, [partial(add, source.slice(start, start + size)) for start in starts]

    rows = import_module("pyarrow.parquet").read_table(request["file"], columns=list(types))
    makers = [getattr(api("column"), COLUMN_MAKERS[str(kind)]) for kind in rows.schema.types]
    new_table = api("table_factory").new_table

    def add_lists(lists: dict[str, list[Any]]) -> None:
        add(new_table([make(*named) for make, named in zip(makers, lists.items(), strict=True)]))

    return table, [partial(add_lists, rows.slice(start, size).to_pydict()) for start in starts]


def run_ticking(source: Any, step: Step, request: Json, reply: Json) -> Any:
    table, writes = make_feed(source, request)
    result = apply(table, request)
    written_at = 0.0
    latencies = reply["latencies"] = []

    def read(update: Any, is_replay: bool) -> None:
        update.added()
        update.modified()
        latencies.append(time.perf_counter() - written_at)

    listener = api("table_listener").listen(result, read)
    start = time.perf_counter()
    for write in writes:
        written_at = time.perf_counter()
        write()
        step()
    reply["seconds"] = time.perf_counter() - start
    listener.stop()
    return api("arrow").to_arrow(result) if request["checksum"] else None


def serve(engine: Tickgraph | Deephaven, request: Json) -> Json:
    source = loaded(request["file"]).view(request["columns"])
    for file in request["lookups"].values():
        loaded(file)
    reply: Json = {}
    before = engine.counters()
    with api("liveness_scope").liveness_scope():
        if request["mode"] == "static":
            rows = run_static(source, request, reply)
        else:
            with engine.graph() as step:
                rows = run_ticking(source, step, request, reply)
    if request["checksum"]:
        from checksum import checksum

        reply["checksum"] = checksum(rows, request["ordered"], request["inexact"])
    return reply | {name: count - before[name] for name, count in engine.counters().items()}


def main() -> None:
    # The JVM logs to standard output.
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    engine = Tickgraph() if PACKAGE == "tickgraph" else Deephaven()
    forms = {mode: ["default"] for mode in ("static", "append_only", "blink")}
    version = getattr(import_module(PACKAGE), "__version__", "")
    print(json.dumps({"version": version, "forms": forms}), file=replies)
    for line in sys.stdin:
        print(json.dumps(serve(engine, json.loads(line))), file=replies)
    # The server's threads would keep the process alive.
    os._exit(0)


if __name__ == "__main__":
    main()
