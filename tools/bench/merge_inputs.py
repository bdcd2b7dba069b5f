"""The sorted inputs of the merge family."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np
import pyarrow as pa

from data import Data
from queries import Json, Query

# By shape: the share of its range of keys by which an input follows the one before, and the
# divisor of the data's rows that gives those of all inputs.
SHAPES = {
    "interleaved": (0.0, 10),
    "no_overlap_small": (1.0, 1000),
    "no_overlap_large": (1.0, 10),
    "some_overlap_small": (0.75, 1000),
    "some_overlap_large": (0.75, 10),
    "small_into_large": (0.0, 10),
}
KEY_RANGE = 1 << 30


@dataclass(frozen=True)
class Merge:
    data: Data
    shape: str
    inputs: int
    keys: int

    @property
    def name(self) -> str:
        return f"{self.shape}/{self.inputs}_inputs/{self.keys}_keys"

    @property
    def rows(self) -> int:
        return sum(map(self._size, range(self.inputs)))

    def query(self) -> Query:
        keys = ["Time"] if self.keys == 1 else ["Day", "Venue", "Time"]
        others = [f"input{number}" for number in range(1, self.inputs)]
        step = {"merge_sorted": {"tables": others, "order_by": keys}}
        return Query([*keys, "Price"], [step], ordered=keys)

    def files(self) -> Json:
        def stored(extension: str) -> list[str]:
            stem = self.name.replace("/", "-")
            return [
                str(self.data.stored(f"{stem}-{n}.{extension}", partial(self._input, n), __file__))
                for n in range(self.inputs)
            ]

        first, *others = stored("parquet")
        lookups = {f"input{number}": file for number, file in enumerate(others, 1)}
        return {"file": first, "lookups": lookups, "arrow_files": stored("arrow")}

    def _size(self, number: int) -> int:
        rows = self.data.rows // SHAPES[self.shape][1]
        if self.shape == "small_into_large":
            return max(1, rows // 100 // (self.inputs - 1)) if number else rows
        return max(1, rows // self.inputs)

    def _input(self, number: int) -> pa.Table:
        random = np.random.default_rng([self.data.seed, number])
        times = np.sort(random.integers(KEY_RANGE, size=self._size(number)))
        times += int(number * SHAPES[self.shape][0] * KEY_RANGE)
        columns = {"Time": times, "Price": random.uniform(1, 1000, size=len(times))}
        if self.keys == 1:
            return pa.table(columns)
        # Coarse parts of the time, so that most comparisons need all three columns.
        venues = pa.array([f"VENUE{venue:02}" for venue in range(16)]).take(times >> 22 & 15)
        return pa.table({"Day": (times >> 26).astype(np.int32), "Venue": venues, **columns})


def merges(data: Data) -> Iterator[Merge]:
    for shape, inputs, keys in product(SHAPES, (2, 16), (1, 3)):
        yield Merge(data, shape, inputs, keys)
