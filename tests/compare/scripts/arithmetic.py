"""Formulas on numbers and nulls."""

from deephaven import empty_table, new_table
from deephaven.column import byte_col, char_col, double_col, float_col, long_col, short_col

from .samples import numbers, readings, trades


def notional():
    return trades().update(["Notional = Price * Size", "Fee = Notional * 0.0005 + 1"])


def division_and_remainder():
    return numbers().update(["Half = X / 2", "Whole = (int) (X / 3)", "Rest = (X - 5) % 3"])


def signed_size():
    return trades().update("Signed = Side == `buy` ? Size : -Size")


def size_buckets():
    return trades().update("Bucket = Size < 60 ? `small` : Size < 150 ? `medium` : `large`")


def rounding():
    return trades().view(
        [
            "Near = round(Price)",
            "Down = floor(Price)",
            "Up = ceil(Price)",
            "Dimes = Math.round(Price * 10) / 10.0",
        ]
    )


def powers_and_logarithms():
    return numbers().update(
        ["Root = sqrt(X)", "Cube = pow(X, 3)", "Log = log(X + 1)", "Decay = exp(-X / 4)"]
    )


def waves():
    return empty_table(12).update(
        ["Angle = ii * Math.PI / 6", "Y = 2 * sin(Angle) + Math.cos(Angle)"]
    )


def bounds():
    return numbers().update(
        [
            "Gap = abs(X - 4)",
            "Held = clamp(X, 2, 7)",
            "Most = max(X, 5)",
            "Inside = inRange(X, 3, 6)",
        ]
    )


def histogram():
    return trades().update("Bin = lowerBin(Size, 100)").count_by("N", by="Bin").sort("Bin")


def casts():
    return trades().view(
        [
            "A = (int) Price",
            "B = (float) Price",
            "C = (long) Size",
            "D = (short) Size",
            "E = (double) Size",
        ]
    )


def flags():
    return numbers().update(
        ["Even = X % 2 == 0", "Both = Even && X > 4", "Either = !Even || X == 0", "Low = X & 3"]
    )


def change_from_the_row_before():
    return trades().where("Sym = `AAPL`").update("Return = Price / Price_[ii - 1] - 1")


def narrow_types():
    table = new_table(
        [
            byte_col("B", [1, -2]),
            short_col("S", [300, 400]),
            long_col("L", [2**40, 5]),
            float_col("F", [1.5, 2.25]),
        ]
    )
    return table.update(["Small = B + S", "Wide = S * L", "Scaled = F * 2"])


def characters():
    return new_table([char_col("C", "xy")]).update("IsX = C == 'x'")


def nulls_spread():
    return readings().update(["Fahrenheit = Temp * 9 / 5 + 32", "Next = Level + 1"])


def nulls_replaced():
    return readings().update(
        [
            "Temp = replaceIfNull(Temp, 0.0)",
            "Level = isNull(Level) ? -1 : Level",
            "Note = Note == null ? `none` : Note",
        ]
    )


def nulls_made():
    return numbers(4).update(
        [
            "A = X > 1 ? X : NULL_INT",
            "B = NULL_DOUBLE",
            "C = (String) null",
            "D = X == 0 ? null : `some`",
        ]
    )


def nulls_are_lowest():
    return readings().where("Level < 4"), readings().sort("Temp")


def nulls_dropped():
    return readings().where(["!isNull(Temp)", "Note != null"]), readings().where("Valid == true")


def nan_and_infinity():
    table = new_table([double_col("X", [1.0, float("nan"), float("inf"), -2.0])])
    return table.update(
        [
            "Nan = isNaN(X)",
            "Inf = isInf(X)",
            "Ok = isFinite(X)",
            "Clean = replaceIfNaN(X, 0.0)",
            "Ratio = X / 0",
        ]
    )
