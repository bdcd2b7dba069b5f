"""Grouped columns, and formulas on them."""

from deephaven import agg, empty_table

from .samples import readings, trades


def grouped():
    return trades().group_by("Sym")


def grouped_whole():
    return trades().view(["Sym", "Size"]).group_by()


def regrouped():
    return trades().group_by(["Sym", "Side"]).ungroup()


def totals():
    return (
        trades()
        .group_by("Sym")
        .view(["Sym", "N = len(Size)", "Volume = sum(Size)", "Mean = avg(Price)"])
    )


def spreads():
    return (
        trades()
        .group_by("Sym")
        .view(["Range = max(Price) - min(Price)", "Std = std(Price)", "Median = median(Price)"])
    )


def weighted():
    return (
        trades().group_by("Sym").view(["Vwap = wavg(Price, Size)", "Notional = wsum(Price, Size)"])
    )


def ends():
    return (
        trades()
        .group_by("Sym")
        .view(["Open = first(Price)", "Close = Price[Price.size() - 1]", "Third = Price[2]"])
    )


def first_two():
    return trades().group_by("Sym").view(["Sym", "Price = Price.subVector(0, 2)"]).ungroup()


def elementwise():
    return (
        trades()
        .group_by("Sym")
        .view(["Sym", "Notional = Price * Size", "Doubled = Size * 2"])
        .ungroup()
    )


def share_of_group():
    return (
        trades()
        .view(["Sym", "Size"])
        .group_by("Sym")
        .update("Total = sum(Size)")
        .ungroup()
        .update("Share = Size / Total")
    )


def share_of_column():
    return trades().update("Share = Size / sum(Size_)")


def with_nulls():
    return (
        readings().group_by("Sensor").view(["Level", "Known = count(Level)", "Peak = max(Level)"])
    )


def built_from_cells():
    return empty_table(3).update(["V = vec(i, i * 2, 7)", "Total = sum(V)"])


def distinct_values_as_rows():
    return trades().agg_by(agg.distinct("Size"), by="Sym").ungroup("Size")
