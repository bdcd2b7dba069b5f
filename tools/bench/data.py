"""The seeded rows that every engine reads."""

import sys
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

SCHEMA = pa.schema(
    {
        "Key": pa.int64(),
        "DeletedKey": pa.int64(),
        "Timestamp": pa.timestamp("us", "UTC"),
        "Sym": pa.string(),
        "Account": pa.string(),
        "OrderId": pa.string(),
        "Desk": pa.int32(),
        "Price": pa.float64(),
        "Size": pa.int64(),
    }
)
STRING_COLUMNS = [field.name for field in SCHEMA if field.type == pa.string()]


@dataclass(frozen=True)
class Data:
    """Rows of one size and seed, kept as files under `folder`."""

    folder: Path
    rows: int
    seed: int

    @property
    def keys(self) -> int:
        """How many values `Key` and `OrderId` have. The first `keys` rows hold each `Key` once."""
        return self.rows // 10

    def file(self, extension: str) -> Path:
        """The rows as "parquet" or "csv", written on first use."""
        recipe = zlib.crc32(Path(__file__).read_bytes())
        path = self.folder / f"{self.rows}-{self.seed}-{recipe:08x}.{extension}"
        if not path.exists():
            print(f"writing {path}", file=sys.stderr)
            self.folder.mkdir(parents=True, exist_ok=True)
            partial = path.with_suffix(".partial")
            if extension == "csv":
                _write_csv(self._generate(), partial)
            else:
                _write_parquet(self._generate(), partial)
            partial.rename(path)
        return path

    def _generate(self) -> pa.Table:
        random = np.random.default_rng(self.seed)

        def strings(prefix: str, distinct: int) -> pa.Array:
            names = pa.array([f"{prefix}{number}" for number in range(distinct)])
            return names.take(random.integers(distinct, size=self.rows))

        # No deleted key returns: Deephaven would give it its old place, and tickgraph the last.
        deleted, changed = np.split(random.permutation(self.keys), [self.keys // 4])
        keys = random.choice(changed, size=self.rows)
        keys[: self.keys] = np.arange(self.keys)
        start = np.datetime64("2025-01-02T14:30", "us").astype(np.int64)
        columns = {
            "Key": keys,
            "DeletedKey": np.resize(deleted, self.rows),
            "Timestamp": start + random.integers(1, 2000, size=self.rows).cumsum(),
            "Sym": strings("SYM", 100),
            "Account": strings("ACCOUNT", 10_000),
            "OrderId": strings("ORDER", self.keys),
            "Desk": random.integers(909, size=self.rows),
            # Fine enough that no tie decides which rows a `head` of sorted prices keeps.
            "Price": random.uniform(1, 1000, size=self.rows).round(6),
            "Size": random.integers(1, 1000, size=self.rows),
        }
        return pa.table(columns, SCHEMA)


def _write_parquet(table: pa.Table, path: Path) -> None:
    pyarrow.parquet.write_table(
        table,
        path,
        use_dictionary=STRING_COLUMNS,
        # A dictionary that outgrew its page would leave the rest of its column as plain text.
        dictionary_pagesize_limit=1 << 26,
        # Deephaven fails on version 2 pages that the writer chose not to compress.
        data_page_version="1.0",
        store_schema=False,
    )


def _write_csv(table: pa.Table, path: Path) -> None:
    pyarrow.csv.write_csv(table, path, pyarrow.csv.WriteOptions(quoting_style="none"))
