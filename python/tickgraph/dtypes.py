"""The types of columns."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from tickgraph import _values
from tickgraph._common import refuse, refuse_names

if TYPE_CHECKING:
    from tickgraph._values import Array


class DType(NamedTuple):
    """A type by the engine's name for it, such as `long` or `string[]`."""

    name: str

    def __repr__(self) -> str:
        return self.name

    @property
    def np_type(self) -> Any:
        import numpy as np

        return np.dtype(_values.NUMPY.get(self.name, ("object",))[0]).type


bool_ = DType("bool")
byte = int8 = DType("byte")
short = int16 = DType("short")
char = DType("char")
int32 = DType("int")
long = int64 = DType("long")
single = float32 = DType("float")
double = float64 = DType("double")
string = DType("string")
Instant = DType("instant")
LocalDate = DType("date")
LocalTime = DType("time")
Duration = DType("duration")

bool_array = boolean_array = DType("bool[]")
byte_array = int8_array = DType("byte[]")
short_array = int16_array = DType("short[]")
char_array = DType("char[]")
int32_array = DType("int[]")
long_array = int64_array = DType("long[]")
single_array = float32_array = DType("float[]")
double_array = float64_array = DType("double[]")
string_array = DType("string[]")
instant_array = DType("instant[]")


def array(dtype: DType, seq: Iterable[Any], remap: Callable[[Any], Any] | None = None) -> Array:
    """The items, after `remap`, as a NumPy array of that type."""
    items = map(remap, seq) if remap else seq
    return _values.to_array(_values.make_column("array", dtype.name, items))


def from_np_dtype(np_dtype: Any) -> DType:
    """The type that holds a NumPy type's values."""
    import numpy as np

    name = _values.type_of_class(np.dtype(np_dtype).type)
    return DType(name) if name else refuse(f"columns of {np_dtype}")


refuse_names(
    globals(),
    "BigDecimal BigInteger BusinessCalendar Character JObject Period PyObject StringSet TimeZone "
    "ZonedDateTime from_jtype null_remap zdt_array",
)
