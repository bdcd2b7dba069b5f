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


CHAIN = ["X = X + 1"] * 1000


@pytest.mark.parametrize(
    ("step", "value"),
    [
        (lambda t: t.update_view(CHAIN), 5000),
        (lambda t: t.lazy_update(CHAIN), 5000),
        (lambda t: t.update_view(CHAIN[1:]).sort("K"), 4995),
        (lambda t: tg.merge([t.view(["K", *CHAIN[1:]])]), 4995),
        (lambda t: t.update_view(CHAIN[2:]).group_by("K").ungroup(), 4990),
        (lambda t: t.update_view(["X = X_[ii - 1]"] * 1000), None),
        (lambda t: t.update_view(CHAIN[2:]).partition_by("K").merge(), 4990),
        (lambda t: t.partition_by("K").transform(lambda p: p.lazy_update(CHAIN[2:])).merge(), 4990),
    ],
)
def test_view_formulas_that_read_each_other_count_as_operations(step, value):
    table = tg.new_table({"K": [0], "X": [0]})
    for _ in range(5):
        table = step(table)
    assert values(table, "X") == [value]
    with pytest.raises(tg.DHError, match="more than 5000 operations"):
        step(table)


def test_view_formulas_that_read_no_other_count_once():
    table = tg.new_table({"X": [0]}).update_view([f"C{n} = X + {n}" for n in range(6000)])
    assert values(table.view("X = C5999")) == [5999]


def test_views_that_each_read_two_others_are_bounded():
    with pytest.raises(tg.DHError, match="more than 5000 formulas"):
        tg.new_table({"X": [0]}).update_view(["Y = X + 1", "Z = X + 2", "X = Y - Z"] * 40)


def test_views_that_index_each_other_are_bounded():
    table = tg.new_table({"X": [0]})
    long_formula = "X = X_[(int) X]" + " * 1" * 490
    assert values(table.update_view([long_formula] * 4)) == [0]
    with pytest.raises(tg.DHError, match="more than 4000 bytes of formulas"):
        values(table.update_view(["X = X_[0]" + " * 1" * 490] * 200))


def test_merges_of_merges_may_reach_a_table_by_many_paths(graph):
    source = tg.input_table({"X": tg.dtypes.long})
    table = tg.new_table({"X": [1]})
    for _ in range(100):
        table = tg.merge([table.head(0), table])
    assert values(tg.merge([table, source]).where("X > 0")) == [1]


def test_an_overflowing_sum_names_its_group(graph):
    source = tg.input_table({"K": tg.dtypes.string, "X": tg.dtypes.long})
    sums = source.sum_by("K")
    for _ in range(2):
        source.add_async({"K": ["a", "b", "c"], "X": [1, 2**62, 1]})
        graph.step()
    for read in (lambda: sums.size, lambda: source.sum_by("K")):
        with pytest.raises(tg.DHError, match="group K = \"b\": the sum of column 'X'"):
            read()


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


def test_tables_of_too_many_rows_fail_alone():
    script = """
tg.configure(memory_limit=32 << 20)
rows = tg.empty_table(10**5).update("X = ii")
for make in (
    lambda: tg.empty_table(10**15).update("X = ii"),
    lambda: rows.view("K = X").join(rows.group_by()).ungroup(),
):
    try:
        make()
    except tg.DHError as error:
        print(error.kind)
print(rows.where("X < 3").size)
"""
    assert output_of(script) == ["OutOfMemory", "OutOfMemory", "3"]


def test_a_read_that_cannot_fit_is_refused():
    huge = tg.empty_table(10**15).view("X = ii")
    with pytest.raises(tg.DHError, match="1000000000000000 rows of 8 bytes do not fit"):
        values(huge)
    assert values(huge.tail(1)) == [10**15 - 1]
