"""Formulas on times, and times that come from Python."""

import datetime as dt

import numpy as np
import pandas as pd
from deephaven import empty_table, new_table
from deephaven.column import datetime_col
from deephaven.time import to_np_datetime64, to_pd_timestamp

from .samples import trades


def hourly_grid():
    return empty_table(5).update("Time = '2024-01-31T22:00:00 UTC' + ii * HOUR")


def minute_bins():
    return trades().view(
        [
            "Start = lowerBin(Time, MINUTE)",
            "End = upperBin(Time, 'PT5M')",
            "Offset = lowerBin(Time, MINUTE, 15 * SECOND)",
        ]
    )


def calendar_fields():
    return trades().view(
        [
            "Year = year(Time, 'ET')",
            "Month = monthOfYear(Time, 'ET')",
            "Day = dayOfMonth(Time, 'ET')",
            "Weekday = dayOfWeekValue(Time, 'ET')",
            "Nth = dayOfYear(Time, 'ET')",
        ]
    )


def clock_fields():
    return trades().view(
        [
            "Hour = hourOfDay(Time, 'Asia/Tokyo', true)",
            "Minute = minuteOfHour(Time, 'ET')",
            "Second = secondOfMinute(Time, 'ET')",
        ]
    )


def local_dates_and_times():
    return trades().view(
        [
            "Date = toLocalDate(Time, 'Australia/Sydney')",
            "Clock = toLocalTime(Time, 'ET')",
            "Text = formatDate(Time, timeZone(`UTC`))",
        ]
    )


def between_two_instants():
    return trades().where(["Time >= '2024-03-08T09:30:30 ET'", "Time < '2024-03-08T14:33:00Z'"])


def shifted_times():
    return trades().view(
        ["Later = Time + 'PT1H30M'", "Earlier = Time - 10 * SECOND", "Tomorrow = plus(Time, DAY)"]
    )


def gaps_between_rows():
    return trades().update(
        ["Before = Time_[ii - 1]", "Nanos = Time - Before", "Seconds = diffSeconds(Before, Time)"]
    )


def epoch_numbers():
    return trades().view(
        [
            "Millis = epochMillis(Time)",
            "Seconds = epochSeconds(Time)",
            "Back = epochMillisToInstant(Millis)",
        ]
    )


def parsed_text():
    return empty_table(3).update(
        [
            "Day = `2024-02-2` + (7 + i)",
            "Date = parseLocalDate(Day)",
            "Close = parseInstant(Day + `T16:00:00 ET`)",
            "Month = Date.getMonthValue()",
        ]
    )


def across_a_clock_change():
    return empty_table(4).update(
        [
            "Time = '2024-03-09T12:00 ET' + ii * DAY",
            "Midnight = atMidnight(Time, 'ET')",
            "Hours = (Time - Midnight) / HOUR",
        ]
    )


def times_as_text():
    return trades().view("Text = `at ` + Time")


def column_of_python_times():
    moments = [
        dt.datetime(2024, 5, 1, 12, tzinfo=dt.UTC),
        np.datetime64("2024-05-02T00:00:00.5"),
        pd.Timestamp("2024-05-03 09:30", tz="America/New_York"),
        None,
    ]
    return new_table([datetime_col("Time", moments)])


def datetime_in_a_filter():
    cutoff = dt.datetime(2024, 3, 8, 14, 32, tzinfo=dt.UTC)
    return trades().where(f"Time > '{cutoff:%Y-%m-%dT%H:%M:%SZ}'")


def instants_back_in_python():
    first = next(trades().iter_dict())["Time"]
    return str(to_pd_timestamp(first)), str(to_np_datetime64(first))
