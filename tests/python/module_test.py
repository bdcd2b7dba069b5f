import math  # noqa: F401
import signal
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pytest

import tickgraph as tg
from tickgraph import agg, dtypes, filters, parquet, updateby
from tickgraph.column import int_col, string_col
from tickgraph.constants import NULL_INT
from tickgraph.experimental.data_index import data_index
from tickgraph.experimental.outer_joins import left_outer_join
from tickgraph.liveness_scope import liveness_scope
from tickgraph.numpy import to_numpy
from tickgraph.pandas import to_pandas, to_table
from tickgraph.stream.table_publisher import table_publisher
from tickgraph.table_listener import listen


def values(table, column="X"):
    return pa.table(table)[column].to_pylist()


@pytest.fixture
def rows():
    return tg.new_table([string_col("K", ["a", "b", "a"]), int_col("X", [1, NULL_INT, 3])])


@pytest.fixture
def graph(request):
    with tg.UpdateGraph(request.node.name, clock="manual") as graph:
        yield graph


def test_operations(rows):
    assert values(rows.agg_by([agg.sum_("X"), agg.count_where("N", "X > 1")], "K")) == [4, None]
    assert values(rows.update_by(updateby.cum_sum("X"), "K")) == [1, None, 4]
    assert values(rows.update_by(updateby.rolling_sum_tick("X", 2))) == [1, 1, 3]
    assert values(rows.natural_join(rows.last_by("K"), "K", "Y = X"), "Y") == [3, None, 3]
    assert left_outer_join(rows, rows, "K", "Y = X").size == 5
    assert values(rows.sort("X", tg.SortDirection.DESCENDING).reverse()) == [None, 1, 3]
    assert values(rows.where(filters.not_(filters.in_("X", [1, 3])))) == [None]
    assert tg.merge([rows, rows]).where().select().size == 6
    assert data_index(rows, "K").table.size == 2
    parts = rows.partition_by("K")
    assert values(parts.get_constituent("a")) == [1, 3]
    assert values(parts.transform(lambda one: one.tail(1)).merge()) == [3, None]
    assert values(rows.rollup(agg.sum_("X"), "K")) == [4, 4, None]


def test_formulas_see_variables_and_functions(rows):
    def twice(x: int) -> int:
        return 2 * x

    def label(x):
        return f"<{x}>"

    wanted, i, step = ["b"], 99, 10  # noqa: F841
    assert values(rows.where("K in wanted")) == [None]
    assert values(rows.update("X = i + step")) == [10, 11, 12]
    assert values(rows.update("X = twice(twice(X))")) == [4, None, 12]
    assert values(rows.update(["Y = X", "X = (String) label(Y)"])) == ["<1>", "<None>", "<3>"]
    assert values(rows.view("X = np.square(X)")) == [1, None, 9]
    assert values(rows.update("X = (long) math.trunc(math.pi * i)")) == [0, 3, 6]


def test_errors_name_their_cause(rows):
    def broken(x: int) -> int:
        return x // 0

    with pytest.raises(tg.DHError, match=r"(?s)in broken.*ZeroDivisionError"):
        rows.update("Y = broken(X)")
    with pytest.raises(tg.NotOfferedError, match="range_join"):
        rows.range_join(rows, "K", [])


def test_conversions(rows, tmp_path):
    assert values(to_table(to_pandas(rows))) == [1, None, 3]
    assert to_numpy(rows, "X")[:, 0].tolist() == [1, NULL_INT, 3]
    assert values(tg.new_table({"X": np.arange(600_000)})) == list(range(600_000))
    assert next(rows.iter_tuple()) == ("a", 1)
    tg.write_csv(rows, tmp_path / "t.csv")
    parquet.write(tg.read_csv(tmp_path / "t.csv"), tmp_path / "t.parquet")
    assert values(parquet.read(tmp_path / "t.parquet")) == [1, None, 3]


def test_listeners_get_changes_and_tracebacks(rows, graph):
    table = tg.input_table(init_table=rows, key_cols="K")
    seen, errors = [], []
    listen(table, lambda update, _: seen.append((update.added("K")["K"].tolist(), table.size)))
    listen(table, lambda update, _: 1 / 0, on_error=errors.append)
    graph.step()
    assert seen == [(["a", "b"], 2)]
    assert isinstance(errors[0], ZeroDivisionError) and errors[0].__traceback__


def test_a_scope_stops_what_it_does_not_preserve(graph):
    blink, publisher = table_publisher("p", {"X": dtypes.long})
    with liveness_scope() as scope:
        kept, lost = blink.sum_by(), blink.max_by()
        scope.preserve(kept)
    publisher.add({"X": [1, 2]})
    graph.step()
    assert values(kept) == [3]
    with pytest.raises(tg.DHError):
        values(lost)


def test_a_closed_writer_refuses_rows(graph):
    with tg.DynamicTableWriter({"X": dtypes.long}) as writer:
        writer.write_row(7)
    with pytest.raises(tg.DHError, match="closed"):
        writer.write_row(8)
    graph.step()
    assert values(writer.table) == [7]


def test_wall_clock_and_replayer(rows):
    assert tg.input_table(init_table=rows).size == 3
    assert tg.time_table("10ms").await_update(5000)
    replayer = tg.TableReplayer(0, 1)
    replayed = replayer.add_table(rows.update("T = epochNanosToInstant(ii)"), "T")
    replayer.start()
    for _ in range(50):
        if replayed.size == 2 or replayed.await_update(100):
            break
    assert values(replayed) == [1, None]
    replayer.shutdown()


def test_simulation(rows):
    first, second = (tg.UpdateGraph(name, clock="simulated") for name in "AB")
    mirrored = second.mirror(first.replay(rows.update("T = ii"), "T", unit="s"))
    tg.run()
    assert values(mirrored) == [1, None, 3]


def test_ctrl_c_ends_a_wait_and_exit_is_clean_while_ticking():
    script = """
import os, signal, threading, tickgraph as tg
from tickgraph.table_listener import listen
signal.signal(signal.SIGINT, signal.default_int_handler)
with tg.UpdateGraph("fast", cycle="1ms"):
    listen(tg.time_table("1ms"), lambda update, _: None)
with tg.UpdateGraph("slow", cycle="1000d"):
    table = tg.input_table({"X": tg.dtypes.long})
threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
table.add({"X": [1]})
"""
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=30)
    assert ran.stderr.endswith("KeyboardInterrupt\n")
    assert ran.returncode == -signal.SIGINT
