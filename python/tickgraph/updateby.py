"""The operations of `Table.update_by`. In `cols`, "New = Old" names the result.

A window of ticks has the `rev_ticks` rows that end with the row itself, and `fwd_ticks` more. A
window of time runs from `rev_time` before the row to `fwd_time` after it, both included.
"""

from __future__ import annotations

from enum import Enum
from typing import NamedTuple

from tickgraph._common import Names, refuse_names
from tickgraph._formulas import Call
from tickgraph._values import DurationLike
from tickgraph.filters import Filters


class UpdateByOperation(Call):
    """One running or rolling operation with its arguments."""


class BadDataBehavior(Enum):
    RESET = "reset"
    SKIP = "skip"
    THROW = "throw"
    POISON = "poison"


class DeltaControl(Enum):
    NULL_DOMINATES = "null_dominates"
    VALUE_DOMINATES = "value_dominates"
    ZERO_DOMINATES = "zero_dominates"


class OperationControl(NamedTuple):
    """What an exponential operation does with null and with NaN."""

    on_null: BadDataBehavior = BadDataBehavior.SKIP
    on_nan: BadDataBehavior = BadDataBehavior.SKIP


def cum_sum(cols: Names) -> UpdateByOperation:
    """The sum so far."""
    return UpdateByOperation("cum_sum", cols=cols)


def cum_prod(cols: Names) -> UpdateByOperation:
    """The product so far."""
    return UpdateByOperation("cum_prod", cols=cols)


def cum_min(cols: Names) -> UpdateByOperation:
    """The minimum so far."""
    return UpdateByOperation("cum_min", cols=cols)


def cum_max(cols: Names) -> UpdateByOperation:
    """The maximum so far."""
    return UpdateByOperation("cum_max", cols=cols)


def cum_count_where(col: str, filters: Filters) -> UpdateByOperation:
    """The number of rows so far that pass all filters."""
    return UpdateByOperation("cum_count_where", col=col, filters=filters)


def forward_fill(cols: Names) -> UpdateByOperation:
    """The latest value that is not null."""
    return UpdateByOperation("forward_fill", cols=cols)


def delta(
    cols: Names, delta_control: DeltaControl = DeltaControl.NULL_DOMINATES
) -> UpdateByOperation:
    """The value less that of the row before."""
    return UpdateByOperation("delta", cols=cols, delta_control=delta_control)


def ema_tick(
    decay_ticks: float, cols: Names, op_control: OperationControl | None = None
) -> UpdateByOperation:
    """The exponential average, which decays by rows."""
    return UpdateByOperation("ema_tick", decay_ticks=decay_ticks, cols=cols, op_control=op_control)


def ema_time(
    ts_col: str, decay_time: DurationLike, cols: Names, op_control: OperationControl | None = None
) -> UpdateByOperation:
    """The exponential average, which decays by time."""
    return UpdateByOperation(
        "ema_time", ts_col=ts_col, decay_time=decay_time, cols=cols, op_control=op_control
    )


def ems_tick(
    decay_ticks: float, cols: Names, op_control: OperationControl | None = None
) -> UpdateByOperation:
    """The exponential sum, which decays by rows."""
    return UpdateByOperation("ems_tick", decay_ticks=decay_ticks, cols=cols, op_control=op_control)


def ems_time(
    ts_col: str, decay_time: DurationLike, cols: Names, op_control: OperationControl | None = None
) -> UpdateByOperation:
    """The exponential sum, which decays by time."""
    return UpdateByOperation(
        "ems_time", ts_col=ts_col, decay_time=decay_time, cols=cols, op_control=op_control
    )


def emmin_tick(
    decay_ticks: float, cols: Names, op_control: OperationControl | None = None
) -> UpdateByOperation:
    """The exponential minimum, which decays by rows."""
    return UpdateByOperation(
        "emmin_tick", decay_ticks=decay_ticks, cols=cols, op_control=op_control
    )


def emmin_time(
    ts_col: str, decay_time: DurationLike, cols: Names, op_control: OperationControl | None = None
) -> UpdateByOperation:
    """The exponential minimum, which decays by time."""
    return UpdateByOperation(
        "emmin_time", ts_col=ts_col, decay_time=decay_time, cols=cols, op_control=op_control
    )


