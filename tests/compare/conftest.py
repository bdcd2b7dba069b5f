from contextlib import closing
from pathlib import Path

import pytest

from engines import start_deephaven


@pytest.fixture(scope="session")
def deephaven(tmp_path_factory):
    """One JVM for all tests. Their tables are small, so it spends little on optimizing."""
    home = tmp_path_factory.mktemp("deephaven")
    options = ["-Xmx2g", "-XX:+UseParallelGC", "-XX:TieredStopAtLevel=1"]
    with closing(start_deephaven(home, Path(__file__).with_name("Oracle.java"), options)) as worker:
        yield worker
