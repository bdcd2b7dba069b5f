"""Turns Python's values into the engine's cells and back. NumPy is imported only where needed."""

from __future__ import annotations

import datetime as dt
import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, TypeAlias

import _tickgraph as core
from tickgraph import constants
from tickgraph._common import DHError, of_class, refuse

if TYPE_CHECKING:
    import numpy as np

    Array: TypeAlias = np.ndarray[Any, Any]

InstantLike: TypeAlias = "int | str | dt.datetime | np.datetime64"
DurationLike: TypeAlias = "int | str | dt.timedelta | np.timedelta64"

EPOCH = dt.datetime(1970, 1, 1, tzinfo=dt.UTC)
# For each type that NumPy has: its name there, and the cell that stands for null.
NUMPY: dict[str, tuple[str, Any]] = {
    "bool": ("bool", None),
    "byte": ("int8", constants.NULL_BYTE),
    "short": ("int16", constants.NULL_SHORT),
    "int": ("int32", constants.NULL_INT),
    "long": ("int64", constants.NULL_LONG),
    "float": ("float32", constants.NULL_FLOAT),
    "double": ("float64", constants.NULL_DOUBLE),
    "instant": ("datetime64[ns]", "NaT"),
    "duration": ("timedelta64[ns]", "NaT"),
}
_BY_NUMPY_NAME = {name.split("[")[0]: type_ for type_, (name, _) in NUMPY.items()} | {
    "float16": "float",
    "uint8": "short",
    "uint16": "char",
    "uint32": "long",
    "uint64": "long",
    "str_": "string",
    "bytes_": "bytes",
}
_INTEGERS = {"byte", "short", "int", "long"}
_BY_CLASS = {
    bool: "bool",
    int: "long",
    float: "double",
    str: "string",
    bytes: "bytes",
    dt.datetime: "instant",
    dt.date: "date",
    dt.time: "time",
    dt.timedelta: "duration",
}


def is_numpy(value: object, kind: str) -> bool:
    return "numpy" in sys.modules and isinstance(value, getattr(sys.modules["numpy"], kind))


def _is_null(value: Any) -> bool:
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def type_of_class(cls: type) -> str | None:
    if cls.__module__ == "numpy":
        return _BY_NUMPY_NAME.get(cls.__name__)
    return next((type_ for base, type_ in _BY_CLASS.items() if issubclass(cls, base)), None)


def type_of_items(items: Any) -> str | None:
    """The type of a column of these, or None if they have no common one."""
    if is_numpy(items, "ndarray") and items.ndim == 1 and items.dtype != object:
        return type_of_class(items.dtype.type)
    present = [item for item in items if not _is_null(item)]
    if present and all(is_vector(item) for item in present):
        element = type_of_items([element for item in present for element in item])
        return element and f"{element}[]"
    types = set(map(type_of_class, set(map(type, present))))
    if len(types) > 1 and types <= _INTEGERS | {"float", "double"}:
        return "long" if types <= _INTEGERS else "double"
    return types.pop() if len(types) == 1 else None


def is_vector(value: object) -> bool:
    return isinstance(value, list | tuple | set | frozenset | range) or is_numpy(value, "ndarray")


def _nanos(value: Any, type_: str) -> Any:
    if isinstance(value, str):
        return core.parse(type_, value)
    if _is_null(value):
        return None
    if hasattr(value, "asm8"):
        value = value.asm8  # A pandas time, which has nanoseconds.
    if is_numpy(value, "datetime64" if type_ == "instant" else "timedelta64"):
        return None if value != value else int(_in_nanos(value, type_).view("int64"))
    if type_ == "instant" and isinstance(value, dt.datetime):
        value = value.astimezone(dt.UTC) - EPOCH
    elif type_ == "instant" or not isinstance(value, dt.timedelta):
        if not hasattr(value, "__index__"):
            raise DHError(f"{value!r} cannot be read as {type_}")
        return int(value)
    nanos = value // dt.timedelta(microseconds=1) * 1000
    if abs(nanos) > constants.MAX_LONG:
        raise DHError(f"the {type_} is outside the 292 years either way that nanoseconds span")
    return nanos


def _in_nanos(times: Any, type_: str) -> Any:
    converted = times.astype(NUMPY[type_][0])
    if ((converted.astype(times.dtype) != times) & (times == times)).any():
        raise DHError(f"a value of {times.dtype} does not fit in nanoseconds")
    return converted


def instant_cell(value: InstantLike | None) -> int | None:
    cell: int | None = _nanos(value, "instant")
    return cell


def duration_cell(value: DurationLike) -> int:
    return of_class(_nanos(value, "duration"), int, "a duration")


def _date_cell(value: Any) -> Any:
    if isinstance(value, str):
        return core.parse("date", value)
    if is_numpy(value, "datetime64"):
        value = value.astype("datetime64[D]").item()
    return value.toordinal() - EPOCH.toordinal() if isinstance(value, dt.date) else value


def _time_cell(value: Any) -> Any:
    if isinstance(value, dt.datetime):
        value = value.time()
    text = value.replace(tzinfo=None).isoformat() if isinstance(value, dt.time) else value
    return core.parse("time", text) if isinstance(text, str) else text


