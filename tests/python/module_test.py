import gc
import importlib
import math  # noqa: F401
import threading
import weakref

import numpy as np
import pytest

import tickgraph as tg
from conftest import values
from tickgraph import agg, dtypes, filters, parquet, updateby
from tickgraph.constants import NULL_INT
from tickgraph.experimental.data_index import data_index
from tickgraph.experimental.outer_joins import left_outer_join
from tickgraph.liveness_scope import liveness_scope
from tickgraph.numpy import to_numpy
from tickgraph.pandas import to_pandas, to_table
from tickgraph.stream.table_publisher import table_publisher
from tickgraph.table_listener import listen


def test_where_one_of_takes_matches_beside_python_functions(rows):
    def is_large(x) -> bool:
        return x == 3

    assert values(rows.where_one_of(["X in 1, 2", "is_large(X)"])) == [1, 3]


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


def test_a_replay_outlives_its_replayer(rows):
    replayer = tg.TableReplayer(0, "2000-01-01T00:00:00Z")
    late = rows.update("T = epochMillisToInstant(100 * ii)")
    replayed = replayer.add_table(late, "T").where("X == 3")
    replayer.start()
    del replayer
    gc.collect()
    assert any(replayed.size == 1 or replayed.await_update(100) for _ in range(100))


def test_feedback_closes_a_loop(graph):
    start = tg.input_table({"X": dtypes.long})
    loop = graph.feedback({"X": dtypes.long})
    counted = tg.merge([start, loop])
    loop.bind(counted.update("X = X + 1").where("X < 3"))
    start.add_async({"X": [0]})
    for _ in range(6):
        graph.step()
    assert sorted(values(counted)) == [0, 1, 2]


def test_a_tree_gives_parents_before_children():
    tree = tg.new_table({"X": [2, 1, 3], "Parent": [1, None, None]}).tree("X", "Parent")
    assert values(tree) == [1, 2, 3]


def test_a_function_lives_as_long_as_the_tables_that_call_it(graph):
    def made(source):
        def twice(x: int) -> int:
            return 2 * x

        weakref.finalize(twice, dropped.set)
        return source.update("X = twice(X)"), source.view("X = twice(X)")

    dropped = threading.Event()
    source = tg.input_table({"X": dtypes.long})
    stored, view = made(source)
    gc.collect()
    source.add_async({"X": [4]})
    graph.step()
    assert values(stored) == values(view.where("X > 0")) == [8]
    assert not dropped.is_set()
    del stored, view
    # A worker retires the tables.
    assert dropped.wait(30)


def test_functions_serve_groups_and_keys_that_come_later(graph):
    def made(source):
        def twice(x: int) -> int:
            return 2 * x

        def doubled(part):
            function = twice  # noqa: F841
            return part.tail(1).update("X = function(X)")

        return (
            source.agg_by(agg.formula("X = twice(sum(X))"), "K"),
            source.update_by(updateby.cum_count_where("X", "twice(X) > 4")),
            source.partition_by("K").transform(doubled).merge(),
        )

    source = tg.input_table({"K": dtypes.string, "X": dtypes.long})
    results = made(source)
    gc.collect()
    source.add_async({"K": ["a", "b", "a"], "X": [1, 2, 3]})
    graph.step()
    assert list(map(values, results)) == [[8, 4], [0, 0, 1], [6, 4]]


def test_variables_of_a_comprehensions_function_and_none(rows):
    least, nothing = 2, None  # noqa: F841
    assert [values(rows.where(text)) for text in ("X > least", "X == nothing")] == [[3], [None]]


def test_in_takes_many_values_and_can_be_part_of_a_filter(rows):
    many, few = filters.in_("X", range(2, 50_000)), filters.in_("X", [None, 1])
    assert values(rows.where(many)) == [3]
    assert values(rows.where(filters.not_(many))) == values(rows.where(few)) == [1, None]
    assert values(rows.where(filters.and_([few, "K == `a`"]))) == [1]
    assert values(rows.where(filters.or_([few.not_(), "K == `b`"]))) == [None, 3]


def test_a_publisher_knows_whether_it_is_alive(graph):
    _, failing = table_publisher("failing", {"X": dtypes.long})
    _, stopping = table_publisher("stopping", {"X": dtypes.long})
    failing.publish_failure(ValueError("no feed"))
    graph.step()
    assert stopping.is_alive and not failing.is_alive
    graph.stop()
    assert not stopping.is_alive


def test_a_function_cannot_wait_for_its_own_graph():
    with tg.UpdateGraph("waits", cycle_on_input=True):
        source = tg.input_table({"X": dtypes.long})
    source.add({"X": [1]})

    def write(x: int) -> int:
        source.add({"X": [x]})
        return x

    with pytest.raises(tg.DHError, match="flush"):
        source.update("Y = write(X)")


def test_a_wait_for_an_update_ends_with_its_graph(graph):
    table = tg.input_table({"X": dtypes.long})
    threading.Timer(0.05, graph.stop).start()
    with pytest.raises(tg.DHError, match="stopped"):
        table.await_update(20_000)


def test_partitions_describe_their_constituents(rows):
    parts = rows.partition_by("K", drop_keys=True)
    assert parts.constituent_table_definition == rows.view("X").definition
    assert parts.constituent_column in parts.table.column_names


@pytest.mark.parametrize("name", ["plot.figure", "execution_context", "stream.kafka.consumer"])
def test_absent_modules_say_so(name):
    with pytest.raises(tg.NotOfferedError, match=name.split(".")[0]):
        importlib.import_module(f"tickgraph.{name}")
