"""Each script in scripts/ gives the same results under both engines, with its imports changed."""

import pickle
import subprocess
import sys

import pyarrow as pa
import pytest

import run_scripts
from both_engines import Rows, first_difference

CHARS = "to_arrow gives a char as a string, and Deephaven as a uint16"
# These must fail, so that the list cannot outlive its reasons.
DEPARTURES = {
    "arithmetic.characters": CHARS,
    "strings.initials": CHARS,
    "exchange.csv_with_whole_numbers": "whole numbers are long, and in Deephaven int if they fit",
    "exchange.parquet_with_a_codec": "parquet.write offers no choice of codec",
}


def results_of(package, folder):
    output = folder / f"{package}.pickle"
    command = [sys.executable, run_scripts.__file__, package, output]
    run = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert run.returncode == 0, run.stdout + run.stderr
    return pickle.loads(output.read_bytes())


@pytest.fixture(scope="module")
def ours(tmp_path_factory):
    return results_of("tickgraph", tmp_path_factory.mktemp("scripts"))


@pytest.fixture(scope="module")
def theirs(tmp_path_factory):
    return results_of("deephaven", tmp_path_factory.mktemp("scripts"))


def plain_type(kind):
    """Arrow has several layouts for one type of column."""
    if pa.types.is_dictionary(kind):
        return plain_type(kind.value_type)
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return pa.list_(plain_type(kind.value_type))
    if pa.types.is_date(kind):
        return pa.date32()
    return pa.string() if pa.types.is_large_string(kind) else kind


def rows_of(table):
    return Rows({field.name: plain_type(field.type) for field in table.schema}, table.to_pylist())


@pytest.mark.parametrize("name", run_scripts.script_names())
def test_script(name, ours, theirs, request):
    assert not isinstance(theirs[name], str), theirs[name]
    if name in DEPARTURES:
        request.applymarker(pytest.mark.xfail(reason=DEPARTURES[name], strict=True))
    assert not isinstance(ours[name], str), ours[name]
    for our, their in zip(ours[name], theirs[name], strict=True):
        if isinstance(their, pa.Table):
            assert first_difference(rows_of(our), rows_of(their)) is None
        else:
            assert our == their