def _char_cell(value: Any) -> int | None:
    if isinstance(value, str) and len(value) != 1:
        raise DHError(f"{value!r} is not one character")
    code = ord(value) if isinstance(value, str) else int(value)
    return None if code == constants.NULL_CHAR else ord(chr(code))


_TO_CELL: dict[str, Callable[[Any], Any]] = {
    "instant": instant_cell,
    "duration": lambda value: _nanos(value, "duration"),
    "date": _date_cell,
    "time": _time_cell,
    "char": _char_cell,
}


def to_cell(value: Any, type_: str) -> Any:
    if _is_null(value):
        return None
    if type_.endswith("[]"):
        return [to_cell(item, type_[:-2]) for item in value]
    return _TO_CELL[type_](value) if type_ in _TO_CELL else value


def typed_value(value: Any) -> core.Value | None:
    """As a formula sees it, where an int is as wide as a literal would be. None if it cannot."""
    if value is None:
        return core.value("string", None)
    type_ = type_of_items([value])
    if is_vector(value) and len(value) == 0:
        type_ = f"{type_of_items(value) or 'long'}[]"
    if type(value) is int and abs(value) <= constants.MAX_INT:
        type_ = "int"
    return core.value(type_, to_cell(value, type_)) if type_ else None


def _from_numpy(name: str, type_: str, array: Any) -> core.Column | None:
    """None if the values must be converted one by one."""
    import numpy as np

    if array.ndim != 1 or type_ not in NUMPY or hasattr(array, "mask"):
        return None
    numpy_name, null = NUMPY[type_]
    kinds = array.dtype.kind + np.dtype(numpy_name).kind
    if kinds in ("MM", "mm"):
        array = _in_nanos(array, type_)
    elif kinds in ("ii", "ui", "if", "uf", "ff") and array.dtype != numpy_name:
        with np.errstate(over="ignore"):
            converted = array.astype(numpy_name)
        array = converted if np.array_equal(converted, array, equal_nan=True) else array
    if array.dtype != numpy_name:
        return None
    if null is None:
        nulls = np.zeros(len(array), bool)
    else:
        nulls = np.isnat(array) if null == "NaT" else array == null
    return core.Column.of_cells(name, type_, np.ascontiguousarray(array).view("uint8"), nulls)


def _from_series(name: str, series: Any) -> core.Column:
    """From an array of pandas', Polars' or pyarrow's, whose nulls NumPy would turn into NaN."""
    import pyarrow as pa

    array = pa.chunked_array(series) if hasattr(series, "__arrow_c_stream__") else pa.array(series)
    return core.import_stream(pa.table({name: array}).__arrow_c_stream__()).columns()[0]


def make_column(name: str, type_: str | None, data: Any) -> core.Column:
    """With no `type_`, it is that of the values."""
    of_class(name, str, "a column's name")
    if type(data) is not list:
        if not isinstance(data, Iterable) or (isinstance(data, str) and type_ != "char"):
            raise DHError(f"column '{name}' needs a sequence of values, not {data!r}")
        dtype = getattr(data, "dtype", None)
        if is_numpy(dtype, "dtype") and dtype != "object":
            data = sys.modules["numpy"].asanyarray(data)
        elif hasattr(data, "to_numpy"):
            column = _from_series(name, data)
            if type_ in (None, column.type):
                return column
            data = to_values(column)
        else:
            data = list(data)
    if not (type_ := type_ or type_of_items(data)):
        advice = f"give '{name}' values of one type, or make it with tickgraph.column"
        refuse("columns of Python objects", advice)
    if not isinstance(data, list):
        if whole := _from_numpy(name, type_, data):
            return whole
        masked = getattr(sys.modules.get("numpy.ma"), "masked", None)
        data = [None if item is masked else item for item in data]
    if type_ in _TO_CELL or type_.endswith("[]"):
        data = [to_cell(item, type_) for item in data]
    return core.Column.of(name, type_, data)


def from_cell(cell: Any, type_: str) -> Any:
    if cell is None:
        return None
    if type_.endswith("[]"):
        return to_array(core.Column.of("items", type_[:-2], cell))
    if type_ in ("instant", "duration"):
        import numpy as np

        return (np.datetime64 if type_ == "instant" else np.timedelta64)(cell, "ns")
    if type_ == "date":
        return EPOCH.date() + dt.timedelta(days=cell)
    if type_ == "time":
        return (EPOCH + dt.timedelta(microseconds=cell // 1000)).time()
    return chr(cell) if type_ == "char" else cell


def to_values(column: core.Column) -> list[Any]:
    """Null is None."""
    type_, cells = column.type, column.values()
    if type_ in _TO_CELL or type_.endswith("[]"):
        return [from_cell(cell, type_) for cell in cells]
    return cells


def to_array(column: core.Column) -> Array:
    """Null is its type's constant, NaT, or in an array of objects, None."""
    import numpy as np

    if column.type in NUMPY:
        numpy_name, null = NUMPY[column.type]
        cells, nulls = column.cells()
        array = np.frombuffer(cells, numpy_name)
        if 1 in nulls:
            array = array.astype(object) if null is None else array
            array[np.frombuffer(nulls, bool)] = null
        return array
    values = to_values(column)
    return np.fromiter(values, object, len(values))
