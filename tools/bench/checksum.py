"""The checksum of a result. checksum.cpp and deephaven/Checksum.java compute the same.

A cell counts as 64 bits: an integer, nanoseconds, the bits of a double or the CRC-32 of a string,
and 2^63 for null. A row's hash starts at 0 and becomes `mix(hash + cell)` for each exact column, in
order of name.

rows     The number of rows.
content  The sum of the rows' hashes.
order    The same over the `ordered` columns, with each hash starting at the row's position.
sums     For each `inexact` column, the sum of its values, each times a weight that its row's hash
         gives, so that a value in the wrong row shows.
"""

import math
import zlib
from collections.abc import Iterable

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from queries import Json

Words = npt.NDArray[np.uint64]

NULL_CELL = -(1 << 63)
TOLERANCE = 1e-11


def checksum(table: pa.Table, ordered: list[str], inexact: list[str]) -> Json:
    def hashes(names: Iterable[str], start: Words) -> Words:
        for name in names:
            start = _mix(start + cells(table[name]))
        return start

    exact = sorted(set(table.column_names) - set(inexact))
    content = hashes(exact, np.zeros(table.num_rows, np.uint64))
    order = hashes(ordered, np.arange(table.num_rows, dtype=np.uint64))
    weights = 1 + (content >> np.uint64(56))
    return {
        "rows": table.num_rows,
        "content": int(content.sum().astype(np.int64)),
        "order": int(order.sum().astype(np.int64)),
        "sums": [float((table[name].fill_null(0).to_numpy() * weights).sum()) for name in inexact],
    }


def agree(one: Json, other: Json) -> bool:
    return all(one[part] == other[part] for part in ("rows", "content", "order")) and all(
        math.isclose(a, b, rel_tol=TOLERANCE)
        for a, b in zip(one["sums"], other["sums"], strict=True)
    )


def _mix(words: Words) -> Words:
    words = words * np.uint64(0x9E3779B97F4A7C15)
    return words ^ (words >> np.uint64(32))


def cells(column: pa.ChunkedArray) -> Words:
    if pa.types.is_floating(column.type):
        bits = column.cast(pa.float64()).combine_chunks().view(pa.int64())
    elif pa.types.is_timestamp(column.type):
        bits = column.cast(pa.timestamp("ns", column.type.tz)).cast(pa.int64())
    elif pa.types.is_integer(column.type):
        bits = column.cast(pa.int64())
    else:
        coded = column.cast(pa.large_binary()).combine_chunks().dictionary_encode()
        crcs = pa.array(map(zlib.crc32, coded.dictionary.to_pylist()), pa.int64())
        bits = crcs.take(coded.indices)
    return np.asarray(bits.fill_null(NULL_CELL)).view(np.uint64)
