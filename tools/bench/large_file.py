"""Filters and sums a 4 GB Parquet file in a process that may map 512 MB."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet

CAP_BYTES = 512_000_000
GROUP_ROWS = 1 << 20
GROUPS = 128
COLUMNS = ["A", "B", "C", "D"]


def write(path: Path) -> str:
    """Returns the sums as CSV. Half of each row group passes, so that nothing can be skipped."""
    rows = np.random.default_rng(1).integers(1000, size=(len(COLUMNS), GROUP_ROWS))
    schema = pa.schema(dict.fromkeys(COLUMNS, pa.int64()))
    sums = np.zeros(len(COLUMNS), np.int64)
    with pyarrow.parquet.ParquetWriter(
        path, schema, compression="none", use_dictionary=False
    ) as writer:
        for _ in range(GROUPS):
            rows[1:] += 1
            sums += rows[:, rows[0] < 500].sum(axis=1)
            writer.write_table(pa.table(list(rows), schema=schema))
    return ",".join(map(str, sums))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", help="the built tickgraph command")
    command = parser.parse_args().command
    with tempfile.TemporaryDirectory() as name:
        file, query, result = (Path(name, f) for f in ("a.parquet", "query.json", "sums.csv"))
        expected = write(file)
        steps = [{"where": "A < 500"}, {"sum_by": {}}]
        query.write_text(json.dumps({"tables": {"sums": {"read": file.name, "steps": steps}}}))
        run = [command, "run", str(query), "--threads", "2", "--write", f"sums={result}"]
        start = time.monotonic()
        child = subprocess.Popen(["prlimit", f"--as={CAP_BYTES}", *run])
        _, status, usage = os.wait4(child.pid, 0)
        is_right = status == 0 and result.read_text().splitlines()[1] == expected
        print(
            f"{file.stat().st_size / 1e9:.2f} GB in {time.monotonic() - start:.1f} s, "
            f"at most {usage.ru_maxrss * 1024 / 1e6:.0f} MB resident: "
            + ("the sums are right" if is_right else "FAILED")
        )
    return 0 if is_right else 1


if __name__ == "__main__":
    sys.exit(main())
