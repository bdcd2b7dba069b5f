"""The seeded rows that every engine reads."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute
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
START = np.datetime64("2025-01-02T14:30", "us").astype(np.int64)
# Each string is its column's prefix and a number.
PREFIXES = {"Sym": "SYM", "Account": "ACCOUNT", "OrderId": "ORDER"}
STRING_COLUMNS = list(PREFIXES)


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
        """The rows as "parquet" or "csv"."""
        return self.stored(
            f"rows.{extension}", self._generate if extension == "parquet" else self._read
        )

    def part(self, columns: list[str], rows: int) -> Path:
        """Some columns of the first rows."""
        name = f"{'-'.join(columns)}-{rows}.parquet"
        return self.stored(name, lambda: self._read(columns).slice(0, rows))

    def slotted(self) -> Path:
        """The rows in a hundred row groups, with a column `Slot` that rises from 0 to 9,999."""

        def generate() -> pa.Table:
            slots = pa.array(np.arange(self.rows) * 10_000 // self.rows)
            return self._read().append_column("Slot", slots)

        return self.stored("slotted.parquet", generate)

    def lookup(self, name: str) -> Path:
        """A static table to join to: "orders", with each `OrderId` once, or "quotes", by time."""
        return self.stored(
            f"{name}.parquet", {"orders": self._orders, "quotes": self._quotes}[name]
        )

    def stored(self, name: str, generate: Callable[[], pa.Table], recipe: str = __file__) -> Path:
        """A file that is written on first use, and again if the source file `recipe` changes."""
        version = zlib.crc32(Path(recipe).read_bytes())
        path = self.folder / f"{self.rows}-{self.seed}-{version:08x}-{name}"
        if not path.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            partial = path.with_suffix(".partial")
            write = {".csv": _write_csv, ".parquet": _write_parquet, ".arrow": _write_arrow}
            write[path.suffix](generate(), partial)
            partial.rename(path)
        return path

    def _read(self, columns: list[str] | None = None) -> pa.Table:
        return pyarrow.parquet.read_table(self.file("parquet"), columns=columns)

    def _orders(self) -> pa.Table:
        random = np.random.default_rng([self.seed, 1])
        ids = spelled("OrderId", random.permutation(self.keys))
        return pa.table({"OrderId": ids, "Cap": random.uniform(1, 1000, size=self.keys)})

    def _quotes(self) -> pa.Table:
        """A tenth as many as the rows, over the same time."""
        random = np.random.default_rng([self.seed, 2])
        times = START + random.integers(1, 20_000, size=self.keys).cumsum()
        return pa.table(
            {
                "Sym": spelled("Sym", random.integers(100, size=self.keys)),
                "Timestamp": pa.array(times, SCHEMA.field("Timestamp").type),
                "Bid": random.uniform(1, 1000, size=self.keys),
            }
        )

    def _generate(self) -> pa.Table:
        random = np.random.default_rng(self.seed)

        def strings(column: str, distinct: int) -> pa.Array:
            return spelled(column, random.integers(distinct, size=self.rows))

        # No deleted key returns: Deephaven would give it its old place, and tickgraph the last.
        deleted, changed = np.split(random.permutation(self.keys), [self.keys // 4])
        keys = random.choice(changed, size=self.rows)
        keys[: self.keys] = np.arange(self.keys)
        columns = {
            "Key": keys,
            "DeletedKey": np.resize(deleted, self.rows),
            "Timestamp": START + random.integers(1, 2000, size=self.rows).cumsum(),
            "Sym": strings("Sym", 100),
            "Account": strings("Account", 10_000),
            "OrderId": strings("OrderId", self.keys),
            "Desk": random.integers(909, size=self.rows),
            # Fine enough that no tie decides which rows a `head` of sorted prices keeps.
            "Price": random.uniform(1, 1000, size=self.rows).round(6),
            "Size": random.integers(1, 1000, size=self.rows),
        }
        return pa.table(columns, SCHEMA)


def spelled(column: str, numbers: npt.NDArray[np.int64]) -> pa.Array:
    """The strings of a column that have these numbers."""
    digits = pa.array(numbers).cast(pa.string())
    return pyarrow.compute.binary_join_element_wise(PREFIXES[column], digits, "")


def _write_parquet(table: pa.Table, path: Path) -> None:
    pyarrow.parquet.write_table(
        table,
        path,
        row_group_size=-(-len(table) // 100) if "Slot" in table.column_names else None,
        use_dictionary=STRING_COLUMNS,
        # A dictionary that outgrew its page would leave the rest of its column as plain text.
        dictionary_pagesize_limit=1 << 26,
        # Deephaven fails on version 2 pages that the writer chose not to compress.
        data_page_version="1.0",
        store_schema=False,
    )


def _write_arrow(table: pa.Table, path: Path) -> None:
    with pa.ipc.new_file(path, table.schema) as writer:
        writer.write_table(table, max_chunksize=1 << 16)


def _write_csv(table: pa.Table, path: Path) -> None:
    pyarrow.csv.write_csv(table, path, pyarrow.csv.WriteOptions(quoting_style="none"))
