import pyarrow as pa
import pytest

import tickgraph as tg
from tickgraph.column import int_col, string_col
from tickgraph.constants import NULL_INT


def values(table, column="X"):
    return pa.table(table)[column].to_pylist()


@pytest.fixture
def rows():
    return tg.new_table([string_col("K", ["a", "b", "a"]), int_col("X", [1, NULL_INT, 3])])


@pytest.fixture
def graph(request):
    with tg.UpdateGraph(request.node.name, clock="manual") as graph:
        yield graph
