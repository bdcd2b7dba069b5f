"""Definitions of columns, and columns with data for `new_table`."""

from collections.abc import Iterable, Mapping
from enum import Enum
from typing import Any, NamedTuple

from tickgraph import dtypes
from tickgraph._common import of_class, refuse_names, refuse_options
from tickgraph._values import make_column
from tickgraph.dtypes import DType


class ColumnType(Enum):
    NORMAL = "normal"
    PARTITIONING = "partitioning"


class ColumnDefinition(NamedTuple):
    """A column's name and type."""

    name: str
    data_type: DType

    @property
    def component_type(self) -> DType | None:
        """The type of a vector's elements."""
        return DType(self.data_type.name[:-2]) if self.data_type.name.endswith("[]") else None

    @property
    def column_type(self) -> ColumnType:
        return ColumnType.NORMAL


Definitions = Mapping[str, DType] | Mapping[str, ColumnDefinition] | Iterable[ColumnDefinition]


def _type_name(column: str, type_: object) -> str:
    return of_class(type_, DType, f"one of tickgraph.dtypes for '{column}'").name


def _fields(definitions: Definitions) -> list[tuple[str, str]]:
    pairs = definitions.items() if isinstance(definitions, Mapping) else definitions
    return [(name, _type_name(name, getattr(type_, "data_type", type_))) for name, type_ in pairs]


def col_def(
    name: str,
    data_type: DType,
    component_type: DType | None = None,
    column_type: ColumnType = ColumnType.NORMAL,
) -> ColumnDefinition:
    """Defines a column. A vector's type already names its elements'."""
    definition = ColumnDefinition(name, DType(_type_name(name, data_type)))
    refuse_options(
        "col_def",
        component_type=component_type not in (None, definition.component_type),
        column_type=column_type != ColumnType.NORMAL,
    )
    return definition


Column = col_def


class InputColumn:
    """A column with its data, in which None or the type's null constant is null."""

    def __init__(
        self,
        name: str,
        data_type: DType,
        component_type: DType | None = None,
        column_type: ColumnType = ColumnType.NORMAL,
        input_data: Iterable[Any] | None = None,
    ) -> None:
        if component_type is not None or column_type is not ColumnType.NORMAL:
            col_def(name, data_type, component_type, column_type)  # Refuses what is not offered.
        self.name, self.data_type = name, data_type
        type_ = _type_name(name, data_type)
        self._column = make_column(name, type_, () if input_data is None else input_data)


def bool_col(name: str, data: Iterable[Any]) -> InputColumn:
    """A column of bools."""
    return InputColumn(name, dtypes.bool_, input_data=data)


def byte_col(name: str, data: Iterable[Any]) -> InputColumn:
    """A column of 8-bit integers."""
    return InputColumn(name, dtypes.byte, input_data=data)


def char_col(name: str, data: Iterable[Any]) -> InputColumn:
    """A column of characters, given as strings or code points."""
    return InputColumn(name, dtypes.char, input_data=data)


def short_col(name: str, data: Iterable[Any]) -> InputColumn:
    """A column of 16-bit integers."""
    return InputColumn(name, dtypes.short, input_data=data)


def int_col(name: str, data: Iterable[Any]) -> InputColumn:
    """A column of 32-bit integers."""
    return InputColumn(name, dtypes.int32, input_data=data)


def long_col(name: str, data: Iterable[Any]) -> InputColumn:
    """A column of 64-bit integers."""
    return InputColumn(name, dtypes.long, input_data=data)


def float_col(name: str, data: Iterable[Any]) -> InputColumn:
    """A column of 32-bit floats."""
    return InputColumn(name, dtypes.float32, input_data=data)


def double_col(name: str, data: Iterable[Any]) -> InputColumn:
    """A column of 64-bit floats."""
    return InputColumn(name, dtypes.double, input_data=data)


def string_col(name: str, data: Iterable[Any]) -> InputColumn:
    """A column of strings."""
    return InputColumn(name, dtypes.string, input_data=data)


def datetime_col(name: str, data: Iterable[Any]) -> InputColumn:
    """A column of instants, given as anything that `time.to_instant` takes."""
    return InputColumn(name, dtypes.Instant, input_data=data)


refuse_names(globals(), "jobj_col pyobj_col")
