"""Tables from and to pandas."""

from typing import Any

import pandas as pd
import pyarrow as pa

from tickgraph._common import DHError, Names, names, refuse, refuse_options
from tickgraph.arrow import to_arrow
from tickgraph.table import Table
from tickgraph.table_factory import new_table

_NULLABLE = {
    pa.bool_(): pd.BooleanDtype(),
    pa.int8(): pd.Int8Dtype(),
    pa.int16(): pd.Int16Dtype(),
    pa.int32(): pd.Int32Dtype(),
    pa.int64(): pd.Int64Dtype(),
    pa.float32(): pd.Float32Dtype(),
    pa.float64(): pd.Float64Dtype(),
    pa.string(): pd.StringDtype(),
}


def to_pandas(
    table: Table,
    cols: Names | None = None,
    dtype_backend: str | None = "numpy_nullable",
    conv_null: bool = True,
) -> Any:
    """The present rows. `dtype_backend` is "numpy_nullable", "pyarrow" or None."""
    refuse_options("to_pandas", conv_null=not conv_null)
    mappers = {"numpy_nullable": _NULLABLE.get, "pyarrow": pd.ArrowDtype, None: None}
    if dtype_backend not in mappers:
        raise DHError(f"dtype_backend is {dtype_backend!r} but must be one of {list(mappers)}")
    return to_arrow(table, cols).to_pandas(types_mapper=mappers[dtype_backend])


def _arrow_of(df: Any) -> Any:
    try:
        rows = pa.Table.from_pandas(df, preserve_index=False)
    except (pa.ArrowInvalid, pa.ArrowTypeError) as error:
        refuse("columns of Python objects", "; ".join(map(str, error.args)))
    for place, (_, series) in enumerate(df.items()):
        if series.dtype.name in ("float16", "float32", "float64"):
            rows = rows.set_column(place, rows.field(place), pa.array(series, from_pandas=False))
    return rows


def to_table(df: Any, cols: Names | None = None, infer_objects: bool = True) -> Table:
    """A static copy of the columns, without the index. NaN in a float column stays NaN."""
    refuse_options("to_table", infer_objects=not infer_objects)
    return new_table(df[names(cols)] if cols else df)
