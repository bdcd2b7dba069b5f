"""The sweep's data: plain columns, and shapes that each change some of them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tickgraph import Table

Numbers = NDArray[np.int64]
# A column is a function of the rows' ids and of a random number for each.
Column = Callable[[Numbers, Numbers], pa.Array]

START_NS = 1_700_000_000 * 10**9
ROW_NS = 10**6
KEYS = 1000


def text(numbers: Numbers, width: int = 8) -> pa.Array:
    values, codes = np.unique(numbers, return_inverse=True)
    return pc.utf8_lpad(pa.array(values).cast(pa.string()), width, "0").take(codes)


def instants(ids: Numbers) -> pa.Array:
    return pa.array(START_NS + ids * ROW_NS, pa.timestamp("ns", "UTC"))


def keyed(key: Callable[[Numbers, Numbers], Numbers]) -> dict[str, Column]:
    """The same groups, by a string and by a long whose values lie far apart."""
    return {
        "Key": lambda ids, draws: text(key(ids, draws)),
        "Code": lambda ids, draws: pa.array(key(ids, draws) * 1_000_003),
    }


def ordered(place: Callable[[Numbers], Numbers]) -> dict[str, Column]:
    return {
        **keyed(lambda ids, _: place(ids) // 1000),
        "X": lambda ids, _: pa.array(place(ids) / 8),
        "Text": lambda ids, _: text(place(ids) // 100),
    }


def half_null(column: Column) -> Column:
    return lambda ids, draws: pc.if_else(draws >> 40 & 1 == 0, column(ids, draws), None)


PLAIN: dict[str, Column] = {
    **keyed(lambda _, draws: draws % KEYS),
    "Id": lambda ids, _: pa.array(ids),
    "Time": lambda ids, _: instants(ids),
    "Text": lambda _, draws: text(draws % 10_000),
    "X": lambda _, draws: pa.array(draws % 10**9 / 10**9 + 0.5),
    "Y": lambda _, draws: pa.array(draws % 10**6 / 10**6),
    "N": lambda _, draws: pa.array(draws % 100 + 1),
    "Date": lambda _, draws: pa.array((draws % 20_000).astype(np.int32), pa.date32()),
    "Clock": lambda _, draws: pa.array(draws % (86_400 * 10**9), pa.time64("ns")),
    "Span": lambda _, draws: pa.array(draws % 10**12, pa.duration("ns")),
    "V": lambda _, draws: pa.FixedSizeListArray.from_arrays(np.repeat(draws / 2**62, 4), 4).cast(
        pa.list_(pa.float64())
    ),
}


@dataclass(frozen=True)
class Shape:
    columns: Mapping[str, Column] = field(default_factory=dict)
    # What lies between the source and the operation.
    arrange: Callable[[Table], Table] | None = None
    # Columns that every operation carries along. The table has that many times fewer rows.
    padding: int = 0
    # Whether `arrange` leaves an append-only table so, as the cases that cannot churn need.
    keeps_appending: bool = True

    def bears_on(self, columns: list[str]) -> bool:
        return bool(not self.columns or self.arrange or self.columns.keys() & set(columns))


SHAPES = {
    "plain": Shape(),
    "skewed": Shape(keyed(lambda _, draws: 10**6 // (draws % 10**6 + 1))),
    "one_group": Shape(keyed(lambda ids, _: ids * 0)),
    "constant_pairs": Shape(
        {**keyed(lambda ids, _: ids // 2), "X": lambda ids, _: pa.array(ids * 0 + 0.1)}
    ),
    "distinct": Shape({**keyed(lambda ids, _: ids), "Text": lambda _, draws: text(draws % 10**9)}),
    "long_strings": Shape(
        {
            "Key": lambda _, draws: text(draws % KEYS, 200),
            "Text": lambda _, draws: text(draws % 10_000, 200),
        }
    ),
    "half_null": Shape({name: half_null(PLAIN[name]) for name in PLAIN.keys() - {"Id", "Time"}}),
    "sorted": Shape(ordered(lambda ids: ids)),
    "reversed": Shape(ordered(lambda ids: 99_999_999 - ids)),
    "sparse": Shape(arrange=lambda table: table.where("Id % 100 == 0")),
    "front": Shape(
        {"Time": lambda ids, _: instants(-ids)},
        lambda t: t.sort_descending("Id"),
        keeps_appending=False,
    ),
    "200_columns": Shape(padding=200),
}
