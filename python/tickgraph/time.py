"""Conversions of times. An instant is a `numpy.datetime64`, and a duration a `timedelta64`."""

from __future__ import annotations

import datetime
import time
from typing import TYPE_CHECKING, Any

from tickgraph._common import DHError, refuse_names
from tickgraph._values import EPOCH, DurationLike, InstantLike, from_cell, is_numpy, to_cell

if TYPE_CHECKING:
    import numpy as np


def _as(type_: str, value: Any) -> Any:
    return from_cell(to_cell(value, type_), type_)


def dh_now(system: bool = False, resolution: str = "ns") -> np.datetime64:
    """The time on the system's clock, which is also the default graph's, in "ns" or "ms"."""
    if not (step := {"ns": 1, "ms": 1_000_000}.get(resolution)):
        raise DHError(f"the resolution is {resolution!r} but must be 'ns' or 'ms'")
    now: np.datetime64 = _as("instant", time.time_ns() // step * step)
    return now


def to_instant(dt: InstantLike | None) -> np.datetime64 | None:
    """From epoch nanoseconds, text with a zone, or a time of Python's, NumPy's or pandas'."""
    instant: np.datetime64 | None = _as("instant", dt)
    return instant


def to_duration(dt: DurationLike | None) -> np.timedelta64 | None:
    """From nanoseconds, text such as "PT1S" or "10ms", or a time delta."""
    duration: np.timedelta64 | None = _as("duration", dt)
    return duration


def to_local_date(dt: str | datetime.date | np.datetime64 | None) -> datetime.date | None:
    """From text such as "2024-01-02", a date, or the date of a time."""
    date: datetime.date | None = _as("date", dt)
    return date


def to_local_time(dt: Any) -> datetime.time | None:
    """From text such as "09:30", nanoseconds since midnight, or a time."""
    result: datetime.time | None = _as(
        "time", to_datetime(dt) if is_numpy(dt, "datetime64") else dt
    )
    return result


def to_datetime(dt: InstantLike | None) -> datetime.datetime | None:
    """In UTC, cut to microseconds."""
    nanos = to_cell(dt, "instant")
    return None if nanos is None else EPOCH + datetime.timedelta(microseconds=nanos // 1000)


def to_timedelta(dt: DurationLike | None) -> datetime.timedelta | None:
    """Cut to microseconds."""
    nanos = to_cell(dt, "duration")
    return None if nanos is None else datetime.timedelta(microseconds=nanos // 1000)


def to_pd_timestamp(dt: InstantLike | None) -> Any:
    """A `pandas.Timestamp` of the time in UTC, with no zone attached."""
    import pandas as pd

    return None if dt is None else pd.Timestamp(to_instant(dt))


def to_pd_timedelta(dt: DurationLike | None) -> Any:
    """A `pandas.Timedelta`."""
    import pandas as pd

    return None if dt is None else pd.Timedelta(to_duration(dt))


to_date = to_local_date
to_time = to_local_time
to_np_datetime64 = to_instant
to_np_timedelta64 = to_duration

refuse_names(
    globals(),
    "dh_time_zone dh_today simple_date_format time_zone_alias_add time_zone_alias_rm to_j_duration "
    "to_j_instant to_j_local_date to_j_local_time to_j_period to_j_time_zone to_j_zdt",
    "it has to_instant, to_duration, to_local_date and to_local_time",
)
