"""Files as people save them, through Python. tests/connectors has every spelling."""

import gzip

import pytest

import tickgraph as tg
from conftest import values
from tickgraph import dtypes, jsonl, parquet

SAVED = (
    "\ufeffTrades\r\n\r\n Zip ;Trade Price;Day\r\n00501;1,5;31.01.2024\r\n\r\n12345;NA;1.2.2024\r\n"
)


@pytest.fixture
def read(tmp_path):
    def read(content, name="t.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tg.read_csv(tmp_path / name, **options)

    return read


def test_json_lines_read_back(read, tmp_path):
    table, path = read(SAVED), tmp_path / "t.jsonl"
    jsonl.write(table, path)
    assert str(jsonl.read(path)) == str(table)
    assert values(jsonl.read(path, columns="Zip", types={"Zip": dtypes.int32}), "Zip") == [
        501,
        12345,
    ]
    with pytest.raises(tg.DHError, match="line 1: this is JSON and not CSV"):
        tg.read_csv(path)


def test_quotes_can_be_text(read):
    assert values(read('X\n"a" b\n', quoting=False)) == ['"a" b']


def test_a_saved_file_reads_as_the_clean_one(read):
    clean = read("Zip,Trade_Price,Day\n00501,1.5,2024-01-31\n12345,,2024-02-01\n")
    for saved in read(SAVED), read(gzip.compress(SAVED.encode()), "t.csv.gz"):
        assert str(saved) == str(clean)
        assert values(saved.view("X = Zip + `:` + Trade_Price * 2"))[0] == "00501:3.0"


@pytest.mark.parametrize(
    ("content", "option", "value", "first_cell"),
    [
        ("X\n01/02/2024\n", "day_first", True, "2024-02-01"),
        ("X\n2024-01-02 09:30\n", "time_zone", "ET", "2024-01-02 14:30:00+00:00"),
        (b"X\ncaf\xe9\n", "encoding", "windows-1252", "café"),
        ("X;Y\n1.234;a\n", "decimal", ",", "1234"),
        ("X\n9007199254740993\n0.5\n", "types", {"X": dtypes.string}, "9007199254740993"),
        ("X\n#REF!\n1\n", "null_values", ["#REF!"], "None"),
        ("X,Y\na,1\nTotal,1\n", "skip_totals", True, "a"),
        ("X,2024\na,1\n", "header", True, "a"),
        ("Year,2024\nX,Y\na,1\n", "header_row", 1, "a"),
    ],
)
def test_the_option_that_an_error_names_settles_it(read, content, option, value, first_cell):
    with pytest.raises(tg.DHError, match=rf"line \d.*'{option}'"):
        read(content)
    assert str(values(read(content, **{option: value}))[0]) == first_cell


def test_a_formula_is_guarded_unless_it_is_wanted_bare(tmp_path):
    table = tg.new_table({"X": ["=1+1"]})
    tg.write_csv(table, tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text() == "X\n'=1+1\n"
    assert values(tg.read_csv(tmp_path / "t.csv")) == ["=1+1"]
    tg.write_csv(table, tmp_path / "t.csv", bare_text=True)
    assert (tmp_path / "t.csv").read_text() == "X\n=1+1\n"


def test_control_characters_reach_no_terminal(read):
    assert r"a\x1b[2J" in str(read("X\na\x1b[2J\n"))
    with pytest.raises(tg.DHError) as refusal:
        read("X\na\x1b[2J\n", types={"X": dtypes.long})
    assert r"'a\x1b[2J'" in str(refusal.value)


def test_parquet_reads_the_columns_that_are_listed(rows, tmp_path):
    parquet.write(rows, tmp_path / "t.parquet")
    assert parquet.read(tmp_path / "t.parquet", columns="X").column_names == ["X"]
