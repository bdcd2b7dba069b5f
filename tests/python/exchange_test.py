"""Values on their way in and out."""

import datetime as dt

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import tickgraph as tg
from conftest import values
from tickgraph import dtypes
from tickgraph.column import InputColumn
from tickgraph.constants import NULL_LONG

NOON = dt.datetime(2024, 1, 2, 12, tzinfo=dt.UTC)


def column_of(type_, data):
    return tg.new_table([InputColumn("X", type_, input_data=data)])


@pytest.mark.parametrize(
    ("data", "type_", "expected"),
    [
        (iter([1, 2]), dtypes.long, [1, 2]),
        ([1, np.int32(2), pd.NA], dtypes.long, [1, 2, None]),
        ([np.True_, None], dtypes.bool_, [True, None]),
        (np.array([1, 2], ">i8"), dtypes.long, [1, 2]),
        (np.array([200], "uint8"), dtypes.short, [200]),
        (np.array([1.5], "float16"), dtypes.float32, [1.5]),
        (np.array(["a", "b"]), dtypes.string, ["a", "b"]),
        (np.ma.array([1, 2], mask=[0, 1]), dtypes.long, [1, None]),
        (
            np.ma.array(["2024-01-02T12", "2024"], "M8[s]", mask=[0, 1]),
            dtypes.Instant,
            [NOON, None],
        ),
        (pd.Series([1, 2], dtype="int32"), dtypes.int32, [1, 2]),
        (pd.Series([1.5, None], dtype="Float64"), dtypes.double, [1.5, None]),
        (pd.Series([2**62 + 1, None], dtype="Int64"), dtypes.long, [2**62 + 1, None]),
        (pd.Series(["a", None]), dtypes.string, ["a", None]),
        (pd.Series([NOON, None]), dtypes.Instant, [NOON, None]),
        (pa.array([1.5, None]), dtypes.double, [1.5, None]),
        (pa.chunked_array([["a"], [None]]), dtypes.string, ["a", None]),
    ],
)
def test_a_column_keeps_its_type_and_its_nulls(data, type_, expected):
    table = tg.new_table({"X": data})
    assert (table.columns[0].data_type, values(table)) == (type_, expected)


def test_a_column_converts_only_what_fits():
    assert values(column_of(dtypes.int32, np.array([1, 2]))) == [1, 2]
    assert values(column_of(dtypes.double, pa.array([1, None]))) == [1.0, None]
    assert values(column_of(dtypes.Instant, [NULL_LONG, pd.NaT])) == [None, None]


@pytest.mark.parametrize(
    ("type_", "data", "cause"),
    [
        (dtypes.int32, np.array([1, 2**40]), "row 1: expected int"),
        (dtypes.long, np.array([2**63 + 1], "uint64"), "does not fit in a long"),
        (dtypes.LocalDate, [2**40], "is no date"),
        (dtypes.LocalTime, [-5], "is no time"),
        (dtypes.string, "abc", "needs a sequence"),
        (dtypes.string, ["\ud800"], "UTF-8"),
        (dtypes.char, ["ab"], "one character"),
        (int, [1], "tickgraph.dtypes"),
    ],
)
def test_bad_values_are_named(type_, data, cause):
    with pytest.raises(tg.DHError, match=cause):
        column_of(type_, data)


def test_a_dict_that_is_added_takes_the_tables_types(graph):
    table = tg.input_table({"K": dtypes.int32, "X": dtypes.double}, key_cols="K")
    table.add_async({"K": [1, 2], "X": [1, 2]})
    table.add_async({"K": [3], "X": [None]})
    table.delete_async({"K": [1]})
    graph.step()
    assert values(table) == [2.0, None]


def test_a_data_frame_comes_without_its_index():
    table = tg.new_table(pd.DataFrame({"X": [1.0, np.nan]}, index=[5, 9]))
    assert table.column_names == ["X"] and np.isnan(values(table)[1])


def test_a_table_does_not_follow_the_array_it_was_made_of():
    array = np.zeros(10_000)
    tables = tg.new_table({"X": array}), tg.new_table(pa.table({"X": array}))
    array += 1
    assert [values(table.sum_by()) for table in tables] == [[0], [0]]


def test_exports_share_the_tables_numbers():
    table = tg.empty_table(10_000).update("X = ii")
    first, second = (pa.table(table)["X"].chunk(1).buffers()[1] for _ in range(2))
    assert first.address == second.address


def test_strings_read_the_same_across_blocks_and_dictionaries():
    many = tg.empty_table(40_000).update("X = i % 7 == 0 ? null : `s` + i % 20000")
    table = tg.merge([many, tg.new_table({"X": ["", "é", None]})])
    assert next(table.iter_chunk_dict(chunk_size=10**6))["X"].tolist() == values(table)


@pytest.fixture
def varied():
    columns = {"S": ["a" * 20, None], "X": [1, None], "B": [None, True], "T": [NOON, None]}
    return tg.new_table(columns | {"V": [[1.5, None], None], "D": [None, NOON.date()]})


def test_polars(varied):
    pl = pytest.importorskip("polars")
    assert pa.table(tg.new_table(pl.DataFrame(varied))) == pa.table(varied)
    assert values(tg.new_table({"X": pl.Series([1.5, None])})) == [1.5, None]
    assert values(tg.new_table({"X": pl.Series(["a", None], dtype=pl.Categorical)})) == ["a", None]


def test_duckdb(varied):
    duckdb = pytest.importorskip("duckdb")
    assert pa.table(tg.new_table(duckdb.sql("from varied"))) == pa.table(varied)
    assert duckdb.sql("select count(*) from varied a join varied b using (X)").fetchall() == [(1,)]


def test_markup_stays_text_in_jupyter():
    page = tg.new_table({"<u>": ["<script>&\x1b", None]})._repr_html_()
    assert "<th>&lt;u&gt;</th>" in page
    assert "<td>&lt;script&gt;&amp;\\x1b</td>" in page and "<td><i>null</i></td>" in page


def test_jupyter_shows_both_ends_of_a_long_table():
    page = tg.empty_table(10**12).view("X = ii")._repr_html_()
    assert "<td>9</td></tr>\n<tr><td>...</td></tr>\n<tr><td>999999999990</td>" in page