def emmax_tick(
    decay_ticks: float, cols: Names, op_control: OperationControl | None = None
) -> UpdateByOperation:
    """The exponential maximum, which decays by rows."""
    return UpdateByOperation(
        "emmax_tick", decay_ticks=decay_ticks, cols=cols, op_control=op_control
    )


def emmax_time(
    ts_col: str, decay_time: DurationLike, cols: Names, op_control: OperationControl | None = None
) -> UpdateByOperation:
    """The exponential maximum, which decays by time."""
    return UpdateByOperation(
        "emmax_time", ts_col=ts_col, decay_time=decay_time, cols=cols, op_control=op_control
    )


def emstd_tick(
    decay_ticks: float, cols: Names, op_control: OperationControl | None = None
) -> UpdateByOperation:
    """The exponential standard deviation, which decays by rows."""
    return UpdateByOperation(
        "emstd_tick", decay_ticks=decay_ticks, cols=cols, op_control=op_control
    )


def emstd_time(
    ts_col: str, decay_time: DurationLike, cols: Names, op_control: OperationControl | None = None
) -> UpdateByOperation:
    """The exponential standard deviation, which decays by time."""
    return UpdateByOperation(
        "emstd_time", ts_col=ts_col, decay_time=decay_time, cols=cols, op_control=op_control
    )


def rolling_sum_tick(cols: Names, rev_ticks: int, fwd_ticks: int = 0) -> UpdateByOperation:
    """The sum in a window of ticks."""
    return UpdateByOperation(
        "rolling_sum_tick", cols=cols, rev_ticks=rev_ticks, fwd_ticks=fwd_ticks
    )


def rolling_sum_time(
    ts_col: str, cols: Names, rev_time: DurationLike, fwd_time: DurationLike = 0
) -> UpdateByOperation:
    """The sum in a window of time."""
    return UpdateByOperation(
        "rolling_sum_time", ts_col=ts_col, cols=cols, rev_time=rev_time, fwd_time=fwd_time
    )


def rolling_prod_tick(cols: Names, rev_ticks: int, fwd_ticks: int = 0) -> UpdateByOperation:
    """The product in a window of ticks."""
    return UpdateByOperation(
        "rolling_prod_tick", cols=cols, rev_ticks=rev_ticks, fwd_ticks=fwd_ticks
    )


def rolling_prod_time(
    ts_col: str, cols: Names, rev_time: DurationLike, fwd_time: DurationLike = 0
) -> UpdateByOperation:
    """The product in a window of time."""
    return UpdateByOperation(
        "rolling_prod_time", ts_col=ts_col, cols=cols, rev_time=rev_time, fwd_time=fwd_time
    )


def rolling_avg_tick(cols: Names, rev_ticks: int, fwd_ticks: int = 0) -> UpdateByOperation:
    """The mean in a window of ticks."""
    return UpdateByOperation(
        "rolling_avg_tick", cols=cols, rev_ticks=rev_ticks, fwd_ticks=fwd_ticks
    )


def rolling_avg_time(
    ts_col: str, cols: Names, rev_time: DurationLike, fwd_time: DurationLike = 0
) -> UpdateByOperation:
    """The mean in a window of time."""
    return UpdateByOperation(
        "rolling_avg_time", ts_col=ts_col, cols=cols, rev_time=rev_time, fwd_time=fwd_time
    )


def rolling_std_tick(cols: Names, rev_ticks: int, fwd_ticks: int = 0) -> UpdateByOperation:
    """The sample standard deviation in a window of ticks."""
    return UpdateByOperation(
        "rolling_std_tick", cols=cols, rev_ticks=rev_ticks, fwd_ticks=fwd_ticks
    )


def rolling_std_time(
    ts_col: str, cols: Names, rev_time: DurationLike, fwd_time: DurationLike = 0
) -> UpdateByOperation:
    """The sample standard deviation in a window of time."""
    return UpdateByOperation(
        "rolling_std_time", ts_col=ts_col, cols=cols, rev_time=rev_time, fwd_time=fwd_time
    )


def rolling_min_tick(cols: Names, rev_ticks: int, fwd_ticks: int = 0) -> UpdateByOperation:
    """The minimum in a window of ticks."""
    return UpdateByOperation(
        "rolling_min_tick", cols=cols, rev_ticks=rev_ticks, fwd_ticks=fwd_ticks
    )


