"""Each limit holds up to its number and refuses past it, and faults spare the other tables."""

import pytest
from process_test import output_of

import tickgraph as tg
from conftest import values
from tickgraph import parquet


@pytest.mark.parametrize(
    "step",
    [
        lambda t: t.reverse(),
        lambda t: t.update_view("X = X * 1"),
        lambda t: t.where("X > 0"),
    ],
)
def test_a_table_may_be_5000_operations_deep(graph, step):
    source = table = tg.input_table({"X": tg.dtypes.long})
    for _ in range(5000):
        table = step(table)
    with pytest.raises(tg.DHError, match="more than 5000 operations"):
        step(table)
    source.add_async({"X": [1, 2]})
    graph.step()
    assert values(table) == [1, 2]


def test_a_static_table_that_stores_its_columns_starts_the_count_again():
    table = tg.new_table({"X": [0]})
    for _ in range(6000):
        table = table.update("X = X + 1")
    assert values(table) == [6000]


def test_views_of_views_are_bounded():
    table = tg.new_table({"X": [0]})
    assert values(table.update_view(["X = X + 1"] * 5000)) == [5000]
    for formulas in (["X = X + 1"] * 5001, ["Y = X + 1", "Z = X + 2", "X = Y - Z"] * 40):
        with pytest.raises(tg.DHError, match="more than 5000 formulas"):
            table.update_view(formulas)


def test_a_table_may_have_20000_columns(tmp_path):
    names = [f"C{index}" for index in range(20_001)]
    file = tmp_path / "wide.csv"
    file.write_text(",".join(names) + "\n" + ",".join("1" * len(names)) + "\n")
    widest = tg.new_table({name: [1] for name in names[1:]})
    for make in (
        lambda: widest.update("C0 = 1"),
        lambda: tg.empty_table(1).update(["X = 1"] * len(names)),
        lambda: tg.read_csv(file),
    ):
        with pytest.raises(tg.DHError, match="20001 columns, and the limit is 20000"):
            make()


def test_damage_to_a_written_page_is_noticed(tmp_path):
    file = tmp_path / "t.parquet"
    parquet.write(tg.empty_table(1000).update("X = random()"), file)
    content = bytearray(file.read_bytes())
    content[1000] ^= 1
    file.write_bytes(content)
    with pytest.raises(tg.DHError, match=r"t\.parquet.*checksum"):
        values(parquet.read(file))


def test_by_default_what_cannot_fit_fails_alone():
    script = """
import resource
tg.configure(threads=2)
with open("/proc/self/statm") as sizes:
    cap = int(sizes.read().split()[0]) * resource.getpagesize() + 2**30
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
rows = tg.empty_table(10**6).update("X = ii")
for make in (
    lambda: tg.empty_table(cap // 10).update_view("X = -ii").sort("X"),
    lambda: rows.join(rows.view("Y = X")),
):
    try:
        make()
    except tg.DHError as error:
        print(error.kind, f"memory_limit of {cap // 4 * 3}" in str(error))
print(rows.where("X < 3").size)
"""
    assert output_of(script) == ["OutOfMemory True", "OutOfMemory False", "3"]


OPERATIONS = """
t.update(["Y = X * 2", "Z = S + X"])
t.sort("S")
t.sum_by("S")
t.last_by("X")
t.agg_by([agg.median("X"), agg.distinct("D = X"), agg.min_("M = X"), agg.std("V = X")], "K")
t.group_by("K").ungroup()
t.head_by(200, "K")
t.natural_join(t, "X", "R = S")
t.join(t, "S", "R = X")
t.aj(t, ["K", "X"], "R = S")
t.where_in(t, "S")
tg.merge_sorted([t, t], "X")
t.update_by([updateby.cum_sum("C = X"), updateby.rolling_sum_tick("R = X", 5)], "K")
t.partition_by("K").transform(lambda part: part.sort("S")).merge()
graph.mirror(t)
"""


@pytest.mark.parametrize("operation", OPERATIONS.strip().splitlines())
def test_a_failed_allocation_in_a_cycle_fails_one_table(operation):
    script = f"""
from tickgraph import agg, updateby
tg.configure(threads=1, memory_limit=16 << 20)
rows = tg.empty_table(8000).update(["X = ii", "K = ii % 10", "S = `s` + ii * 7 % 4001"])

def fill_memory_but_for(cells):
    room, ballast = tg.empty_table(cells).update("X = ii"), []
    for size in (1 << 17, 1 << 12):
        try:
            while True:
                ballast.append(tg.empty_table(size).update("X = ii"))
        except tg.DHError:
            pass
    return ballast

def outcome(cells):
    with tg.UpdateGraph("g", clock="manual") as graph:
        keys = tg.input_table({{"K": tg.dtypes.long}})
    t = rows.where_in(keys, "K")
    keys.add_async({{"K": [0]}})
    graph.step()
    result, other = {operation}, t.view("K").sum_by()
    ballast = fill_memory_but_for(cells) if cells else []
    keys.add_async({{"K": list(range(1, 10))}})
    graph.step()
    graph.step()
    ballast.clear()
    try:
        return result.size, str(result)
    except tg.DHError as error:
        try:
            return error.kind, (other.size, str(other)) == (1, str(rows.view("K").sum_by()))
        except tg.DHError as also:
            return also.kind, None
    finally:
        graph.stop()

right = outcome(0)
seen = {{outcome(int(4096 * 1.3**power)) for power in range(18)}}
print(seen - {{right, ("OutOfMemory", None)}})
"""
    assert output_of(script) == ["{('OutOfMemory', True)}"]