def rolling_min_time(
    ts_col: str, cols: Names, rev_time: DurationLike, fwd_time: DurationLike = 0
) -> UpdateByOperation:
    """The minimum in a window of time."""
    return UpdateByOperation(
        "rolling_min_time", ts_col=ts_col, cols=cols, rev_time=rev_time, fwd_time=fwd_time
    )


def rolling_max_tick(cols: Names, rev_ticks: int, fwd_ticks: int = 0) -> UpdateByOperation:
    """The maximum in a window of ticks."""
    return UpdateByOperation(
        "rolling_max_tick", cols=cols, rev_ticks=rev_ticks, fwd_ticks=fwd_ticks
    )


def rolling_max_time(
    ts_col: str, cols: Names, rev_time: DurationLike, fwd_time: DurationLike = 0
) -> UpdateByOperation:
    """The maximum in a window of time."""
    return UpdateByOperation(
        "rolling_max_time", ts_col=ts_col, cols=cols, rev_time=rev_time, fwd_time=fwd_time
    )


def rolling_count_tick(cols: Names, rev_ticks: int, fwd_ticks: int = 0) -> UpdateByOperation:
    """The number of values in a window of ticks."""
    return UpdateByOperation(
        "rolling_count_tick", cols=cols, rev_ticks=rev_ticks, fwd_ticks=fwd_ticks
    )


def rolling_count_time(
    ts_col: str, cols: Names, rev_time: DurationLike, fwd_time: DurationLike = 0
) -> UpdateByOperation:
    """The number of values in a window of time."""
    return UpdateByOperation(
        "rolling_count_time", ts_col=ts_col, cols=cols, rev_time=rev_time, fwd_time=fwd_time
    )


def rolling_group_tick(cols: Names, rev_ticks: int, fwd_ticks: int = 0) -> UpdateByOperation:
    """The vector of the values in a window of ticks."""
    return UpdateByOperation(
        "rolling_group_tick", cols=cols, rev_ticks=rev_ticks, fwd_ticks=fwd_ticks
    )


def rolling_group_time(
    ts_col: str, cols: Names, rev_time: DurationLike, fwd_time: DurationLike = 0
) -> UpdateByOperation:
    """The vector of the values in a window of time."""
    return UpdateByOperation(
        "rolling_group_time", ts_col=ts_col, cols=cols, rev_time=rev_time, fwd_time=fwd_time
    )


def rolling_wavg_tick(
    wcol: str, cols: Names, rev_ticks: int, fwd_ticks: int = 0
) -> UpdateByOperation:
    """The weighted mean in a window of ticks."""
    return UpdateByOperation(
        "rolling_wavg_tick", wcol=wcol, cols=cols, rev_ticks=rev_ticks, fwd_ticks=fwd_ticks
    )


def rolling_wavg_time(
    ts_col: str, wcol: str, cols: Names, rev_time: DurationLike, fwd_time: DurationLike = 0
) -> UpdateByOperation:
    """The weighted mean in a window of time."""
    return UpdateByOperation(
        "rolling_wavg_time",
        ts_col=ts_col,
        wcol=wcol,
        cols=cols,
        rev_time=rev_time,
        fwd_time=fwd_time,
    )


def rolling_count_where_tick(
    col: str, filters: Filters, rev_ticks: int, fwd_ticks: int = 0
) -> UpdateByOperation:
    """The number of rows that pass all filters in a window of ticks."""
    return UpdateByOperation(
        "rolling_count_where_tick",
        col=col,
        filters=filters,
        rev_ticks=rev_ticks,
        fwd_ticks=fwd_ticks,
    )


def rolling_count_where_time(
    ts_col: str, col: str, filters: Filters, rev_time: DurationLike, fwd_time: DurationLike = 0
) -> UpdateByOperation:
    """The number of rows that pass all filters in a window of time."""
    return UpdateByOperation(
        "rolling_count_where_time",
        ts_col=ts_col,
        col=col,
        filters=filters,
        rev_time=rev_time,
        fwd_time=fwd_time,
    )


refuse_names(globals(), "MathContext rolling_formula_tick rolling_formula_time")
